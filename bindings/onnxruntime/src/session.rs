//! `OrtSession`: loading one, and what it says of its inputs and outputs.

use std::borrow::Cow;
use std::ffi::{CStr, c_void};
use std::sync::{Arc, OnceLock};

use ort_sys::OrtLoggingLevel::{ORT_LOGGING_LEVEL_ERROR, ORT_LOGGING_LEVEL_INFO};
use ort_sys::{OrtApi, OrtEnv, OrtSession, OrtSessionOptions};
use tenon_sys as sys;

use crate::allocator::give_text;
use crate::environment::Environment;
use crate::logger::Logger;
use crate::memory_info::CPU;
use crate::model::{Model, Port};
use crate::pointers::*;
use crate::session_options::SessionOptions;
use crate::source::{FOLDER_ENTRY, Origin, Source};
use crate::status::{Error, Result};
use crate::table::*;
use crate::tenon::{self, Context};

pub struct Session {
    pub model: Model,
    pub context: Arc<Context>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub initializers: Vec<Port>,
    /// Initializers are faster as constants, so a model that takes them is loaded on first use.
    overriding: Option<(Source<'static>, OnceLock<Result<Model>>)>,
    reproducible: bool,
}

impl Handle for OrtSession {
    type Object = Arc<Session>;
}

fn require<'a>(mut ports: impl Iterator<Item = &'a Port>, name: &CStr, noun: &str) -> Result<()> {
    let found = ports.find(|port| *port.name == *name);
    found.map(drop).ok_or_else(|| Error::invalid(format!("the model has no {noun} {name:?}")))
}

impl Session {
    fn load(environment: &Environment, source: &Source, options: &SessionOptions) -> Result<Self> {
        let context = match (options.shares_threads, &environment.shared_threads) {
            (false, _) => Arc::new(tenon::context(options.threads)?),
            (true, Some(shared)) => shared.clone(),
            (true, None) => {
                return Err(Error::invalid("the environment has no global thread pool"));
            }
        };
        let (reproducible, canceller) = (options.reproducible, options.cancel_load.canceller());
        let model = Model::load(source, &context, reproducible, &[], Some(&canceller))?;
        let info = model.describe()?;
        let ports = |describe, count| {
            model.ports(describe, count, |symbol| options.lengths.get(symbol).copied())
        };
        let retained = (info.overridable_count > 0).then(|| source.retained()).transpose()?;
        Ok(Self {
            inputs: ports(sys::tenon_model_input, info.input_count)?,
            outputs: ports(sys::tenon_model_output, info.output_count)?,
            initializers: ports(sys::tenon_model_overridable, info.overridable_count)?,
            overriding: retained.map(|source| (source, OnceLock::new())),
            model,
            context,
            reproducible,
        })
    }

    pub fn require_input(&self, name: &CStr) -> Result<()> {
        require(self.inputs.iter().chain(&self.initializers), name, "input")
    }

    pub fn require_output(&self, name: &CStr) -> Result<()> {
        require(self.outputs.iter(), name, "output")
    }

    /// The model that takes the inputs of these names.
    pub fn model_for<'a>(&self, mut given: impl Iterator<Item = &'a CStr>) -> Result<&Model> {
        let Some((source, overriding)) = &self.overriding else { return Ok(&self.model) };
        let names: Vec<_> = self.initializers.iter().map(|port| &*port.name).collect();
        if !given.any(|name| names.contains(&name)) {
            return Ok(&self.model);
        }
        let load = || Model::load(source, &self.context, self.reproducible, &names, None);
        overriding.get_or_init(load).as_ref().map_err(Error::clone)
    }
}

unsafe fn create(
    environment: *const OrtEnv,
    origin: Origin<'_>,
    options: *const OrtSessionOptions,
    out: *mut *mut OrtSession,
) -> Result<()> {
    let defaults = SessionOptions::new()?;
    // SAFETY: see the crate's documentation. The caller keeps its files until the session is made.
    unsafe {
        let (environment, options) = (get(environment)?, get(options).unwrap_or(&defaults));
        let files = options.files.iter().map(|(name, bytes)| (name.clone(), Cow::from(&**bytes)));
        let folder = options.entries.get(FOLDER_ENTRY).filter(|folder| !folder.is_empty());
        let folder = folder.map(|folder| folder.to_string_lossy().into_owned().into());
        let source = Source { origin, files: files.collect(), folder };
        let loaded = Session::load(environment, &source, options);

        let usual = lock(&environment.logger).clone();
        let logger = Logger {
            sink: options.log_sink.or(usual.sink),
            id: options.log_id.clone().unwrap_or(usual.id),
            least_severity: options
                .log_severity
                .filter(|&s| s >= 0)
                .unwrap_or(usual.least_severity),
        };
        match &loaded {
            Ok(_) => logger.log(ORT_LOGGING_LEVEL_INFO, "Tenon has loaded the model".into()),
            Err(error) => {
                logger.log(ORT_LOGGING_LEVEL_ERROR, error.message.to_string_lossy().into())
            }
        }
        give(out, Arc::new(loaded?))
    }
}

unsafe fn in_memory<'a>(data: *const c_void, size: usize) -> Result<Origin<'a>> {
    // SAFETY: the caller's promise.
    Ok(Origin::Memory(unsafe { array(data.cast::<u8>(), size) }?.into()))
}

/// The three entries that describe one list of ports.
macro_rules! list_ports {
    ($api:ident, $ports:ident, $noun:literal: $count:ident, $name:ident, $type:ident) => {
        $api.$count.set(|session, out| put(out, get(session)?.$ports.len()));
        $api.$name.set(|session, index, allocator, out| {
            give_text(allocator, &nth(&get(session)?.$ports, index, $noun)?.name, out)
        });
        $api.$type.set(|session, index, out| {
            give(out, nth(&get(session)?.$ports, index, $noun)?.declared.clone())
        });
    };
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.CreateSession.set(|environment, file, options, out| {
            create(environment, Origin::File(path(file)?), options, out)
        });
        api.CreateSessionWithPrepackedWeightsContainer.set(|environment, file, options, _, out| {
            create(environment, Origin::File(path(file)?), options, out)
        });
        api.CreateSessionFromArray.set(|environment, data, size, options, out| {
            create(environment, in_memory(data, size)?, options, out)
        });
        api.CreateSessionFromArrayWithPrepackedWeightsContainer.set(
            |environment, data, size, options, _, out| {
                create(environment, in_memory(data, size)?, options, out)
            },
        );
        api.ReleaseSession.set(|session| release(session));

        list_ports!(api, inputs, "input":
            SessionGetInputCount, SessionGetInputName, SessionGetInputTypeInfo);
        list_ports!(api, outputs, "output":
            SessionGetOutputCount, SessionGetOutputName, SessionGetOutputTypeInfo);
        list_ports!(api, initializers, "initializer":
            SessionGetOverridableInitializerCount,
            SessionGetOverridableInitializerName,
            SessionGetOverridableInitializerTypeInfo);
        api.SessionGetMemoryInfoForInputs
            .set(|_, out, room| fill(out, room, std::iter::repeat((&raw const CPU).cast())));
        api.SessionGetMemoryInfoForOutputs = api.SessionGetMemoryInfoForInputs;
    }
}
