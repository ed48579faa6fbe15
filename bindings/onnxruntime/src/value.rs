//! `OrtValue`: a tensor, a sequence of them, or an optional that holds nothing.

use std::ffi::c_void;
use std::sync::Arc;

use ort_sys::ONNXType::*;
use ort_sys::{OrtApi, OrtValue};
use tenon_sys as sys;

use crate::allocator::Block;
use crate::memory_info::CPU;
use crate::pointers::*;
use crate::status::{Error, Result};
use crate::table::*;
use crate::tensor::{Tensor, layout};
use crate::types::{TensorType, Type, dtype_of, put_dtype};

/// A clone shares the elements.
#[derive(Clone)]
pub enum Value {
    Tensor(Arc<Tensor>),
    Sequence(sys::tenon_dtype, Vec<Arc<Tensor>>),
    Absent,
}

impl Handle for OrtValue {
    type Object = Value;
}

impl From<Tensor> for Value {
    fn from(tensor: Tensor) -> Self {
        Self::Tensor(Arc::new(tensor))
    }
}

impl Value {
    pub fn tensor(&self) -> Result<&Arc<Tensor>> {
        match self {
            Self::Tensor(tensor) => Ok(tensor),
            _ => Err(Error::invalid("the value is not a tensor")),
        }
    }

    fn elements(&self) -> Result<&[Arc<Tensor>]> {
        match self {
            Self::Sequence(_, elements) => Ok(elements),
            _ => Err(Error::invalid("the value is not a sequence")),
        }
    }
}

fn type_of(tensor: &Tensor) -> TensorType {
    let (dtype, shape) = (tensor.view.dtype, tensor.shape().to_vec());
    TensorType { dtype, has_shape: true, shape, symbols: Vec::new() }
}

fn sequence_of(elements: Vec<Arc<Tensor>>) -> Result<Value> {
    let dtype = nth(&elements, 0, "element")?.view.dtype;
    if elements.iter().any(|element| element.view.dtype != dtype) {
        return Err(Error::invalid("the tensors of a sequence must have one element type"));
    }
    Ok(Value::Sequence(dtype, elements))
}

fn element_at(tensor: &Tensor, place: &[i64]) -> Result<*mut c_void> {
    let shape = tensor.shape();
    let is_inside = place.iter().zip(shape).all(|(index, &length)| (0..length).contains(index));
    if place.len() != shape.len() || !is_inside {
        return Err(Error::invalid(format!("{place:?} is outside the shape {shape:?}")));
    }
    // SAFETY: it takes any number.
    let bits = unsafe { sys::tenon_dtype_bits(tensor.view.dtype) };
    if bits < 8 {
        return Err(Error::invalid("packed elements have no addresses"));
    }
    let index = place.iter().zip(shape).fold(0, |outer, (index, length)| outer * length + index);
    Ok(tensor.data().wrapping_byte_add(index as usize * (bits / 8)))
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.CreateTensorAsOrtValue.set(|allocator, shape, rank, element, out| {
            let view = layout(dtype_of(element), array(shape, rank)?)?;
            give(out, Tensor::allocate(allocator, view)?.into())
        });
        api.CreateTensorWithDataAsOrtValue.set(|memory, data, size, shape, rank, element, out| {
            let view = layout(dtype_of(element), array(shape, rank)?)?;
            give(out, Tensor::around(view, data, size, *get(memory)?)?.into())
        });
        api.CreateTensorWithDataAndDeleterAsOrtValue.set(
            |deleter, data, size, shape, rank, element, out| {
                let view = layout(dtype_of(element), array(shape, rank)?)?;
                let tensor = Tensor::around(view, data, size, CPU)?;
                put(out, std::ptr::null_mut())?; // After a failure the data is still the caller's.
                give(out, tensor.owned_by(Block::adopt(deleter, data)).into())
            },
        );
        api.ReleaseValue.set(|value| release(value));

        api.IsTensor.set(|value, out| put(out, matches!(get(value)?, Value::Tensor(_)).into()));
        api.IsSparseTensor.set(|_, out| put(out, 0));
        api.HasValue.set(|value, out| put(out, (!matches!(get(value)?, Value::Absent)).into()));
        api.GetValueType.set(|value, out| match get(value)? {
            Value::Tensor(_) => put(out, ONNX_TYPE_TENSOR),
            Value::Sequence(..) => put(out, ONNX_TYPE_SEQUENCE),
            Value::Absent => put(out, ONNX_TYPE_UNKNOWN),
        });
        api.GetTypeInfo.set(|value, out| match get(value)? {
            Value::Tensor(tensor) => give(out, Type::Tensor(type_of(tensor))),
            &Value::Sequence(dtype, _) => {
                let element = Type::Tensor(TensorType { dtype, ..Default::default() });
                give(out, Type::Sequence(element.into()))
            }
            Value::Absent => put(out, std::ptr::null_mut()),
        });

        api.GetTensorTypeAndShape.set(|value, out| give(out, type_of(get(value)?.tensor()?)));
        api.GetTensorElementTypeAndShapeDataReference.set(|value, element, shape, rank| {
            let tensor = get(value)?.tensor()?;
            put_dtype(element, tensor.view.dtype)?;
            put(
                shape,
                tensor.shape().first().map_or(std::ptr::null(), |_| tensor.shape().as_ptr()),
            )?;
            put(rank, tensor.shape().len())
        });
        api.GetTensorMutableData.set(|value, out| put(out, get(value)?.tensor()?.data()));
        api.GetTensorData.set(|value, out| put(out, get(value)?.tensor()?.data()));
        api.GetTensorSizeInBytes.set(|value, out| put(out, get(value)?.tensor()?.bytes()));
        api.GetTensorMemoryInfo.set(|value, out| lend(out, Some(&get(value)?.tensor()?.memory)));
        api.TensorAt.set(|value, place, rank, out| {
            put(out, element_at(get(value)?.tensor()?, array(place, rank)?)?)
        });

        api.CreateValue.set(|values, count, kind, out| {
            if kind != ONNX_TYPE_SEQUENCE {
                return Err(Error::unimplemented(format!("a value of {kind:?}")));
            }
            // Copies, since the caller may free the memory of its tensors.
            let copy = |&value: &*const OrtValue| Tensor::copy_of(&get(value)?.tensor()?.view);
            give(out, sequence_of(array(values, count)?.iter().map(copy).collect::<Result<_>>()?)?)
        });
        api.GetValueCount.set(|value, out| put(out, get(value)?.elements()?.len()));
        api.GetValue.set(|value, index, allocator, out| {
            let element = nth(get(value)?.elements()?, index as usize, "element")?;
            let copy = Tensor::allocate(allocator, layout(element.view.dtype, element.shape())?)?;
            crate::tenon::check(sys::tenon_view_copy(std::ptr::null(), &element.view, &copy.view))?;
            give(out, copy.into())
        });
    }
}
