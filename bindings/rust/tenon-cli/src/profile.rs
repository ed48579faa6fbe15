//! The median time of each step, with those inside If, Loop and Scan.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use tenon::{Model, Runner, RunnerOptions, Step};

use crate::inputs::Inputs;
use crate::timing;

const MOST_NAIVE_PERCENT: f64 = 5.0;

const MOST_TABLES: usize = 101;

pub struct Profile {
    /// Each step and the median of its own time, without that of the steps inside it.
    medians: Vec<(Step, f64)>,
    /// The library's, of the median run.
    table: String,
}

impl Profile {
    pub fn measure(model: &Model, inputs: &Inputs, runs: Option<NonZeroUsize>) -> Result<Self> {
        let mut runner = model.runner_with(RunnerOptions::new().time_steps(true))?;
        runner.run_retained(inputs.views())?;
        Self::collect(runs, &mut runner, |runner| {
            runner.run_retained(inputs.views())?;
            Ok(runner)
        })
    }

    /// `run` runs the subject once more, and gives its Runner.
    pub fn collect<T>(
        runs: Option<NonZeroUsize>,
        subject: &mut T,
        mut run: impl FnMut(&mut T) -> Result<&Runner>,
    ) -> Result<Self> {
        let mut steps = Vec::<(Step, Vec<f64>)>::new();
        let mut tables = Vec::<(Duration, String)>::new();
        timing::repeat(runs, || {
            let runner = run(subject)?;
            let ran = runner.profile_steps()?;
            if tables.len() < MOST_TABLES {
                tables.push((ran.iter().map(|step| step.time).sum(), runner.profile_table()?));
            }
            // A random model may take another branch in each run. Only one path is timed.
            if steps.is_empty() {
                steps.extend(ran.iter().map(|step| (step.clone(), Vec::new())));
            }
            if ran.iter().map(|step| &step.node).eq(steps.iter().map(|(step, _)| &step.node)) {
                for ((_, times), step) in steps.iter_mut().zip(ran) {
                    times.push(timing::milliseconds(step.time));
                }
            }
            Ok(())
        })?;
        let medians = steps.into_iter().map(|(step, mut times)| (step, timing::median(&mut times)));
        tables.sort();
        Ok(Self { medians: medians.collect(), table: tables.swap_remove(tables.len() / 2).1 })
    }

    pub fn to_json(&self) -> serde_json::Value {
        let steps = self.medians.iter().map(|(step, median)| {
            let mut json = timing::step_to_json(step);
            json["median_ms"] = (*median).into();
            json["parent"] = step.parent.into();
            json["calls"] = step.calls.into();
            json
        });
        steps.collect()
    }

    fn total(&self) -> f64 {
        self.medians.iter().map(|(_, time)| time).sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// Names each operator whose naive kernel takes a large share of the run.
    pub fn note_naive_kernels(&self) {
        let mut times = BTreeMap::<&str, (f64, &str)>::new();
        for (step, time) in self.medians.iter().filter(|(step, _)| step.algorithm == "naive") {
            times.entry(&step.op).or_insert((0.0, &step.node)).0 += time;
        }
        for (op, (time, node)) in times {
            let percent = time / self.total() * 100.0;
            if percent > MOST_NAIVE_PERCENT {
                note!(
                    "note: the naive kernel of {op} takes {percent:.0}% of a run, first in {node:?}"
                );
            }
        }
    }

    pub fn print(&self) -> Result<()> {
        say!("{}", self.table);
        Ok(())
    }
}
