//! From a camera's frame to a model's input, in one pass.

use super::{PreprocessOptions, Rect, Transform};
use crate::frame::Encoding;
use crate::{Context, Error, Frame, Op, OpBuilder, Policy, Result, Step, Tensor, View, ViewMut};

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
    /// A frame's encoding is among the attributes, so the op is made for the latest one.
    op: Option<(Encoding, Op)>,
    // Kept between runs for their capacity.
    regions: Vec<[f32; 4]>,
    matrices: Vec<[[f32; 3]; 2]>,
    transforms: Vec<Transform>,
}

impl Preprocess {
    /// In the default context. The first run checks the options.
    pub fn new(options: PreprocessOptions) -> Self {
        let builder = Op::builder("Preprocess").attributes(options).output_count(2);
        let (regions, matrices, transforms) = Default::default();
        Self { builder, lens_map: None, op: None, regions, matrices, transforms }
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
        let batch = self.run_with(frame, regions, |op, inputs, matrices| {
            let mut batch = op.allocate_outputs(inputs)?.swap_remove(0);
            op.run_into(inputs, &mut [batch.view_mut(), matrices]).map(|()| batch)
        })?;
        Ok((batch, &self.transforms))
    }

    /// As [`run`](Self::run), straight into a model's input, which may have any strides.
    pub fn run_into<'a>(
        &mut self,
        frame: &Frame<'_>,
        regions: &[Rect],
        batch: impl Into<ViewMut<'a>>,
    ) -> Result<&[Transform]> {
        let mut batch = batch.into();
        self.run_with(frame, regions, |op, inputs, mut matrices| {
            op.run_into(inputs, &mut [batch.reborrow(), matrices.reborrow()])
        })?;
        Ok(&self.transforms)
    }

    /// What the latest run chose.
    pub fn step(&self) -> Result<Step> {
        let (_, op) = self.op.as_ref().ok_or_else(|| Error::invalid("nothing has run yet"))?;
        op.step()
    }

    /// Lends `run` the op, its inputs and its second output.
    fn run_with<R>(
        &mut self,
        frame: &Frame<'_>,
        regions: &[Rect],
        run: impl FnOnce(&mut Op, &[View<'_>], ViewMut<'_>) -> Result<R>,
    ) -> Result<R> {
        let op = match self.op.take() {
            Some((encoding, op)) if encoding == frame.encoding => op,
            _ => self.builder.clone().attributes(frame.encoding).build()?,
        };
        let (_, op) = self.op.insert((frame.encoding, op));

        let count = regions.len();
        self.regions.clear();
        self.regions.extend(regions.iter().map(|r| [r.left, r.top, r.right, r.bottom]));
        self.matrices.resize(count, Default::default());
        let [first, second, third] = frame.planes;
        let regions = View::new(self.regions.as_flattened(), [count, 4])?;
        let map = self.lens_map.as_ref().map_or(View::absent(), Tensor::view);
        let matrices = self.matrices.as_flattened_mut().as_flattened_mut();
        let matrices = ViewMut::new(matrices, [count, 2, 3])?;
        let result = run(op, &[first, second, third, regions, map], matrices)?;

        self.transforms.clear();
        self.transforms.extend(self.matrices.iter().copied().map(Transform));
        Ok(result)
    }
}
