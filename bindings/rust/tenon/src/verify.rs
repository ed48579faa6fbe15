//! Checking each step of a model, and its outputs, against the naive kernels.

use std::ops::ControlFlow;

use tenon_sys as sys;

use crate::callback::Progress;
use crate::check::Errors;
use crate::error::check;
use crate::{Result, Runner, View, ffi};

/// The outcome of verifying one step.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifyStep {
    /// Its place among the steps.
    pub index: usize,
    /// An estimate of the steps: fallbacks may not run, and loops repeat.
    pub count: usize,
    /// The node's name.
    pub node: String,
    /// The operator, or for a fused step those that it replaced.
    pub op: String,
    /// What ran.
    pub algorithm: String,
    /// How far it was from naive.
    pub errors: Errors,
    /// How far it may be.
    pub limits: Errors,
    /// Where and how it was off, if it was.
    pub failure: Option<String>,
    /// It is the first step to make a NaN or an infinity from finite inputs.
    pub first_non_finite: bool,
}

/// The outcome of comparing one of the model's outputs with a whole naive run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VerifyOutput {
    /// The output's name.
    pub name: String,
    /// The largest difference, over the naive run's largest value.
    pub error: f64,
    /// How large that may be.
    pub limit: f64,
    /// How it was off, or which NaN or overflow reached or changed it.
    pub failure: Option<String>,
}

/// The outcome of verifying a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use = "a mismatch is a result, not an error"]
pub struct VerifyReport {
    /// Steps that were compared.
    pub step_count: usize,
    /// Steps and outputs that failed.
    pub failed_count: usize,
    /// The first of those. For an output, the node that it failed by, or its own name.
    pub first_failed_node: Option<String>,
    /// Where and how it was off.
    pub failure: Option<String>,
    /// The first step to make a NaN or an infinity. That fails only the outputs that it reaches or
    /// changes.
    pub first_non_finite_node: Option<String>,
    /// The first input that holds a NaN or an infinity.
    pub non_finite_input: Option<String>,
    /// Each of the model's outputs.
    pub outputs: Vec<VerifyOutput>,
}

impl VerifyReport {
    /// Whether every step and every output passed.
    pub fn passed(&self) -> bool {
        self.failed_count == 0
    }
}

impl Runner {
    /// Runs, and compares each step with the naive kernels of the original nodes that it stands
    /// for, so fusions are checked too. Then compares the outputs with a whole naive run, and fails
    /// those that a NaN or an overflow reaches or changes.
    ///
    /// Needs [`keep_weights`](crate::ModelBuilder::keep_weights). If `progress` breaks, the call
    /// ends as cancelled.
    pub fn verify<'a>(
        &mut self,
        inputs: impl IntoIterator<Item = (impl AsRef<str>, impl Into<View<'a>>)>,
        mut progress: impl FnMut(VerifyStep) -> ControlFlow<()>,
    ) -> Result<VerifyReport> {
        // SAFETY: a step's strings live during the callback, and the report's until the next check.
        let text = |text| unsafe { ffi::copy_text(text) };
        let mut report = |step: &sys::tenon_verify_step| {
            progress(VerifyStep {
                index: step.index,
                count: step.count,
                node: text(step.node),
                op: text(step.op),
                algorithm: text(step.algorithm),
                errors: Errors::from_raw(step.errors),
                limits: Errors::from_raw(step.limits),
                failure: (step.passed == 0).then(|| text(step.failure)),
                first_non_finite: step.first_non_finite != 0,
            })
        };
        let mut progress = Progress(&mut report);
        let mut outputs = Vec::<VerifyOutput>::new();
        let options = sized!(tenon_verify_options {
            progress: Some(Progress::call),
            user_data: progress.user_data(),
            on_output: Some(collect_output),
            output_user_data: (&raw mut outputs).cast(),
        });
        let (runner, inputs) = (self.handle.get_mut(), self.inputs.inputs(inputs)?);
        let mut report = sized!(tenon_verify_report);
        // SAFETY: the views are borrowed for 'a, which outlasts this call.
        check(unsafe {
            sys::tenon_runner_verify(runner, inputs.as_ptr(), inputs.len(), &options, &mut report)
        })?;
        let node = |name: *const std::ffi::c_char| (!name.is_null()).then(|| text(name));
        Ok(VerifyReport {
            step_count: report.step_count,
            failed_count: report.failed_count,
            first_failed_node: node(report.first_failed_node),
            failure: (report.failed_count != 0).then(|| text(report.failure)),
            first_non_finite_node: node(report.first_non_finite_node),
            non_finite_input: node(report.non_finite_input),
            outputs,
        })
    }
}

unsafe extern "C" fn collect_output(
    outputs: *mut std::ffi::c_void,
    output: *const sys::tenon_verify_output,
) {
    // SAFETY: `verify` passes its vector, which nothing else uses meanwhile. The output and its
    // strings live during the callback.
    unsafe {
        let output = &*output;
        (*outputs.cast::<Vec<VerifyOutput>>()).push(VerifyOutput {
            name: ffi::copy_text(output.name),
            error: output.error,
            limit: output.limit,
            failure: (output.passed == 0).then(|| ffi::copy_text(output.failure)),
        });
    }
}
