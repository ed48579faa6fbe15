//! `tenon inspect`

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use tenon::{Graph, Port, Quantization, ValueKind};

use crate::options::Common;
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// An ONNX or TensorFlow Lite file
    model: PathBuf,
    /// Print the optimised graph in Graphviz's DOT language instead
    #[arg(long)]
    graphviz: bool,
}

pub fn execute(args: &Args, common: &Common) -> Result<()> {
    if args.graphviz {
        let model = common.model(&common.context()?).load(&args.model)?;
        say!("{}", model.graphviz()?.trim_end());
        return Ok(());
    }
    let graph = Graph::load(&common.context()?, &args.model)?;
    print_ports("input", graph.inputs()?)?;
    print_overridable(graph.overridable_inputs()?)?;
    print_ports("output", graph.outputs()?)?;

    let nodes = graph.nodes()?;
    let mut counts = BTreeMap::<&str, usize>::new();
    nodes.iter().for_each(|node| *counts.entry(&node.op).or_default() += 1);
    let rows = counts.iter().map(|(op, count)| [op.to_string(), count.to_string()]);
    print::table(["operator", ">nodes"], rows)?;
    say!("\n{} nodes, {} bytes of constants", nodes.len(), graph.constant_bytes()?);

    let mut unsupported = graph.unsupported()?;
    // Its entry names the flag that answers it.
    unsupported
        .retain(|entry| !(common.assume_newest_opset && entry.contains("--assume-newest-opset")));
    say!("{}", if unsupported.is_empty() { "Everything is supported." } else { "\nUnsupported:" });
    for message in &unsupported {
        say!("  {message}");
    }
    ensure!(unsupported.is_empty(), "the model needs what Tenon does not support");
    Ok(())
}

/// An old file declares each of its weights as an input, so a long list is only counted.
fn print_overridable(ports: Vec<Port>) -> Result<()> {
    const MOST_LISTED: usize = 16;
    match ports.len() {
        0 => {}
        1..=MOST_LISTED => print_ports("input with a default", ports)?,
        count => say!("{count} more inputs have defaults, such as {:?}.\n", ports[0].name),
    }
    Ok(())
}

fn print_ports(heading: &str, ports: Vec<Port>) -> Result<()> {
    let rows = ports.into_iter().map(|port| {
        let optional = if port.optional { "optional " } else { "" };
        let sequence = if port.kind == ValueKind::Sequence { "sequence of " } else { "" };
        let mut dtype = [optional, sequence, port.dtype.map_or("?", tenon::DType::name)].concat();
        if let Some(Quantization { scale, zero_point }) = port.quantization {
            dtype += &format!(" (scale {scale}, zero point {zero_point})");
        }
        let dims = port.shape.map(|dims| Vec::from_iter(dims.iter().map(ToString::to_string)));
        [port.name, dtype, dims.map_or("?".into(), |dims| format!("[{}]", dims.join(", ")))]
    });
    print::table([heading, "dtype", "shape"], rows)?;
    say!("");
    Ok(())
}
