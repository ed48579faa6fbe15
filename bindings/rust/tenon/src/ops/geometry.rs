//! Shapes and transforms that are fitted to points.

use super::{Point, RotatedRect, Transform, call};
use crate::{Attributes, Result, Tensor, View};

fn around(op: &str, points: &[Point]) -> Result<Tensor> {
    let numbers = Point::flatten(points);
    call(op, Attributes::new(), &mut [View::new(&numbers, [points.len(), 2])?])
}

/// The corners of the least convex polygon around the points, clockwise from the leftmost.
pub fn convex_hull(points: &[Point]) -> Result<Vec<Point>> {
    Ok(Point::pair_up(around("ConvexHull", points)?.as_slice()?))
}

/// The rectangle of least area around one or more points. Its angle is above -45 degrees and at
/// most 45, so its width is the side that is nearer to level.
pub fn min_area_rect(points: &[Point]) -> Result<RotatedRect> {
    let result = around("MinAreaRect", points)?;
    let numbers = result.as_slice::<f32>()?;
    let [x, y, width, height, degrees] = std::array::from_fn(|i| numbers[i]);
    Ok(RotatedRect { centre: Point { x, y }, width, height, degrees })
}

fn fit<const ROWS: usize>(
    kind: &str,
    sample: &[Point],
    frame: &[Point],
) -> Result<Transform<ROWS>> {
    let (from, to) = (Point::flatten(sample), Point::flatten(frame));
    let mut inputs =
        [View::new(&from, [1, sample.len(), 2])?, View::new(&to, [1, frame.len(), 2])?];
    let result = call("FitTransform", Attributes::new().with("kind", kind), &mut inputs)?;
    let (rows, _) = result.as_slice::<f32>()?.as_chunks();
    Ok(Transform(std::array::from_fn(|row| rows[row])))
}

/// The turn, scale and shift that take two or more points of a sample closest to theirs in the frame,
/// by least squares. Points that do not decide it are an error.
pub fn fit_similarity(sample: &[Point], frame: &[Point]) -> Result<Transform> {
    fit("similarity", sample, frame)
}

/// As [`fit_similarity`], with shear too, from three or more pairs.
pub fn fit_affine(sample: &[Point], frame: &[Point]) -> Result<Transform> {
    fit("affine", sample, frame)
}

/// As [`fit_affine`], with perspective too, from four or more pairs.
pub fn fit_perspective(sample: &[Point], frame: &[Point]) -> Result<Transform<3>> {
    fit("perspective", sample, frame)
}
