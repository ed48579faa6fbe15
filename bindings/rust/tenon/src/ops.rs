//! Typed functions for the everyday operators, with ONNX's meanings.
//!
//! ```
//! use tenon::ops::{self, Binary, PoolOptions};
//! use tenon::View;
//!
//! let x = View::new(&[1f32, 2.0, 3.0, 4.0], [1, 1, 4])?;
//! let doubled = ops::binary(Binary::Add, x, x)?;
//! let pooled = ops::max_pool(&doubled, PoolOptions::new([2]).strides([2]))?;
//! assert_eq!(pooled.as_slice::<f32>()?, [4.0, 8.0]);
//! # Ok::<(), tenon::Error>(())
//! ```
//!
//! Each call makes an [`Op`] in the default context, and packs its weights. To do that once, or to
//! choose a context or policy, pass the same options to
//! [`OpBuilder::attributes`](crate::OpBuilder::attributes).

/// An option struct is a set of attributes, so the defaults stay in the operator's one definition.
macro_rules! options {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[must_use]
        pub struct $name(crate::Attributes);

        impl From<$name> for crate::Attributes {
            fn from(options: $name) -> Self {
                options.0
            }
        }
    };
    ($(#[$doc:meta])* $name:ident: Default) => {
        options!($(#[$doc])* $name);

        impl $name {
            /// Every option at its default.
            pub fn new() -> Self {
                Self(crate::Attributes::new())
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }
    };
}

mod blur;
mod color;
mod components;
mod conv;
mod copy;
mod elementwise;
mod geometry;
mod grid_sample;
mod image;
mod maps;
mod matmul;
mod morphology;
mod orientation;
mod pool;
mod preprocess;
mod preprocess_options;
mod reduce;
mod region;
mod resize;
mod size;
mod suppression;
mod transform;
mod warp;
mod window;

pub use self::blur::{
    BlurOptions, FilterOptions, gaussian_blur, gaussian_blur_into, separable_filter,
    separable_filter_into,
};
pub use self::color::{convert_color, convert_color_into, convert_to_yuv, convert_to_yuv_into};
pub use self::components::{
    Component, Connectivity, Contour, Contours, connected_components, find_contours,
    label_components,
};
pub use self::conv::{ConvOptions, conv};
pub use self::copy::{cast, relayout};
pub use self::elementwise::{AddUpdateOptions, Binary, Unary, add_update, binary, clip, unary};
pub use self::geometry::{convex_hull, fit_affine, fit_perspective, fit_similarity, min_area_rect};
pub use self::grid_sample::{GridPadding, GridSampleOptions, grid_sample};
pub use self::image::{Border, ImageFormat, Interpolation, RemapOptions, remap, remap_into};
pub use self::maps::{
    Lens, UndistortOptions, join_map, remap_backward_data, remap_backward_map, undistort_map,
};
pub use self::matmul::{GemmOptions, gemm, matmul};
pub use self::morphology::{
    MorphologyOptions, StructuringElement, ThresholdOptions, dilate, dilate_into, erode,
    erode_into, threshold, threshold_into,
};
pub use self::orientation::{Flip, Turn, flip, flip_into, quarter_turn, quarter_turn_into};
pub use self::pool::{PoolOptions, average_pool, global_average_pool, max_pool};
pub use self::preprocess::Preprocess;
pub use self::preprocess_options::{Fit, PreprocessOptions};
pub use self::reduce::{Reduce, ReduceOptions, reduce, softmax};
pub use self::region::{Point, Rect, RotatedRect};
pub use self::resize::{Filter, ResizeOptions, resize, resize_into};
pub use self::size::Size;
pub use self::suppression::{Detection, Suppression, non_max_suppression};
pub use self::transform::{EdgeMatrix, Transform};
pub use self::warp::{
    Direction, Matrices, WarpOptions, warp_affine, warp_affine_into, warp_perspective,
    warp_perspective_into,
};
pub use self::window::Padding;
use crate::{Attributes, Op, Result, Tensor, View, ViewMut};

fn call(op: &str, attributes: impl Into<Attributes>, inputs: &mut [View<'_>]) -> Result<Tensor> {
    let builder = Op::builder(op).attributes(attributes).output_count(1).take_weights(inputs)?;
    Ok(builder.build()?.run(inputs)?.remove(0))
}

fn call_into(
    op: &str,
    attributes: impl Into<Attributes>,
    inputs: &[View<'_>],
    output: ViewMut<'_>,
) -> Result<()> {
    Op::builder(op).attributes(attributes).output_count(1).build()?.run_into(inputs, &mut [output])
}
