//! The runs that wait, and the loop of each of the pool's threads.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::job::Job;
use crate::{Error, ErrorKind, Result, Runner};

#[derive(Debug)]
pub struct Queue {
    state: Mutex<State>,
    changed: Condvar,
    limit: usize,
}

#[derive(Debug)]
struct State {
    jobs: VecDeque<Arc<Job>>,
    idle_runners: usize,
    closed: bool,
}

/// No lock here is held across a user's code, so none guards a half-made change.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    pub fn new(runners: NonZeroUsize, limit: usize) -> Self {
        let state = State { jobs: VecDeque::new(), idle_runners: runners.get(), closed: false };
        Self { state: Mutex::new(state), changed: Condvar::new(), limit }
    }

    pub fn push(&self, job: Job) -> Result<Arc<Job>> {
        let job = Arc::new(job);
        let mut state = lock(&self.state);
        // A job that an idle Runner is about to take does not wait.
        if state.jobs.len() >= self.limit.saturating_add(state.idle_runners) {
            let message =
                format!("every Runner is busy, and the queue of {} runs is full", self.limit);
            return Err(Error::new(ErrorKind::Busy, message));
        }
        state.jobs.push_back(job.clone());
        self.changed.notify_one();
        Ok(job)
    }

    pub fn remove(&self, job: &Arc<Job>) {
        lock(&self.state).jobs.retain(|other| !Arc::ptr_eq(other, job));
    }

    pub fn close(&self) {
        lock(&self.state).closed = true;
        self.changed.notify_all();
    }

    pub fn serve(&self, mut runner: Runner) {
        while let Some(job) = self.next() {
            let outcome = job.compute(&mut runner);
            // First, so that whoever gets the result finds the Runner free.
            lock(&self.state).idle_runners += 1;
            job.finish(outcome);
        }
    }

    fn next(&self) -> Option<Arc<Job>> {
        let waits = |state: &mut State| state.jobs.is_empty() && !state.closed;
        let state = self.changed.wait_while(lock(&self.state), waits);
        let mut state = state.unwrap_or_else(PoisonError::into_inner);
        let job = state.jobs.pop_front()?;
        state.idle_runners -= 1;
        Some(job)
    }
}
