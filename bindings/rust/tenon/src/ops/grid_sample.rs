//! ONNX's GridSample.

use super::{Interpolation, call};
use crate::{Result, Tensor, View};

/// What lies outside the source of a [`grid_sample`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GridPadding {
    /// Zeros.
    Zeros,
    /// The nearest element on the edge.
    Border,
    /// The source, mirrored at the coordinates -1 and 1.
    Reflection,
}

options! {
    /// The options of [`grid_sample`]: by default linear, with zeros outside and unaligned corners.
    GridSampleOptions: Default
}

impl GridSampleOptions {
    /// How a position between elements is sampled.
    pub fn interpolation(self, interpolation: Interpolation) -> Self {
        Self(self.0.with("mode", interpolation.name()))
    }

    /// What lies outside the source.
    pub fn padding(self, padding: GridPadding) -> Self {
        let name = match padding {
            GridPadding::Zeros => "zeros",
            GridPadding::Border => "border",
            GridPadding::Reflection => "reflection",
        };
        Self(self.0.with("padding_mode", name))
    }

    /// Whether -1 and 1 are the centres of the first and last elements, and not their outer edges.
    pub fn align_corners(self, align_corners: bool) -> Self {
        Self(self.0.with("align_corners", align_corners))
    }
}

/// Samples (N, C, H, W) at a grid of (N, height, width, 2), x then y, and likewise at other ranks.
pub fn grid_sample<'a>(
    source: impl Into<View<'a>>,
    grid: impl Into<View<'a>>,
    options: GridSampleOptions,
) -> Result<Tensor> {
    call("GridSample", options, &mut [source.into(), grid.into()])
}
