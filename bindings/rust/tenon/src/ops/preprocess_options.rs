//! What a model wants of its input images.

use super::{Filter, ImageFormat, Size};
use crate::{Attributes, DType, PixelFormat};

/// What happens to a region whose proportions are not the sample's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fit {
    /// It is scaled each way by itself.
    Stretch,
    /// All of it is kept, in the middle of [padding](PreprocessOptions::pad_value).
    Letterbox,
    /// Its middle fills the sample.
    Crop {
        /// The share that is kept of the side that fits: 1, or less to zoom in.
        fraction: f32,
    },
}

options! {
    /// The options of [`Preprocess`](super::Preprocess): by default stretched with a linear filter
    /// and no antialiasing, into f32 RGB from 0 to 255, in NCHW.
    PreprocessOptions
}

impl PreprocessOptions {
    /// For samples of this size.
    pub fn new(size: Size) -> Self {
        Self(Attributes::new().with("size", size))
    }

    /// What happens to a region whose proportions are not the sample's.
    pub fn fit(self, fit: Fit) -> Self {
        let (name, fraction) = match fit {
            Fit::Stretch => ("stretch", 1.0),
            Fit::Letterbox => ("letterbox", 1.0),
            Fit::Crop { fraction } => ("crop", fraction),
        };
        Self(self.0.with("fit", name).with("crop_fraction", fraction))
    }

    /// How the frame's pixels are weighed.
    pub fn filter(self, filter: Filter) -> Self {
        Self(self.0.with("interpolation", filter.name()))
    }

    /// Widens a linear or cubic filter when shrinking, as Pillow and torchvision do.
    pub fn antialias(self, antialias: bool) -> Self {
        Self(self.0.with("antialias", antialias))
    }

    /// The `a` of the cubic filter: by default OpenCV's -0.75, where Pillow has -0.5.
    pub fn cubic_coefficient(self, a: f32) -> Self {
        Self(self.0.with("cubic_coeff_a", a))
    }

    /// The samples' channels: RGB, BGR or gray.
    pub fn channels(self, format: PixelFormat) -> Self {
        Self(self.0.with("to", format.name()))
    }

    /// The colour of a letterbox's margins and of what lies outside the frame, from 0 to 255: one
    /// value, or one per channel. It is normalised like any pixel.
    pub fn pad_value(self, value: impl AsRef<[f32]>) -> Self {
        Self(self.0.with("pad_value", value.as_ref()))
    }

    /// Subtracted from the codes, which run from 0 to 255: one value, or one per channel.
    pub fn mean(self, mean: impl AsRef<[f32]>) -> Self {
        Self(self.0.with("mean", mean.as_ref()))
    }

    /// Multiplies what the mean leaves: one value, or one per channel.
    pub fn scale(self, scale: impl AsRef<[f32]>) -> Self {
        Self(self.0.with("scale", scale.as_ref()))
    }

    /// Sets the mean and scale from a training recipe's, which are for values from 0 to 1.
    pub fn normalize<const N: usize>(self, mean: [f32; N], deviation: [f32; N]) -> Self {
        self.mean(mean.map(|mean| 255.0 * mean)).scale(deviation.map(|d| 1.0 / (255.0 * d)))
    }

    /// The order of the batch's axes: NCHW or NHWC.
    pub fn format(self, format: ImageFormat) -> Self {
        Self(self.0.with("format", format.name()))
    }

    /// The batch's dtype: f32, f16, u8 or i8.
    pub fn dtype(self, dtype: DType) -> Self {
        Self(self.0.with("dtype", dtype))
    }
}
