//! Matrix products.

use super::call;
use crate::{Attributes, Result, Tensor, View};

options! {
    /// The options of [`gemm`]: by default both factors are 1 and nothing is transposed.
    GemmOptions: Default
}

impl GemmOptions {
    /// Scales the product.
    pub fn alpha(self, alpha: f32) -> Self {
        Self(self.0.with("alpha", alpha))
    }

    /// Scales `c`.
    pub fn beta(self, beta: f32) -> Self {
        Self(self.0.with("beta", beta))
    }

    /// `a` is (K, M).
    pub fn transpose_a(self, transpose: bool) -> Self {
        Self(self.0.with("transA", transpose))
    }

    /// `b` is (N, K).
    pub fn transpose_b(self, transpose: bool) -> Self {
        Self(self.0.with("transB", transpose))
    }
}

/// The product of `a` (..., M, K) and `b` (..., K, N), whose leading axes broadcast.
pub fn matmul<'a>(a: impl Into<View<'a>>, b: impl Into<View<'a>>) -> Result<Tensor> {
    call("MatMul", Attributes::new(), &mut [a.into(), b.into()])
}

/// `alpha * a * b + beta * c` for matrices; `c` broadcasts.
pub fn gemm<'a>(
    a: impl Into<View<'a>>,
    b: impl Into<View<'a>>,
    c: Option<View<'a>>,
    options: GemmOptions,
) -> Result<Tensor> {
    call("Gemm", options, &mut [a.into(), b.into(), c.unwrap_or(View::absent())])
}
