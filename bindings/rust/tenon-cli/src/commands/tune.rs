//! `tenon tune`

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anyhow::{Result, bail};
use tenon::{Runner, TuneStep};

use crate::inputs::{Inputs, ModelArgs};
use crate::options::{BadUsage, Common};
use crate::{print, timing};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    source: ModelArgs,
}

pub fn execute(args: &Args, common: &Common) -> Result<()> {
    if common.cache.is_none() {
        bail!(BadUsage("tune needs --cache FILE, to keep its results in".into()));
    }
    let model = args.source.load(common.model(&common.context()?))?;
    let inputs = args.source.read_or_generate(&model)?;
    let mut tuned = model.runner()?;
    tune_and_print(|progress| tuned.tune(inputs.views(), progress))?;

    let untuned = args.source.load(common.model(&common.context_with_cache(None)?))?;
    let [before, after] = compare([untuned.runner()?, tuned], &inputs)?;
    say!("");
    say!("before  {before:.3} ms");
    say!("after   {after:.3} ms");
    Ok(())
}

/// Shows a tuning's progress, and then each step that had a choice.
pub fn tune_and_print(
    tune: impl FnOnce(&mut dyn FnMut(TuneStep) -> ControlFlow<()>) -> tenon::Result<()>,
) -> Result<()> {
    let bar = print::progress_bar("Tuning");
    let mut steps = BTreeMap::<usize, TuneStep>::new();
    tune(&mut |step| {
        print::advance(&bar, step.index, step.count, &step.node);
        // A second pass answers from the cache, without the times that the first one measured.
        let is_known = steps.get(&step.index).is_some_and(|earlier| earlier.winner == step.winner);
        if step.candidate_count > 1 && !(is_known && step.winner_time.is_zero()) {
            steps.insert(step.index, step);
        }
        ControlFlow::Continue(())
    })?;
    drop(bar);

    if steps.is_empty() {
        say!("No step has a choice of algorithms.");
        return Ok(());
    }
    let rows = steps.into_values().map(|step| {
        let [before, after] = [step.heuristic_time, step.winner_time].map(|time| {
            if time.is_zero() {
                "cached".into()
            } else {
                format!("{:.3}", timing::milliseconds(time))
            }
        });
        [step.node, step.op, step.heuristic, before, step.winner, after]
    });
    print::table(["node", "operator", "before", ">ms", "after", ">ms"], rows)
}

/// The medians of runs that take turns, so that a busy machine slows both alike.
fn compare(mut runners: [Runner; 2], inputs: &Inputs) -> Result<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    timing::repeat(None, || {
        for (runner, times) in runners.iter_mut().zip(&mut times) {
            // Untimed: it wakes this Runner's threads, and outlasts the other's spinning.
            runner.run_retained(inputs.views())?;
            times.push(timing::time(|| runner.run_retained(inputs.views()))?);
        }
        Ok(())
    })?;
    Ok(times.map(|mut times| timing::median(&mut times)))
}
