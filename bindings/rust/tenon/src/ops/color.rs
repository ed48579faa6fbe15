//! Colour conversion of frames.

use super::call;
use crate::{Attributes, Frame, Op, PixelFormat, Result, Tensor, ViewMut};

fn attributes(frame: &Frame<'_>, to: PixelFormat) -> Attributes {
    Attributes::from(frame.encoding).with("to", to.name())
}

/// The frame as u8 (1, height, width, channels) in RGB, BGR, RGBA, BGRA or gray.
pub fn convert_color(frame: &Frame<'_>, to: PixelFormat) -> Result<Tensor> {
    let mut planes = frame.planes;
    call("ConvertColor", attributes(frame, to), &mut planes)
}

/// As [`convert_color`], into the caller's image.
pub fn convert_color_into<'a>(
    frame: &Frame<'_>,
    to: PixelFormat,
    destination: impl Into<ViewMut<'a>>,
) -> Result<()> {
    let mut op = Op::builder("ConvertColor").attributes(attributes(frame, to)).build()?;
    op.run_into(&frame.planes, &mut [destination.into()])
}
