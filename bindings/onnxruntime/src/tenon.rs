//! Tenon's own handles and errors.

use std::ffi::{CStr, CString, c_char};
use std::ptr;

use ort_sys::OrtErrorCode::*;
use tenon_sys as sys;

use crate::status::{Error, Result};

/// A struct of Tenon's with its `struct_size`, these fields, and zero in the rest.
macro_rules! sized {
    ($name:ident $(, $field:ident: $value:expr)* $(,)?) => {
        tenon_sys::$name {
            struct_size: size_of::<tenon_sys::$name>(),
            $($field: $value,)*
            ..Default::default()
        }
    };
}
pub(crate) use sized;

pub fn check(status: sys::tenon_status) -> Result<()> {
    let code = match status {
        sys::TENON_OK => return Ok(()),
        sys::TENON_INVALID => ORT_INVALID_ARGUMENT,
        sys::TENON_UNSUPPORTED => ORT_NOT_IMPLEMENTED,
        sys::TENON_NOT_FOUND => ORT_NOT_FOUND,
        _ => ORT_FAIL,
    };
    // SAFETY: the message lasts until this thread's next failure.
    Err(Error { code, message: unsafe { copy_text(sys::tenon_last_error()) } })
}

/// # Safety
/// `text` is null or ends in NUL.
pub unsafe fn copy_text(text: *const c_char) -> CString {
    // SAFETY: the caller's promise.
    if text.is_null() { CString::default() } else { unsafe { CStr::from_ptr(text) }.to_owned() }
}

pub struct Owned<T> {
    raw: *mut T,
    release: unsafe extern "C" fn(*mut T),
}

// SAFETY: every handle can move between threads.
unsafe impl<T> Send for Owned<T> {}
// SAFETY: a Runner is only ever used by the thread that took it from its pool, and the other
// handles only through const pointers.
unsafe impl<T> Sync for Owned<T> {}

impl<T> Owned<T> {
    /// # Safety
    /// `create` stores null, or a new handle that `release` frees.
    pub unsafe fn new(
        release: unsafe extern "C" fn(*mut T),
        create: impl FnOnce(*mut *mut T) -> sys::tenon_status,
    ) -> Result<Self> {
        let mut raw = ptr::null_mut();
        check(create(&raw mut raw)).map(|()| Self { raw, release })
    }

    pub fn raw(&self) -> *mut T {
        self.raw
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: this is its one owner.
        unsafe { (self.release)(self.raw) }
    }
}

pub type Context = Owned<sys::tenon_context>;

/// With 0 threads it has Tenon's default.
pub fn context(threads: i32) -> Result<Context> {
    let options = sized!(tenon_context_options, threads: threads.max(0));
    // SAFETY: the options are valid.
    unsafe {
        Owned::new(sys::tenon_context_release, |out| sys::tenon_context_create(&options, out))
    }
}
