//! Typed, named attributes of an operator.

use std::any::Any;
use std::sync::Arc;

use tenon_sys as sys;

use crate::{DType, Result, Tensor, View, ffi};

/// An attribute's value. Numbers, strings, dtypes, tensors and lists convert into it.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Attribute {
    Int(i64),
    Float(f32),
    String(String),
    Tensor(Arc<Tensor>),
    Ints(Vec<i64>),
    Floats(Vec<f32>),
    Strings(Vec<String>),
    DType(DType),
}

macro_rules! conversions {
    ($($variant:ident: $($type:ty),+;)*) => {$($(
        impl From<$type> for Attribute {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)*};
}

conversions! {
    Int: i64, i32, bool;
    Float: f32;
    String: &str, String;
    Tensor: Tensor;
    Ints: &[i64], Vec<i64>;
    Floats: &[f32], Vec<f32>;
    Strings: Vec<String>;
    DType: DType;
}

impl From<f64> for Attribute {
    fn from(value: f64) -> Self {
        Self::Float(value as f32)
    }
}

impl<T, const N: usize> From<[T; N]> for Attribute
where
    Vec<T>: Into<Attribute>,
{
    fn from(values: [T; N]) -> Self {
        Vec::from(values).into()
    }
}

/// An operator's attributes by name. The option structs in [`ops`](crate::ops) convert into it.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Attributes(Vec<(String, Attribute)>);

impl Attributes {
    /// None, so that each has its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one, in place of any earlier value.
    pub fn with(self, name: &str, value: impl Into<Attribute>) -> Self {
        let mut attributes = self.without(name);
        attributes.0.push((name.into(), value.into()));
        attributes
    }

    /// The value of one that is set.
    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.0.iter().find(|(other, _)| other == name).map(|(_, value)| value)
    }

    /// # Safety
    /// Each attribute is valid.
    pub(crate) unsafe fn from_raw(raw: &[sys::tenon_attribute]) -> Result<Self> {
        // SAFETY: the caller's promise.
        let copy = |each: &sys::tenon_attribute| unsafe {
            let value = match each.type_ {
                sys::TENON_ATTRIBUTE_FLOAT => each.real.into(),
                sys::TENON_ATTRIBUTE_STRING => ffi::copy_text(each.data.cast()).into(),
                sys::TENON_ATTRIBUTE_TENSOR => {
                    Tensor::from_view(View::from_raw(*each.data.cast()))?.into()
                }
                sys::TENON_ATTRIBUTE_INTS => ffi::slice::<i64>(each.data.cast(), each.count).into(),
                sys::TENON_ATTRIBUTE_FLOATS => {
                    ffi::slice::<f32>(each.data.cast(), each.count).into()
                }
                sys::TENON_ATTRIBUTE_STRINGS => {
                    let texts = ffi::slice(each.data.cast(), each.count).iter();
                    Attribute::Strings(texts.map(|&text| ffi::copy_text(text)).collect())
                }
                _ => each.integer.into(),
            };
            Ok((ffi::copy_text(each.name), value))
        };
        raw.iter().map(copy).collect::<Result<_>>().map(Self)
    }

    pub(crate) fn without(mut self, name: &str) -> Self {
        self.0.retain(|(other, _)| other != name);
        self
    }

    pub(crate) fn merged(self, later: Self) -> Self {
        later.0.into_iter().fold(self, |all, (name, value)| all.with(&name, value))
    }

    /// Lends `call` the attributes as C takes them.
    pub(crate) fn with_raw<R>(
        &self,
        call: impl FnOnce(&[sys::tenon_attribute]) -> Result<R>,
    ) -> Result<R> {
        let mut storage = Storage::default();
        let raw = self.0.iter().map(|(name, value)| storage.convert(name, value));
        call(&raw.collect::<Result<Vec<_>>>()?)
    }
}

/// Owns the converted values that C's attributes point to.
#[derive(Default)]
struct Storage(Vec<Box<dyn Any>>);

impl Storage {
    fn keep<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let pointer = items.as_ptr();
        self.0.push(Box::new(items));
        pointer
    }

    fn text(&mut self, text: &str) -> Result<*const std::ffi::c_char> {
        Ok(self.keep(ffi::c_string(text)?.into_bytes_with_nul()).cast())
    }

    fn convert(&mut self, name: &str, value: &Attribute) -> Result<sys::tenon_attribute> {
        let base = sys::tenon_attribute { name: self.text(name)?, ..Default::default() };
        let number = |type_, integer, real| sys::tenon_attribute { type_, integer, real, ..base };
        let pointer = |type_, data, count| sys::tenon_attribute { type_, data, count, ..base };
        Ok(match value {
            Attribute::Int(value) => number(sys::TENON_ATTRIBUTE_INT, *value, 0.0),
            Attribute::Float(value) => number(sys::TENON_ATTRIBUTE_FLOAT, 0, *value),
            Attribute::DType(dtype) => number(sys::TENON_ATTRIBUTE_DTYPE, *dtype as i64, 0.0),
            Attribute::String(text) => {
                pointer(sys::TENON_ATTRIBUTE_STRING, self.text(text)?.cast(), 0)
            }
            Attribute::Tensor(tensor) => {
                pointer(sys::TENON_ATTRIBUTE_TENSOR, self.keep(vec![tensor.view().raw]).cast(), 0)
            }
            Attribute::Ints(list) => {
                pointer(sys::TENON_ATTRIBUTE_INTS, list.as_ptr().cast(), list.len())
            }
            Attribute::Floats(list) => {
                pointer(sys::TENON_ATTRIBUTE_FLOATS, list.as_ptr().cast(), list.len())
            }
            Attribute::Strings(list) => {
                let texts = list.iter().map(|text| self.text(text)).collect::<Result<_>>()?;
                pointer(sys::TENON_ATTRIBUTE_STRINGS, self.keep(texts).cast(), list.len())
            }
        })
    }
}
