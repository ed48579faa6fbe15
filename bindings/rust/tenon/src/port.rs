//! The declared inputs and outputs of graphs and models.

use std::fmt;

use tenon_sys as sys;

use crate::error::check;
use crate::{DType, Result, ValueKind, ffi};

/// A declared dimension.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dim {
    /// Enforced on an input, unless overridden at load.
    Fixed(usize),
    /// Any length, with the file's name for it or `""`.
    Free(String),
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(length) => length.fmt(f),
            Self::Free(name) => f.pad(if name.is_empty() { "?" } else { name }),
        }
    }
}

/// What a tensor's integer codes stand for: `(code - zero_point) * scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantization {
    /// The step from one code to the next.
    pub scale: f32,
    /// The code of 0.
    pub zero_point: i32,
}

/// An input or output as it is declared. An output's declaration is only a hint.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Port {
    /// What a run calls it.
    pub name: String,
    /// `None` if unknown.
    pub dtype: Option<DType>,
    /// `None` if even the rank is unknown.
    pub shape: Option<Vec<Dim>>,
    /// A tensor or a sequence. A sequence's dtype and shape are those of its elements.
    pub kind: ValueKind,
    /// It may be absent.
    pub optional: bool,
    /// `None` unless the file marks it as quantised.
    pub quantization: Option<Quantization>,
}

impl Port {
    /// # Safety
    /// `handle` is live, and `describe` is one of its functions.
    pub(crate) unsafe fn read_all<T>(
        handle: *const T,
        count: usize,
        describe: unsafe extern "C" fn(*const T, usize, *mut sys::tenon_port_info) -> i32,
    ) -> Result<Vec<Self>> {
        let read = |index| {
            let mut info = sized!(tenon_port_info);
            // SAFETY: the caller's promise; the call checks the index.
            check(unsafe { describe(handle, index, &mut info) })?;
            // SAFETY: the strings live as long as the handle.
            let text = |text| unsafe { ffi::copy_text(text) };
            let dims = info.shape.into_iter().zip(info.symbols).map(|(length, symbol)| {
                length.try_into().map_or_else(|_| Dim::Free(text(symbol)), Dim::Fixed)
            });
            Ok(Self {
                name: text(info.name),
                dtype: DType::from_raw(info.dtype).ok(),
                shape: usize::try_from(info.rank).ok().map(|rank| dims.take(rank).collect()),
                kind: ValueKind::from_raw(info.kind)?,
                optional: info.optional != 0,
                quantization: (info.scale != 0.0)
                    .then_some(Quantization { scale: info.scale, zero_point: info.zero_point }),
            })
        };
        (0..count).map(read).collect()
    }
}
