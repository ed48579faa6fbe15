//! Looking inside a model and its runs, after folding and fusion.

use std::ffi::{c_char, c_void};
use std::ops::ControlFlow;
use std::path::Path;
use std::ptr;

use tenon_sys as sys;

use crate::callback::catch_panic;
use crate::error::check;
use crate::{Model, Result, Runner, Step, View, ffi};

/// # Safety
/// `make` stores null, or a string that `tenon_text_release` frees.
unsafe fn take_text(make: impl FnOnce(*mut *mut c_char) -> sys::tenon_status) -> Result<String> {
    let mut raw = ptr::null_mut();
    check(make(&mut raw))?;
    // SAFETY: the caller's promise.
    unsafe {
        let text = ffi::copy_text(raw);
        sys::tenon_text_release(raw);
        Ok(text)
    }
}

impl Model {
    /// The graph in Graphviz's DOT language, without its constants.
    pub fn graphviz(&self) -> Result<String> {
        // SAFETY: the call makes a string.
        unsafe { take_text(|out| sys::tenon_model_graphviz(self.raw(), out)) }
    }
}

impl Runner {
    /// A line for each step of the latest run, within subgraphs too, slowest first. It needs
    /// [`time_steps`](crate::RunnerOptions::time_steps).
    pub fn profile_table(&self) -> Result<String> {
        self.profile(sys::TENON_PROFILE_TABLE)
    }

    /// The same times as JSON in the Trace Event Format, which Perfetto opens.
    pub fn profile_trace(&self) -> Result<String> {
        self.profile(sys::TENON_PROFILE_TRACE)
    }

    fn profile(&self, format: sys::tenon_profile_format) -> Result<String> {
        // SAFETY: the call makes a string.
        unsafe { take_text(|out| sys::tenon_runner_profile(self.handle.get(), format, out)) }
    }

    /// As [`run_retained`](Self::run_retained), and shows `observe` each step with the dense tensors
    /// that it has made, within subgraphs too. `Break` cancels the run.
    pub fn run_observed<'a, F>(
        &mut self,
        inputs: impl IntoIterator<Item = (impl AsRef<str>, impl Into<View<'a>>)>,
        mut observe: F,
    ) -> Result<()>
    where
        F: FnMut(&Step, &[(String, View<'_>)]) -> ControlFlow<()>,
    {
        let inputs = self.inputs.inputs(inputs)?;
        let (runner, user_data) = (self.handle.get_mut(), (&raw mut observe).cast());
        // SAFETY: the views and the closure outlast the call.
        check(unsafe {
            sys::tenon_runner_run_observed(
                runner,
                inputs.as_ptr(),
                inputs.len(),
                Some(show::<F>),
                user_data,
            )
        })
    }

    /// As [`run_retained`](Self::run_retained), and writes each step's tensors to numbered `.npy`
    /// files. A dtype that NumPy lacks becomes f32. The folder is made, or else must be empty.
    pub fn dump<'a>(
        &mut self,
        inputs: impl IntoIterator<Item = (impl AsRef<str>, impl Into<View<'a>>)>,
        folder: impl AsRef<Path>,
    ) -> Result<()> {
        let folder = ffi::c_path(folder.as_ref())?;
        let inputs = self.inputs.inputs(inputs)?;
        // SAFETY: the views outlast the call, and the path ends in NUL.
        check(unsafe {
            sys::tenon_runner_dump(
                self.handle.get_mut(),
                inputs.as_ptr(),
                inputs.len(),
                folder.as_ptr(),
            )
        })
    }
}

unsafe extern "C" fn show<F: FnMut(&Step, &[(String, View<'_>)]) -> ControlFlow<()>>(
    user_data: *mut c_void,
    step: *const sys::tenon_step_info,
    outputs: *const sys::tenon_named_view,
    count: usize,
) -> i32 {
    // SAFETY: `user_data` is the closure of `run_observed`, and the rest is valid during the call.
    let (observe, step, outputs) = unsafe {
        let read = |output: &sys::tenon_named_view| {
            (ffi::copy_text(output.name), View::from_raw(output.view))
        };
        let outputs = Vec::from_iter(ffi::slice(outputs, count).iter().map(read));
        (&mut *user_data.cast::<F>(), Step::from_raw(&*step), outputs)
    };
    i32::from(catch_panic(|| observe(&step, &outputs)).is_none_or(|flow| flow.is_break()))
}
