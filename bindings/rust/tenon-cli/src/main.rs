//! The `tenon` command. Results go to stdout, progress and errors to stderr; it exits with 0, 1
//! (failed) or 2 (bad usage).
#![forbid(unsafe_code)]

#[macro_use]
mod print;

mod attributes;
mod commands;
mod decode;
mod files;
mod inputs;
mod labels;
mod operands;
mod options;
mod preset;
mod profile;
mod ranking;
mod timing;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::{bench, inspect, op, ops, run, tune, verify};
use crate::options::Common;

/// Runs, times, tunes and verifies ONNX and TensorFlow Lite models and single operators on the CPU.
#[derive(Parser)]
#[command(name = "tenon", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run a model on files
    Run(run::Args),
    /// Time a model
    Bench(bench::Args),
    /// Check each step of a model, and its outputs, against the naive kernels
    Verify(verify::Args),
    /// Choose a model's algorithms by measurement, and keep them in --cache FILE
    Tune(tune::Args),
    /// Show a model's inputs, outputs, operators and all that is unsupported
    Inspect(inspect::Args),
    /// Run, time, tune or check one operator
    Op(op::Args),
    /// List the operators, or describe one
    Ops(ops::Args),
}

fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    let result = match command {
        Command::Run(args) => run::execute(&args, &common),
        Command::Bench(args) => bench::execute(&args, &common),
        Command::Verify(args) => verify::execute(&args, &common),
        Command::Tune(args) => tune::execute(&args, &common),
        Command::Inspect(args) => inspect::execute(&args, &common),
        Command::Op(args) => op::execute(&args, &common),
        Command::Ops(args) => ops::execute(&args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            note!("error: {error:#}");
            ExitCode::from(if error.is::<options::BadUsage>() { 2 } else { 1 })
        }
    }
}
