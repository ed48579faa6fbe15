//! Loaded models.

use std::path::Path;
use std::sync::Arc;

use tenon_sys as sys;

use crate::error::check;
use crate::handle::Handle;
use crate::{Graph, ModelBuilder, Port, Result, Runner, RunnerOptions};

/// Immutable, independent of its source, and shared by its clones and by any number of [`Runner`]s.
#[derive(Clone, Debug)]
pub struct Model(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    handle: Handle<sys::tenon_model>,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
    overridable: Vec<Port>,
}

// SAFETY: a C handle can move between threads.
unsafe impl Send for Shared {}
// SAFETY: every call takes it through a const pointer, which C makes thread-safe.
unsafe impl Sync for Shared {}

impl Model {
    pub(crate) fn new(handle: Handle<sys::tenon_model>) -> Result<Self> {
        let mut info = sized!(tenon_model_info);
        // SAFETY: the handle is live.
        check(unsafe { sys::tenon_model_describe(handle.get(), &mut info) })?;
        // SAFETY: the functions below are a model's.
        let ports = |count, describe| unsafe { Port::read_all(handle.get(), count, describe) };
        let inputs = ports(info.input_count, sys::tenon_model_input)?;
        let outputs = ports(info.output_count, sys::tenon_model_output)?;
        let overridable = ports(info.overridable_count, sys::tenon_model_overridable)?;
        Ok(Self(Arc::new(Shared { handle, inputs, outputs, overridable })))
    }

    /// Reads an ONNX or TensorFlow Lite file, and any external data. The error lists
    /// all that is unsupported.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::builder().load(path)
    }

    /// Reads such a model from memory. External data needs [`ModelBuilder::load_bytes_with`].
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

    /// The initializers that [`ModelBuilder::overridable_input`] can name, whether or not it did.
    pub fn overridable_inputs(&self) -> &[Port] {
        &self.0.overridable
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
