//! Pooling.

use super::window::ints;
use super::{Padding, call};
use crate::{Attributes, Result, Tensor, View};

options! {
    /// The options of [`max_pool`] and [`average_pool`].
    PoolOptions
}

impl PoolOptions {
    /// A window of this size on each spatial axis, with steps of 1 and no padding.
    pub fn new(window: impl AsRef<[usize]>) -> Self {
        Self(Attributes::new().with("kernel_shape", ints(window)))
    }

    /// The window's step on each spatial axis.
    pub fn strides(self, strides: impl AsRef<[usize]>) -> Self {
        Self(self.0.with("strides", ints(strides)))
    }

    /// The distance between taps on each spatial axis.
    pub fn dilations(self, dilations: impl AsRef<[usize]>) -> Self {
        Self(self.0.with("dilations", ints(dilations)))
    }

    /// How far windows may reach outside the input.
    pub fn padding(self, padding: Padding<'_>) -> Self {
        Self(padding.apply(self.0))
    }

    /// Keeps a last window that is cut short.
    pub fn ceil_mode(self, ceil_mode: bool) -> Self {
        Self(self.0.with("ceil_mode", ceil_mode))
    }

    /// Counts padding in an average's divisor. [`max_pool`] refuses it.
    pub fn count_padding(self, count_padding: bool) -> Self {
        Self(self.0.with("count_include_pad", count_padding))
    }
}

/// The largest value in each window of `x` (N, C, ...).
pub fn max_pool<'a>(x: impl Into<View<'a>>, options: PoolOptions) -> Result<Tensor> {
    call("MaxPool", options, &mut [x.into()])
}

/// The mean of each window of `x` (N, C, ...).
pub fn average_pool<'a>(x: impl Into<View<'a>>, options: PoolOptions) -> Result<Tensor> {
    call("AveragePool", options, &mut [x.into()])
}

/// The mean of each channel of `x` (N, C, ...), with spatial axes of length 1.
pub fn global_average_pool<'a>(x: impl Into<View<'a>>) -> Result<Tensor> {
    call("GlobalAveragePool", Attributes::new(), &mut [x.into()])
}
