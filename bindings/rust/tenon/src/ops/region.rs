//! Boxes in an image, and the way back from a model's input to its frame.
//!
//! Whole numbers lie at the pixels' edges, so an image spans 0 to its width and 0 to its height.

/// A position, with whole numbers at the pixels' edges.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// From the left edge.
    pub x: f32,
    /// From the top edge.
    pub y: f32,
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

/// From one sample of [`Preprocess`](super::Preprocess) back to the frame that it was cut from.
/// With a lens map, that is the undistorted frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform(pub(super) [[f32; 3]; 2]);

impl Transform {
    /// Where a point of the sample lies on the frame.
    pub fn point_to_frame(&self, point: Point) -> Point {
        let [x, y] = self.0.map(|[a, b, c]| a * point.x + b * point.y + c);
        Point { x, y }
    }

    /// Where a box of the sample lies on the frame. What lay in the padding is not clipped.
    pub fn rect_to_frame(&self, rect: Rect) -> Rect {
        let first = self.point_to_frame(Point { x: rect.left, y: rect.top });
        let last = self.point_to_frame(Point { x: rect.right, y: rect.bottom });
        Rect { left: first.x, top: first.y, right: last.x, bottom: last.y }
    }

    /// The rows that give the frame's x and y from the sample's (x, y, 1).
    pub fn matrix(&self) -> [[f32; 3]; 2] {
        self.0
    }
}
