//! `tenon verify`

use std::ops::ControlFlow;

use anyhow::{Result, bail};
use tenon::VerifyReport;

use crate::inputs::ModelArgs;
use crate::options::{Common, Precision};
use crate::print;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    source: ModelArgs,
}

pub fn execute(args: &Args, common: &Common) -> Result<()> {
    let model = args.source.load(common.model(&common.context()?).keep_weights(true))?;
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
    let lowered = rows.iter().filter(|row| row[2].ends_with("_bf16")).count();
    print::table(["node", "operator", "algorithm", ">error", ">limit", "result"], rows)?;

    say!("");
    let outputs = report.outputs.iter().map(|output| {
        let [error, limit] = [output.error, output.limit].map(|number| format!("{number:.1e}"));
        let result = match output.failure {
            None => "ok",
            Some(_) if output.error > output.limit => "MISMATCH",
            Some(_) => "FAILED",
        };
        [output.name.clone(), error, limit, result.into()]
    });
    print::table(["output", ">error", ">limit", "result"], outputs)?;
    say!("");
    if common.precision == Precision::Bf16 {
        report_cost_of_bf16(lowered, &report)?;
    }
    conclude(&report)
}

fn report_cost_of_bf16(steps: usize, report: &VerifyReport) -> Result<()> {
    if steps == 0 {
        say!("No step ran in bf16: it would gain nothing for this model on this CPU.");
        return Ok(());
    }
    let cost = report.outputs.iter().map(|output| output.error).fold(0.0, f64::max);
    say!("With {steps} steps in bf16, an output moves by up to {cost:.1e} of its largest value.");
    Ok(())
}

fn conclude(report: &VerifyReport) -> Result<()> {
    if let Some(input) = &report.non_finite_input {
        say!("The input {input:?} holds a NaN or an infinity.");
    }
    if let Some(node) = &report.first_non_finite_node {
        say!("The first node to make a NaN or an infinity is {node:?}.");
    }
    let outputs = report.outputs.len();
    let failed_outputs = report.outputs.iter().filter(|output| output.failure.is_some()).count();
    let (failed_steps, steps) = (report.failed_count - failed_outputs, report.step_count);
    say!("{} of {steps} steps agree with naive.", steps - failed_steps);
    say!("{} of {outputs} outputs pass against a whole naive run.", outputs - failed_outputs);
    if let Some(node) = &report.first_failed_node {
        say!("The first that is off is {node:?}.");
        bail!("node {node:?} is off: {}", report.failure.as_deref().unwrap_or_default());
    }
    Ok(())
}
