//! How a caller steers the choice of algorithms.

use tenon_sys as sys;

use crate::{AlgorithmAttributes, Result, ffi};

/// The family of kernels to prefer. Naive runs whatever it lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(i32)]
pub enum Backend {
    /// The best of all.
    #[default]
    Auto = sys::TENON_BACKEND_AUTO,
    /// The reference kernels.
    Naive = sys::TENON_BACKEND_NAIVE,
    /// XNNPACK's kernels.
    Xnnpack = sys::TENON_BACKEND_XNNPACK,
    /// Tenon's own vector kernels.
    Simd = sys::TENON_BACKEND_SIMD,
}

/// How far precision may be lowered for speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(i32)]
pub enum Precision {
    /// Not at all.
    #[default]
    Full = sys::TENON_PRECISION_FULL,
    /// On a CPU that multiplies bf16, convolutions and matrix products may round their operands to
    /// it. Sums and tensors stay f32.
    Bf16 = sys::TENON_PRECISION_BF16,
}

/// The order of choice: a forced algorithm, the tuning cache, then autotuning or the heuristic.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Policy {
    algorithm: Option<String>,
    backend: Backend,
    required: AlgorithmAttributes,
    forbidden: AlgorithmAttributes,
    reproducible: bool,
    autotune: bool,
    workspace_limit: Option<usize>,
    precision: Precision,
}

impl Policy {
    /// The heuristic's choice among all algorithms.
    pub fn new() -> Self {
        Self::default()
    }

    /// Forces an algorithm. An op fails if it does not apply; a model uses it where it does.
    pub fn algorithm(self, name: impl Into<String>) -> Self {
        Self { algorithm: Some(name.into()), ..self }
    }

    /// Prefers a backend.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// An algorithm must have all of these.
    pub fn require(self, attributes: AlgorithmAttributes) -> Self {
        Self { required: self.required | attributes, ..self }
    }

    /// An algorithm must have none of these.
    pub fn forbid(self, attributes: AlgorithmAttributes) -> Self {
        Self { forbidden: self.forbidden | attributes, ..self }
    }

    /// The same bits for every run, thread count and batch. Ignores the cache and profiling.
    pub fn reproducible(self, reproducible: bool) -> Self {
        Self { reproducible, ..self }
    }

    /// A run first tunes the shapes that the context's cache does not know.
    pub fn autotune(self, autotune: bool) -> Self {
        Self { autotune, ..self }
    }

    /// The most scratch memory for any one operator.
    pub fn workspace_limit(self, bytes: usize) -> Self {
        Self { workspace_limit: Some(bytes), ..self }
    }

    /// Allows less precision. [`Runner::verify`](crate::Runner::verify) tells what that costs.
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }
}

/// Lends `call` the policy as C takes it, or null for `None`.
pub(crate) fn with_raw<R>(
    policy: Option<&Policy>,
    call: impl FnOnce(*const sys::tenon_policy) -> Result<R>,
) -> Result<R> {
    let Some(policy) = policy else { return call(std::ptr::null()) };
    let algorithm = policy.algorithm.as_deref().map(ffi::c_string).transpose()?;
    call(&sized!(tenon_policy {
        algorithm: ffi::pointer_or_null(&algorithm),
        backend: policy.backend as i32,
        required: policy.required.0,
        forbidden: policy.forbidden.0,
        reproducible: policy.reproducible.into(),
        autotune: policy.autotune.into(),
        has_workspace_limit: policy.workspace_limit.is_some().into(),
        workspace_limit: policy.workspace_limit.unwrap_or(0),
        precision: policy.precision as i32,
    }))
}
