//! `tenon ops`

use anyhow::Result;
use tenon::catalog::{self, Operand};

use crate::{attributes, print};

#[derive(clap::Args)]
pub struct Args {
    /// The operator to describe
    name: Option<String>,
}

pub fn execute(args: &Args) -> Result<()> {
    args.name.as_deref().map_or_else(list, describe)
}

fn list() -> Result<()> {
    let rows = catalog::names().map(|name| {
        let operator = catalog::describe(name)?;
        let algorithms: Vec<_> = operator.algorithms.iter().map(|a| a.name).collect();
        Ok([name.into(), algorithms.join(" ")])
    });
    print::table(["operator", "algorithms"], rows.collect::<Result<Vec<_>>>()?)
}

fn describe(name: &str) -> Result<()> {
    let operator = catalog::describe(name)?;
    say!("{name}: {}\n", operator.summary);
    say!("inputs   {}", operands(&operator.inputs));
    say!("outputs  {}\n", operands(&operator.outputs));
    if !operator.attributes.is_empty() {
        let rows = operator.attributes.iter().map(|spec| {
            let default = if spec.required { "(required)" } else { spec.default.unwrap_or("") };
            let kind = attributes::type_name(spec.kind);
            [spec.name.into(), kind, default.into(), spec.choices.join(" | ")]
        });
        print::table(["attribute", "type", "default", "choices"], rows)?;
        say!("");
    }
    let rows = operator.algorithms.iter().map(|a| [a.name.into(), a.attributes.to_string()]);
    print::table(["algorithm", "attributes"], rows)
}

fn operands(operands: &[Operand]) -> String {
    let texts = operands.iter().map(|operand| {
        let text = format!("{}{}", operand.name, if operand.variadic { "..." } else { "" });
        if operand.optional { format!("[{text}]") } else { text }
    });
    texts.collect::<Vec<_>>().join(" ")
}
