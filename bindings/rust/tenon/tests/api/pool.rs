use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::task::{self, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::Instant;

use tenon::ErrorKind::{Busy, DeadlineExceeded, Invalid, NotFound};
use tenon::{
    Attributes, Context, DType, Graph, Model, Outputs, PendingRun, Result, RunnerPool, Tensor,
    UserError, UserInput, UserOp, View, ViewMut,
};

use crate::assert_error;

/// Reports its input, and passes it on once it is let through.
struct Gate {
    arrived: Sender<i64>,
    open: Mutex<Receiver<()>>,
}

impl UserOp for Gate {
    fn infer(
        &self,
        _: &Attributes,
        _: &[Option<UserInput>],
    ) -> Result<Vec<(DType, Vec<usize>)>, UserError> {
        Ok(vec![(DType::I64, vec![])])
    }

    fn run(
        &self,
        _: &Attributes,
        inputs: &[View],
        outputs: &mut [ViewMut],
    ) -> Result<(), UserError> {
        let value = inputs[0].as_slice::<i64>()?[0];
        assert_ne!(value, 13, "unlucky");
        self.arrived.send(value)?;
        self.open.lock().unwrap().recv()?;
        outputs[0].as_mut_slice()?[0] = value;
        Ok(())
    }
}

/// A pool on `y = Gate(Neg(Gate(x)))`.
fn gated(runners: usize, queue_limit: usize) -> Result<(RunnerPool, Receiver<i64>, Sender<()>)> {
    let ((arrived, arrivals), (opener, open)) = (channel(), channel());
    let context = Context::builder().build()?;
    context.add_op("test.Gate", Gate { arrived, open: Mutex::new(open) })?;
    let mut graph = Graph::new(&context)?;
    graph.add_input("x", DType::I64, Some(&[]))?;
    for (op, from, to) in [("test.Gate", "x", "a"), ("Neg", "a", "b"), ("test.Gate", "b", "y")] {
        graph.add_node(op, Attributes::new(), &[from], &[to])?;
    }
    graph.add_output("y")?;
    Ok((RunnerPool::new(&Model::from_graph(&graph)?, runners, queue_limit)?, arrivals, opener))
}

fn x(value: i64) -> [(&'static str, Tensor); 1] {
    [("x", Tensor::from_slice(&[value], []).unwrap())]
}

fn open(opener: &Sender<()>, gates: usize) {
    (0..gates).for_each(|_| opener.send(()).unwrap());
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

fn wait(mut run: impl Future<Output = Result<Outputs>> + Send + Unpin + 'static) -> Result<i64> {
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    loop {
        match Pin::new(&mut run).poll(&mut task::Context::from_waker(&waker)) {
            Poll::Ready(outputs) => return Ok(outputs?.get("y")?.as_slice()?[0]),
            Poll::Pending => thread::park(),
        }
    }
}

fn is_pending(run: &mut PendingRun) -> bool {
    Pin::new(run).poll(&mut task::Context::from_waker(Waker::noop())).is_pending()
}

#[test]
fn runners_work_at_once_and_the_queue_is_bounded() -> Result<()> {
    let (pool, arrivals, opener) = gated(2, 1)?;
    let mut runs = [1, 2, 3].map(|value| pool.run(x(value)));
    assert_eq!(arrivals.iter().take(2).sum::<i64>(), 1 + 2);
    assert!(runs.iter_mut().all(is_pending));
    assert_error(wait(pool.run(x(4))), Busy, &["queue of 1 runs is full"]);
    drop(pool);
    open(&opener, 6);
    assert_eq!(runs.map(wait), [Ok(-1), Ok(-2), Ok(-3)]);
    // This ends only when the threads have, as they hold the operator.
    assert_eq!(arrivals.iter().count(), 4);
    Ok(())
}

#[test]
fn dropping_a_run_cancels_it_without_waiting_and_returns_the_runner() -> Result<()> {
    let (pool, arrivals, opener) = gated(1, 1)?;
    let (running, queued) = (pool.run(x(1)), pool.run(x(2)));
    assert_eq!(arrivals.recv(), Ok(1));
    drop((queued, running));
    let next = pool.run(x(3));
    open(&opener, 3);
    assert_eq!(wait(next), Ok(-3));
    assert_eq!(Vec::from_iter(arrivals.try_iter()), [3, -3]);
    Ok(())
}

#[test]
fn a_failed_run_leaves_the_pool_working() -> Result<()> {
    let (pool, _arrivals, opener) = gated(1, 0)?;
    assert_error(wait(pool.run_until(x(1), Instant::now())), DeadlineExceeded, &["deadline"]);
    assert_error(wait(pool.run(x(1).map(|(_, tensor)| ("z", tensor)))), NotFound, &["'z'"]);
    let panic = catch_unwind(AssertUnwindSafe(|| wait(pool.run(x(13))))).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("unlucky"));
    open(&opener, 2);
    assert_eq!(wait(pool.run(x(5))), Ok(-5));
    assert_error(gated(0, 1), Invalid, &["at least one"]);
    Ok(())
}
