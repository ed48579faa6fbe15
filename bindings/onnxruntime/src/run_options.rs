//! `OrtRunOptions`. Only the terminate flag changes a run.

use std::ffi::{CStr, CString, c_int};

use ort_sys::{OrtApi, OrtRunOptions};

use crate::flag::{Canceller, StopFlag};
use crate::key_values::KeyValues;
use crate::pointers::*;
use crate::table::*;

pub struct RunOptions {
    terminate: StopFlag,
    tag: CString,
    verbosity: c_int,
    severity: c_int,
    entries: KeyValues,
}

impl Handle for OrtRunOptions {
    type Object = RunOptions;
}

/// A run needs no options.
pub unsafe fn canceller_of(options: *const OrtRunOptions) -> Option<Canceller> {
    // SAFETY: they are null or live.
    unsafe { options.cast::<RunOptions>().as_ref() }.map(|options| options.terminate.canceller())
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.CreateRunOptions.set(|out| {
            let (tag, entries) = Default::default();
            let terminate = StopFlag::new()?;
            give(out, RunOptions { terminate, tag, verbosity: 0, severity: -1, entries })
        });
        api.ReleaseRunOptions.set(|options| release(options));
        api.RunOptionsSetTerminate.set(|options| get(options)?.terminate.set(true));
        api.RunOptionsUnsetTerminate.set(|options| get(options)?.terminate.set(false));
        api.RunOptionsSetRunTag.set(|options, tag| {
            get_mut(options)?.tag = text(tag).unwrap_or_default().to_owned();
            Ok(())
        });
        api.RunOptionsGetRunTag.set(|options, out| put(out, get(options)?.tag.as_ptr()));
        api.RunOptionsSetRunLogVerbosityLevel
            .set(|options, level| put(&raw mut get_mut(options)?.verbosity, level));
        api.RunOptionsGetRunLogVerbosityLevel.set(|options, out| put(out, get(options)?.verbosity));
        api.RunOptionsSetRunLogSeverityLevel
            .set(|options, level| put(&raw mut get_mut(options)?.severity, level));
        api.RunOptionsGetRunLogSeverityLevel.set(|options, out| put(out, get(options)?.severity));
        api.AddRunConfigEntry.set(|options, key, value| {
            get_mut(options)?.entries.insert(text(key)?, text(value)?);
            Ok(())
        });
        api.GetRunConfigEntry.set(|options, key| {
            let value =
                get(options).ok().zip(text(key).ok()).and_then(|(o, key)| o.entries.get(key));
            value.map_or(std::ptr::null(), CStr::as_ptr)
        });
    }
    api.RunOptionsSetSyncStream.set(|_, _| ());
    accept_hints!(api: RunOptionsDisableProfiling(_));
}
