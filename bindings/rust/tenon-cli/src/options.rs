//! The options that every subcommand takes.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use tenon::{AlgorithmAttributes, Context, Model, ModelBuilder, Policy};

/// A mistake on the command line that the parser could not see. It exits with 2.
#[derive(Debug)]
pub struct BadUsage(pub String);

impl fmt::Display for BadUsage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadUsage {}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Backend {
    Auto,
    Naive,
    Xnnpack,
    Simd,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Precision {
    #[value(alias = "f32")]
    Full,
    Bf16,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The most threads to use [default: all that the process may]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Prefer these kernels; naive runs what they lack
    #[arg(long, global = true, default_value = "auto")]
    backend: Backend,
    /// Give the same bits for every run, thread count and batch
    #[arg(long, global = true)]
    reproducible: bool,
    /// With bf16, products may round their operands, on a CPU where that is faster
    #[arg(long, global = true, default_value = "full")]
    pub precision: Precision,
    /// The tuning cache
    #[arg(long, global = true, value_name = "FILE")]
    pub cache: Option<PathBuf>,
    /// Replace an input's declared shape, as in input=1x3x224x224
    #[arg(long = "shape", global = true, value_name = "NAME=SHAPE", value_parser = named_shape)]
    pub shapes: Vec<(String, Vec<Option<usize>>)>,
    /// Force an algorithm; a model uses it wherever it applies
    #[arg(long, global = true, value_name = "NAME")]
    algorithm: Option<String>,
    /// Use only algorithms with all of these attributes, such as REPRODUCIBLE
    #[arg(long, global = true, value_name = "ATTRIBUTES")]
    require: Vec<AlgorithmAttributes>,
    /// Use only algorithms with none of these attributes, such as NAIVE
    #[arg(long, global = true, value_name = "ATTRIBUTES")]
    forbid: Vec<AlgorithmAttributes>,
    /// The most scratch memory for one operator, such as 4096, 64K or 8M
    #[arg(long, global = true, value_name = "BYTES", value_parser = byte_count)]
    workspace_limit: Option<usize>,
    /// Turn folding and fusion off
    #[arg(long, global = true)]
    no_passes: bool,
    /// Read a model of a later opset than Tenon knows as one of the newest that it does
    #[arg(long, global = true)]
    pub assume_newest_opset: bool,
}

impl Common {
    pub fn context(&self) -> Result<Context> {
        self.context_with_cache(self.cache.as_ref())
    }

    pub fn context_with_cache(&self, cache: Option<&PathBuf>) -> Result<Context> {
        let mut builder = Context::builder()
            .threads(self.threads.map_or(0, NonZeroUsize::get))
            .policy(self.policy())
            .on_warning(|message| note!("warning: {message}"));
        if let Some(cache) = cache {
            builder = builder.tuning_cache(cache);
        }
        Ok(builder.build()?)
    }

    pub fn model(&self, context: &Context) -> ModelBuilder {
        let builder = Model::builder().context(context).disable_passes(self.no_passes);
        let builder = builder.assume_newest_opset(self.assume_newest_opset);
        self.shapes.iter().fold(builder, |builder, (name, shape)| builder.input_shape(name, shape))
    }

    fn policy(&self) -> Policy {
        let mut policy =
            Policy::new().reproducible(self.reproducible).backend(match self.backend {
                Backend::Auto => tenon::Backend::Auto,
                Backend::Naive => tenon::Backend::Naive,
                Backend::Xnnpack => tenon::Backend::Xnnpack,
                Backend::Simd => tenon::Backend::Simd,
            });
        policy = policy.precision(match self.precision {
            Precision::Full => tenon::Precision::Full,
            Precision::Bf16 => tenon::Precision::Bf16,
        });
        policy = self.require.iter().copied().fold(policy, Policy::require);
        policy = self.forbid.iter().copied().fold(policy, Policy::forbid);
        policy = self.algorithm.iter().fold(policy, Policy::algorithm);
        self.workspace_limit.into_iter().fold(policy, Policy::workspace_limit)
    }
}

fn named_shape(text: &str) -> Result<(String, Vec<Option<usize>>), String> {
    let expected = || "expected NAME=SHAPE, such as input=1x3x224x224".to_owned();
    let (name, shape) = text.rsplit_once('=').ok_or_else(expected)?;
    let dims = shape.split(['x', ',']).filter(|_| shape != "scalar").map(|dim| match dim.trim() {
        "?" => Ok(None),
        length => length.parse().map(Some).map_err(|_| expected()),
    });
    Ok((name.into(), dims.collect::<Result<_, _>>()?))
}

fn byte_count(text: &str) -> Result<usize, String> {
    let units = [(['K', 'k'], 1 << 10), (['M', 'm'], 1 << 20), (['G', 'g'], 1 << 30)];
    let scaled = units.iter().find_map(|&(suffix, unit)| Some((text.strip_suffix(suffix)?, unit)));
    let (digits, unit) = scaled.unwrap_or((text, 1));
    let bytes = digits.parse::<usize>().ok().and_then(|count| count.checked_mul(unit));
    bytes.ok_or_else(|| "expected a number of bytes, which K, M or G may follow".into())
}
