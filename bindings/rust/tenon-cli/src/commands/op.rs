//! `tenon op`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail};
use tenon::catalog::{self, Operator};
use tenon::{Context, Op, Tensor, View, check};

use super::{run, tune};
use crate::options::{BadUsage, Common};
use crate::timing::{self, TimingArgs, Timings};
use crate::{attributes, files, operands, print};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The operator; `tenon ops` lists them
    name: String,
    /// Its inputs, in order or as NAME=FILE: .npy, ONNX .pb, JPEG, PNG, or numbers such as 120,160
    /// or [[1.0,0],[0,1]]; "" leaves an optional one out
    #[arg(value_name = "FILE", value_parser = clap::builder::OsStringValueParser::new())]
    files: Vec<std::ffi::OsString>,
    /// An attribute; a list is comma-separated
    #[arg(long = "attr", value_name = "KEY=VALUE")]
    attributes: Vec<String>,
    /// Where to write the next output: .npy, or .png or .jpg for an image
    #[arg(long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,
    /// List the algorithms that apply to these inputs, and run none
    #[arg(long, conflicts_with_all = ["outputs", "tune", "check", "bench"])]
    algorithms: bool,
    /// First choose the algorithm by measurement; --cache FILE keeps the winner
    #[arg(long, conflicts_with = "json")]
    tune: bool,
    /// Compare the algorithm with naive, and test the stability that it claims
    #[arg(long, conflicts_with = "json")]
    check: bool,
    /// Time it
    #[arg(long)]
    bench: bool,
    #[command(flatten)]
    timing: TimingArgs,
}

pub fn execute(args: &Args, common: &Common) -> Result<()> {
    if !args.bench && (args.timing.json || args.timing.runs.is_some()) {
        bail!(BadUsage("--runs and --json need --bench".into()));
    }
    let operator = catalog::describe(&args.name)?;
    let attributes = attributes::parse(&args.attributes, &operator)?;
    let tensors = operands::read(&args.files, &operator.inputs)?;
    let views = tensors.iter().map(|tensor| tensor.as_ref().map_or(View::absent(), Tensor::view));
    let mut inputs: Vec<_> = views.collect();

    let start = Instant::now();
    let context = common.context()?;
    let required = operator.outputs.iter().filter(|output| !output.optional).count();
    let mut op = Op::builder(&args.name)
        .context(&context)
        .attributes(attributes)
        .take_weights(&mut inputs)?
        .keep_weights(args.algorithms || args.tune || args.check)
        .output_count(args.outputs.len().max(required))
        .build()?;
    let load = timing::milliseconds(start.elapsed());

    if args.algorithms {
        return list_algorithms(&mut op, &inputs);
    }
    if args.tune {
        let mut outputs = op.allocate_outputs(&inputs)?;
        let outputs: Vec<_> = outputs.iter_mut().map(Tensor::view_mut).collect();
        tune::tune_and_print(|progress| op.tune(&inputs, &outputs, progress))?;
        say!("");
    }
    let outputs = op.run(&inputs)?;
    for (path, tensor) in args.outputs.iter().zip(&outputs) {
        files::write(path, tensor)?;
    }
    if !args.timing.json {
        print_result(&op, &operator, &outputs)?;
    }
    if args.check {
        check_against_naive(&op, &inputs)?;
    }
    if args.bench { bench(&mut op, &inputs, &args.timing, load, &context) } else { Ok(()) }
}

fn list_algorithms(op: &mut Op, inputs: &[View]) -> Result<()> {
    let mut outputs = op.allocate_outputs(inputs)?;
    let outputs: Vec<_> = outputs.iter_mut().map(Tensor::view_mut).collect();
    let rows = op.algorithms(inputs, &outputs)?.into_iter().map(|algorithm| {
        let workspace = algorithm.workspace_bytes.to_string();
        [algorithm.name.into(), algorithm.attributes.to_string(), workspace]
    });
    print::table(["algorithm", "attributes", ">workspace bytes"], rows)
}

fn print_result(op: &Op, operator: &Operator, outputs: &[Tensor]) -> Result<()> {
    let names = operator.outputs.iter().chain(operator.outputs.last().into_iter().cycle());
    run::print_outputs(names.map(|output| output.name).zip(outputs))?;
    let step = op.step()?;
    say!(
        "\nalgorithm {} ({}), {} bytes of workspace, {} copied",
        step.algorithm,
        step.attributes,
        step.workspace_bytes,
        step.copied_bytes
    );
    Ok(())
}

fn check_against_naive(op: &Op, inputs: &[View]) -> Result<()> {
    let inputs: Vec<_> = inputs.iter().copied().map(check::Input::from).collect();
    let options = check::Options::new().algorithm(op.step()?.algorithm).stability(true);
    let report = op.check(&inputs, &options)?;
    let rows = [("error", report.errors), ("limit", report.limits)].map(|(name, errors)| {
        let number = |value| format!("{value:.1e}");
        [name.into(), number(errors.largest), number(errors.mean), number(errors.bias)]
    });
    say!("");
    print::table(["", ">largest", ">mean", ">bias"], rows)?;
    if let Some(failure) = report.failure {
        bail!("{} is off: {failure}", report.algorithm);
    }
    say!("{} agrees with naive.", report.algorithm);
    Ok(())
}

fn bench(
    op: &mut Op,
    inputs: &[View],
    args: &TimingArgs,
    load: f64,
    context: &Context,
) -> Result<()> {
    let mut outputs = op.allocate_outputs(inputs)?;
    let mut outputs: Vec<_> = outputs.iter_mut().map(Tensor::view_mut).collect();
    // A run shrinks the view of a data-dependent output, so each gets the whole again.
    let timings = Timings::measure(args, || {
        op.run_into(inputs, &mut Vec::from_iter(outputs.iter_mut().map(|view| view.reborrow())))
    })?;
    let mut report = timings.to_json(load, context)?;
    if !args.json {
        say!("");
        return timing::print_summary(&report);
    }
    let step = op.step()?;
    report["steps"] = [timing::step_to_json(&step)].into();
    report["algorithm"] = step.algorithm.into();
    say!("{report}");
    Ok(())
}
