//! From a camera's frame to a model's input, in one pass.

use super::{Point, PreprocessOptions, Rect, RotatedRect, Transform, call};
use crate::frame::Mounting;
use crate::pixel_format::Encoding;
use crate::{
    Attributes, Context, Error, Frame, Op, OpBuilder, Policy, Result, Step, Tensor, View, ViewMut,
};

/// Converts, undistorts, crops, resizes and normalises, with no image in between. Keep one for a
/// stream of frames; their sizes and formats may change.
///
/// ```
/// use tenon::ops::{Fit, Point, Preprocess, PreprocessOptions, Size};
/// use tenon::{Frame, PixelFormat, ViewMut};
///
/// let options = PreprocessOptions::new(Size { width: 64, height: 64 }).fit(Fit::Letterbox);
/// let mut preprocess = Preprocess::new(options.scale([1.0 / 255.0]));
/// let mut input = vec![0f32; 3 * 64 * 64];
///
/// # let bytes = vec![128; 128 * 96];
/// let frame = Frame::new(&bytes, PixelFormat::Nv12, Size { width: 128, height: 64 }, 0)?;
/// let batch = ViewMut::new(&mut input, [1, 3, 64, 64])?;
/// let transforms = preprocess.run_into(&frame, &[frame.bounds()], batch)?;
/// let corner = transforms[0].point_to_frame(Point { x: 64.0, y: 16.0 });
/// assert_eq!(corner, Point { x: 128.0, y: 0.0 });
/// # Ok::<(), tenon::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Preprocess {
    builder: OpBuilder<'static>,
    lens_map: Option<Tensor>,
    /// These are among the attributes, so the op is made for the latest frame's.
    op: Option<(Kind, Op)>,
    // Kept between runs for their capacity.
    regions: Vec<[f32; 4]>,
    turns: Vec<Transform>,
    transforms: Vec<Transform>,
}

impl Preprocess {
    /// In the default context. The first run checks the options.
    pub fn new(options: PreprocessOptions) -> Self {
        let builder = Op::builder("Preprocess")
            .attributes(Attributes::from(options).with("origin", "edges"))
            .output_count(2);
        let (regions, turns, transforms) = Default::default();
        Self { builder, lens_map: None, op: None, regions, turns, transforms }
    }

    /// Sees each frame through a map as [`remap`](super::remap) takes it: f32 (1, height, width,
    /// 2). Regions and transforms then refer to the undistorted frame, which has the map's size.
    pub fn lens_map(self, map: Tensor) -> Self {
        Self { lens_map: Some(map), ..self }
    }

    /// As [`OpBuilder::context`].
    pub fn context(self, context: &Context) -> Self {
        Self { builder: self.builder.context(context), op: None, ..self }
    }

    /// As [`OpBuilder::policy`].
    pub fn policy(self, policy: Policy) -> Self {
        Self { builder: self.builder.policy(policy), op: None, ..self }
    }

    /// As [`OpBuilder::threads`].
    pub fn threads(self, threads: usize) -> Self {
        Self { builder: self.builder.threads(threads), op: None, ..self }
    }

    /// A new batch with one sample for each region, of which there may be none, and the way back
    /// from each sample. A region may reach outside the frame.
    pub fn run(&mut self, frame: &Frame<'_>, regions: &[Rect]) -> Result<(Tensor, &[Transform])> {
        Ok((self.cut(frame, regions, None, into_new)?, &self.transforms))
    }

