//! The tensors that the checker runs on, which it lays out in memory of its own.

use std::marker::PhantomData;

use tenon_sys as sys;

use crate::layout::{dense_strides, layout};
use crate::{DType, MAX_RANK, Result, View};

/// A dtype, shape and strides, without memory.
#[derive(Clone, Copy, Debug)]
pub struct Layout(pub(super) sys::tenon_view);

// SAFETY: its pointer is always null.
unsafe impl Send for Layout {}
// SAFETY: as for Send.
unsafe impl Sync for Layout {}

impl Layout {
    /// Row-major, without gaps.
    pub fn dense(dtype: DType, shape: impl AsRef<[usize]>) -> Result<Self> {
        let shape = shape.as_ref();
        Self::strided(dtype, shape, &dense_strides(shape)[..shape.len().min(MAX_RANK)])
    }

    /// Strides count elements, and may be zero or negative.
    pub fn strided(
        dtype: DType,
        shape: impl AsRef<[usize]>,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self> {
        layout(dtype as i32, shape.as_ref(), strides.as_ref()).map(Self)
    }
}

/// Where an input's values come from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Generator {
    Normal { mean: f64, deviation: f64 },
    Uniform { low: f64, high: f64 },
    Constant(f64),
}

/// One input of a check. A [`View`] converts into one with its values and layout.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Input<'a> {
    pub(super) raw: sys::tenon_check_input,
    borrow: PhantomData<View<'a>>,
}

impl Input<'_> {
    /// Random values, by default with a spread that suits the dtype.
    pub fn generated(layout: Layout) -> Self {
        let raw = sys::tenon_check_input { view: layout.0, ..Default::default() };
        Self { raw, borrow: PhantomData }
    }

    /// Draws the values from `generator`.
    pub fn generator(mut self, generator: Generator) -> Self {
        (self.raw.generator, self.raw.a, self.raw.b) = match generator {
            Generator::Normal { mean, deviation } => (sys::TENON_GENERATOR_NORMAL, mean, deviation),
            Generator::Uniform { low, high } => (sys::TENON_GENERATOR_UNIFORM, low, high),
            Generator::Constant(value) => (sys::TENON_GENERATOR_CONSTANT, value, 0.0),
        };
        self
    }

    /// Mixes in zeros and extremes, and NaN and infinities where the operator defines them.
    pub fn special_values(mut self, special_values: bool) -> Self {
        self.raw.special_values = special_values.into();
        self
    }

    /// Axis 0 counts samples, as it then does in every output.
    pub fn batched(mut self, batched: bool) -> Self {
        self.raw.batched = batched.into();
        self
    }
}

impl<'a> From<View<'a>> for Input<'a> {
    fn from(view: View<'a>) -> Self {
        let raw = sys::tenon_check_input { view: view.raw, ..Default::default() };
        Self { raw, borrow: PhantomData }
    }
}
