//! Convolution.

use super::window::{int, ints};
use super::{Padding, call};
use crate::{Result, Tensor, View};

options! {
    /// The options of [`conv`]: by default one group, steps of 1 and no padding.
    ConvOptions: Default
}

impl ConvOptions {
    /// The window's step on each spatial axis.
    pub fn strides(self, strides: impl AsRef<[usize]>) -> Self {
        Self(self.0.with("strides", ints(strides)))
    }

    /// The distance between taps on each spatial axis.
    pub fn dilations(self, dilations: impl AsRef<[usize]>) -> Self {
        Self(self.0.with("dilations", ints(dilations)))
    }

    /// Zeros around the input.
    pub fn padding(self, padding: Padding<'_>) -> Self {
        Self(padding.apply(self.0))
    }

    /// Splits the channels; as many groups as channels is a depthwise convolution.
    pub fn groups(self, groups: usize) -> Self {
        Self(self.0.with("group", int(groups)))
    }
}

/// Convolves `x` (N, C, ...) with `weights` (M, C / groups, ...) and adds `bias` (M).
pub fn conv<'a>(
    x: impl Into<View<'a>>,
    weights: impl Into<View<'a>>,
    bias: Option<View<'a>>,
    options: ConvOptions,
) -> Result<Tensor> {
    call("Conv", options, &mut [x.into(), weights.into(), bias.unwrap_or(View::absent())])
}
