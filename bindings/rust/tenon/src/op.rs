//! One operator that runs on the caller's buffers.

use std::ptr;

use tenon_sys as sys;

use crate::error::check;
use crate::handle::Handle;
use crate::view_mut::settle_bools;
use crate::{Algorithm, Context, DType, Error, Result, Shape, Step, Tensor, View, ViewMut};

/// An operator with its attributes, packed constants and chosen algorithm.
///
/// ```
/// use tenon::{Op, View};
///
/// let mut transpose = Op::builder("Transpose").attribute("perm", [1, 0]).build()?;
/// let outputs = transpose.run(&[View::new(&[1, 2, 3, 4], [2, 2])?])?;
/// assert_eq!(outputs[0].as_slice::<i32>()?, [1, 3, 2, 4]);
/// # Ok::<(), tenon::Error>(())
/// ```
#[derive(Debug)]
pub struct Op {
    pub(crate) handle: Handle<sys::tenon_op>,
    pub(crate) context: Context,
    pub(crate) output_count: usize,
}

// SAFETY: a C handle can move between threads.
unsafe impl Send for Op {}

impl Op {
    /// The dtype and shape of each output; the largest shape, where it depends on the data.
    pub fn output_shapes(&mut self, inputs: &[View<'_>]) -> Result<Vec<(DType, Shape)>> {
        let mut outputs = vec![sys::tenon_view::default(); self.output_count];
        // SAFETY: each array comes with its length.
        check(unsafe {
            sys::tenon_op_output_shapes(
                self.handle.get_mut(),
                View::raw_array(inputs),
                inputs.len(),
                outputs.as_mut_ptr(),
                outputs.len(),
            )
        })?;
        outputs.iter().map(|view| Ok((DType::from_raw(view.dtype)?, Shape::of(view)))).collect()
    }

    /// Zeroed tensors that can take the outputs.
    pub fn allocate_outputs(&mut self, inputs: &[View<'_>]) -> Result<Vec<Tensor>> {
        let shapes = self.output_shapes(inputs)?.into_iter();
        shapes.map(|(dtype, shape)| self.context.zeros(dtype, shape)).collect()
    }

    /// Runs into new tensors.
    pub fn run(&mut self, inputs: &[View<'_>]) -> Result<Vec<Tensor>> {
        let mut tensors = self.allocate_outputs(inputs)?;
        let mut views: Vec<_> = tensors.iter_mut().map(Tensor::view_mut).collect();
        let largest: Vec<_> = views.iter().map(ViewMut::shape).collect();
        self.run_into(inputs, &mut views)?;
        let shrunk = views.iter().zip(largest).map(|(view, largest)| {
            (view.shape() != largest).then(|| self.context.copy(view.view())).transpose()
        });
        let shrunk = shrunk.collect::<Result<Vec<_>>>()?;
        Ok(tensors.into_iter().zip(shrunk).map(|(whole, part)| part.unwrap_or(whole)).collect())
    }

    /// Runs into the caller's buffers. On the same layouts as the run before, it allocates nothing.
    pub fn run_into(&mut self, inputs: &[View<'_>], outputs: &mut [ViewMut<'_>]) -> Result<()> {
        // SAFETY: the inputs are borrowed for the call.
        unsafe { self.run_raw(View::raw_array(inputs), inputs.len(), outputs, None) }
    }

    /// As [`run_into`](Self::run_into), with scratch memory of the size that
    /// [`prepare`](Self::prepare) gave.
    pub fn run_with_workspace(
        &mut self,
        inputs: &[View<'_>],
        outputs: &mut [ViewMut<'_>],
        workspace: &mut [u8],
    ) -> Result<()> {
        // SAFETY: the inputs are borrowed for the call.
        unsafe { self.run_raw(View::raw_array(inputs), inputs.len(), outputs, Some(workspace)) }
    }

    /// Runs an operator that updates a destination, as AddUpdate does. The destination is both the
    /// output and the input at `position`, where `inputs` has [`View::absent`].
    pub fn run_in_place(
        &mut self,
        inputs: &[View<'_>],
        position: usize,
        destination: ViewMut<'_>,
    ) -> Result<()> {
        let mut raw: Vec<_> = inputs.iter().map(|view| view.raw).collect();
        match raw.get_mut(position) {
            Some(input) if input.dtype == sys::TENON_UNDEFINED => *input = destination.raw,
            _ => return Err(Error::invalid(format!("expected an absent input at {position}"))),
        }
        // SAFETY: all are borrowed for the call, and C refuses an overlap that it cannot handle.
        unsafe { self.run_raw(raw.as_ptr(), raw.len(), &mut [destination], None) }
    }

    /// Chooses the algorithm ahead of a run on these layouts, and gives its workspace in bytes.
    pub fn prepare(&mut self, inputs: &[View<'_>], outputs: &[ViewMut<'_>]) -> Result<usize> {
        self.measure(sys::tenon_op_prepare, inputs, outputs)
    }

    /// The algorithms that apply, whatever the policy, in the heuristic's order of preference.
    pub fn algorithms(
        &mut self,
        inputs: &[View<'_>],
        outputs: &[ViewMut<'_>],
    ) -> Result<Vec<Algorithm>> {
        let count = self.measure(sys::tenon_op_list_algorithms, inputs, outputs)?;
        let op = self.handle.get();
        // SAFETY: the call fills the struct, and checks the index.
        let read =
            |index| unsafe { Algorithm::read(|info| sys::tenon_op_algorithm(op, index, info)) };
        (0..count).map(read).collect()
    }

    /// What the latest prepare or run chose.
    pub fn step(&self) -> Result<Step> {
        // SAFETY: the call's strings live until the next run.
        unsafe { Step::read(|info| sys::tenon_op_step(self.handle.get(), info)) }
    }

    fn measure(&mut self, call: Measure, inputs: &[View], outputs: &[ViewMut]) -> Result<usize> {
        let (ins, outs, mut result) = (View::raw_array(inputs), ViewMut::raw_array(outputs), 0);
        // SAFETY: each array comes with its length, and neither function writes to the outputs.
        check(unsafe {
            call(self.handle.get_mut(), ins, inputs.len(), outs, outputs.len(), &mut result)
        })?;
        Ok(result)
    }

    /// # Safety
    /// `inputs` points to `input_count` views whose memory is borrowed for the call.
    unsafe fn run_raw(
        &mut self,
        inputs: *const sys::tenon_view,
        input_count: usize,
        outputs: &mut [ViewMut<'_>],
        workspace: Option<&mut [u8]>,
    ) -> Result<()> {
        let (scratch, size) = workspace.map_or((ptr::null_mut(), 0), |w| (w.as_mut_ptr(), w.len()));
        let (op, output_count) = (self.handle.get_mut(), outputs.len());
        // SAFETY: a ViewMut is a C view of exclusive memory, and C can only make its shape smaller.
        let status = unsafe {
            let raw = outputs.as_mut_ptr().cast();
            let status =
                sys::tenon_op_run(op, inputs, input_count, raw, output_count, scratch.cast(), size);
            outputs.iter().for_each(|output| settle_bools(&output.raw));
            status
        };
        check(status)
    }
}

type Measure = unsafe extern "C" fn(
    *mut sys::tenon_op,
    *const sys::tenon_view,
    usize,
    *const sys::tenon_view,
    usize,
    *mut usize,
) -> sys::tenon_status;
