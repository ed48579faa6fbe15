//! Image warps. [`View::image`] makes their operands from rows of pixels.

use super::{call, call_into};
use crate::{Result, Tensor, View, ViewMut};

/// How a position between pixels is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// One tap; coordinates round half to even.
    Nearest,
    /// Four taps.
    Linear,
    /// Sixteen taps, with a = -0.75.
    Cubic,
}

/// What lies outside a row `abcd`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Border {
    /// `aaa|abcd|ddd`
    Replicate,
    /// The [border value](RemapOptions::border_value).
    Constant,
    /// `cba|abcd|dcb`
    Reflect,
    /// `dcb|abcd|cba`
    Reflect101,
    /// `bcd|abcd|abc`
    Wrap,
    /// The destination is left as it was, so this needs [`remap_into`].
    Transparent,
}

/// The order of an image's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    /// (N, H, W, C), as [`View::image`] gives.
    Nhwc,
    /// (N, C, H, W).
    Nchw,
    /// (N, H, C / 4, W, 4).
    Nhwcd4,
}

impl Interpolation {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Nearest => "nearest",
            Self::Linear => "linear",
            Self::Cubic => "cubic",
        }
    }
}

impl Border {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Replicate => "replicate",
            Self::Constant => "constant",
            Self::Reflect => "reflect",
            Self::Reflect101 => "reflect_101",
            Self::Wrap => "wrap",
            Self::Transparent => "transparent",
        }
    }
}

impl ImageFormat {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Nhwc => "nhwc",
            Self::Nchw => "nchw",
            Self::Nhwcd4 => "nhwcd4",
        }
    }
}

options! {
    /// The options of [`remap`]: by default linear, with a replicated border, in NHWC.
    RemapOptions: Default
}

impl RemapOptions {
    /// How a position between pixels is sampled.
    pub fn interpolation(self, interpolation: Interpolation) -> Self {
        Self(self.0.with("interpolation", interpolation.name()))
    }

    /// What lies outside the source.
    pub fn border(self, border: Border) -> Self {
        Self(self.0.with("border", border.name()))
    }

    /// One value, or one per channel, for a constant border and for non-finite coordinates.
    pub fn border_value(self, value: impl AsRef<[f32]>) -> Self {
        Self(self.0.with("border_value", value.as_ref()))
    }

    /// The order of the source's and the output's axes.
    pub fn format(self, format: ImageFormat) -> Self {
        Self(self.0.with("format", format.name()))
    }
}

/// Samples `source` at each position of `map`: f32 (N, height, width, 2), x then y, in source
/// pixels with whole numbers at their centres. A map with N = 1 serves the whole batch.
pub fn remap<'a>(
    source: impl Into<View<'a>>,
    map: impl Into<View<'a>>,
    options: RemapOptions,
) -> Result<Tensor> {
    call("Remap", options, &mut [source.into(), map.into()])
}

/// As [`remap`], into the caller's image.
pub fn remap_into<'a>(
    source: impl Into<View<'a>>,
    map: impl Into<View<'a>>,
    destination: impl Into<ViewMut<'a>>,
    options: RemapOptions,
) -> Result<()> {
    call_into("Remap", options, &[source.into(), map.into()], destination.into())
}
