//! The user's own way to a model's external data.

use std::ffi::{c_char, c_void};
use std::io;

use tenon_sys as sys;

use crate::callback::catch_panic;
use crate::{Error, ffi};

/// A closure, and what its latest call left.
pub(crate) struct Resolver<F, B> {
    resolve: F,
    bytes: Option<B>,
    failure: Option<io::Error>,
}

impl<F: FnMut(&str) -> io::Result<B>, B: AsRef<[u8]>> Resolver<F, B> {
    pub fn new(resolve: F) -> Self {
        Self { resolve, bytes: None, failure: None }
    }

    /// The options then point to `self`, which must stay in place while they are used.
    pub fn install(&mut self, options: &mut sys::tenon_model_options) {
        options.resolver = Some(Self::call);
        options.resolver_user_data = std::ptr::from_mut(self).cast();
    }

    /// Adds the closure's own reason, which C does not carry.
    pub fn explain(&self, error: Error) -> Error {
        match &self.failure {
            Some(reason) => Error::new(error.kind(), format!("{error}: {reason}")),
            None => error,
        }
    }

    unsafe extern "C" fn call(
        user_data: *mut c_void,
        location: *const c_char,
        data: *mut *const c_void,
        size: *mut usize,
    ) -> sys::tenon_status {
        // SAFETY: `user_data` came from `install`, and C's pointers are valid during the call.
        let (this, location, data, size) = unsafe {
            (&mut *user_data.cast::<Self>(), ffi::copy_text(location), &mut *data, &mut *size)
        };
        let status = catch_panic(|| {
            // So that one file at a time is in memory.
            this.bytes = None;
            match (this.resolve)(&location) {
                Ok(bytes) => {
                    let bytes = B::as_ref(this.bytes.insert(bytes));
                    (*data, *size) = (bytes.as_ptr().cast(), bytes.len());
                    sys::TENON_OK
                }
                Err(error) => match this.failure.insert(error).kind() {
                    io::ErrorKind::NotFound => sys::TENON_NOT_FOUND,
                    _ => sys::TENON_IO_ERROR,
                },
            }
        });
        status.unwrap_or(sys::TENON_INTERNAL)
    }
}
