//! `OrtTypeInfo` and its parts: the types of values, inputs and outputs.

use std::ffi::CString;

use ort_sys::ONNXType::{self, *};
use ort_sys::{
    ONNXTensorElementDataType, OrtApi, OrtOptionalTypeInfo, OrtSequenceTypeInfo,
    OrtTensorTypeAndShapeInfo, OrtTypeInfo,
};
use tenon_sys as sys;

use crate::pointers::*;
use crate::status::{Error, Result};
use crate::table::*;

/// Elsewhere both have ONNX's numbers.
const RENUMBERED: [(sys::tenon_dtype, i32); 3] =
    [(sys::TENON_U2, 24), (sys::TENON_I2, 25), (sys::TENON_F8E8M0, 26)];

pub fn dtype_of(element: ONNXTensorElementDataType) -> sys::tenon_dtype {
    RENUMBERED.iter().find(|pair| pair.1 == element as i32).map_or(element as i32, |pair| pair.0)
}

pub unsafe fn put_dtype(
    out: *mut ONNXTensorElementDataType,
    dtype: sys::tenon_dtype,
) -> Result<()> {
    let shared = if dtype <= sys::TENON_F4E2M1 { dtype } else { 0 };
    let element = RENUMBERED.iter().find(|pair| pair.0 == dtype).map_or(shared, |pair| pair.1);
    // SAFETY: the enumeration is an i32, and has that value.
    unsafe { put(out.cast(), element) }
}

#[derive(Clone, Default)]
pub struct TensorType {
    pub dtype: sys::tenon_dtype,
    pub has_shape: bool,
    /// -1 where free.
    pub shape: Vec<i64>,
    /// May be shorter than the shape.
    pub symbols: Vec<CString>,
}

#[derive(Clone)]
pub enum Type {
    Tensor(TensorType),
    Sequence(Box<Type>),
    Optional(Box<Type>),
}

impl Type {
    fn kind(&self) -> ONNXType {
        match self {
            Self::Tensor(_) => ONNX_TYPE_TENSOR,
            Self::Sequence(_) => ONNX_TYPE_SEQUENCE,
            Self::Optional(_) => ONNX_TYPE_OPTIONAL,
        }
    }
}

impl Handle for OrtTypeInfo {
    type Object = Type;
}

impl Handle for OrtTensorTypeAndShapeInfo {
    type Object = TensorType;
}

/// The type of the elements.
impl Handle for OrtSequenceTypeInfo {
    type Object = Type;
}

/// The type of what it may hold.
impl Handle for OrtOptionalTypeInfo {
    type Object = Type;
}

fn element_count(shape: &[i64]) -> Result<usize> {
    if shape.iter().any(|&length| length < 0) {
        return Ok(usize::MAX); // C++ reads it as -1.
    }
    let count = shape.iter().try_fold(1usize, |count, &length| count.checked_mul(length as usize));
    count.ok_or_else(|| Error::invalid(format!("the shape {shape:?} has too many elements")))
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.GetOnnxTypeFromTypeInfo.set(|info, out| put(out, get(info)?.kind()));
        api.GetDenotationFromTypeInfo.set(|_, text, length| {
            put(text, c"".as_ptr())?;
            put(length, 0)
        });
        api.CastTypeInfoToTensorInfo.set(|info, out| match get(info)? {
            Type::Tensor(tensor) => lend(out, Some(tensor)),
            _ => lend(out, None),
        });
        api.CastTypeInfoToSequenceTypeInfo.set(|info, out| match get(info)? {
            Type::Sequence(element) => lend(out, Some(element)),
            _ => lend(out, None),
        });
        api.CastTypeInfoToOptionalTypeInfo.set(|info, out| match get(info)? {
            Type::Optional(held) => lend(out, Some(held)),
            _ => lend(out, None),
        });
        api.CastTypeInfoToMapTypeInfo.set(|_, out| put(out, std::ptr::null()));
        api.GetSequenceElementType.set(|info, out| give(out, get(info)?.clone()));
        api.GetOptionalContainedTypeInfo.set(|info, out| give(out, get(info)?.clone()));
        api.ReleaseTypeInfo.set(|info| release(info));
        api.ReleaseSequenceTypeInfo.set(|_| ()); // Each belongs to an OrtTypeInfo.

        api.CreateTensorTypeAndShapeInfo.set(|out| give(out, TensorType::default()));
        api.SetTensorElementType
            .set(|info, element| put(&raw mut get_mut(info)?.dtype, dtype_of(element)));
        api.SetDimensions.set(|info, shape, rank| {
            let info = get_mut(info)?;
            (info.shape, info.has_shape) = (array(shape, rank)?.to_vec(), true);
            Ok(())
        });
        api.SetSymbolicDimensions.set(|info, symbols, count| {
            let symbols = array(symbols.cast_const(), count)?.iter();
            let copies = symbols.map(|&symbol| Ok(text(symbol)?.to_owned()));
            get_mut(info)?.symbols = copies.collect::<Result<_>>()?;
            Ok(())
        });
        api.GetTensorElementType.set(|info, out| put_dtype(out, get(info)?.dtype));
        api.TensorTypeAndShape_HasShape.set(|info| get(info).is_ok_and(|info| info.has_shape));
        api.GetDimensionsCount.set(|info, out| put(out, get(info)?.shape.len()));
        api.GetDimensions.set(|info, out, room| fill(out, room, get(info)?.shape.iter().copied()));
        api.GetSymbolicDimensions.set(|info, out, room| {
            let info = get(info)?;
            let symbol = |axis| info.symbols.get(axis).map_or(c"", CString::as_c_str).as_ptr();
            fill(out, room, (0..info.shape.len()).map(symbol))
        });
        api.GetTensorShapeElementCount.set(|info, out| put(out, element_count(&get(info)?.shape)?));
        api.ReleaseTensorTypeAndShapeInfo.set(|info| release(info));
    }
}
