//! `tenon verify`

use std::ops::ControlFlow;

use anyhow::{Result, bail};

use crate::inputs::ModelArgs;
use crate::options::Common;
use crate::print;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    source: ModelArgs,
}

pub fn execute(args: &Args, common: &Common) -> Result<()> {
    let model = common.model(&common.context()?).keep_weights(true).load(&args.source.model)?;
    let inputs = args.source.read_or_generate(&model)?;

    let bar = print::progress_bar("Verifying");
    let mut rows = Vec::new();
    let report = model.runner()?.verify(inputs.views(), |step| {
        print::advance(&bar, step.index, step.count, &step.node);
        let [error, limit] = [step.errors, step.limits].map(|e| format!("{:.1e}", e.largest));
        let result = if step.failure.is_some() { "MISMATCH" } else { "ok" };
        rows.push([step.node, step.op, step.algorithm, error, limit, result.into()]);
        ControlFlow::Continue(())
    });
    drop(bar);
    let report = report?;
    print::table(["node", "operator", "algorithm", ">error", ">limit", "result"], rows)?;

    say!("");
    if let Some(node) = &report.first_non_finite_node {
        say!("The first node to make a NaN or an infinity is {node:?}.");
    }
    let (failed, count) = (report.failed_count, report.step_count);
    say!("{} of {count} steps agree with naive.", count - failed);
    if let Some(node) = &report.first_failed_node {
        say!("The first that is off is {node:?}.");
        bail!("node {node:?} is off: {}", report.failure.unwrap_or_default());
    }
    Ok(())
}
