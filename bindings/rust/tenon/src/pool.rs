//! Runners on threads of their own, behind a bounded queue, for asynchronous programs.

mod job;
mod queue;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use self::job::Job;
pub use self::job::PendingRun;
use self::queue::Queue;
use crate::{Error, ErrorKind, Model, Result, Runner, RunnerOptions, Tensor};

/// Serves runs in the order in which they come. Its futures need no particular executor.
///
/// Dropping the pool does not block: its threads end once the runs that are still awaited are done.
///
/// ```no_run
/// # async fn serve(model: tenon::Model, pixels: tenon::Tensor) -> tenon::Result<()> {
/// let pool = tenon::RunnerPool::new(&model, 4, 64)?;
/// let outputs = pool.run([("input", pixels)]).await?;
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct RunnerPool {
    queue: Arc<Queue>,
}

impl RunnerPool {
    /// That many Runners of one thread each. Up to `queue_limit` further runs may wait for them.
    pub fn new(model: &Model, runners: usize, queue_limit: usize) -> Result<Self> {
        let runners = (0..runners).map(|_| model.runner_with(RunnerOptions::new().threads(1)));
        Self::from_runners(runners.collect::<Result<Vec<_>>>()?, queue_limit)
    }

    /// As [`new`](Self::new), for Runners that you have set up or warmed. The pool replaces their
    /// cancellers and deadlines.
    pub fn from_runners(runners: Vec<Runner>, queue_limit: usize) -> Result<Self> {
        let count = NonZeroUsize::new(runners.len())
            .ok_or_else(|| Error::invalid("a pool needs at least one Runner"))?;
        let pool = Self { queue: Arc::new(Queue::new(count, queue_limit)) };
        for runner in runners {
            let queue = pool.queue.clone();
            thread::Builder::new()
                .name("tenon-runner".into())
                .spawn(move || queue.serve(runner))
                .map_err(|error| {
                Error::new(ErrorKind::Io, format!("cannot start a thread: {error}"))
            })?;
        }
        Ok(pool)
    }

    /// Queues a run at once. If the queue is full, the future fails as
    /// [`Busy`](ErrorKind::Busy); pass `Arc<Tensor>`s to keep the inputs for
    /// another try.
    pub fn run<N: Into<String>, T: Into<Arc<Tensor>>>(
        &self,
        inputs: impl IntoIterator<Item = (N, T)>,
    ) -> PendingRun {
        self.submit(inputs, None)
    }

    /// As [`run`](Self::run), but a run that has not ended by then fails as
    /// [`DeadlineExceeded`](ErrorKind::DeadlineExceeded). One that is still queued fails when its turn comes.
    pub fn run_until<N: Into<String>, T: Into<Arc<Tensor>>>(
        &self,
        inputs: impl IntoIterator<Item = (N, T)>,
        deadline: Instant,
    ) -> PendingRun {
        self.submit(inputs, Some(deadline))
    }

    fn submit<N: Into<String>, T: Into<Arc<Tensor>>>(
        &self,
        inputs: impl IntoIterator<Item = (N, T)>,
        deadline: Option<Instant>,
    ) -> PendingRun {
        let inputs = inputs.into_iter().map(|(name, tensor)| (name.into(), tensor.into()));
        let job = Job::new(inputs.collect(), deadline);
        PendingRun::new(self.queue.clone(), job.and_then(|job| self.queue.push(job)))
    }
}

impl Drop for RunnerPool {
    fn drop(&mut self) {
        self.queue.close();
    }
}
