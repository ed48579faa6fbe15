//! Separable filters.

use super::{Border, ImageFormat, Size, call, call_into};
use crate::{Attributes, DType, Result, Tensor, View, ViewMut};

options! {
    /// The options of [`gaussian_blur`]: by default with [`Border::Reflect101`], in NHWC. It needs
    /// a kernel size or a sigma, and either follows from the other as in OpenCV.
    BlurOptions: Default
}

impl BlurOptions {
    /// An odd number of taps each way.
    pub fn kernel(self, size: Size) -> Self {
        Self(self.0.with("kernel_shape", size))
    }

    /// The standard deviation in pixels, both ways.
    pub fn sigma(self, sigma: f32) -> Self {
        self.sigma_xy(sigma, sigma)
    }

    /// The standard deviations in pixels, along a row and down a column.
    pub fn sigma_xy(self, x: f32, y: f32) -> Self {
        Self(self.0.with("sigma", [y, x]))
    }

    /// What lies outside the source. A constant border is 0, and a transparent one is refused.
    pub fn border(self, border: Border) -> Self {
        Self(self.0.with("border", border.name()))
    }

    /// The order of the source's and the output's axes: NHWC or NCHW.
    pub fn format(self, format: ImageFormat) -> Self {
        Self(self.0.with("format", format.name()))
    }
}

/// Blurs each channel of each image.
pub fn gaussian_blur<'a>(source: impl Into<View<'a>>, options: BlurOptions) -> Result<Tensor> {
    call("GaussianBlur", options, &mut [source.into()])
}

/// As [`gaussian_blur`], into the caller's image.
pub fn gaussian_blur_into<'a>(
    source: impl Into<View<'a>>,
    destination: impl Into<ViewMut<'a>>,
    options: BlurOptions,
) -> Result<()> {
    call_into("GaussianBlur", options, &[source.into()], destination.into())
}

options! {
    /// The options of [`separable_filter`]: by default with [`Border::Reflect101`], in NHWC.
    FilterOptions
}

impl FilterOptions {
    /// Weight i of n is for the pixel that lies i - n / 2 further to the right, or down.
    pub fn new(x_weights: &[f32], y_weights: &[f32]) -> Self {
        Self(Attributes::new().with("x_weights", x_weights).with("y_weights", y_weights))
    }

    /// What lies outside the source. A constant border is 0, and a transparent one is refused.
    pub fn border(self, border: Border) -> Self {
        Self(self.0.with("border", border.name()))
    }

    /// The order of the source's and the output's axes: NHWC or NCHW.
    pub fn format(self, format: ImageFormat) -> Self {
        Self(self.0.with("format", format.name()))
    }

    /// The output's dtype, if not the source's.
    pub fn dtype(self, dtype: DType) -> Self {
        Self(self.0.with("dtype", dtype))
    }
}

/// Filters each channel of each image down its columns and along its rows.
pub fn separable_filter<'a>(source: impl Into<View<'a>>, options: FilterOptions) -> Result<Tensor> {
    call("SeparableFilter", options, &mut [source.into()])
}

/// As [`separable_filter`], into the caller's image.
pub fn separable_filter_into<'a>(
    source: impl Into<View<'a>>,
    destination: impl Into<ViewMut<'a>>,
    options: FilterOptions,
) -> Result<()> {
    call_into("SeparableFilter", options, &[source.into()], destination.into())
}
