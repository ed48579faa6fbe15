//! `tenon inspect`

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use tenon::{Graph, Port, ValueKind};

use crate::options::Common;
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// An ONNX file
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
    print_ports("output", graph.outputs()?)?;

    let nodes = graph.nodes()?;
    let mut counts = BTreeMap::<&str, usize>::new();
    nodes.iter().for_each(|node| *counts.entry(&node.op).or_default() += 1);
    let rows = counts.iter().map(|(op, count)| [op.to_string(), count.to_string()]);
    print::table(["operator", ">nodes"], rows)?;
    say!("\n{} nodes, {} bytes of constants", nodes.len(), graph.constant_bytes()?);

    let unsupported = graph.unsupported()?;
    say!("{}", if unsupported.is_empty() { "Everything is supported." } else { "\nUnsupported:" });
    for message in unsupported {
        say!("  {message}");
    }
    Ok(())
}

fn print_ports(heading: &str, ports: Vec<Port>) -> Result<()> {
    let rows = ports.into_iter().map(|port| {
        let optional = if port.optional { "optional " } else { "" };
        let sequence = if port.kind == ValueKind::Sequence { "sequence of " } else { "" };
        let dtype = [optional, sequence, port.dtype.map_or("?", tenon::DType::name)].concat();
        let dims = port.shape.map(|dims| Vec::from_iter(dims.iter().map(ToString::to_string)));
        [port.name, dtype, dims.map_or("?".into(), |dims| format!("[{}]", dims.join(", ")))]
    });
    print::table([heading, "dtype", "shape"], rows)?;
    say!("");
    Ok(())
}
