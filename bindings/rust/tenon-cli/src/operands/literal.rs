//! Small tensors on the command line: `5`, `120,160`, `[[1.0,0],[0,1]]` or `u8:0,255`.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Number, Value};
use tenon::{DType, Tensor, View, ops};

fn split_dtype(text: &str) -> (Option<DType>, &str) {
    let typed = text.split_once(':').and_then(|(name, rest)| Some((name.parse().ok()?, rest)));
    typed.map_or((None, text), |(dtype, rest)| (Some(dtype), rest))
}

/// Whether it is more likely meant as numbers than as the name of a missing file.
pub fn resembles(text: &str) -> bool {
    split_dtype(text).0.is_some() || text.chars().all(|c| "0123456789.,[]+-eE ".contains(c))
}

/// Without a dtype, whole numbers are i64, and one decimal point or exponent makes them all f32.
pub fn parse(text: &str) -> Result<Tensor> {
    let (dtype, text) = split_dtype(text);
    let bare_list = text.contains(',') && !text.trim_start().starts_with('[');
    let value = serde_json::from_str(&if bare_list { format!("[{text}]") } else { text.into() })?;
    let firsts = std::iter::successors(Some(&value), |value: &&Value| value.get(0));
    let shape: Vec<_> = firsts.filter_map(Value::as_array).map(Vec::len).collect();
    let mut numbers = Vec::new();
    flatten(&value, &shape, &mut numbers)?;

    let fractional = numbers.iter().any(|number| number.is_f64());
    let dtype = dtype.unwrap_or(if fractional { DType::F32 } else { DType::I64 });
    if dtype.is_float() {
        let reals: Vec<_> = numbers.iter().filter_map(|number| number.as_f64()).collect();
        return Ok(ops::cast(View::new(&reals, &shape)?, dtype)?);
    }
    let misfit = || format!("{dtype} cannot hold them all");
    let integers: Option<Vec<_>> = numbers.iter().map(|number| number.as_i64()).collect();
    let integers = integers.with_context(misfit)?;
    let tensor = ops::cast(View::new(&integers, &shape)?, dtype)?;
    let wrapped = dtype == DType::U64 && integers.iter().any(|&integer| integer < 0);
    ensure!(!wrapped && ops::cast(&tensor, DType::I64)?.as_slice::<i64>()? == integers, misfit());
    Ok(tensor)
}

fn flatten<'a>(value: &'a Value, shape: &[usize], numbers: &mut Vec<&'a Number>) -> Result<()> {
    match (value, shape) {
        (Value::Number(number), []) => numbers.push(number),
        (Value::Array(items), [length, inner @ ..]) if items.len() == *length => {
            items.iter().try_for_each(|item| flatten(item, inner, numbers))?;
        }
        (_, []) => bail!("expected a number, got {value}"),
        (_, [length, ..]) => bail!("expected a list of {length}, got {value}"),
    }
    Ok(())
}
