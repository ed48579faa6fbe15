//! `tenon bench`

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use tenon::{Model, RunnerOptions, Step};

use crate::inputs::{Inputs, ModelArgs};
use crate::options::Common;
use crate::timing::{self, TimingArgs, Timings};
use crate::{files, print};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    source: ModelArgs,
    #[command(flatten)]
    timing: TimingArgs,
    /// Also time each step, in runs of their own
    #[arg(long)]
    profile: bool,
    /// Write one more run's steps to this file, as a trace for Perfetto
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
}

pub fn execute(args: &Args, common: &Common) -> Result<()> {
    let start = Instant::now();
    let context = common.context()?;
    let model = common.model(&context).load(&args.source.model)?;
    let mut runner = model.runner()?;
    let load = timing::milliseconds(start.elapsed());

    let inputs = args.source.read_or_generate(&model)?;
    let timings = Timings::measure(&args.timing, || runner.run_retained(inputs.views()))?;
    let mut report = timings.to_json(load, &context)?;
    let profile = args.profile.then(|| profile(&model, &inputs, &timings)).transpose()?;

    if let Some(path) = &args.trace {
        write_trace(&model, &inputs, path)?;
    }

    if args.timing.json {
        report["steps"] = match profile {
            None => runner.steps()?.iter().map(timing::step_to_json).collect(),
            Some(steps) => steps.iter().map(timed_step_to_json).collect(),
        };
        say!("{report}");
        return Ok(());
    }
    if let Some(steps) = profile {
        print_profile(steps)?;
    }
    timing::print_summary(&report)
}

fn write_trace(model: &Model, inputs: &Inputs, path: &Path) -> Result<()> {
    let mut runner = model.runner_with(RunnerOptions::new().time_steps(true))?;
    // The first run also plans.
    (0..2).try_for_each(|_| runner.run_retained(inputs.views()))?;
    files::replace(path, runner.profile_trace()?.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Each step and its median time in milliseconds.
fn profile(model: &Model, inputs: &Inputs, timings: &Timings) -> Result<Vec<(Step, f64)>> {
    let mut runner = model.runner_with(RunnerOptions::new().time_steps(true))?;
    runner.run_retained(inputs.views())?;
    let mut steps: Vec<_> = runner.steps()?.into_iter().map(|step| (step, Vec::new())).collect();
    timing::repeat(timings.runs(), || {
        runner.run_retained(inputs.views())?;
        for ((_, times), step) in steps.iter_mut().zip(runner.steps()?) {
            times.push(timing::milliseconds(step.time));
        }
        Ok(())
    })?;
    Ok(steps.into_iter().map(|(step, mut times)| (step, timing::median(&mut times))).collect())
}

fn timed_step_to_json((step, median): &(Step, f64)) -> serde_json::Value {
    let mut json = timing::step_to_json(step);
    json["median_ms"] = (*median).into();
    json
}

fn print_profile(steps: Vec<(Step, f64)>) -> Result<()> {
    let total = steps.iter().map(|(_, time)| time).sum::<f64>().max(f64::MIN_POSITIVE);
    let rows = steps.into_iter().map(|(step, time)| {
        let (share, copied) = (format!("{:.1}%", time / total * 100.0), step.copied_bytes);
        [step.node, step.op, step.algorithm, format!("{time:.3}"), share, copied.to_string()]
    });
    print::table(["node", "operator", "algorithm", ">ms", ">share", ">copied bytes"], rows)?;
    say!("");
    Ok(())
}
