//! The inputs of `tenon op`: files or literal numbers, by position or by name.

mod literal;

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::{Context, Result, bail};
use clap_lex::OsStrExt;
use tenon::Tensor;
use tenon::catalog::Operand;

use crate::files::{self, Data};
use crate::options::BadUsage;

/// By position, with `None` for those left out. One without a name follows the one before it.
pub fn read(arguments: &[OsString], operands: &[Operand]) -> Result<Vec<Option<Tensor>>> {
    let mut tensors = Vec::new();
    let mut next = 0;
    for argument in arguments {
        let (position, value) = split_name(argument, operands)?.unwrap_or((next, argument));
        next = position + 1;
        tensors.resize_with(tensors.len().max(next), || None);
        if tensors[position].is_some() {
            let name = operands.get(position).or(operands.last()).map_or("", |input| input.name);
            bail!(BadUsage(format!("input {name:?} is given twice")));
        }
        tensors[position] = read_one(value)?;
    }
    Ok(tensors)
}

/// A file whose own name holds `=` is not split.
fn split_name<'a>(argument: &'a OsStr, operands: &[Operand]) -> Result<Option<(usize, &'a OsStr)>> {
    let is_name = |name: &&str| name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    let Some((name, value)) = argument.split_once("=") else { return Ok(None) };
    let Some(name) = name.to_str().filter(is_name) else { return Ok(None) };
    if Path::new(argument).exists() {
        return Ok(None);
    }
    let names: Vec<_> = operands.iter().map(|operand| operand.name).collect();
    let Some(position) = names.iter().position(|other| *other == name) else {
        bail!(BadUsage(format!("no input is named {name:?} among {names:?}; is --attr missing?")));
    };
    Ok(Some((position, value)))
}

fn read_one(value: &OsStr) -> Result<Option<Tensor>> {
    let path = Path::new(value);
    Ok(Some(match value.to_str() {
        Some("") => return Ok(None),
        Some(text) if literal::resembles(text) && !path.exists() => literal::parse(text)
            .with_context(|| BadUsage(format!("{text} is neither a file nor numbers")))?,
        _ => match files::read(path)? {
            Data::Tensor(tensor) => *tensor,
            Data::Picture(picture) => files::picture_to_tensor(&picture)?,
        },
    }))
}
