//! Non-maximum suppression.

use super::window::int;
use super::{Rect, call};
use crate::{Attributes, Error, Result, View};

/// A box that a detector has found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it all")]
pub struct Detection {
    pub rect: Rect,
    pub score: f32,
    pub class: u32,
}

/// Which better boxes suppress a box. Each holds the intersection over union that it takes more than.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Suppression {
    /// Those of its own class.
    WithinClasses(f32),
    /// Any.
    AcrossClasses(f32),
}

/// The indices of the boxes that remain, the best first. Of equal scores the earlier is better, and
/// a score that is NaN is dropped.
pub fn non_max_suppression(detections: &[Detection], rule: Suppression) -> Result<Vec<usize>> {
    let count = detections.len();
    let boxes = Vec::from_iter(detections.iter().flat_map(|each| each.rect.edges()));
    let scores = Vec::from_iter(detections.iter().map(|each| each.score));
    let classes = Vec::from_iter(detections.iter().map(|each| i64::from(each.class)));
    let (overlap, labels) = match rule {
        Suppression::WithinClasses(overlap) => (overlap, View::new(&classes, [1, count])?),
        Suppression::AcrossClasses(overlap) => (overlap, View::absent()),
    };
    if !(0.0..=1.0).contains(&overlap) {
        return Err(Error::invalid(format!("expected an overlap from 0 to 1, got {overlap}")));
    }
    let most = int(count);
    let mut inputs = [
        View::new(&boxes, [1, count, 4])?,
        View::new(&scores, [1, 1, count])?,
        View::scalar(&most),
        View::scalar(&overlap),
        View::absent(),
        labels,
    ];
    let kept = call("NonMaxSuppression", Attributes::new(), &mut inputs)?;
    Ok(kept.as_slice::<i64>()?.chunks(3).map(|row| row[2] as usize).collect())
}
