//! Strings and sized structs as C wants them.

use std::ffi::{CStr, CString, c_char};
use std::path::Path;

use crate::{Error, Result};

/// A C struct with its `struct_size` set, the given fields, and zero in the rest.
macro_rules! sized {
    ($name:ident $({ $($field:ident: $value:expr),* $(,)? })?) => {{
        #[allow(clippy::needless_update, reason = "these structs grow")]
        let value = tenon_sys::$name {
            struct_size: size_of::<tenon_sys::$name>(),
            $($($field: $value,)*)?
            ..Default::default()
        };
        value
    }};
}

pub(crate) fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::nul_in(text))
}

pub(crate) fn c_path(path: &Path) -> Result<CString> {
    CString::new(path.as_os_str().as_encoded_bytes()).map_err(|_| Error::nul_in(path))
}

pub(crate) fn c_strings<S: AsRef<str>>(texts: &[S]) -> Result<Vec<CString>> {
    texts.iter().map(|text| c_string(text.as_ref())).collect()
}

pub(crate) fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).collect()
}

pub(crate) fn pointer_or_null(string: &Option<CString>) -> *const c_char {
    string.as_deref().map_or(std::ptr::null(), CStr::as_ptr)
}

/// C caps a thread count anyway, so saturating loses nothing.
pub(crate) fn thread_count(threads: usize) -> i32 {
    threads.try_into().unwrap_or(i32::MAX)
}

/// # Safety
/// `data` points to `count` elements that last for `'a`, unless there are none.
pub(crate) unsafe fn slice<'a, T>(data: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data, count) } }
}

/// Copies a string, which may hold any bytes if it came from a file. Null is "".
///
/// # Safety
/// `text` is null or ends in NUL.
pub(crate) unsafe fn copy_text(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Borrows one of the library's own names.
///
/// # Safety
/// `text` is static and ends in NUL.
pub(crate) unsafe fn borrow_text(text: *const c_char) -> &'static str {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap_or_default()
}
