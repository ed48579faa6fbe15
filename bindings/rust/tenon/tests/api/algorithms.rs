use std::ops::ControlFlow::{Break, Continue};
use std::panic::{AssertUnwindSafe, catch_unwind};

use tenon::check::{self, Errors, Generator, Input, Layout};
use tenon::{
    AlgorithmAttributes, Backend, Context, DType, ErrorKind, Model, Op, Policy, Result, Runner,
    RunnerOptions, Tensor, View, catalog,
};

use crate::{IMAGE_SHAPE, WEIGHT_SHAPE, assert_error, convolution, ramp};

fn image() -> Result<Tensor> {
    Tensor::from_slice(&ramp(IMAGE_SHAPE), IMAGE_SHAPE)
}

fn conv(policy: Policy) -> Result<Op> {
    let weights = ramp(WEIGHT_SHAPE);
    let constants = [View::absent(), View::new(&weights, WEIGHT_SHAPE)?];
    Op::builder("Conv").constants(&constants).keep_weights(true).policy(policy).build()
}

fn runner(context: &Context) -> Result<Runner> {
    let model = Model::builder().keep_weights(true).compile(&convolution(context)?)?;
    model.runner_with(RunnerOptions::new().time_steps(true))
}

#[test]
fn the_catalog_describes_every_operator() -> Result<()> {
    for name in catalog::names() {
        assert!(!catalog::describe(name)?.outputs.is_empty(), "{name}");
    }
    let conv = catalog::describe("Conv")?;
    assert!(conv.inputs[1].weight && conv.inputs[2].optional);
    assert!(conv.attributes.iter().any(|spec| spec.choices.contains(&"SAME_UPPER")));
    assert_error(catalog::describe("Convolve"), ErrorKind::NotFound, &["Convolve"]);
    Ok(())
}

#[test]
fn every_listed_algorithm_can_be_forced_and_checked() -> Result<()> {
    let (mut op, x) = (conv(Policy::new())?, image()?);
    let mut y = op.allocate_outputs(&[x.view()])?.remove(0);
    let algorithms = op.algorithms(&[x.view()], &[y.view_mut()])?;
    assert!(algorithms.len() >= 2, "{algorithms:?}");
    for algorithm in algorithms {
        let mut forced = conv(Policy::new().algorithm(algorithm.name))?;
        let mut workspace = vec![0; forced.prepare(&[x.view()], &[y.view_mut()])?];
        forced.run_with_workspace(&[x.view()], &mut [y.view_mut()], &mut workspace)?;
        assert_eq!(forced.step()?.algorithm, algorithm.name);
        let options = check::Options::new().algorithm(algorithm.name).stability(true);
        let report = op.check(&[x.view().into()], &options)?;
        assert_eq!((&*report.algorithm, report.failure), (algorithm.name, None));
    }
    Ok(())
}

#[test]
fn a_policy_steers_the_choice() -> Result<()> {
    let x = image()?;
    let chosen = |policy| -> Result<_> {
        let mut op = conv(policy)?;
        op.run(&[x.view()])?;
        op.step()
    };
    let naive = AlgorithmAttributes::NAIVE;
    assert_ne!(chosen(Policy::new())?.algorithm, "naive");
    assert_eq!(chosen(Policy::new().backend(Backend::Naive))?.algorithm, "naive");
    assert!(chosen(Policy::new().require(naive))?.attributes.contains(naive));
    assert_eq!(chosen(Policy::new().workspace_limit(0))?.workspace_bytes, 0);
    assert!(chosen(Policy::new().require(naive).forbid(naive)).is_err());
    assert_error(chosen(Policy::new().algorithm("magic")), ErrorKind::NotFound, &["magic"]);
    let both = "naive, reproducible".parse::<AlgorithmAttributes>()?;
    assert_eq!(both.to_string(), "REPRODUCIBLE | NAIVE");
    Ok(())
}

#[test]
fn the_checker_can_fail() -> Result<()> {
    let normal = Generator::Normal { mean: 0.0, deviation: 1.0 };
    let x = Input::generated(Layout::dense(DType::F32, IMAGE_SHAPE)?).generator(normal);
    let exact = check::Options::new().limits(Errors::default(), "");
    let report = conv(Policy::new())?.check(&[x], &exact)?;
    assert!(report.errors.largest > 0.0 && !report.passed(), "{report:?}");
    assert!(report.failure.unwrap().contains("Conv"));
    Ok(())
}

#[test]
fn verifying_reports_each_step() -> Result<()> {
    let mut steps = Vec::new();
    let report = runner(&Context::default())?.verify([("x", &image()?)], |step| {
        steps.push(step);
        Continue(())
    })?;
    assert!(report.passed() && report.step_count == steps.len(), "{report:?}");
    let conv = steps.iter().find(|step| step.op == "Conv").unwrap();
    assert!(conv.algorithm != "naive" && conv.errors.largest < conv.limits.largest, "{conv:?}");
    Ok(())
}

#[test]
fn tuning_writes_the_winner_that_then_runs() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path().join("cache");
    let (mut runner, x) = (runner(&Context::builder().tuning_cache(&cache).build()?)?, image()?);
    let mut winner = String::new();
    runner.tune([("x", &x)], |step| {
        if step.op == "Conv" {
            winner = step.winner;
        }
        Continue(())
    })?;
    runner.run([("x", &x)])?;
    let conv = runner.steps()?.into_iter().find(|step| step.op == "Conv").unwrap();
    assert_eq!(conv.algorithm, winner);
    assert!(!conv.time.is_zero());
    assert!(std::fs::read_to_string(cache).unwrap().contains(&winner));
    Ok(())
}

#[test]
fn a_callback_can_cancel_or_panic_and_the_runner_survives() -> Result<()> {
    let (mut runner, x) = (runner(&Context::builder().build()?)?, image()?);
    let inputs = [("x", &x)];
    assert_error(runner.tune(inputs, |_| Break(())), ErrorKind::Cancelled, &[]);
    assert_error(runner.verify(inputs, |_| Break(())), ErrorKind::Cancelled, &[]);
    let payload = catch_unwind(AssertUnwindSafe(|| runner.tune(inputs, |_| panic!("in tuning"))));
    assert_eq!(payload.unwrap_err().downcast_ref(), Some(&"in tuning"));
    assert_eq!(runner.run(inputs)?.get("y")?.shape(), IMAGE_SHAPE);
    Ok(())
}
