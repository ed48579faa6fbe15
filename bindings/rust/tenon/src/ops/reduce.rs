//! Reductions and softmax.

use super::call;
use crate::{Attributes, Result, Tensor, View};

/// How [`reduce`] combines elements. Each is ONNX's `Reduce` operator of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Reduce {
    Max,
    Mean,
    Min,
    Prod,
    Sum,
}

options! {
    /// The options of [`reduce`].
    ReduceOptions: Default
}

impl ReduceOptions {
    /// Whether reduced axes stay, with length 1. By default they do.
    pub fn keep_dims(self, keep_dims: bool) -> Self {
        Self(self.0.with("keepdims", keep_dims))
    }
}

/// Combines the elements along `axes`, or along all if there are none. -1 is the last axis.
pub fn reduce<'a>(
    function: Reduce,
    x: impl Into<View<'a>>,
    axes: &[i64],
    options: ReduceOptions,
) -> Result<Tensor> {
    call(&format!("Reduce{function:?}"), options, &mut [x.into(), View::new(axes, [axes.len()])?])
}

/// Exponentials that sum to 1 along `axis`. -1 is the last axis.
pub fn softmax<'a>(x: impl Into<View<'a>>, axis: i64) -> Result<Tensor> {
    call("Softmax", Attributes::new().with("axis", axis), &mut [x.into()])
}
