//! Just enough of ONNX's wire format to write small models. The numbers are onnx.proto's fields.

use crate::bytes;

pub const F32: i64 = 1;
pub const I32: i64 = 6;
pub const I64: i64 = 7;
pub const BOOL: i64 = 9;

fn varint(value: u64) -> Vec<u8> {
    match value {
        0..0x80 => vec![value as u8],
        _ => [vec![value as u8 | 0x80], varint(value >> 7)].concat(),
    }
}

fn number(field: u64, value: i64) -> Vec<u8> {
    [varint(field << 3), varint(value as u64)].concat()
}

fn nested(field: u64, content: impl AsRef<[u8]>) -> Vec<u8> {
    let content = content.as_ref();
    [&varint(field << 3 | 2), &varint(content.len() as u64), content].concat()
}

pub fn tensor(name: &str, dims: &[i64], values: &[f32]) -> Vec<u8> {
    let dims = dims.iter().flat_map(|&dim| number(1, dim)).collect();
    [dims, number(2, F32), nested(8, name), nested(9, bytes(values, f32::to_le_bytes))].concat()
}

#[derive(Default)]
pub struct Graph(Vec<u8>);

impl Graph {
    fn with(self, field: u64, parts: &[Vec<u8>]) -> Self {
        Self([self.0, nested(field, parts.concat())].concat())
    }

    /// A negative dimension is free.
    pub fn input(self, name: &str, dtype: i64, dims: &[i64]) -> Self {
        let dim = |&dim: &i64| nested(1, if dim < 0 { nested(2, "batch") } else { number(1, dim) });
        let shape = nested(2, dims.iter().flat_map(dim).collect::<Vec<_>>());
        self.with(11, &[nested(1, name), nested(2, nested(1, [number(1, dtype), shape].concat()))])
    }

    pub fn optional_sequence_input(self, name: &str, dtype: i64) -> Self {
        let sequence = nested(4, nested(1, nested(1, number(1, dtype))));
        self.with(11, &[nested(1, name), nested(2, nested(9, nested(1, sequence)))])
    }

    pub fn constant(self, name: &str, dims: &[i64], values: &[f32]) -> Self {
        self.with(5, &[tensor(name, dims, values)])
    }

    pub fn node(self, op: &str, inputs: &[&str], output: &str) -> Self {
        let inputs = inputs.iter().flat_map(|input| nested(1, input)).collect();
        self.with(1, &[inputs, nested(2, output), nested(3, format!("to_{output}")), nested(4, op)])
    }

    /// An If that takes `branch` either way.
    pub fn branch(self, condition: &str, branch: &Self, output: &str) -> Self {
        let body =
            |name| nested(5, [nested(1, name), nested(6, &branch.0), number(20, 5)].concat());
        let operands = [nested(1, condition), nested(2, output)].concat();
        self.with(1, &[operands, nested(4, "If"), body("then_branch"), body("else_branch")])
    }

    pub fn output(self, name: &str) -> Self {
        self.with(12, &[nested(1, name)])
    }

    pub fn encode(self) -> Vec<u8> {
        self.encode_at(17)
    }

    pub fn encode_at(self, opset: i64) -> Vec<u8> {
        [number(1, 8), nested(7, self.0), nested(8, number(2, opset))].concat()
    }
}
