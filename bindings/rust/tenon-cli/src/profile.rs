//! The median time of each step, with those inside If, Loop and Scan.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use anyhow::Result;
use tenon::{Model, RunnerOptions, Step};

use crate::inputs::Inputs;
use crate::{print, timing};

const MOST_NAIVE_PERCENT: f64 = 5.0;

/// Each step and the median of its own time, without that of the steps inside it.
pub struct Profile(Vec<(Step, f64)>);

impl Profile {
    pub fn measure(model: &Model, inputs: &Inputs, runs: Option<NonZeroUsize>) -> Result<Self> {
        let mut runner = model.runner_with(RunnerOptions::new().time_steps(true))?;
        runner.run_retained(inputs.views())?;
        Self::collect(runs, || {
            runner.run_retained(inputs.views())?;
            Ok(runner.profile_steps()?)
        })
    }

    /// `run` gives the steps of one more run.
    pub fn collect(
        runs: Option<NonZeroUsize>,
        mut run: impl FnMut() -> Result<Vec<Step>>,
    ) -> Result<Self> {
        let mut steps = Vec::<(Step, Vec<f64>)>::new();
        timing::repeat(runs, || {
            let ran = run()?;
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
        Ok(Self(medians.collect()))
    }

    pub fn to_json(&self) -> serde_json::Value {
        let steps = self.0.iter().map(|(step, median)| {
            let mut json = timing::step_to_json(step);
            json["median_ms"] = (*median).into();
            json["parent"] = step.parent.into();
            json["calls"] = step.calls.into();
            json
        });
        steps.collect()
    }

    fn total(&self) -> f64 {
        self.0.iter().map(|(_, time)| time).sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// Names each operator whose naive kernel takes a large share of the run.
    pub fn note_naive_kernels(&self) {
        let mut times = BTreeMap::<&str, (f64, &str)>::new();
        for (step, time) in self.0.iter().filter(|(step, _)| step.algorithm == "naive") {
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

    pub fn print(self) -> Result<()> {
        let total = self.total();
        let rows = self.0.into_iter().map(|(step, time)| {
            let node = "  ".repeat(step.depth) + &step.node;
            let (ms, share) = (format!("{time:.3}"), format!("{:.1}%", time / total * 100.0));
            let (calls, copied) = (step.calls.to_string(), step.copied_bytes.to_string());
            [node, step.op, step.algorithm, ms, share, copied, calls]
        });
        let headings =
            ["node", "operator", "algorithm", ">ms", ">share", ">copied bytes", ">calls"];
        print::table(headings, rows)?;
        say!("");
        Ok(())
    }
}
