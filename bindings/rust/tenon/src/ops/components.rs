//! The parts of a mask, and their outlines.
//!
//! A mask is u8 or bool, and (1, height, width, 1) or (1, 1, height, width). Pixels other than 0
//! are set. Results come in the order in which a scan of the rows meets them.

use super::{Point, Rect};
use crate::{Attributes, DType, Op, Result, Tensor, View, ViewMut};

/// Which pixels are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connectivity {
    /// Those that share a side.
    Four = 4,
    /// Those that share a side or a corner, as for [`find_contours`].
    Eight = 8,
}

/// One connected part of a mask.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Component {
    /// Around the whole of its pixels.
    pub bounds: Rect,
    /// The number of its pixels.
    pub area: usize,
    /// The mean of their centres.
    pub centroid: Point,
    /// The mean of the values over it, if any were given.
    pub mean: Option<f32>,
}

/// Which outlines [`find_contours`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contours {
    /// One around each component, in the order of [`connected_components`].
    Components,
    /// Only those that lie in no hole.
    Outermost,
    /// Those around components and those around holes.
    All,
}

/// A closed outline.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contour {
    /// The centres of the set pixels at which it changes direction.
    pub points: Vec<Point>,
    /// Whether it goes around a hole.
    pub is_hole: bool,
}

/// With one channel, the shape tells the format. One that fits both is NHWC.
fn op_for(name: &str, mask: View<'_>, attributes: Attributes, outputs: usize) -> Result<Op> {
    let format = if mask.shape().last() == Some(&1) { "nhwc" } else { "nchw" };
    Op::builder(name).attributes(attributes.with("format", format)).output_count(outputs).build()
}

fn measure<'a>(
    mask: View<'a>,
    values: View<'a>,
    connectivity: Connectivity,
    labels: Option<ViewMut<'_>>,
) -> Result<Vec<Component>> {
    let attributes = Attributes::new().with("connectivity", connectivity as i64);
    let mut op = op_for("ConnectedComponents", mask, attributes, 1)?;
    let (_, most) = op.output_shapes(&[mask, values])?[0];
    let mut table = Vec::<f64>::new();
    // SAFETY: it is read only after the run.
    let mut outputs = vec![unsafe { ViewMut::unwritten(&mut table, most) }?];
    outputs.extend(labels);
    op.run_into(&[mask, values], &mut outputs)?;
    let rows = outputs[0].view().as_slice::<f64>()?.chunks(most[1]);
    let component = |row: &[f64]| {
        let [left, top, right, bottom, _, x, y] = std::array::from_fn(|i| row[i] as f32);
        let mean = row.get(7).map(|&mean| mean as f32);
        Component {
            bounds: Rect { left, top, right, bottom },
            area: row[4] as usize,
            centroid: Point { x, y },
            mean,
        }
    };
    Ok(rows.map(component).collect())
}

/// The mask's parts. `values` is an f32 image of the same shape, such as the scores that the mask
/// was made from.
pub fn connected_components<'a>(
    mask: impl Into<View<'a>>,
    values: Option<View<'a>>,
    connectivity: Connectivity,
) -> Result<Vec<Component>> {
    measure(mask.into(), values.unwrap_or(View::absent()), connectivity, None)
}

/// An i32 image with 1 for the first part, 2 for the second and 0 for the background; and the parts.
pub fn label_components<'a>(
    mask: impl Into<View<'a>>,
    connectivity: Connectivity,
) -> Result<(Tensor, Vec<Component>)> {
    let mask = mask.into();
    let mut labels = Tensor::zeros(DType::I32, mask.shape())?;
    let components = measure(mask, View::absent(), connectivity, Some(labels.view_mut()))?;
    Ok((labels, components))
}

/// The mask's outlines.
pub fn find_contours<'a>(mask: impl Into<View<'a>>, which: Contours) -> Result<Vec<Contour>> {
    let inputs = [mask.into()];
    let attributes = Attributes::new().with("which", format!("{which:?}").to_lowercase());
    let mut op = op_for("FindContours", inputs[0], attributes, 3)?;
    let shapes = op.output_shapes(&inputs)?;
    let (mut points, mut lengths, mut holes) =
        (Vec::<f32>::new(), Vec::<i32>::new(), Vec::<bool>::new());
    // SAFETY: they are read only after the run.
    let mut outputs = unsafe {
        [
            ViewMut::unwritten(&mut points, shapes[0].1)?,
            ViewMut::unwritten(&mut lengths, shapes[1].1)?,
            ViewMut::unwritten(&mut holes, shapes[2].1)?,
        ]
    };
    op.run_into(&inputs, &mut outputs)?;
    let [points, lengths, holes] = outputs.each_ref().map(ViewMut::view);
    let mut rest = points.as_slice::<f32>()?;
    let contour = |(&length, &is_hole): (&i32, &bool)| {
        let own;
        (own, rest) = rest.split_at(2 * length as usize);
        Contour { points: Point::pair_up(own), is_hole }
    };
    Ok(lengths.as_slice()?.iter().zip(holes.as_slice()?).map(contour).collect())
}
