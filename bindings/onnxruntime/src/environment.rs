//! `OrtEnv`: a logger, and perhaps threads for its sessions to share.

use std::ffi::{c_char, c_void};
use std::sync::{Arc, Mutex};

use ort_sys::{OrtApi, OrtEnv, OrtLoggingFunction, OrtLoggingLevel, OrtThreadingOptions};

use crate::logger::Logger;
use crate::pointers::*;
use crate::status::Result;
use crate::table::*;
use crate::tenon::{self, Context};

pub struct Environment {
    pub logger: Mutex<Logger>,
    pub shared_threads: Option<Arc<Context>>,
}

impl Handle for OrtEnv {
    type Object = Environment;
}

/// The count of threads within an operator.
impl Handle for OrtThreadingOptions {
    type Object = i32;
}

unsafe fn create(
    sink: Option<(OrtLoggingFunction, *mut c_void)>,
    level: OrtLoggingLevel,
    id: *const c_char,
    threads: Option<i32>,
    out: *mut *mut OrtEnv,
) -> Result<()> {
    let shared_threads = threads.map(tenon::context).transpose()?.map(Arc::new);
    // SAFETY: see the crate's documentation.
    unsafe {
        let id = text(id).unwrap_or_default().to_owned();
        let logger = Mutex::new(Logger { sink, id, least_severity: level as i32 });
        give(out, Environment { logger, shared_threads })
    }
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.CreateEnv.set(|level, id, out| create(None, level, id, None, out));
        api.CreateEnvWithCustomLogger.set(|function, user_data, level, id, out| {
            create(Some((function, user_data)), level, id, None, out)
        });
        api.CreateEnvWithGlobalThreadPools
            .set(|level, id, threads, out| create(None, level, id, Some(*get(threads)?), out));
        api.CreateEnvWithCustomLoggerAndGlobalThreadPools.set(
            |function, user_data, level, id, threads, out| {
                create(Some((function, user_data)), level, id, Some(*get(threads)?), out)
            },
        );
        api.UpdateEnvWithCustomLogLevel.set(|environment, level| {
            lock(&get(environment)?.logger).least_severity = level as i32;
            Ok(())
        });
        api.ReleaseEnv.set(|environment| release(environment));

        api.CreateThreadingOptions.set(|out| give(out, 0));
        api.SetGlobalIntraOpNumThreads.set(|options, count| put(get_mut(options)?, count));
        api.ReleaseThreadingOptions.set(|options| release(options));
    }
    accept_hints!(api:
        DisableTelemetryEvents(_),
        EnableTelemetryEvents(_),
        SetGlobalDenormalAsZero(_),
        SetGlobalInterOpNumThreads(_, _),
        SetGlobalIntraOpThreadAffinity(_, _),
        SetGlobalSpinControl(_, _),
        SetLanguageProjection(_, _),
    );
}
