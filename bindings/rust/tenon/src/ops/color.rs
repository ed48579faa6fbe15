//! Colour conversion of frames.

use super::{call, call_into};
use crate::{Attributes, Error, Frame, Op, PixelFormat, Result, Tensor, ViewMut};

fn attributes(frame: &Frame<'_>, to: PixelFormat) -> Result<Attributes> {
    if frame.mounting != Default::default() {
        return Err(Error::invalid("only Preprocess takes a frame that is turned or mirrored"));
    }
    Ok(Attributes::from(frame.encoding).with("to", to.name()))
}

/// The frame as u8 (1, height, width, channels) in RGB, BGR, RGBA, BGRA or gray.
pub fn convert_color(frame: &Frame<'_>, to: PixelFormat) -> Result<Tensor> {
    let mut planes = frame.planes;
    call("ConvertColor", attributes(frame, to)?, &mut planes)
}

/// As [`convert_color`], into the caller's image.
pub fn convert_color_into<'a>(
    frame: &Frame<'_>,
    to: PixelFormat,
    destination: impl Into<ViewMut<'a>>,
) -> Result<()> {
    call_into("ConvertColor", attributes(frame, to)?, &frame.planes, destination.into())
}

fn to_planes(frame: &Frame<'_>, to: PixelFormat) -> Result<Op> {
    let builder = Op::builder("ConvertColor").attributes(attributes(frame, to)?);
    builder.output_count(to.channels().len()).build()
}

/// The u8 planes of the frame in NV12, NV21 or I420, with the matrix and range of [`Frame::yuv`].
pub fn convert_to_yuv(frame: &Frame<'_>, to: PixelFormat) -> Result<Vec<Tensor>> {
    to_planes(frame, to)?.run(&frame.planes)
}

/// As [`convert_to_yuv`], into the caller's planes.
pub fn convert_to_yuv_into(
    frame: &Frame<'_>,
    to: PixelFormat,
    planes: &mut [ViewMut<'_>],
) -> Result<()> {
    to_planes(frame, to)?.run_into(&frame.planes, planes)
}
