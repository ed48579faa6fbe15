//! Ownership of a C handle. Handles keep alive what they need, so any drop order works.

use std::fmt;
use std::ptr;

use crate::error::check;
use crate::{Result, callback};

/// Neither `Send` nor `Sync`: each wrapper says what holds for it.
pub(crate) struct Handle<T> {
    raw: *mut T,
    release: unsafe extern "C" fn(*mut T),
}

impl<T> Handle<T> {
    /// # Safety
    /// `create` stores null, or a new handle that `release` frees.
    pub unsafe fn create(
        release: unsafe extern "C" fn(*mut T),
        create: impl FnOnce(*mut *mut T) -> tenon_sys::tenon_status,
    ) -> Result<Self> {
        crate::check_version()?;
        // Owned before the check, which may resume a panic.
        let mut handle = Self { raw: ptr::null_mut(), release };
        check(create(&raw mut handle.raw))?;
        Ok(handle)
    }

    pub fn get(&self) -> *const T {
        self.raw
    }

    pub fn get_mut(&mut self) -> *mut T {
        self.raw
    }
}

impl<T> Drop for Handle<T> {
    fn drop(&mut self) {
        // SAFETY: this is the handle's one owner, and release accepts null.
        unsafe { (self.release)(self.raw) };
        // Releasing the last handle of a context drops the user's closures.
        callback::resume_panic();
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}
