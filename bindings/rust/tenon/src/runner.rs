//! One thread's state for running a model.

use tenon_sys as sys;

use crate::error::check;
use crate::handle::Handle;
use crate::named_views::NamedViews;
use crate::view_mut::settle_bools;
use crate::{Model, Outputs, Result, Step, Tensor, View, ViewMut, ffi};

type DescribeStep =
    unsafe extern "C" fn(*const sys::tenon_runner, usize, *mut sys::tenon_step_info) -> i32;

/// The options of a [`Runner`].
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct RunnerOptions {
    threads: usize,
    time_steps: bool,
}

impl RunnerOptions {
    /// All of the context's threads, and no timing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Capped by the context. 1 means the calling thread alone.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Measures each step, for [`Runner::steps`].
    pub fn time_steps(self, time_steps: bool) -> Self {
        Self { time_steps, ..self }
    }
}

/// A model's plan and arena. It can move to another thread, but threads cannot share one:
///
/// ```compile_fail,E0277
/// fn share(runner: &tenon::Runner) {
///     std::thread::scope(|scope| drop(scope.spawn(|| runner.steps())));
/// }
/// ```
#[derive(Debug)]
pub struct Runner {
    pub(crate) handle: Handle<sys::tenon_runner>,
    pub(crate) inputs: NamedViews,
    outputs: NamedViews,
    model: Model,
}

// SAFETY: a C handle can move between threads, and no call reads the views of an earlier one.
unsafe impl Send for Runner {}

impl Runner {
    pub(crate) fn new(model: &Model, options: RunnerOptions) -> Result<Self> {
        let options = sized!(tenon_runner_options {
            threads: ffi::thread_count(options.threads),
            time_steps: options.time_steps.into(),
        });
        // SAFETY: the call makes a runner.
        let handle = unsafe {
            Handle::create(sys::tenon_runner_release, |out| {
                sys::tenon_runner_create(model.raw(), &options, out)
            })
        }?;
        let (inputs, outputs) = Default::default();
        Ok(Self { handle, inputs, outputs, model: model.clone() })
    }

    /// The model that it runs.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Runs on every input of the model, given in any order and with any strides.
    pub fn run<'a>(
        &mut self,
        inputs: impl IntoIterator<Item = (impl AsRef<str>, impl Into<View<'a>>)>,
    ) -> Result<Outputs> {
        self.run_retained(inputs)?;
        self.take_outputs()
    }

    /// Moves out, without a copy, the outputs that the latest run left in the Runner.
    pub fn take_outputs(&mut self) -> Result<Outputs> {
        let runner = self.handle.get_mut();
        // SAFETY: the name ends in NUL, and the call makes a tensor.
        Outputs::take_all(&self.given_outputs()?, &self.outputs, |name| unsafe {
            Tensor::create(|out| sys::tenon_runner_take_output(runner, name.as_ptr(), out))
        })
    }

    /// Runs and leaves the outputs in the Runner, for [`output`](Self::output). On the same layouts
    /// as the run before, this allocates nothing.
    pub fn run_retained<'a>(
        &mut self,
        inputs: impl IntoIterator<Item = (impl AsRef<str>, impl Into<View<'a>>)>,
    ) -> Result<()> {
        let inputs = self.inputs.inputs(inputs)?;
        // SAFETY: the views are borrowed for 'a, which outlasts this call.
        check(unsafe {
            sys::tenon_runner_run(self.handle.get_mut(), inputs.as_ptr(), inputs.len())
        })
    }

    /// As [`run_retained`](Self::run_retained), but writes the named outputs to the caller's
    /// buffers, which must have the dtype and shape that the run gives.
    pub fn run_into<'a, 'b>(
        &mut self,
        inputs: impl IntoIterator<Item = (impl AsRef<str>, impl Into<View<'a>>)>,
        outputs: impl IntoIterator<Item = (impl AsRef<str>, impl Into<ViewMut<'b>>)>,
    ) -> Result<()> {
        let inputs = self.inputs.inputs(inputs)?;
        let outputs = outputs.into_iter().map(|(name, view)| (name, view.into().raw));
        let outputs = self.outputs.fill(outputs)?;
        // SAFETY: the views are borrowed for 'a and, exclusively, for 'b; both outlast this call.
        let status = unsafe {
            let status = sys::tenon_runner_run_into(
                self.handle.get_mut(),
                inputs.as_ptr(),
                inputs.len(),
                outputs.as_ptr(),
                outputs.len(),
            );
            outputs.iter().for_each(|output| settle_bools(&output.view));
            status
        };
        check(status)
    }

    /// An output that the latest run left in the Runner. The next run must wait for it:
    ///
    /// ```compile_fail,E0502
    /// fn stale(runner: &mut tenon::Runner, x: tenon::View) {
    ///     let y = runner.output("y").unwrap();
    ///     runner.run_retained([("x", x)]).unwrap();
    ///     y.shape();
    /// }
    /// ```
    pub fn output(&self, name: &str) -> Result<View<'_>> {
        let name = ffi::c_string(name)?;
        let mut raw = sys::tenon_view::default();
        // SAFETY: the name ends in NUL.
        check(unsafe { sys::tenon_runner_output(self.handle.get(), name.as_ptr(), &mut raw) })?;
        // SAFETY: the memory is the Runner's own, and only a call on `&mut self` changes it.
        Ok(unsafe { View::from_raw(raw) })
    }

    /// What the latest run did, in order. The time of an If, Loop or Scan includes its subgraph's.
    pub fn steps(&self) -> Result<Vec<Step>> {
        self.read_steps(self.describe()?.step_count, sys::tenon_runner_step)
    }

    /// The same steps and those inside subgraphs, in the order in which each first ran. A step in a
    /// loop is listed once for each algorithm that it used. Each time leaves out the steps inside,
    /// so the times add up to the run's.
    pub fn profile_steps(&self) -> Result<Vec<Step>> {
        self.read_steps(self.describe()?.profile_step_count, sys::tenon_runner_profile_step)
    }

    /// The size of the memory that holds the values between steps.
    pub fn arena_bytes(&self) -> Result<usize> {
        Ok(self.describe()?.arena_bytes)
    }

    fn read_steps(&self, count: usize, describe: DescribeStep) -> Result<Vec<Step>> {
        let runner = self.handle.get();
        // SAFETY: the call checks the index, and its strings live until the next run.
        (0..count)
            .map(|index| unsafe { Step::read(|info| describe(runner, index, info)) })
            .collect()
    }

    fn describe(&self) -> Result<sys::tenon_runner_info> {
        let mut info = sized!(tenon_runner_info);
        // SAFETY: the handle is live.
        check(unsafe { sys::tenon_runner_describe(self.handle.get(), &mut info) })?;
        Ok(info)
    }
}
