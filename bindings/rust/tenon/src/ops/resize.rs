//! Resizing images. ONNX's other axes and coordinate rules are reached by name, through [`Op`](crate::Op).

use super::window::int;
use super::{ImageFormat, Interpolation, Size, call, call_into};
use crate::{Attributes, Error, Result, Tensor, View, ViewMut};

/// How the source's pixels are weighed when its size changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The closest pixel.
    Nearest,
    /// A triangle.
    Linear,
    /// Keys' kernel.
    Cubic,
    /// The mean of what an output pixel covers.
    Area,
    /// Three lobes of a sinc, as Pillow's `LANCZOS` has.
    Lanczos3,
    /// Four lobes, as OpenCV's `INTER_LANCZOS4` has.
    Lanczos4,
}

impl Filter {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Nearest => "nearest",
            Self::Linear => "linear",
            Self::Cubic => "cubic",
            Self::Area => "area",
            Self::Lanczos3 => "lanczos3",
            Self::Lanczos4 => "lanczos4",
        }
    }
}

/// The options of [`resize`]: by default linear, without antialiasing, in NHWC.
#[derive(Clone, Debug)]
#[must_use]
pub struct ResizeOptions {
    attributes: Attributes,
    format: ImageFormat,
}

impl ResizeOptions {
    /// Every option at its default.
    pub fn new() -> Self {
        Self { attributes: Attributes::new(), format: ImageFormat::Nhwc }.filter(Filter::Linear)
    }

    /// As Pillow's `Image.resize` with `NEAREST`, `BILINEAR` or `BICUBIC`. For `LANCZOS`, take the
    /// second and change its filter to [`Filter::Lanczos3`].
    pub fn pillow(interpolation: Interpolation) -> Self {
        let smooth = Self::new().antialias(true).with("round_passes", "pillow");
        match interpolation {
            Interpolation::Nearest => {
                Self::new().filter(Filter::Nearest).with("nearest_mode", "round_prefer_ceil")
            }
            Interpolation::Linear => smooth,
            Interpolation::Cubic => smooth.filter(Filter::Cubic).cubic_coefficient(-0.5),
        }
    }

    /// As torchvision's `v2.Resize` of a tensor, with its default of `antialias=True`. On a PIL
    /// image, torchvision is [`pillow`](Self::pillow).
    pub fn torchvision(interpolation: Interpolation) -> Self {
        match interpolation {
            Interpolation::Nearest => Self::opencv(Filter::Nearest),
            _ => Self::pillow(interpolation).with("round_passes", "columns_first"),
        }
    }

    /// As OpenCV's `resize` with `INTER_NEAREST`, `_LINEAR`, `_CUBIC`, `_AREA` or `_LANCZOS4`.
    pub fn opencv(filter: Filter) -> Self {
        let options = Self::new().filter(filter);
        if filter != Filter::Nearest {
            return options;
        }
        options.with("nearest_mode", "floor").with("coordinate_transformation_mode", "asymmetric")
    }

    /// How the source's pixels are weighed.
    pub fn filter(self, filter: Filter) -> Self {
        self.with("mode", filter.name())
    }

    /// Widens a linear, cubic or Lanczos filter when shrinking, and drops its taps outside the source.
    pub fn antialias(self, antialias: bool) -> Self {
        self.with("antialias", antialias).with("exclude_outside", antialias)
    }

    /// The `a` of the cubic filter; by default -0.75.
    pub fn cubic_coefficient(self, a: f32) -> Self {
        self.with("cubic_coeff_a", a)
    }

    /// The order of the source's and the output's axes.
    pub fn format(self, format: ImageFormat) -> Self {
        Self { format, ..self }
    }

    fn with(self, name: &str, value: impl Into<crate::Attribute>) -> Self {
        Self { attributes: self.attributes.with(name, value), ..self }
    }

    /// Those of the height and the width.
    fn axes(&self) -> [usize; 2] {
        match self.format {
            ImageFormat::Nhwc => [1, 2],
            ImageFormat::Nchw => [2, 3],
            ImageFormat::Nhwcd4 => [1, 3],
        }
    }

    /// Any rank is valid for the operator, which would resize the wrong axes of (H, W, C).
    fn check_rank(&self, what: &str, image: View<'_>) -> Result<()> {
        let rank = if self.format == ImageFormat::Nhwcd4 { 5 } else { 4 };
        if image.shape().len() == rank {
            return Ok(());
        }
        let (format, shape) = (self.format.name(), image.shape());
        Err(Error::invalid(format!("expected a {what} of {rank} axes for {format}, got {shape:?}")))
    }
}

impl Default for ResizeOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// An [`Op`](crate::Op) with these takes a height and a width, of i64, as its fourth input.
impl From<ResizeOptions> for Attributes {
    fn from(options: ResizeOptions) -> Self {
        let axes = options.axes().map(int);
        options.attributes.with("axes", axes)
    }
}

/// Scales each image to `size`.
pub fn resize<'a>(
    source: impl Into<View<'a>>,
    size: Size,
    options: ResizeOptions,
) -> Result<Tensor> {
    let (source, sizes) = (source.into(), [size.height, size.width].map(int));
    options.check_rank("source", source)?;
    call("Resize", options, &mut [source, View::absent(), View::absent(), View::new(&sizes, [2])?])
}

/// As [`resize`], to the size of the caller's image.
pub fn resize_into<'a>(
    source: impl Into<View<'a>>,
    destination: impl Into<ViewMut<'a>>,
    options: ResizeOptions,
) -> Result<()> {
    let (source, destination) = (source.into(), destination.into());
    options.check_rank("source", source)?;
    options.check_rank("destination", destination.view())?;
    let sizes = options.axes().map(|axis| int(destination.shape()[axis]));
    let inputs = [source, View::absent(), View::absent(), View::new(&sizes, [2])?];
    call_into("Resize", options, &inputs, destination)
}
