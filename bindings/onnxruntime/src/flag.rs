//! A flag that stops runs or loads. Unlike Tenon's canceller, it can be lowered again.

use std::sync::{Arc, Mutex};

use tenon_sys as sys;

use crate::pointers::lock;
use crate::status::Result;
use crate::tenon::{Owned, check};

pub type Canceller = Arc<Owned<sys::tenon_canceller>>;

pub struct StopFlag(Mutex<(Canceller, bool)>);

fn canceller() -> Result<Canceller> {
    // SAFETY: the functions belong together.
    unsafe { Owned::new(sys::tenon_canceller_release, |out| sys::tenon_canceller_create(out)) }
        .map(Arc::new)
}

impl StopFlag {
    pub fn new() -> Result<Self> {
        Ok(Self(Mutex::new((canceller()?, false))))
    }

    pub fn set(&self, raise: bool) -> Result<()> {
        let (current, raised) = &mut *lock(&self.0);
        if raise {
            // SAFETY: the handle is live.
            check(unsafe { sys::tenon_canceller_cancel(current.raw()) })?;
        } else if *raised {
            *current = canceller()?;
        }
        *raised = raise;
        Ok(())
    }

    /// What work that starts now should watch.
    pub fn canceller(&self) -> Canceller {
        lock(&self.0).0.clone()
    }
}
