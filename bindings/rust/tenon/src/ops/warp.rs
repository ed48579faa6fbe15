//! Warps by a matrix, which sample as [`remap`](super::remap) does but build no map.

use super::{RemapOptions, Size, Transform, call, call_into};
use crate::{Attributes, Result, Tensor, View, ViewMut};

/// Which way a warp's matrix goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From an output pixel to the point that it reads.
    OutputToSource,
    /// From a source pixel to where it lands, as OpenCV's do. A singular matrix is an error.
    SourceToOutput,
}

options! {
    /// The options of [`warp_affine`] and [`warp_perspective`].
    WarpOptions
}

impl WarpOptions {
    /// For an output of this size, with matrices from output to source.
    pub fn new(size: Size) -> Self {
        Self(Attributes::new().with("size", size))
    }

    /// Which way the matrices go.
    pub fn direction(self, direction: Direction) -> Self {
        Self(self.0.with("invert", direction == Direction::SourceToOutput))
    }

    /// The interpolation, border and format.
    pub fn sampling(self, sampling: RemapOptions) -> Self {
        Self(self.0.merged(sampling.into()))
    }
}

/// A warp's matrices, of `ROWS` rows each. One matrix or a slice of them converts into it, and
/// counts from the pixels' centres. [`Transform`]s convert too, and keep their own meaning.
#[derive(Clone, Copy, Debug)]
pub struct Matrices<'a, const ROWS: usize> {
    matrices: &'a [[[f32; 3]; ROWS]],
    sources: Option<&'a [i64]>,
    origin: &'static str,
}

impl<'a, const ROWS: usize> Matrices<'a, ROWS> {
    /// One matrix for the whole batch, or one for each of its images.
    pub fn new(matrices: &'a [[[f32; 3]; ROWS]]) -> Self {
        Self { matrices, sources: None, origin: "centres" }
    }

    /// An output image for each matrix, read from the image that `sources` names for it.
    pub fn indexed(matrices: &'a [[[f32; 3]; ROWS]], sources: &'a [i64]) -> Self {
        Self { sources: Some(sources), ..Self::new(matrices) }
    }

    fn operands(
        self,
        source: View<'a>,
        options: WarpOptions,
    ) -> Result<(Attributes, [View<'a>; 3])> {
        let entries = self.matrices.as_flattened().as_flattened();
        let index = self.sources.map_or(Ok(View::absent()), |all| View::new(all, [all.len()]))?;
        let matrices = View::new(entries, [self.matrices.len(), ROWS, 3])?;
        Ok((options.0.with("origin", self.origin), [source, matrices, index]))
    }
}

impl<'a, const ROWS: usize> From<&'a [[f32; 3]; ROWS]> for Matrices<'a, ROWS> {
    fn from(matrix: &'a [[f32; 3]; ROWS]) -> Self {
        Self::new(std::slice::from_ref(matrix))
    }
}

impl<'a, const ROWS: usize> From<&'a [[[f32; 3]; ROWS]]> for Matrices<'a, ROWS> {
    fn from(matrices: &'a [[[f32; 3]; ROWS]]) -> Self {
        Self::new(matrices)
    }
}

impl<'a, const ROWS: usize> From<&'a Transform<ROWS>> for Matrices<'a, ROWS> {
    fn from(transform: &'a Transform<ROWS>) -> Self {
        std::slice::from_ref(transform).into()
    }
}

impl<'a, const ROWS: usize> From<&'a [Transform<ROWS>]> for Matrices<'a, ROWS> {
    fn from(transforms: &'a [Transform<ROWS>]) -> Self {
        Self { origin: "edges", ..Self::new(Transform::rows_of(transforms)) }
    }
}

/// Samples `source` through 2x3 matrices.
pub fn warp_affine<'a>(
    source: impl Into<View<'a>>,
    matrices: impl Into<Matrices<'a, 2>>,
    options: WarpOptions,
) -> Result<Tensor> {
    let (attributes, mut inputs) = matrices.into().operands(source.into(), options)?;
    call("WarpAffine", attributes, &mut inputs)
}

/// As [`warp_affine`], into the caller's image.
pub fn warp_affine_into<'a>(
    source: impl Into<View<'a>>,
    matrices: impl Into<Matrices<'a, 2>>,
    destination: impl Into<ViewMut<'a>>,
    options: WarpOptions,
) -> Result<()> {
    let (attributes, inputs) = matrices.into().operands(source.into(), options)?;
    call_into("WarpAffine", attributes, &inputs, destination.into())
}

/// Samples `source` through 3x3 matrices.
pub fn warp_perspective<'a>(
    source: impl Into<View<'a>>,
    matrices: impl Into<Matrices<'a, 3>>,
    options: WarpOptions,
) -> Result<Tensor> {
    let (attributes, mut inputs) = matrices.into().operands(source.into(), options)?;
    call("WarpPerspective", attributes, &mut inputs)
}

/// As [`warp_perspective`], into the caller's image.
pub fn warp_perspective_into<'a>(
    source: impl Into<View<'a>>,
    matrices: impl Into<Matrices<'a, 3>>,
    destination: impl Into<ViewMut<'a>>,
    options: WarpOptions,
) -> Result<()> {
    let (attributes, inputs) = matrices.into().operands(source.into(), options)?;
    call_into("WarpPerspective", attributes, &inputs, destination.into())
}
