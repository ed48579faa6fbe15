//! Stand-in inputs that are the same on every run.

use anyhow::{Context, Result};
use tenon::{DType, Dim, Port, Tensor, ops};

/// Free dimensions are 1. Floats lie in -1..1 and bytes take any value. Wider integers are usually
/// indices, of which only 0 and 1 fit every table; masks are all set, so that nothing is skipped.
pub fn input(port: &Port, seed: u64) -> Result<Tensor> {
    let name = &port.name;
    let dtype = port.dtype.with_context(|| format!("input {name:?} has no dtype; pass --input"))?;
    let dims = port.shape.as_ref();
    let dims = dims.with_context(|| format!("input {name:?} has no shape; pass --shape"))?;
    let length = |dim: &Dim| if let Dim::Fixed(length) = dim { *length } else { 1 };
    let shape: Vec<_> = dims.iter().map(length).collect();

    let is_mask = name.to_lowercase().contains("mask");
    let mut random = fastrand::Rng::with_seed(seed);
    let mut values = Tensor::zeros(DType::F32, shape)?;
    values.as_mut_slice::<f32>()?.fill_with(|| match dtype {
        _ if is_mask => 1.0,
        DType::U8 => random.u8(..).into(),
        DType::I8 => random.i8(..).into(),
        _ if dtype.is_float() => random.f32() * 2.0 - 1.0,
        _ => random.u8(0..2).into(),
    });
    if dtype == DType::F32 { Ok(values) } else { Ok(ops::cast(&values, dtype)?) }
}
