//! Points and boxes in an image.
//!
//! Whole numbers lie at the pixels' edges, so an image spans 0 to its width and 0 to its height.

use super::Transform;

/// A position, with whole numbers at the pixels' edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// From the left edge.
    pub x: f32,
    /// From the top edge.
    pub y: f32,
}

impl Point {
    pub(super) fn flatten(points: &[Self]) -> Vec<f32> {
        points.iter().flat_map(|point| [point.x, point.y]).collect()
    }

    pub(super) fn pair_up(numbers: &[f32]) -> Vec<Self> {
        numbers.as_chunks().0.iter().map(|&[x, y]| Self { x, y }).collect()
    }
}

/// An upright box, with whole numbers at the pixels' edges.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    /// Clockwise from the top left.
    pub fn corners(&self) -> [Point; 4] {
        let Self { left, top, right, bottom } = *self;
        [(left, top), (right, top), (right, bottom), (left, bottom)].map(|(x, y)| Point { x, y })
    }

    pub(super) fn edges(&self) -> [f32; 4] {
        [self.left, self.top, self.right, self.bottom]
    }
}

/// A box that is turned about its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct RotatedRect {
    pub centre: Point,
    pub width: f32,
    pub height: f32,
    /// Clockwise, as the image is seen.
    pub degrees: f32,
}

impl RotatedRect {
    /// Clockwise from what was the top left before the turn.
    pub fn corners(&self) -> [Point; 4] {
        let (upright, turn) = self.parts();
        upright.corners().map(|corner| turn.point_to_frame(corner))
    }

    /// The box around 0, and what turns it and moves it into place.
    pub(super) fn parts(&self) -> (Rect, Transform) {
        let (right, bottom) = (self.width / 2.0, self.height / 2.0);
        let (sine, cosine) = f64::from(self.degrees).to_radians().sin_cos();
        let (sine, cosine) = (sine as f32, cosine as f32);
        let turn = Transform([[cosine, -sine, self.centre.x], [sine, cosine, self.centre.y]]);
        (Rect { left: -right, top: -bottom, right, bottom }, turn)
    }
}
