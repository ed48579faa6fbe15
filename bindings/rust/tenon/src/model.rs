//! Loaded models.

use std::io;
use std::path::Path;
use std::sync::Arc;

use tenon_sys as sys;

use crate::error::check;
use crate::handle::Handle;
use crate::input_shapes::InputShapes;
use crate::resolver::Resolver;
use crate::{Context, Graph, Policy, Port, Result, Runner, RunnerOptions, ffi, policy};

/// Immutable, independent of its source, and shared by its clones and by any number of [`Runner`]s.
#[derive(Clone, Debug)]
pub struct Model(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    handle: Handle<sys::tenon_model>,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
}

// SAFETY: a C handle can move between threads.
unsafe impl Send for Shared {}
// SAFETY: every call takes it through a const pointer, which C makes thread-safe.
unsafe impl Sync for Shared {}

impl Model {
    /// Reads an ONNX file and its external data. The error lists all that is unsupported.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::builder().load(path)
    }

    /// Reads an ONNX model from memory. External data needs [`ModelBuilder::load_bytes_with`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::builder().load_bytes(bytes)
    }

    /// Checks and compiles a graph, in the graph's context. Later changes do not reach the model.
    pub fn from_graph(graph: &Graph) -> Result<Self> {
        Self::builder().compile(graph)
    }

    /// Starts a model with options.
    pub fn builder() -> ModelBuilder {
        ModelBuilder::default()
    }

    /// The declared inputs.
    pub fn inputs(&self) -> &[Port] {
        &self.0.inputs
    }

    /// The declared outputs.
    pub fn outputs(&self) -> &[Port] {
        &self.0.outputs
    }

    /// One thread's state for running the model.
    pub fn runner(&self) -> Result<Runner> {
        self.runner_with(RunnerOptions::new())
    }

    /// As [`runner`](Self::runner), with options.
    pub fn runner_with(&self, options: RunnerOptions) -> Result<Runner> {
        Runner::new(self, options)
    }

    pub(crate) fn raw(&self) -> *const sys::tenon_model {
        self.0.handle.get()
    }
}

/// The options of a [`Model`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ModelBuilder {
    context: Context,
    policy: Option<Policy>,
    shapes: Vec<(String, Vec<Option<usize>>)>,
    extra_outputs: Vec<String>,
    disable_passes: bool,
    keep_weights: bool,
}

impl ModelBuilder {
    /// The context to load into. A [`Graph`] brings its own.
    pub fn context(self, context: &Context) -> Self {
        Self { context: context.clone(), ..self }
    }

    /// Replaces the context's policy.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy: Some(policy), ..self }
    }

    /// Replaces the declared shape of an input. A dimension of `None` is free.
    pub fn input_shape(mut self, name: &str, shape: &[Option<usize>]) -> Self {
        self.shapes.push((name.into(), shape.into()));
        self
    }

    /// Makes an inner tensor an output, after the model's own. No fusion hides it.
    pub fn extra_output(mut self, name: &str) -> Self {
        self.extra_outputs.push(name.into());
        self
    }

    /// Turns folding and fusion off. With the naive backend too, a Runner is a plain interpreter.
    pub fn disable_passes(self, disable_passes: bool) -> Self {
        Self { disable_passes, ..self }
    }

    /// Keeps the weights beside their packed form, which tuning and verifying need.
    pub fn keep_weights(self, keep_weights: bool) -> Self {
        Self { keep_weights, ..self }
    }

    /// As [`Model::load`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model> {
        let path = ffi::c_path(path.as_ref())?;
        // SAFETY: the path ends in NUL.
        self.create(|options, out| unsafe {
            sys::tenon_model_load(self.context.raw(), path.as_ptr(), options, out)
        })
    }

    /// As [`Model::from_bytes`].
    pub fn load_bytes(&self, bytes: &[u8]) -> Result<Model> {
        let (data, size) = (bytes.as_ptr().cast(), bytes.len());
        // SAFETY: the bytes are borrowed for the call, and the model does not depend on them.
        self.create(|options, out| unsafe {
            sys::tenon_model_from_bytes(self.context.raw(), data, size, options, out)
        })
    }

    /// As [`load_bytes`](Self::load_bytes), where `resolve` gives all the bytes of the external data
    /// at a location such as `"model.onnx_data"`. That is relative, and has no way out of its folder
    /// through `..`.
    pub fn load_bytes_with<B: AsRef<[u8]>>(
        &self,
        bytes: &[u8],
        resolve: impl FnMut(&str) -> io::Result<B>,
    ) -> Result<Model> {
        let (data, size) = (bytes.as_ptr().cast(), bytes.len());
        let mut resolver = Resolver::new(resolve);
        let model = self.create(|options, out| {
            let mut options = *options;
            resolver.install(&mut options);
            // SAFETY: the bytes and the resolver outlast the call, and the model needs neither.
            unsafe { sys::tenon_model_from_bytes(self.context.raw(), data, size, &options, out) }
        });
        model.map_err(|error| resolver.explain(error))
    }

    /// As [`Model::from_graph`].
    pub fn compile(&self, graph: &Graph) -> Result<Model> {
        // SAFETY: the graph is borrowed for the call, and the model does not depend on it.
        self.create(|options, out| unsafe {
            sys::tenon_model_from_graph(graph.0.get(), options, out)
        })
    }

    fn create(
        &self,
        create: impl FnOnce(&sys::tenon_model_options, *mut *mut sys::tenon_model) -> i32,
    ) -> Result<Model> {
        let mut shapes = InputShapes::default();
        for (name, dims) in &self.shapes {
            shapes.push(name, dims.iter().copied())?;
        }
        let names = ffi::c_strings(&self.extra_outputs)?;
        let extra_outputs = ffi::pointers(&names);
        let handle = policy::with_raw(self.policy.as_ref(), |policy| {
            let options = sized!(tenon_model_options {
                policy: policy,
                shapes: shapes.raw.as_ptr(),
                shape_count: shapes.raw.len(),
                extra_outputs: extra_outputs.as_ptr(),
                extra_output_count: extra_outputs.len(),
                disable_passes: self.disable_passes.into(),
                keep_weights: self.keep_weights.into(),
            });
            // SAFETY: each caller's function makes a model, and the options outlive it.
            unsafe { Handle::create(sys::tenon_model_release, |out| create(&options, out)) }
        })?;

        let mut info = sized!(tenon_model_info);
        // SAFETY: the handle is live.
        check(unsafe { sys::tenon_model_describe(handle.get(), &mut info) })?;
        // SAFETY: both functions below are a model's.
        let ports = |count, describe| unsafe { Port::read_all(handle.get(), count, describe) };
        let inputs = ports(info.input_count, sys::tenon_model_input)?;
        let outputs = ports(info.output_count, sys::tenon_model_output)?;
        Ok(Model(Arc::new(Shared { handle, inputs, outputs })))
    }
}
