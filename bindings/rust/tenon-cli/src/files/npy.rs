//! NumPy's format. npyz parses the header; the elements move in bulk, whatever their dtype.

use anyhow::{Context, Result, bail, ensure};
use npyz::{Endianness, NpyHeader, Order};
use tenon::{DType, Tensor};

pub const MAGIC: &[u8] = b"\x93NUMPY";

fn type_code(dtype: DType) -> Option<String> {
    let kind = match dtype {
        DType::Bool => 'b',
        DType::U8 | DType::U16 | DType::U32 | DType::U64 => 'u',
        DType::I8 | DType::I16 | DType::I32 | DType::I64 => 'i',
        DType::F16 | DType::F32 | DType::F64 => 'f',
        _ => return None,
    };
    Some(format!("{kind}{}", dtype.size()))
}

pub fn decode(mut bytes: &[u8]) -> Result<Tensor> {
    let header = NpyHeader::from_reader(&mut bytes).context("its .npy header is damaged")?;
    let unsupported = || format!("NumPy's dtype {} is not supported", header.dtype().descr());
    let npyz::DType::Plain(element) = header.dtype() else { bail!(unsupported()) };
    let code = format!("{}{}", element.type_char().to_str(), element.size_field());
    let dtype = DType::ALL.iter().find(|&&dtype| type_code(dtype).as_ref() == Some(&code));
    let dtype = *dtype.with_context(unsupported)?;

    let mut shape = header.shape().iter().map(|&dim| dim as usize).collect::<Vec<_>>();
    let size = shape.iter().fold(dtype.size(), |size, &dim| size.saturating_mul(dim));
    let actual = bytes.len();
    ensure!(actual >= size, "it is cut off: {dtype} {shape:?} takes {size} bytes, got {actual}");
    let mut elements = bytes[..size].to_vec();
    if element.endianness() != Endianness::of_machine() {
        elements.chunks_exact_mut(dtype.size()).for_each(<[u8]>::reverse);
    }
    if header.order() == Order::C {
        return Ok(Tensor::from_bytes(dtype, shape, &elements)?);
    }
    shape.reverse();
    let transposed = Tensor::from_bytes(dtype, &shape, &elements)?;
    Ok(Tensor::from_view(transposed.view().permuted(Vec::from_iter((0..shape.len()).rev()))?)?)
}

pub fn encode(tensor: &Tensor) -> Result<Vec<u8>> {
    if type_code(tensor.dtype()).is_none() {
        note!("note: NumPy has no {}, so it is written as f32", tensor.dtype());
    }
    Ok(tensor.to_npy()?)
}
