//! Operators that work on each element by itself.

use super::call;
use crate::{Attributes, Op, Result, Tensor, View, ViewMut};

/// A function of one tensor. Each has its ONNX operator's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Unary {
    Abs,
    Ceil,
    Erf,
    Exp,
    Floor,
    Gelu,
    HardSwish,
    Log,
    Neg,
    Not,
    Reciprocal,
    Relu,
    Sigmoid,
    Sqrt,
    Tanh,
}

/// A function of two tensors. Each has its ONNX operator's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Binary {
    Add,
    And,
    Div,
    Equal,
    Greater,
    Less,
    Max,
    Min,
    Mul,
    Or,
    Pow,
    Sub,
}

options! {
    /// The options of [`add_update`]: by default `alpha` and `beta` are 1, and `bias` is 0.
    AddUpdateOptions: Default
}

impl AddUpdateOptions {
    /// Scales the destination.
    pub fn alpha(self, alpha: f32) -> Self {
        Self(self.0.with("alpha", alpha))
    }

    /// Scales the delta.
    pub fn beta(self, beta: f32) -> Self {
        Self(self.0.with("beta", beta))
    }

    /// Is added to each element.
    pub fn bias(self, bias: f32) -> Self {
        Self(self.0.with("bias", bias))
    }
}

/// Applies a function to each element.
pub fn unary<'a>(function: Unary, x: impl Into<View<'a>>) -> Result<Tensor> {
    call(&format!("{function:?}"), Attributes::new(), &mut [x.into()])
}

/// Applies a function to each pair of elements, broadcasting as NumPy does.
pub fn binary<'a>(
    function: Binary,
    a: impl Into<View<'a>>,
    b: impl Into<View<'a>>,
) -> Result<Tensor> {
    call(&format!("{function:?}"), Attributes::new(), &mut [a.into(), b.into()])
}

/// Limits each element to the bounds, which have the type of `x`'s elements.
pub fn clip<'a, T: crate::Element>(x: impl Into<View<'a>>, min: T, max: T) -> Result<Tensor> {
    call("Clip", Attributes::new(), &mut [x.into(), View::scalar(&min), View::scalar(&max)])
}

/// In place, `destination = alpha * destination + beta * delta + bias`; `delta` broadcasts.
pub fn add_update<'a>(
    destination: impl Into<ViewMut<'a>>,
    delta: impl Into<View<'a>>,
    options: AddUpdateOptions,
) -> Result<()> {
    let mut op = Op::builder("AddUpdate").attributes(options).build()?;
    op.run_in_place(&[View::absent(), delta.into()], 0, destination.into())
}
