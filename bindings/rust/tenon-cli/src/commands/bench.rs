//! `tenon bench`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use tenon::{Model, RunnerOptions};

use crate::files;
use crate::inputs::{Inputs, ModelArgs};
use crate::options::Common;
use crate::profile::Profile;
use crate::timing::{self, TimingArgs, Timings};

const RUNS_TO_FIND_NAIVE: usize = 3;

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
    let model = args.source.load(common.model(&context))?;
    let mut runner = model.runner()?;
    let load = timing::milliseconds(start.elapsed());

    let inputs = args.source.read_or_generate(&model)?;
    let timings = Timings::measure(&args.timing, || runner.run_retained(inputs.views()))?;
    let mut report = timings.to_json(load, &context)?;
    let has_naive = runner.profile_steps()?.iter().any(|step| step.algorithm == "naive");
    let runs = if args.profile { timings.runs() } else { NonZeroUsize::new(RUNS_TO_FIND_NAIVE) };
    let profile =
        (args.profile || has_naive).then(|| Profile::measure(&model, &inputs, runs)).transpose()?;
    profile.iter().for_each(Profile::note_naive_kernels);
    let profile = profile.filter(|_| args.profile);

    if let Some(path) = &args.trace {
        write_trace(&model, &inputs, path)?;
    }

    if args.timing.json {
        report["steps"] = match profile {
            None => runner.steps()?.iter().map(timing::step_to_json).collect(),
            Some(profile) => profile.to_json(),
        };
        say!("{report}");
        return Ok(());
    }
    if let Some(profile) = profile {
        profile.print()?;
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
