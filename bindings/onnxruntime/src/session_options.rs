//! `OrtSessionOptions`.

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::path::PathBuf;
use std::sync::Arc;

use ort_sys::{OrtApi, OrtLoggingFunction, OrtSessionOptions};

use crate::flag::StopFlag;
use crate::key_values::KeyValues;
use crate::pointers::*;
use crate::status::{Error, Result};
use crate::table::*;

#[derive(Clone)]
pub struct SessionOptions {
    pub threads: i32,
    pub shares_threads: bool,
    pub reproducible: bool,
    pub entries: KeyValues,
    /// The lengths that were given for symbols.
    pub lengths: HashMap<CString, i64>,
    /// External data in the caller's memory, by its location.
    pub files: Vec<(PathBuf, *const [u8])>,
    pub log_sink: Option<(OrtLoggingFunction, *mut c_void)>,
    pub log_id: Option<CString>,
    pub log_severity: Option<i32>,
    pub cancel_load: Arc<StopFlag>,
}

impl SessionOptions {
    pub fn new() -> Result<Self> {
        Ok(Self {
            threads: 0,
            shares_threads: false,
            reproducible: false,
            entries: KeyValues::default(),
            lengths: HashMap::new(),
            files: Vec::new(),
            log_sink: None,
            log_id: None,
            log_severity: None,
            cancel_load: Arc::new(StopFlag::new()?),
        })
    }
}

impl Handle for OrtSessionOptions {
    type Object = SessionOptions;
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.CreateSessionOptions.set(|out| give(out, SessionOptions::new()?));
        api.CloneSessionOptions.set(|options, out| {
            let cancel_load = Arc::new(StopFlag::new()?);
            give(out, SessionOptions { cancel_load, ..get(options)?.clone() })
        });
        api.ReleaseSessionOptions.set(|options| release(options));

        api.SetIntraOpNumThreads
            .set(|options, count| put(&raw mut get_mut(options)?.threads, count));
        api.DisablePerSessionThreads
            .set(|options| put(&raw mut get_mut(options)?.shares_threads, true));
        api.SetDeterministicCompute
            .set(|options, wanted| put(&raw mut get_mut(options)?.reproducible, wanted));
        api.SessionOptionsSetLoadCancellationFlag
            .set(|options, cancel| get(options)?.cancel_load.set(cancel));
        api.AddFreeDimensionOverrideByName.set(|options, symbol, length| {
            get_mut(options)?.lengths.insert(text(symbol)?.to_owned(), length);
            Ok(())
        });
        api.AddExternalInitializersFromMemory.set(|options, names, buffers, sizes, count| {
            let files = array(names, count)?.iter().zip(array(buffers, count)?);
            for ((&name, &data), &size) in files.zip(array(sizes, count)?) {
                get_mut(options)?.files.push((path(name)?, array(data.cast::<u8>(), size)?));
            }
            Ok(())
        });

        api.SetUserLoggingFunction.set(|options, function, user_data| {
            put(&raw mut get_mut(options)?.log_sink, Some((function, user_data)))
        });
        api.SetSessionLogSeverityLevel
            .set(|options, level| put(&raw mut get_mut(options)?.log_severity, Some(level)));
        api.SetSessionLogId.set(|options, id| {
            get_mut(options)?.log_id = Some(text(id)?.to_owned());
            Ok(())
        });

        api.AddSessionConfigEntry.set(|options, key, value| {
            get_mut(options)?.entries.insert(text(key)?, text(value)?);
            Ok(())
        });
        api.HasSessionConfigEntry.set(|options, key, out| {
            put(out, get(options)?.entries.get(text(key)?).is_some().into())
        });
        api.GetSessionConfigEntry.set(|options, key, out, size| {
            let key = text(key)?;
            let missing = || Error::invalid(format!("the options have no entry {key:?}"));
            let value = get(options)?.entries.get(key).ok_or_else(missing)?.to_bytes_with_nul();
            let room = array(size, 1)?[0];
            put(size, value.len())?;
            match (out.is_null(), room < value.len()) {
                (true, _) => Ok(()), // The caller asks for the size.
                (_, true) => Err(Error::invalid(format!("the entry needs {} bytes", value.len()))),
                _ => fill(out.cast(), room, value.iter().copied()),
            }
        });
        api.GetSessionOptionsConfigEntries
            .set(|options, out| give(out, (&get(options)?.entries).into()));
    }
    accept_hints!(api:
        AddFreeDimensionOverride(_, _, _),
        DisableCpuMemArena(_),
        DisableMemPattern(_),
        DisableProfiling(_),
        EnableCpuMemArena(_),
        EnableMemPattern(_),
        SetInterOpNumThreads(_, _),
        SetSessionExecutionMode(_, _),
        SetSessionGraphOptimizationLevel(_, _),
        SetSessionLogVerbosityLevel(_, _),
    );
}
