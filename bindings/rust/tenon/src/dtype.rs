//! Element types, at run time and at compile time.

use std::fmt;
use std::str::FromStr;

use tenon_sys as sys;

use crate::{Error, ErrorKind, Result, ffi};

/// The type of a tensor's elements. It prints and parses as `f32`, `bool` and so on.
///
/// The 8-bit floats and all that are narrower are only stored, converted and reshaped. They have no
/// [`Element`]: use [`Tensor::from_bytes`](crate::Tensor::from_bytes), or a cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i32)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum DType {
    Bool = sys::TENON_BOOL,
    U8 = sys::TENON_U8,
    U16 = sys::TENON_U16,
    U32 = sys::TENON_U32,
    U64 = sys::TENON_U64,
    I8 = sys::TENON_I8,
    I16 = sys::TENON_I16,
    I32 = sys::TENON_I32,
    I64 = sys::TENON_I64,
    F16 = sys::TENON_F16,
    BF16 = sys::TENON_BF16,
    F32 = sys::TENON_F32,
    F64 = sys::TENON_F64,
    F8E4M3FN = sys::TENON_F8E4M3FN,
    F8E4M3FNUZ = sys::TENON_F8E4M3FNUZ,
    F8E5M2 = sys::TENON_F8E5M2,
    F8E5M2FNUZ = sys::TENON_F8E5M2FNUZ,
    F8E8M0 = sys::TENON_F8E8M0,
    F4E2M1 = sys::TENON_F4E2M1,
    U4 = sys::TENON_U4,
    I4 = sys::TENON_I4,
    U2 = sys::TENON_U2,
    I2 = sys::TENON_I2,
    F6E2M3 = sys::TENON_F6E2M3,
    F6E3M2 = sys::TENON_F6E3M2,
}

impl DType {
    /// Every dtype.
    pub const ALL: &[DType] = {
        use DType::*;
        &[
            Bool, U8, U16, U32, U64, I8, I16, I32, I64, F16, BF16, F32, F64, F8E4M3FN, F8E4M3FNUZ,
            F8E5M2, F8E5M2FNUZ, F8E8M0, F4E2M1, U4, I4, U2, I2, F6E2M3, F6E3M2,
        ]
    };

    /// The bytes of so many elements. Those narrower than a byte are packed, the lowest bits first.
    pub fn bytes(self, count: usize) -> usize {
        // SAFETY: the call takes any number.
        let bits = unsafe { sys::tenon_dtype_bits(self as i32) };
        (count / 8).saturating_mul(bits).saturating_add((count % 8 * bits).div_ceil(8))
    }

    /// Bytes per element, rounded up.
    pub fn size(self) -> usize {
        // SAFETY: the call takes any number.
        unsafe { sys::tenon_dtype_size(self as i32) }
    }

    /// A name such as `"f32"`.
    pub fn name(self) -> &'static str {
        // SAFETY: the call takes any number, and its result is static.
        unsafe { ffi::borrow_text(sys::tenon_dtype_name(self as i32)) }
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        self.name().starts_with('f') || self == Self::BF16
    }

    pub(crate) fn from_raw(raw: sys::tenon_dtype) -> Result<Self> {
        Self::ALL.iter().copied().find(|&dtype| dtype as i32 == raw).ok_or_else(|| {
            Error::new(ErrorKind::Unsupported, format!("this crate does not know dtype {raw}"))
        })
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|dtype| dtype.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|dtype| dtype.name()).collect();
            Error::invalid(format!("expected one of {}, got {name:?}", names.join(", ")))
        })
    }
}

/// A Rust type that a tensor can hold. Sealed, because slices are cast on the word of `DTYPE`.
pub trait Element: Copy + Send + Sync + 'static + sealed::Sealed {
    /// Its run-time twin.
    const DTYPE: DType;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => {$(
        impl sealed::Sealed for $type {}
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
        }
    )*};
}

elements!(bool => Bool, f32 => F32, f64 => F64);
elements!(u8 => U8, u16 => U16, u32 => U32, u64 => U64);
elements!(i8 => I8, i16 => I16, i32 => I32, i64 => I64);
#[cfg(feature = "half")]
elements!(half::f16 => F16, half::bf16 => BF16);

pub(crate) fn check_bools(bytes: &[u8]) -> Result<()> {
    match bytes.iter().enumerate().find(|&(_, &byte)| byte > 1) {
        Some((i, byte)) => Err(Error::invalid(format!("expected 0 or 1 in bool {i}, got {byte}"))),
        None => Ok(()),
    }
}
