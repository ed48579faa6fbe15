//! What a Runner holds between runs.

use tenon_sys as sys;

use crate::error::check;
use crate::input_shapes::InputShapes;
use crate::shape::raw_shape;
use crate::{Result, Runner, View, ViewMut, ffi};

/// What a run needs beside its inputs and the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryPlan {
    /// The peak of the values between steps and of the kernels' scratch memory.
    pub arena_bytes: usize,
    /// The outputs.
    pub output_bytes: usize,
    /// False if the model has control flow or shapes that depend on data. The sizes then cover only
    /// the steps before those.
    pub complete: bool,
}

impl Runner {
    /// A dense buffer of the Runner's own, which every run that is not given the input then reads. It
    /// keeps its contents until it is asked for in another shape, which zeroes it.
    pub fn input(&mut self, name: &str, shape: impl AsRef<[usize]>) -> Result<ViewMut<'_>> {
        let name = ffi::c_string(name)?;
        let (rank, shape) = raw_shape(shape.as_ref().iter().copied().map(Some))?;
        let mut raw = sys::tenon_view::default();
        // SAFETY: the name ends in NUL, and `shape` has `rank` dimensions.
        check(unsafe {
            sys::tenon_runner_input_buffer(
                self.handle.get_mut(),
                name.as_ptr(),
                rank,
                shape.as_ptr(),
                &mut raw,
            )
        })?;
        // SAFETY: the memory is initialised, and the view's alone for as long as `self` is borrowed.
        Ok(unsafe { ViewMut::from_raw(raw) })
    }

    /// As [`run_retained`](Self::run_retained), when every input is [the Runner's own](Self::input).
    pub fn run_filled(&mut self) -> Result<()> {
        self.run_retained([] as [(&str, View<'_>); 0])
    }

    /// Reserves memory and starts threads by running once on zeros of these shapes, which should be
    /// the largest to come. An input that is not listed is the Runner's own, if it has one, and
    /// otherwise zeros of its declared shape.
    pub fn warm(&mut self, shapes: &[(&str, &[usize])]) -> Result<()> {
        let shapes = InputShapes::fixed(shapes)?;
        // SAFETY: the shapes outlive the call.
        check(unsafe {
            sys::tenon_runner_warm(self.handle.get_mut(), shapes.raw.as_ptr(), shapes.raw.len())
        })
    }

    /// What [`warm`](Self::warm) would reserve, without running or reserving it.
    pub fn plan(&mut self, shapes: &[(&str, &[usize])]) -> Result<MemoryPlan> {
        let shapes = InputShapes::fixed(shapes)?;
        let mut plan = sized!(tenon_memory_plan);
        // SAFETY: the shapes outlive the call.
        check(unsafe {
            sys::tenon_runner_plan(
                self.handle.get_mut(),
                shapes.raw.as_ptr(),
                shapes.raw.len(),
                &mut plan,
            )
        })?;
        Ok(MemoryPlan {
            arena_bytes: plan.arena_bytes,
            output_bytes: plan.output_bytes,
            complete: plan.complete != 0,
        })
    }

    /// Gives back the arena, the outputs and the kernels' state. The Runner's own inputs stay.
    pub fn trim(&mut self) -> Result<()> {
        // SAFETY: the handle is live, and no output is borrowed.
        check(unsafe { sys::tenon_runner_trim(self.handle.get_mut()) })
    }
}
