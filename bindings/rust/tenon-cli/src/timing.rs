//! Repeated runs and their statistics.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};
use tenon::{Context, Step};

use crate::print;

#[derive(clap::Args)]
pub struct TimingArgs {
    /// How many runs to time [default: a second's worth, and at least 10]
    #[arg(long, value_name = "N")]
    pub runs: Option<NonZeroUsize>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

/// In milliseconds.
pub struct Timings {
    /// The run that planned and allocated, which is not among the others.
    first: f64,
    sorted: Vec<f64>,
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e6
}

pub fn median(times: &mut [f64]) -> f64 {
    times.sort_by(f64::total_cmp);
    (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2.0
}

pub fn time(run: impl FnOnce() -> tenon::Result<()>) -> Result<f64> {
    let start = Instant::now();
    run()?;
    Ok(milliseconds(start.elapsed()))
}

/// Calls `run` `runs` times, or for a second and at least ten times.
pub fn repeat(runs: Option<NonZeroUsize>, mut run: impl FnMut() -> Result<()>) -> Result<()> {
    let bar = print::progress_bar("Timing");
    let start = Instant::now();
    let mut done = 0;
    while runs.map_or(done < 10 || start.elapsed().as_secs() < 1, |runs| done < runs.get()) {
        run()?;
        done += 1;
        bar.set_length(runs.map_or(done.max(10), NonZeroUsize::get) as u64);
        bar.inc(1);
    }
    Ok(())
}

impl Timings {
    pub fn measure(args: &TimingArgs, mut run: impl FnMut() -> tenon::Result<()>) -> Result<Self> {
        let first = time(&mut run)?;
        let mut sorted = Vec::new();
        repeat(args.runs, || time(&mut run).map(|time| sorted.push(time)))?;
        sorted.sort_by(f64::total_cmp);
        Ok(Self { first, sorted })
    }

    pub fn runs(&self) -> Option<NonZeroUsize> {
        NonZeroUsize::new(self.sorted.len())
    }

    pub fn to_json(&self, load: f64, context: &Context) -> Result<Value> {
        Ok(json!({
            "load_ms": load,
            "first_ms": self.first,
            "median_ms": median(&mut self.sorted.clone()),
            "min_ms": self.sorted.first(),
            "max_ms": self.sorted.last(),
            "runs": self.sorted.len(),
            "threads": context.threads()?,
            "isa": tenon::isa(),
            "peak_bytes": context.memory_use()?.peak_bytes,
        }))
    }
}

/// Prints what [`Timings::to_json`] gave, for people.
pub fn print_summary(report: &Value) -> Result<()> {
    let number = |key: &str| report[key].as_f64().unwrap_or_default();
    let (median, min, max) = (number("median_ms"), number("min_ms"), number("max_ms"));
    say!("load    {:.3} ms", number("load_ms"));
    say!("first   {:.3} ms", number("first_ms"));
    say!("median  {median:.3} ms ({min:.3} to {max:.3} in {} runs)", report["runs"]);
    print_resources(report)
}

pub fn print_resources(report: &Value) -> Result<()> {
    let number = |key: &str| report[key].as_f64().unwrap_or_default();
    say!("memory  {:.1} MiB at the peak", number("peak_bytes") / f64::from(1 << 20));
    say!("threads {} ({})", report["threads"], tenon::isa());
    Ok(())
}

pub fn step_to_json(step: &Step) -> Value {
    json!({
        "node": step.node,
        "op": step.op,
        "algorithm": step.algorithm,
        "attributes": step.attributes.to_string(),
        "workspace_bytes": step.workspace_bytes,
        "copied_bytes": step.copied_bytes,
    })
}
