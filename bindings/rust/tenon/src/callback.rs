//! Carries a panic around C instead of through it: a callback parks it, and the Rust side of the
//! same call resumes it.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    static PARKED: Cell<Option<Box<dyn Any + Send>>> = const { Cell::new(None) };
}

/// Runs a user's code for C. `None` means that it panicked.
pub(crate) fn catch_panic<R>(body: impl FnOnce() -> R) -> Option<R> {
    let mut payload = match panic::catch_unwind(AssertUnwindSafe(body)) {
        Ok(result) => return Some(result),
        Err(payload) => Some(payload),
    };
    let _ = PARKED.try_with(|parked| parked.set(parked.take().or_else(|| payload.take())));
    // Only the first is kept, and dropping another could panic again.
    std::mem::forget(payload);
    None
}

pub(crate) fn resume_panic() {
    if let Ok(Some(payload)) = PARKED.try_with(Cell::take) {
        // A second unwinding would abort, and the panic hook has already reported this one.
        if std::thread::panicking() {
            std::mem::forget(payload);
        } else {
            panic::resume_unwind(payload);
        }
    }
}

/// A closure that is told of each step of a long call, and can stop it.
pub(crate) struct Progress<'a, Raw>(pub &'a mut dyn FnMut(&Raw) -> ControlFlow<()>);

impl<Raw> Progress<'_, Raw> {
    pub fn user_data(&mut self) -> *mut c_void {
        std::ptr::from_mut(self).cast()
    }

    /// # Safety
    /// `user_data` came from [`Self::user_data`] on this thread, and `step` is valid.
    pub unsafe extern "C" fn call(user_data: *mut c_void, step: *const Raw) -> i32 {
        // SAFETY: the caller's promise.
        let (progress, step) = unsafe { (&mut *user_data.cast::<Self>(), &*step) };
        i32::from(catch_panic(|| (progress.0)(step)).is_none_or(|flow| flow.is_break()))
    }
}
