use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tenon::ErrorKind::{Cancelled, Invalid};
use tenon::{Context, Graph, Model, Result, RunnerOptions, View};

use crate::{add_then, assert_error};

const X: [f32; 2] = [1.0, 0.5];

/// Two steps, which no pass joins.
fn add_hardmax() -> Result<Graph> {
    add_then("Hardmax", &Context::default())
}

#[test]
fn an_observer_sees_each_steps_outputs_and_can_stop_the_run() -> Result<()> {
    let mut runner = Model::from_graph(&add_hardmax()?)?.runner()?;
    let inputs = [("x", View::new(&X, [1, 2])?)];
    let mut seen = Vec::new();
    runner.run_observed(inputs, |step, outputs| {
        let [(name, view)] = outputs else { panic!("{outputs:?}") };
        seen.push(format!("{} {name} {:?}", step.op, view.as_slice::<f32>().unwrap()));
        ControlFlow::Continue(())
    })?;
    assert_eq!(seen, ["Add sum [2.0, -0.5]", "Hardmax y [1.0, 0.0]"]);
    assert_error(runner.run_observed(inputs, |_, _| ControlFlow::Break(())), Cancelled, &["'sum'"]);
    let panics = AssertUnwindSafe(|| runner.run_observed(inputs, |_, _| panic!("seen enough")));
    assert_eq!(catch_unwind(panics).unwrap_err().downcast_ref(), Some(&"seen enough"));

    let folder = tempfile::tempdir().unwrap();
    runner.dump(inputs, &folder)?;
    let sum = std::fs::read(folder.path().join("00000_sum.npy")).unwrap();
    assert_eq!(sum[128..], [2f32, -0.5].map(f32::to_le_bytes).concat());
    Ok(())
}

#[test]
fn a_profile_needs_a_timed_run() -> Result<()> {
    let model = Model::from_graph(&add_hardmax()?)?;
    assert_error(model.runner()?.profile_table(), Invalid, &["time_steps"]);
    let mut runner = model.runner_with(RunnerOptions::new().time_steps(true))?;
    assert_error(runner.profile_trace(), Invalid, &["needs a run"]);
    runner.run_retained([("x", View::new(&X, [1, 2])?)])?;
    assert_eq!(runner.profile_table()?.lines().count(), 3);
    let steps = runner.profile_steps()?.into_iter().map(|step| (step.parent, step.calls));
    assert_eq!(Vec::from_iter(steps), [(None, 1); 2]);
    assert!(runner.profile_trace()?.contains(r#""name":"Hardmax""#));
    Ok(())
}
