//! What a classifier's last nodes say about its scores.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use tenon::{DType, Graph, Node, Outputs, Quantization, Tensor, catalog, ops};

#[derive(Clone, Copy)]
pub enum Activation {
    /// A softmax or a sigmoid.
    Probability,
    /// None: the scores come from a linear layer.
    Linear,
    /// Only the values can tell.
    Unknown,
}

pub struct Head {
    output: String,
    /// Of the model's own outputs.
    pub output_count: usize,
    pub activation: Activation,
    /// The names of the scale and any zero point, if the output is quantised.
    pub quantization: Vec<String>,
    /// In their place, what the file says of the output.
    declared: Option<Quantization>,
}

/// These leave a score meaning what it meant. A mean of probabilities is one too.
const TRANSPARENT: &[&str] = &[
    "AveragePool",
    "Cast",
    "DequantizeLinear",
    "Dropout",
    "Flatten",
    "Gather",
    "GlobalAveragePool",
    "GlobalMaxPool",
    "Identity",
    "QuantizeLinear",
    "ReduceMax",
    "ReduceMean",
    "Reshape",
    "Slice",
    "Squeeze",
    "Transpose",
    "Unsqueeze",
];

impl Head {
    /// Of the first output.
    pub fn of(graph: &Graph) -> Result<Self> {
        let ports = graph.outputs()?;
        let output = ports.first().context("the model has no output")?.name.clone();
        let nodes = graph.nodes()?;
        let producers: HashMap<_, _> = nodes
            .iter()
            .flat_map(|node| node.outputs.iter().map(move |name| (name.as_str(), node)))
            .filter(|(name, _)| !name.is_empty())
            .collect();
        let chain: Vec<_> = std::iter::successors(producers.get(output.as_str()), |node| {
            producers
                .get(node.inputs.first().filter(|_| TRANSPARENT.contains(&kind(node)))?.as_str())
        })
        .collect();

        let activation = match chain.last().map_or("", |node| kind(node)) {
            "Softmax" | "Sigmoid" | "HardSigmoid" => Activation::Probability,
            "Add" | "LogSoftmax" => Activation::Linear,
            other if ["Conv", "Gemm", "MatMul"].iter().any(|name| other.contains(name)) => {
                Activation::Linear
            }
            _ => Activation::Unknown,
        };
        let codes = chain.iter().take_while(|node| kind(node) != "DequantizeLinear");
        let quantization = codes.map(|node| quantization(node)).find(|names| !names.is_empty());
        let declared = ports[0].quantization;
        let quantization = quantization.filter(|_| declared.is_none()).unwrap_or_default();
        Ok(Self { output, output_count: ports.len(), activation, quantization, declared })
    }

    /// `outputs` must also hold the values that `quantization` names.
    pub fn scores(&self, outputs: &Outputs) -> Result<Tensor> {
        let output = outputs.get(&self.output)?;
        if self.quantization.is_empty() && self.declared.is_none() {
            return Ok(Tensor::from_view(output.view())?);
        }
        let mut numbers =
            self.declared.map_or([1.0, 0.0], |q| [q.scale.into(), q.zero_point.into()]);
        for (number, name) in numbers.iter_mut().zip(&self.quantization) {
            let values = ops::cast(outputs.get(name)?, DType::F64)?;
            let values = values.as_slice::<f64>()?;
            ensure!(values.len() == 1, "cannot rank codes that have several scales ({name:?})");
            *number = values[0];
        }
        let [scale, zero] = numbers;
        let mut scores = ops::cast(output, DType::F64)?;
        scores.as_mut_slice::<f64>()?.iter_mut().for_each(|code| *code = (*code - zero) * scale);
        Ok(scores)
    }
}

/// The same for an operator and for its form on codes.
fn kind(node: &Node) -> &str {
    node.op.trim_start_matches("com.microsoft.").trim_start_matches("QLinear")
}

/// An operator that writes codes takes their scale, and then their zero point.
fn quantization(node: &Node) -> Vec<String> {
    let operands = catalog::describe(&node.op).map(|op| op.inputs).unwrap_or_default();
    let is_scale = |name: &str| ["y_scale", "c_scale"].contains(&name.to_lowercase().as_str());
    let scale = operands.iter().position(|operand| is_scale(operand.name));
    let names = node.inputs.iter().skip(scale.unwrap_or(usize::MAX)).take(2);
    names.take_while(|name| !name.is_empty()).cloned().collect()
}
