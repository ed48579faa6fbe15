//! The operators that the linked library has, with their operands, attributes and algorithms.

use std::ffi::{CStr, c_char};

use tenon_sys as sys;

use crate::error::check;
use crate::{Algorithm, DType, Error, ErrorKind, Result, ffi};

/// What an operator takes and gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Operator {
    /// What it computes, in a line.
    pub summary: &'static str,
    /// By position.
    pub inputs: Vec<Operand>,
    /// By position.
    pub outputs: Vec<Operand>,
    /// All that it accepts.
    pub attributes: Vec<AttributeSpec>,
    /// In the heuristic's order of preference.
    pub algorithms: Vec<Algorithm>,
}

/// An input or output.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Operand {
    /// As in ONNX.
    pub name: &'static str,
    /// It may be left out.
    pub optional: bool,
    /// The last operand, given once or more.
    pub variadic: bool,
    /// Its values are needed to work out the output shapes.
    pub shaping: bool,
    /// The fastest algorithms need it as a constant, to pack it once.
    pub weight: bool,
    /// Output 0 starts as a copy of it, and may be the same memory.
    pub destination: bool,
    /// Those that an input may have. Empty for an output.
    pub dtypes: Vec<DType>,
}

/// Which kind of [`Attribute`](crate::Attribute) is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum AttributeType {
    Int,
    Float,
    String,
    Tensor,
    Ints,
    Floats,
    Strings,
    DType,
}

/// An attribute that an operator accepts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AttributeSpec {
    /// As in ONNX.
    pub name: &'static str,
    /// The type of its value.
    pub kind: AttributeType,
    /// It must be given.
    pub required: bool,
    /// As text, with commas in a list.
    pub default: Option<&'static str>,
    /// The values that a string may take; empty for any.
    pub choices: Vec<&'static str>,
}

/// Every operator's name, in alphabetical order.
pub fn names() -> impl Iterator<Item = &'static str> {
    // SAFETY: the call has no preconditions.
    let count = unsafe { sys::tenon_catalog_count() };
    // SAFETY: an index below the count has a static name.
    (0..count).map(|index| unsafe { ffi::borrow_text(sys::tenon_catalog_name(index)) })
}

/// Looks an operator up by name.
pub fn describe(name: &str) -> Result<Operator> {
    let op = ffi::c_string(name)?;
    let mut info = sized!(tenon_operator_info);
    // SAFETY: the name ends in NUL.
    check(unsafe { sys::tenon_catalog_describe(op.as_ptr(), &mut info) })?;
    let operands = |count, get| (0..count).map(|i| operand(&op, i, get)).collect::<Result<_>>();
    // SAFETY: the call fills the struct, and checks the index.
    let algorithm =
        |i| unsafe { Algorithm::read(|a| sys::tenon_catalog_algorithm(op.as_ptr(), i, a)) };
    Ok(Operator {
        // SAFETY: the catalog's strings are static.
        summary: unsafe { ffi::borrow_text(info.summary) },
        inputs: operands(info.input_count, sys::tenon_catalog_input)?,
        outputs: operands(info.output_count, sys::tenon_catalog_output)?,
        attributes: (0..info.attribute_count).map(|i| attribute(&op, i)).collect::<Result<_>>()?,
        algorithms: (0..info.algorithm_count).map(algorithm).collect::<Result<_>>()?,
    })
}

type GetOperand =
    unsafe extern "C" fn(*const c_char, usize, *mut sys::tenon_operand_info) -> sys::tenon_status;

fn operand(op: &CStr, index: usize, get: GetOperand) -> Result<Operand> {
    let mut info = sized!(tenon_operand_info);
    // SAFETY: the name ends in NUL, and the call checks the index.
    check(unsafe { get(op.as_ptr(), index, &mut info) })?;
    Ok(Operand {
        // SAFETY: the catalog's strings are static.
        name: unsafe { ffi::borrow_text(info.name) },
        optional: info.flags & sys::TENON_OPERAND_OPTIONAL != 0,
        variadic: info.flags & sys::TENON_OPERAND_VARIADIC != 0,
        shaping: info.flags & sys::TENON_OPERAND_SHAPING != 0,
        weight: info.flags & sys::TENON_OPERAND_WEIGHT != 0,
        destination: info.flags & sys::TENON_OPERAND_DESTINATION != 0,
        dtypes: DType::ALL
            .iter()
            .copied()
            .filter(|&dtype| info.dtypes >> dtype as u32 & 1 != 0)
            .collect(),
    })
}

fn attribute(op: &CStr, index: usize) -> Result<AttributeSpec> {
    let mut info = sized!(tenon_attribute_info);
    // SAFETY: the name ends in NUL, and the call checks the index.
    check(unsafe { sys::tenon_catalog_attribute(op.as_ptr(), index, &mut info) })?;
    // SAFETY: the catalog's strings are static.
    let text = |text| unsafe { ffi::borrow_text(text) };
    let kind = match info.type_ {
        sys::TENON_ATTRIBUTE_INT => AttributeType::Int,
        sys::TENON_ATTRIBUTE_FLOAT => AttributeType::Float,
        sys::TENON_ATTRIBUTE_STRING => AttributeType::String,
        sys::TENON_ATTRIBUTE_TENSOR => AttributeType::Tensor,
        sys::TENON_ATTRIBUTE_INTS => AttributeType::Ints,
        sys::TENON_ATTRIBUTE_FLOATS => AttributeType::Floats,
        sys::TENON_ATTRIBUTE_STRINGS => AttributeType::Strings,
        sys::TENON_ATTRIBUTE_DTYPE => AttributeType::DType,
        other => {
            let message = format!("this crate does not know attribute type {other}");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
    };
    Ok(AttributeSpec {
        name: text(info.name),
        kind,
        required: info.required != 0,
        default: Some(text(info.default_value)).filter(|default| !default.is_empty()),
        choices: text(info.choices).split_terminator(',').collect(),
    })
}
