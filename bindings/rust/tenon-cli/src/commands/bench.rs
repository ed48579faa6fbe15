//! `tenon bench`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::json;
use tenon::{Model, RunnerOptions};

use crate::decode::{self, Decoder, Lengths};
use crate::files;
use crate::inputs::{Inputs, ModelArgs};
use crate::options::Common;
use crate::profile::Profile;
use crate::timing::{self, TimingArgs, Timings};

const RUNS_TO_FIND_NAIVE: usize = 3;
const DECODING_RUNS: usize = 3;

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
    /// Feed a language model PROMPT seeded tokens, and then NEW single ones
    #[arg(long, value_name = "PROMPT,NEW", value_parser = decode::parse_lengths, conflicts_with = "trace")]
    decode: Option<Lengths>,
}

pub fn execute(args: &Args, common: &Common) -> Result<()> {
    if let Some(lengths) = args.decode {
        return time_decoding(args, common, lengths);
    }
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

fn time_decoding(args: &Args, common: &Common, lengths: Lengths) -> Result<()> {
    let start = Instant::now();
    let context = common.context()?;
    let model = args.source.load(common.model(&context).last_logits(true))?;
    let load = timing::milliseconds(start.elapsed());

    let others = args.source.read(&model)?;
    let mut decoder = Decoder::new(model.runner()?, lengths, &others)?;
    let (mut prompts, mut tokens) = (Vec::new(), Vec::new());
    for _ in 0..args.timing.runs.map_or(DECODING_RUNS, NonZeroUsize::get) {
        prompts.push(decoder.prompt()?);
        for index in 0..lengths.new {
            tokens.push(decoder.token(index)?);
        }
    }
    let (prompt, token) = (timing::median(&mut prompts), timing::median(&mut tokens));
    let mut report = json!({
        "load_ms": load,
        "prompt_ms": prompt,
        "token_ms": token,
        "prompt_tokens": lengths.prompt,
        "new_tokens": lengths.new,
        "runs": prompts.len(),
        "threads": context.threads()?,
        "isa": tenon::isa(),
        "peak_bytes": context.memory_use()?.peak_bytes,
    });

    let has_naive = decoder.runner.profile_steps()?.iter().any(|step| step.algorithm == "naive");
    if args.profile || has_naive {
        let timed = model.runner_with(RunnerOptions::new().time_steps(true))?;
        decoder = Decoder::new(timed, lengths, &others)?;
        decoder.prompt()?;
        let mut indices = 0..;
        let profile = Profile::collect(NonZeroUsize::new(lengths.new), &mut decoder, |decoder| {
            decoder.token(indices.next().unwrap_or_default())?;
            Ok(&decoder.runner)
        })?;
        profile.note_naive_kernels();
        match (args.profile, args.timing.json) {
            (true, true) => report["steps"] = profile.to_json(),
            (true, false) => profile.print()?,
            _ => {}
        }
    }
    if args.timing.json {
        say!("{report}");
        return Ok(());
    }
    say!("load    {load:.3} ms");
    say!("prompt  {prompt:.3} ms ({:.0} tokens a second)", lengths.prompt as f64 * 1e3 / prompt);
    say!("token   {token:.3} ms ({:.0} tokens a second)", 1e3 / token);
    timing::print_resources(&report)
}

fn write_trace(model: &Model, inputs: &Inputs, path: &Path) -> Result<()> {
    let mut runner = model.runner_with(RunnerOptions::new().time_steps(true))?;
    // The first run also plans.
    (0..2).try_for_each(|_| runner.run_retained(inputs.views()))?;
    files::replace(path, runner.profile_trace()?.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))
}
