//! Execution providers and devices. There is only the CPU, and asking for another is an error.

use std::ffi::{CStr, c_char};
use std::ptr;

use ort_sys::OrtApi;

use crate::pointers::*;
use crate::status::Error;
use crate::table::*;

const CPU: &CStr = c"CPUExecutionProvider";
const PROVIDERS: &[*const c_char] = &[CPU.as_ptr()];

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.GetAvailableProviders.set(|names, count| {
            put(names, PROVIDERS.as_ptr().cast_mut().cast())?;
            put(count, 1)
        });
        api.SessionOptionsAppendExecutionProvider.set(|_, name, _, _, _| match text(name)? {
            name if [CPU, c"CPU"].contains(&name) => Ok(()),
            name => Err(Error::unimplemented(format!("the execution provider {name:?}"))),
        });
        api.GetEpDevices.set(|_, devices, count| {
            put(devices, ptr::NonNull::dangling().as_ptr())?;
            put(count, 0)
        });
    }
    accept_hints!(api:
        ReleaseAvailableProviders(_, _),
        SessionOptionsSetEpSelectionPolicy(_, _),
        SetEpDynamicOptions(_, _, _, _),
    );

    // Null is how these say that a part is missing.
    api.GetCompileApi.set(ptr::null);
    api.GetEpApi.set(ptr::null);
    api.GetExperimentalFunction.set(|_| ptr::null());
    api.GetInteropApi.set(ptr::null);
    api.GetModelEditorApi.set(ptr::null);
    api.GetModelPackageApi.set(ptr::null);
    api.GetTrainingApi.set(|_| ptr::null());
}
