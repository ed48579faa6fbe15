//! Stopping a run or a load early, within a long step too.

use std::ptr;
use std::sync::Arc;
use std::time::Instant;

use tenon_sys as sys;

use crate::error::check;
use crate::handle::Handle;
use crate::{Result, Runner};

/// A flag that is raised once and stays so. Its clones share it.
#[derive(Clone, Debug)]
pub struct Canceller(Arc<Flag>);

#[derive(Debug)]
struct Flag(Handle<sys::tenon_canceller>);

// SAFETY: a C handle can move between threads.
unsafe impl Send for Flag {}
// SAFETY: every call takes it through a const pointer, which C makes thread-safe.
unsafe impl Sync for Flag {}

impl Canceller {
    /// One that is not raised.
    pub fn new() -> Result<Self> {
        // SAFETY: the call makes a canceller.
        let handle = unsafe {
            Handle::create(sys::tenon_canceller_release, |out| sys::tenon_canceller_create(out))
        }?;
        Ok(Self(Arc::new(Flag(handle))))
    }

    /// Raises the flag, without waiting for the runs and loads to end.
    pub fn cancel(&self) {
        // SAFETY: the handle is live, so the call cannot fail.
        unsafe { sys::tenon_canceller_cancel(self.raw()) };
    }

    pub(crate) fn raw(&self) -> *const sys::tenon_canceller {
        self.0.0.get()
    }
}

impl Runner {
    /// Once it is raised, runs fail as [`Cancelled`](crate::ErrorKind::Cancelled). `None` removes it.
    pub fn set_canceller(&mut self, canceller: Option<&Canceller>) -> Result<()> {
        let raw = canceller.map_or(ptr::null(), Canceller::raw);
        // SAFETY: both handles are live, and the Runner keeps what it needs.
        check(unsafe { sys::tenon_runner_set_canceller(self.handle.get_mut(), raw) })
    }

    /// From then on, runs fail as [`DeadlineExceeded`](crate::ErrorKind::DeadlineExceeded), until
    /// another deadline or `None` is set.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) -> Result<()> {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let nanoseconds = left.and_then(|left| left.as_nanos().try_into().ok()).unwrap_or(u64::MAX);
        // SAFETY: the handle is live.
        check(unsafe { sys::tenon_runner_set_deadline(self.handle.get_mut(), nanoseconds) })
    }
}
