//! Making masks, and growing and shrinking them.

use super::{ImageFormat, Size, call, call_into};
use crate::{Attributes, Result, Tensor, View, ViewMut};

options! {
    /// The options of [`threshold`]: by default 255 above and 0 elsewhere, in NHWC.
    ThresholdOptions
}

impl ThresholdOptions {
    /// Sets the pixels that are greater than this.
    pub fn above(threshold: f32) -> Self {
        Self(Attributes::new().with("threshold", threshold))
    }

    /// Sets all other pixels instead.
    pub fn invert(self, invert: bool) -> Self {
        Self(self.0.with("invert", invert))
    }

    /// What a set pixel holds.
    pub fn value(self, value: u8) -> Self {
        Self(self.0.with("value", i64::from(value)))
    }

    /// The order of the axes: NHWC or NCHW.
    pub fn format(self, format: ImageFormat) -> Self {
        Self(self.0.with("format", format.name()))
    }
}

/// Which pixels of its box a dilation or an erosion looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StructuringElement {
    /// All.
    Rectangle,
    /// Those of the ellipse that fills it.
    Ellipse,
    /// Its middle row and column.
    Cross,
}

options! {
    /// The options of [`dilate`] and [`erode`]: by default a 3x3 rectangle, in NHWC.
    MorphologyOptions: Default
}

impl MorphologyOptions {
    /// The size of the box. An even one reaches further up and to the left, as in OpenCV.
    pub fn kernel(self, size: Size) -> Self {
        Self(self.0.with("kernel_shape", size))
    }

    /// Which pixels of the box count.
    pub fn element(self, element: StructuringElement) -> Self {
        Self(self.0.with("element", format!("{element:?}").to_lowercase()))
    }

    /// The order of the axes: NHWC or NCHW.
    pub fn format(self, format: ImageFormat) -> Self {
        Self(self.0.with("format", format.name()))
    }
}

/// A u8 mask of the source's shape.
pub fn threshold<'a>(source: impl Into<View<'a>>, options: ThresholdOptions) -> Result<Tensor> {
    call("Threshold", options, &mut [source.into()])
}

/// As [`threshold`], into the caller's image.
pub fn threshold_into<'a>(
    source: impl Into<View<'a>>,
    destination: impl Into<ViewMut<'a>>,
    options: ThresholdOptions,
) -> Result<()> {
    call_into("Threshold", options, &[source.into()], destination.into())
}

/// Gives each u8 or u16 pixel the largest value around it.
pub fn dilate<'a>(source: impl Into<View<'a>>, options: MorphologyOptions) -> Result<Tensor> {
    call("Dilate", options, &mut [source.into()])
}

/// As [`dilate`], into the caller's image.
pub fn dilate_into<'a>(
    source: impl Into<View<'a>>,
    destination: impl Into<ViewMut<'a>>,
    options: MorphologyOptions,
) -> Result<()> {
    call_into("Dilate", options, &[source.into()], destination.into())
}

/// Gives each u8 or u16 pixel the least value around it.
pub fn erode<'a>(source: impl Into<View<'a>>, options: MorphologyOptions) -> Result<Tensor> {
    call("Erode", options, &mut [source.into()])
}

/// As [`erode`], into the caller's image.
pub fn erode_into<'a>(
    source: impl Into<View<'a>>,
    destination: impl Into<ViewMut<'a>>,
    options: MorphologyOptions,
) -> Result<()> {
    call_into("Erode", options, &[source.into()], destination.into())
}