    /// As [`run`](Self::run), straight into a model's input, which may have any strides.
    pub fn run_into<'a>(
        &mut self,
        frame: &Frame<'_>,
        regions: &[Rect],
        batch: impl Into<ViewMut<'a>>,
    ) -> Result<&[Transform]> {
        self.cut(frame, regions, None, into(batch.into()))?;
        Ok(&self.transforms)
    }

    /// As [`run`](Self::run), for regions that are turned. The filter must be nearest or linear, without antialiasing.
    pub fn run_rotated(
        &mut self,
        frame: &Frame<'_>,
        regions: &[RotatedRect],
    ) -> Result<(Tensor, &[Transform])> {
        Ok((self.cut(frame, &[], Some(regions), into_new)?, &self.transforms))
    }

    /// As [`run_rotated`](Self::run_rotated), into a model's input.
    pub fn run_rotated_into<'a>(
        &mut self,
        frame: &Frame<'_>,
        regions: &[RotatedRect],
        batch: impl Into<ViewMut<'a>>,
    ) -> Result<&[Transform]> {
        self.cut(frame, &[], Some(regions), into(batch.into()))?;
        Ok(&self.transforms)
    }

    /// A new batch with one sample for each transform, such as [`fit_similarity`](super::fit_similarity) gives. The filter is as for [`run_rotated`](Self::run_rotated).
    pub fn run_aligned<const ROWS: usize>(
        &mut self,
        frame: &Frame<'_>,
        transforms: &[Transform<ROWS>],
    ) -> Result<Tensor> {
        self.align(frame, transforms, into_new)
    }

    /// As [`run_aligned`](Self::run_aligned), into a model's input.
    pub fn run_aligned_into<'a, const ROWS: usize>(
        &mut self,
        frame: &Frame<'_>,
        transforms: &[Transform<ROWS>],
        batch: impl Into<ViewMut<'a>>,
    ) -> Result<()> {
        self.align(frame, transforms, into(batch.into()))
    }

    /// Takes points of the upright, undistorted frame, where a [`Transform`] leaves them, back through
    /// the turn and the lens onto the pixels in memory.
    pub fn points_to_raw_frame(&self, frame: &Frame<'_>, points: &[Point]) -> Result<Vec<Point>> {
        let numbers = Point::flatten(points);
        let attributes = Attributes::from(frame.mounting).with("size", frame.size());
        let map = self.lens_map.as_ref().map_or(View::absent(), Tensor::view);
        let raw =
            call("ToRawFrame", attributes, &mut [View::new(&numbers, [points.len(), 2])?, map])?;
        Ok(Point::pair_up(raw.as_slice()?))
    }

    /// What the latest run chose.
    pub fn step(&self) -> Result<Step> {
        let (_, op) = self.op.as_ref().ok_or_else(|| Error::invalid("nothing has run yet"))?;
        op.step()
    }

    fn cut<R>(
        &mut self,
        frame: &Frame<'_>,
        upright: &[Rect],
        rotated: Option<&[RotatedRect]>,
        run: impl Run<R>,
    ) -> Result<R> {
        self.regions.clear();
        self.turns.clear();
        self.regions.extend(upright.iter().map(Rect::edges));
        for (rect, turn) in rotated.into_iter().flatten().map(RotatedRect::parts) {
            self.regions.push(rect.edges());
            self.turns.push(turn);
        }
        let count = self.regions.len();
        self.transforms.resize(count, Transform(Default::default()));
        let op = op_for(&mut self.op, &self.builder, frame)?;
        let regions = View::new(self.regions.as_flattened(), [count, 4])?;
        let matrices = rotated.map_or(Ok(View::absent()), |_| view_of(&self.turns))?;
        let back =
            Transform::rows_of_mut(&mut self.transforms).as_flattened_mut().as_flattened_mut();
        run(
            op,
            &inputs(frame, regions, &self.lens_map, matrices),
            Some(ViewMut::new(back, [count, 2, 3])?),
        )
    }

    fn align<R, const ROWS: usize>(
        &mut self,
        frame: &Frame<'_>,
        transforms: &[Transform<ROWS>],
        run: impl Run<R>,
    ) -> Result<R> {
        let op = op_for(&mut self.op, &self.builder, frame)?;
        run(op, &inputs(frame, View::absent(), &self.lens_map, view_of(transforms)?), None)
    }
}

type Kind = (Encoding, Mounting);

fn op_for<'a>(
    latest: &'a mut Option<(Kind, Op)>,
    builder: &OpBuilder<'_>,
    frame: &Frame<'_>,
) -> Result<&'a mut Op> {
    let kind = (frame.encoding, frame.mounting);
    let op = match latest.take() {
        Some((made_for, op)) if made_for == kind => op,
        _ => builder.clone().attributes(frame.encoding).attributes(frame.mounting).build()?,
    };
    Ok(&mut latest.insert((kind, op)).1)
}

fn view_of<const ROWS: usize>(transforms: &[Transform<ROWS>]) -> Result<View<'_>> {
    View::new(
        Transform::rows_of(transforms).as_flattened().as_flattened(),
        [transforms.len(), ROWS, 3],
    )
}

fn inputs<'a>(
    frame: &Frame<'a>,
    regions: View<'a>,
    map: &'a Option<Tensor>,
    matrices: View<'a>,
) -> [View<'a>; 6] {
    let [first, second, third] = frame.planes;
    [first, second, third, regions, map.as_ref().map_or(View::absent(), Tensor::view), matrices]
}

/// Is lent the op, its inputs and any second output.
trait Run<R>: FnOnce(&mut Op, &[View<'_>], Option<ViewMut<'_>>) -> Result<R> {}

impl<R, F: FnOnce(&mut Op, &[View<'_>], Option<ViewMut<'_>>) -> Result<R>> Run<R> for F {}

fn into(mut batch: ViewMut<'_>) -> impl Run<()> {
    move |op: &mut Op, inputs: &[View<'_>], back: Option<ViewMut<'_>>| match back {
        Some(mut back) => op.run_into(inputs, &mut [batch.reborrow(), back.reborrow()]),
        None => op.run_into(inputs, &mut [batch]),
    }
}

fn into_new(op: &mut Op, inputs: &[View<'_>], back: Option<ViewMut<'_>>) -> Result<Tensor> {
    let mut batch = op.allocate_outputs(inputs)?.swap_remove(0);
    into(batch.view_mut())(op, inputs, back)?;
    Ok(batch)
}
