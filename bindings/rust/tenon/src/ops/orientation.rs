//! Flips and quarter turns.

use super::{ImageFormat, call, call_into};
use crate::{Attributes, Result, Tensor, View, ViewMut};

/// What [`flip`] reverses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flip {
    /// Left and right.
    Horizontal,
    /// Top and bottom.
    Vertical,
    /// Both, which is a half turn.
    Both,
}

impl Flip {
    fn attributes(self, format: ImageFormat) -> Attributes {
        let direction = match self {
            Self::Horizontal => "horizontal",
            Self::Vertical => "vertical",
            Self::Both => "both",
        };
        Attributes::new().with("direction", direction).with("format", format.name())
    }
}

/// How far [`quarter_turn`] turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// By 90 degrees: the top row becomes the right column.
    Clockwise = 1,
    /// By 180 degrees.
    Half = 2,
    /// By 90 degrees: the top row becomes the left column.
    Counterclockwise = 3,
}

impl Turn {
    fn attributes(self, format: ImageFormat) -> Attributes {
        Attributes::new().with("turns", self as i64).with("format", format.name())
    }
}

/// Mirrors images in NHWC or NCHW.
pub fn flip<'a>(source: impl Into<View<'a>>, flip: Flip, format: ImageFormat) -> Result<Tensor> {
    call("Flip", flip.attributes(format), &mut [source.into()])
}

/// As [`flip`], into the caller's image.
pub fn flip_into<'a>(
    source: impl Into<View<'a>>,
    destination: impl Into<ViewMut<'a>>,
    flip: Flip,
    format: ImageFormat,
) -> Result<()> {
    call_into("Flip", flip.attributes(format), &[source.into()], destination.into())
}

/// Turns images in NHWC or NCHW.
pub fn quarter_turn<'a>(
    source: impl Into<View<'a>>,
    turn: Turn,
    format: ImageFormat,
) -> Result<Tensor> {
    call("QuarterTurn", turn.attributes(format), &mut [source.into()])
}

/// As [`quarter_turn`], into the caller's image.
pub fn quarter_turn_into<'a>(
    source: impl Into<View<'a>>,
    destination: impl Into<ViewMut<'a>>,
    turn: Turn,
    format: ImageFormat,
) -> Result<()> {
    call_into("QuarterTurn", turn.attributes(format), &[source.into()], destination.into())
}
