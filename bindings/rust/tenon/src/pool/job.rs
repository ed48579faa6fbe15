//! One run, as a pool's thread and the future that awaits it share it.

use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::thread;
use std::time::Instant;

use super::queue::{Queue, lock};
use crate::{Canceller, Error, Outputs, Result, Runner, Tensor};

/// A panic in a user's operator or allocator goes to the task that awaits the run.
pub type Outcome = thread::Result<Result<Outputs>>;

#[derive(Debug)]
pub struct Job {
    inputs: Vec<(String, Arc<Tensor>)>,
    deadline: Option<Instant>,
    canceller: Canceller,
    mailbox: Mutex<Mailbox>,
}

#[derive(Debug, Default)]
struct Mailbox {
    outcome: Option<Outcome>,
    waker: Option<Waker>,
}

impl Job {
    pub fn new(inputs: Vec<(String, Arc<Tensor>)>, deadline: Option<Instant>) -> Result<Self> {
        Ok(Self { inputs, deadline, canceller: Canceller::new()?, mailbox: Mutex::default() })
    }

    pub fn compute(&self, runner: &mut Runner) -> Outcome {
        panic::catch_unwind(AssertUnwindSafe(|| {
            runner.set_canceller(Some(&self.canceller))?;
            runner.set_deadline(self.deadline)?;
            runner.run(self.inputs.iter().map(|(name, tensor)| (name, tensor.view())))
        }))
    }

    pub fn finish(&self, outcome: Outcome) {
        let mut mailbox = lock(&self.mailbox);
        mailbox.outcome = Some(outcome);
        let waker = mailbox.waker.take();
        drop(mailbox);
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

/// A run of a [`RunnerPool`](crate::RunnerPool). Polling it never computes. Dropping it cancels the
/// run without waiting, and frees its place in the queue or, moments later, its Runner.
#[derive(Debug)]
#[must_use = "dropping it cancels the run"]
pub struct PendingRun {
    queue: Arc<Queue>,
    job: Result<Arc<Job>>,
}

impl PendingRun {
    pub(super) fn new(queue: Arc<Queue>, job: Result<Arc<Job>>) -> Self {
        Self { queue, job }
    }
}

impl Future for PendingRun {
    type Output = Result<Outputs>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let job = self.job.clone()?;
        let mut waker = Some(context.waker().clone());
        let mut mailbox = lock(&job.mailbox);
        let outcome = mailbox.outcome.take();
        std::mem::swap(&mut mailbox.waker, &mut waker);
        drop(mailbox);
        let Some(outcome) = outcome else { return Poll::Pending };
        self.job = Err(Error::invalid("the run was polled again after it had ended"));
        Poll::Ready(outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }
}

impl Drop for PendingRun {
    fn drop(&mut self) {
        if let Ok(job) = &self.job {
            job.canceller.cancel();
            self.queue.remove(job);
        }
    }
}
