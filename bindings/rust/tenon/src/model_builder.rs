//! The options of a load.

use std::io;
use std::path::{Path, PathBuf};
use std::ptr;
use std::time::Duration;

use tenon_sys as sys;

use crate::handle::Handle;
use crate::input_shapes::InputShapes;
use crate::resolver::Resolver;
use crate::{Canceller, Context, Graph, Model, Policy, Result, ffi, policy};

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
    overridable_inputs: Vec<String>,
    assume_newest_opset: bool,
    last_logits: bool,
    data_folder: Option<PathBuf>,
    canceller: Option<Canceller>,
    time_limit: Option<Duration>,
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

    /// Lets runs feed an initializer that the file also declares as an input, which is otherwise a
    /// constant. It becomes an optional input after the model's own, and keeps its value in a run
    /// that is not given it. The name of an ordinary input changes nothing.
    pub fn overridable_input(mut self, name: &str) -> Self {
        self.overridable_inputs.push(name.into());
        self
    }

    /// Reads a later ONNX opset as the newest that Tenon knows, instead of refusing it. An operator
    /// whose meaning has changed since may then give other results.
    pub fn assume_newest_opset(self, assume_newest_opset: bool) -> Self {
        Self { assume_newest_opset, ..self }
    }

    /// Gives the output `logits` only its last position, and spares the work on the others.
    pub fn last_logits(self, last_logits: bool) -> Self {
        Self { last_logits, ..self }
    }

    /// Reads external data from this folder, in place of the model's own.
    pub fn data_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { data_folder: Some(folder.into()), ..self }
    }

    /// Once it is raised, loads fail as [`Cancelled`](crate::ErrorKind::Cancelled). The model's runs
    /// do not watch it.
    pub fn canceller(self, canceller: &Canceller) -> Self {
        Self { canceller: Some(canceller.clone()), ..self }
    }

    /// A load that takes longer fails as [`DeadlineExceeded`](crate::ErrorKind::DeadlineExceeded).
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit: Some(time_limit), ..self }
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
        let overridable_names = ffi::c_strings(&self.overridable_inputs)?;
        let overridable_inputs = ffi::pointers(&overridable_names);
        let data_folder = self.data_folder.as_deref().map(ffi::c_path).transpose()?;
        // In C, 0 means no limit.
        let nanoseconds = |limit: Duration| limit.as_nanos().max(1).try_into().unwrap_or(u64::MAX);
        let handle = policy::with_raw(self.policy.as_ref(), |policy| {
            let options = sized!(tenon_model_options {
                policy: policy,
                shapes: shapes.raw.as_ptr(),
                shape_count: shapes.raw.len(),
                extra_outputs: extra_outputs.as_ptr(),
                extra_output_count: extra_outputs.len(),
                disable_passes: self.disable_passes.into(),
                keep_weights: self.keep_weights.into(),
                overridable_inputs: overridable_inputs.as_ptr(),
                overridable_input_count: overridable_inputs.len(),
                assume_newest_opset: self.assume_newest_opset.into(),
                canceller: self.canceller.as_ref().map_or(ptr::null(), Canceller::raw),
                time_limit: self.time_limit.map_or(0, nanoseconds),
                last_logits: self.last_logits.into(),
                data_folder: data_folder.as_ref().map_or(ptr::null(), |path| path.as_ptr()),
            });
            // SAFETY: each caller's function makes a model, and the options outlive it.
            unsafe { Handle::create(sys::tenon_model_release, |out| create(&options, out)) }
        })?;
        Model::new(handle)
    }
}
