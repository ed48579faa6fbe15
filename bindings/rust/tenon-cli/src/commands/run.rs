//! `tenon run`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use tenon::{DType, Graph, Model, Tensor, ops};

use crate::inputs::ModelArgs;
use crate::options::Common;
use crate::ranking::{self, Head};
use crate::{files, labels, print};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    source: ModelArgs,
    /// Write one NAME.npy for each output here [default: print a summary only]
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// Print the N best classes of the first output [default with --labels: 5]
    #[arg(long, value_name = "N")]
    top: Option<NonZeroUsize>,
    /// The classes' names, one a line
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Write every step's outputs to this new folder, as .npy files
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
}

pub fn execute(args: &Args, common: &Common) -> Result<()> {
    let labels = args.labels.as_deref().map(labels::read).transpose()?;
    let top = args.top.map(NonZeroUsize::get).or(labels.as_ref().map(|_| 5));
    let (model, head) = load(&args.source, common, top.is_some())?;
    let inputs = args.source.read(&model)?;
    let mut runner = model.runner()?;
    match &args.dump {
        Some(folder) => runner.dump(inputs.views(), folder)?,
        None => runner.run_retained(inputs.views())?,
    }
    let outputs = runner.take_outputs()?;

    if let Some(folder) = &args.output_dir {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let own = head.as_ref().map_or(usize::MAX, |head| head.output_count);
        let names: Vec<_> = outputs.iter().take(own).map(|(name, _)| name).collect();
        for (file, (_, tensor)) in files::npy_names(&names).iter().zip(outputs.iter()) {
            files::write(&folder.join(file), tensor)?;
        }
    }
    match head.zip(top) {
        Some((head, count)) => ranking::print_top(&head, &outputs, count, labels.as_deref()),
        None => print_outputs(outputs.iter()),
    }
}

fn load(source: &ModelArgs, common: &Common, ranked: bool) -> Result<(Model, Option<Head>)> {
    let context = common.context()?;
    let builder = common.model(&context);
    if !ranked {
        return Ok((source.load(builder)?, None));
    }
    let graph = Graph::load(&context, &source.model)?;
    let head = Head::of(&graph)?;
    let builder =
        head.quantization.iter().fold(builder, |builder, name| builder.extra_output(name));
    Ok((source.compile(builder, &graph)?, Some(head)))
}

/// Each output's type and first few values.
pub fn print_outputs<'a>(outputs: impl Iterator<Item = (&'a str, &'a Tensor)>) -> Result<()> {
    let rows = outputs.map(|(name, tensor)| {
        let shape = print::shape(&tensor.shape());
        Ok([name.into(), tensor.dtype().to_string(), shape, first_values(tensor)?])
    });
    print::table(["output", "dtype", "shape", "values"], rows.collect::<Result<Vec<_>>>()?)
}

fn first_values(tensor: &Tensor) -> Result<String> {
    fn texts<T: tenon::Element + std::fmt::Debug>(values: &Tensor) -> Result<Vec<String>> {
        let values = ops::cast(values, T::DTYPE)?;
        Ok(values.as_slice::<T>()?.iter().map(|value| format!("{value:?}")).collect())
    }

    let (dtype, count) = (tensor.dtype(), tensor.shape().element_count());
    let shown = count.min(6);
    let head = Tensor::from_bytes(dtype, [shown], &tensor.as_bytes()[..dtype.bytes(shown)])?;
    let texts = match dtype {
        DType::F64 => texts::<f64>(&head),
        DType::U64 => texts::<u64>(&head),
        _ if dtype.is_float() => texts::<f32>(&head),
        _ => texts::<i64>(&head),
    };
    Ok(texts?.join(" ") + if shown < count { " ..." } else { "" })
}
