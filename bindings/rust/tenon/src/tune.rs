//! Choosing algorithms by measurement.

use std::ops::ControlFlow;
use std::time::Duration;

use tenon_sys as sys;

use crate::callback::Progress;
use crate::error::check;
use crate::{Op, Result, Runner, View, ViewMut, ffi};

/// The outcome of tuning one step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TuneStep {
    /// Its place among the steps. A model is gone through again if a winner changes a layout.
    pub index: usize,
    /// The number of steps.
    pub count: usize,
    /// The node's name.
    pub node: String,
    /// The operator.
    pub op: String,
    /// The algorithm that runs without a cache.
    pub heuristic: String,
    /// Another algorithm only if it is faster by 3% or more.
    pub winner: String,
    /// How many algorithms could run it.
    pub candidate_count: usize,
    /// The heuristic's median; zero if there was nothing to choose or the cache had the answer.
    pub heuristic_time: Duration,
    /// The winner's median, likewise.
    pub winner_time: Duration,
}

impl Runner {
    /// Times each step's candidates on its real activations, and keeps the winners in the context's
    /// cache. Needs [`keep_weights`](crate::ModelBuilder::keep_weights). If `progress` breaks, the
    /// call ends as cancelled and keeps the winners so far.
    pub fn tune<'a>(
        &mut self,
        inputs: impl IntoIterator<Item = (impl AsRef<str>, impl Into<View<'a>>)>,
        progress: impl FnMut(TuneStep) -> ControlFlow<()>,
    ) -> Result<()> {
        let inputs = self.inputs.inputs(inputs)?;
        // SAFETY: the views are borrowed for 'a, which outlasts this call.
        tune(progress, |options| unsafe {
            sys::tenon_runner_tune(self.handle.get_mut(), inputs.as_ptr(), inputs.len(), options)
        })
    }
}

impl Op {
    /// As [`Runner::tune`]. `outputs` only give layouts, and are not written.
    pub fn tune(
        &mut self,
        inputs: &[View<'_>],
        outputs: &[ViewMut<'_>],
        progress: impl FnMut(TuneStep) -> ControlFlow<()>,
    ) -> Result<()> {
        let (ins, outs) = (View::raw_array(inputs), ViewMut::raw_array(outputs));
        // SAFETY: each array comes with its length, and the outputs are not written.
        tune(progress, |options| unsafe {
            sys::tenon_op_tune(
                self.handle.get_mut(),
                ins,
                inputs.len(),
                outs,
                outputs.len(),
                options,
            )
        })
    }
}

fn tune(
    mut progress: impl FnMut(TuneStep) -> ControlFlow<()>,
    call: impl FnOnce(&sys::tenon_tune_options) -> sys::tenon_status,
) -> Result<()> {
    let mut report = |step: &sys::tenon_tune_step| {
        // SAFETY: the step's strings live during the callback.
        let text = |text| unsafe { ffi::copy_text(text) };
        progress(TuneStep {
            index: step.index,
            count: step.count,
            node: text(step.node),
            op: text(step.op),
            heuristic: text(step.heuristic),
            winner: text(step.winner),
            candidate_count: step.candidate_count,
            heuristic_time: Duration::from_nanos(step.heuristic_nanoseconds),
            winner_time: Duration::from_nanos(step.winner_nanoseconds),
        })
    };
    let mut progress = Progress(&mut report);
    check(call(&sized!(tenon_tune_options {
        progress: Some(Progress::call),
        user_data: progress.user_data(),
    })))
}
