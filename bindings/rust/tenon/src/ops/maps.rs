//! Maps for [`remap`](super::remap), and its gradients.

use super::{RemapOptions, Size, call};
use crate::{Attributes, Result, Tensor, View};

/// A lens's distortion coefficients, in OpenCV's order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Lens<'a> {
    /// The first 4, 5, 8, 12 or 14 of k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4 tx ty.
    Pinhole(&'a [f64]),
    /// k1 k2 k3 k4.
    Fisheye([f64; 4]),
}

/// The ideal camera that sees an undistorted image.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct UndistortOptions {
    size: Size,
    new_camera_matrix: Option<[[f64; 3]; 3]>,
    rotation: Option<[[f64; 3]; 3]>,
}

impl UndistortOptions {
    /// For an image of this size, seen with the real camera's matrix and axes.
    pub fn new(size: Size) -> Self {
        Self { size, new_camera_matrix: None, rotation: None }
    }

    /// The ideal camera's matrix.
    pub fn new_camera_matrix(self, matrix: [[f64; 3]; 3]) -> Self {
        Self { new_camera_matrix: Some(matrix), ..self }
    }

    /// The same from a projection, as OpenCV's `stereoRectify` gives it. Its last column has no part.
    pub fn projection(self, matrix: [[f64; 4]; 3]) -> Self {
        self.new_camera_matrix(matrix.map(|[a, b, c, _]| [a, b, c]))
    }

    /// From the real camera's axes to the ideal one's.
    pub fn rotation(self, rotation: [[f64; 3]; 3]) -> Self {
        Self { rotation: Some(rotation), ..self }
    }
}

fn matrix_view(matrix: Option<&[[f64; 3]; 3]>) -> Result<View<'_>> {
    matrix.map_or(Ok(View::absent()), |matrix| View::new(matrix.as_flattened(), [3, 3]))
}

/// The map that removes a lens's distortion. Make it once, and use it for every frame.
pub fn undistort_map(
    camera_matrix: [[f64; 3]; 3],
    lens: Lens<'_>,
    options: UndistortOptions,
) -> Result<Tensor> {
    let (model, coefficients) = match &lens {
        Lens::Pinhole(coefficients) => ("pinhole", *coefficients),
        Lens::Fisheye(coefficients) => ("fisheye", &coefficients[..]),
    };
    let mut inputs = [
        matrix_view(Some(&camera_matrix))?,
        View::new(coefficients, [coefficients.len()])?,
        matrix_view(options.new_camera_matrix.as_ref())?,
        matrix_view(options.rotation.as_ref())?,
    ];
    call(
        "UndistortMap",
        Attributes::new().with("size", options.size).with("model", model),
        &mut inputs,
    )
}

/// A map from f32 planes of x and of y, each (height, width) or (N, height, width).
pub fn join_map<'a>(x: impl Into<View<'a>>, y: impl Into<View<'a>>) -> Result<Tensor> {
    call("JoinMap", Attributes::new(), &mut [x.into(), y.into()])
}

/// The gradient of a remap by its source, from `dy`, the gradient by its output.
pub fn remap_backward_data<'a>(
    map: impl Into<View<'a>>,
    dy: impl Into<View<'a>>,
    source_size: Size,
    options: RemapOptions,
) -> Result<Tensor> {
    let attributes = Attributes::from(options).with("size", source_size);
    call("RemapBackwardData", attributes, &mut [map.into(), dy.into()])
}

/// The gradient of a remap by its map, from `dy`, the gradient by its output.
pub fn remap_backward_map<'a>(
    source: impl Into<View<'a>>,
    map: impl Into<View<'a>>,
    dy: impl Into<View<'a>>,
    options: RemapOptions,
) -> Result<Tensor> {
    call("RemapBackwardMap", options, &mut [source.into(), map.into(), dy.into()])
}
