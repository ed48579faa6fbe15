//! `--attr KEY=VALUE`, read as the type that the operator declares.

use std::str::FromStr;

use anyhow::{Context, Result, bail};
use tenon::catalog::{AttributeType, Operator};
use tenon::{Attribute, Attributes, DType};

use crate::files::{self, Data};
use crate::options::BadUsage;

pub fn parse(arguments: &[String], operator: &Operator) -> Result<Attributes> {
    arguments.iter().try_fold(Attributes::new(), |attributes, argument| {
        let usage = |problem: &str| BadUsage(format!("--attr {argument}: {problem}"));
        let (key, text) = argument.split_once('=').ok_or_else(|| usage("expected KEY=VALUE"))?;
        let Some(spec) = operator.attributes.iter().find(|spec| spec.name == key) else {
            // The library refuses it, and lists the valid ones.
            return Ok(attributes.with(key, text));
        };
        let expected = || usage(&format!("expected {}", type_name(spec.kind)));
        Ok(attributes.with(key, value(text, spec.kind).with_context(expected)?))
    })
}

pub fn type_name(kind: AttributeType) -> String {
    format!("{kind:?}").to_lowercase()
}

fn value(text: &str, kind: AttributeType) -> Result<Attribute> {
    Ok(match kind {
        AttributeType::Int => match text {
            "false" | "true" => (text == "true").into(),
            _ => text.parse::<i64>()?.into(),
        },
        AttributeType::Float => text.parse::<f32>()?.into(),
        AttributeType::Ints => list::<i64>(text)?.into(),
        AttributeType::Floats => list::<f32>(text)?.into(),
        AttributeType::Strings => list::<String>(text)?.into(),
        AttributeType::DType => match text.parse::<i64>() {
            Ok(onnx_number) => onnx_number.into(),
            Err(_) => text.parse::<DType>()?.into(),
        },
        AttributeType::Tensor => match files::read(text.as_ref())? {
            Data::Tensor(tensor) => (*tensor).into(),
            Data::Picture(_) => bail!("got an image"),
        },
        _ => text.into(),
    })
}

fn list<T: FromStr>(text: &str) -> Result<Vec<T>, T::Err> {
    text.split_terminator(',').map(|item| item.trim().parse()).collect()
}
