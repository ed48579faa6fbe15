//! The checker: one op's algorithm against naive, on given or generated tensors.
//!
//! ```
//! use tenon::check::{Input, Layout, Options};
//! use tenon::{DType, Op};
//!
//! let softmax = Op::builder("Softmax").build()?;
//! let x = Input::generated(Layout::dense(DType::F32, [5, 33])?).batched(true);
//! let report = softmax.check(&[x], &Options::new().stability(true))?;
//! assert_eq!(report.failure, None);
//! # Ok::<(), tenon::Error>(())
//! ```

mod input;

use tenon_sys as sys;

pub use self::input::{Generator, Input, Layout};
use crate::{Op, Result, error, ffi};

/// Distances from the reference, or limits on them. A float's error is
/// `reference - got` over the larger of their magnitudes. Where an operator sums, the typical
/// magnitude of the reference joins that maximum. An integer's error is in codes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Errors {
    /// Infinite where a NaN or an infinity is on one side only.
    pub largest: f64,
    /// The mean of the absolute errors.
    pub mean: f64,
    /// The mean of the signed errors.
    pub bias: f64,
}

impl Errors {
    pub(crate) fn from_raw(raw: sys::tenon_check_errors) -> Self {
        Self { largest: raw.largest, mean: raw.mean, bias: raw.bias }
    }
}

/// What naive runs on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(i32)]
pub enum Reference {
    /// The same layouts and dtypes.
    #[default]
    Same = sys::TENON_REFERENCE_SAME,
    /// Dense copies.
    Contiguous = sys::TENON_REFERENCE_CONTIGUOUS,
    /// f32 copies of the f16 and bf16 tensors.
    F32 = sys::TENON_REFERENCE_F32,
}

/// The options of [`Op::check`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    algorithm: Option<String>,
    seed: u64,
    reference: Reference,
    stability: bool,
    guard_pages: bool,
    limits: Option<(Errors, String)>,
    outputs: Vec<Layout>,
}

impl Options {
    /// The algorithm that the op would choose, on dense outputs, within the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks this algorithm.
    pub fn algorithm(self, name: impl Into<String>) -> Self {
        Self { algorithm: Some(name.into()), ..self }
    }

    /// Seeds the generators.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// What naive runs on.
    pub fn reference(self, reference: Reference) -> Self {
        Self { reference, ..self }
    }

    /// Also demands the same bits from repeated runs, other thread counts and other batches,
    /// wherever the algorithm's attributes promise them.
    pub fn stability(self, stability: bool) -> Self {
        Self { stability, ..self }
    }

    /// Ends each buffer at an unreadable page, so that a stray read kills the process.
    pub fn guard_pages(self, guard_pages: bool) -> Self {
        Self { guard_pages, ..self }
    }

    /// Replaces the limits for every output. One that is wider than its default needs a reason.
    pub fn limits(self, limits: Errors, reason: impl Into<String>) -> Self {
        Self { limits: Some((limits, reason.into())), ..self }
    }

    /// The layout of each output.
    pub fn outputs(self, layouts: &[Layout]) -> Self {
        Self { outputs: layouts.into(), ..self }
    }
}

/// The outcome of [`Op::check`].
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use = "a mismatch is a result, not an error"]
pub struct Report {
    /// What was checked.
    pub algorithm: String,
    /// Those of the output that came closest to its limits, or went past them.
    pub errors: Errors,
    /// That output's limits.
    pub limits: Errors,
    /// The operator, algorithm, layouts, seed, index and both values, if the check failed.
    pub failure: Option<String>,
}

impl Report {
    /// Whether the algorithm agreed with naive.
    pub fn passed(&self) -> bool {
        self.failure.is_none()
    }
}

impl Op {
    /// Runs an algorithm and naive on copies, and compares the outputs, the inputs and the bytes
    /// around them. An op with constants needs [`keep_weights`](crate::OpBuilder::keep_weights).
    pub fn check(&self, inputs: &[Input<'_>], options: &Options) -> Result<Report> {
        let inputs: Vec<_> = inputs.iter().map(|input| input.raw).collect();
        let mut outputs: Vec<_> = options.outputs.iter().map(|layout| layout.0).collect();
        outputs.resize(outputs.len().max(self.output_count), Default::default());
        let algorithm = options.algorithm.as_deref().map(ffi::c_string).transpose()?;
        let reason = options.limits.as_ref().map(|(_, text)| ffi::c_string(text)).transpose()?;
        let limits = options.limits.as_ref().map(|&(Errors { largest, mean, bias }, _)| {
            sys::tenon_check_errors { largest, mean, bias }
        });
        let options = sized!(tenon_check_options {
            algorithm: ffi::pointer_or_null(&algorithm),
            seed: options.seed,
            reference: options.reference as i32,
            stability: options.stability.into(),
            guard_pages: options.guard_pages.into(),
            limits: limits.as_ref().map_or(std::ptr::null(), std::ptr::from_ref),
            limits_reason: ffi::pointer_or_null(&reason),
        });
        let mut report = sized!(tenon_check_report);
        // SAFETY: each array comes with its length, and all that they point to outlives the call.
        error::check(unsafe {
            sys::tenon_op_check(
                self.handle.get(),
                inputs.as_ptr(),
                inputs.len(),
                outputs.as_ptr(),
                outputs.len(),
                &options,
                &mut report,
            )
        })?;
        // SAFETY: the report's strings live until this thread's next check.
        let text = |text| unsafe { ffi::copy_text(text) };
        Ok(Report {
            algorithm: text(report.algorithm),
            errors: Errors::from_raw(report.errors),
            limits: Errors::from_raw(report.limits),
            failure: (report.passed == 0).then(|| text(report.failure)),
        })
    }
}
