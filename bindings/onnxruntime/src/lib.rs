//! ONNX Runtime's C API, implemented on Tenon's. This is not Microsoft's library.
//!
//! ```ignore
//! ort::set_api(tenon_onnxruntime::api());
//! ```
//!
//! Each module fills in its entries of the table. Their safety rests on what that API asks of
//! its callers: live handles, strings that end in NUL, and arrays of the stated length.

mod allocator;
mod binding;
mod environment;
mod flag;
mod identity;
mod key_values;
mod logger;
mod memory_info;
mod metadata;
mod model;
mod pointers;
mod providers;
mod run;
mod run_options;
mod session;
mod session_options;
mod source;
mod status;
mod table;
mod tenon;
mod tensor;
mod types;
mod value;

use std::ffi::{c_char, c_int};
use std::ptr;
use std::sync::LazyLock;

use ort_sys::{OrtApi, OrtApiBase, OrtSessionOptions, OrtStatusPtr};

use crate::table::*;

/// Newer than the table of ort-sys. Its further entries answer "not implemented".
const NEWEST_VERSION: u32 = 32;
const BUILD_INFO: &str =
    concat!("Tenon ", env!("CARGO_PKG_VERSION"), ", in place of ONNX Runtime\0");

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::unimplemented();
    let parts = [
        allocator::install,
        binding::install,
        environment::install,
        key_values::install,
        memory_info::install,
        metadata::install,
        providers::install,
        run::install,
        run_options::install,
        session::install,
        session_options::install,
        status::install,
        types::install,
        value::install,
    ];
    parts.iter().for_each(|install| install(&mut table.api));
    table.api.GetBuildInfoString.set(|| BUILD_INFO.as_ptr().cast());
    table
});

/// The table of functions, for `ort::set_api`.
pub fn api() -> OrtApi {
    TABLE.api.clone()
}

extern "system" fn api_of_version(version: u32) -> *const OrtApi {
    // Each version's table starts with that of the one before.
    if (1..=NEWEST_VERSION).contains(&version) {
        ptr::from_ref(&*TABLE).cast()
    } else {
        ptr::null()
    }
}

/// Callers read from this which versions of the API they may ask for.
extern "system" fn version_text() -> *const c_char {
    c"1.32.0".as_ptr()
}

#[unsafe(no_mangle)]
extern "system" fn OrtGetApiBase() -> *const OrtApiBase {
    static BASE: OrtApiBase = OrtApiBase { GetApi: api_of_version, GetVersionString: version_text };
    &raw const BASE
}

#[unsafe(no_mangle)]
extern "system" fn OrtSessionOptionsAppendExecutionProvider_CPU(
    _options: *mut OrtSessionOptions,
    _use_arena: c_int,
) -> OrtStatusPtr {
    OrtStatusPtr(ptr::null_mut())
}
