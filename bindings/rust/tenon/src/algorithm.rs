//! How algorithms describe themselves, and what ran.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;
use std::time::Duration;

use tenon_sys as sys;

use crate::error::check;
use crate::{Error, Result, ffi};

/// A set of claims about an algorithm. It prints and parses as `REPRODUCIBLE | NAIVE`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct AlgorithmAttributes(pub(crate) sys::tenon_algorithm_attributes);

impl AlgorithmAttributes {
    /// The empty set.
    pub const DEFAULT: Self = Self(0);
    /// The same bits on every run and thread count.
    pub const REPRODUCIBLE: Self = Self(sys::TENON_ALGORITHM_REPRODUCIBLE);
    /// The reference.
    pub const NAIVE: Self = Self(sys::TENON_ALGORITHM_NAIVE);
    /// That it applies to one shape says nothing of another.
    pub const USABLE_DEPEND_ON_SHAPE: Self = Self(sys::TENON_ALGORITHM_USABLE_DEPEND_ON_SHAPE);
    /// A sample's bits may differ between running alone and in a batch.
    pub const ACCURACY_DEPEND_ON_BATCH: Self = Self(sys::TENON_ALGORITHM_ACCURACY_DEPEND_ON_BATCH);

    const NAMED: [Self; 5] = [
        Self::DEFAULT,
        Self::REPRODUCIBLE,
        Self::NAIVE,
        Self::USABLE_DEPEND_ON_SHAPE,
        Self::ACCURACY_DEPEND_ON_BATCH,
    ];

    /// Whether this has all of `other`.
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for AlgorithmAttributes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for AlgorithmAttributes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the text lives until this thread's next call of the function.
        f.pad(&unsafe { ffi::copy_text(sys::tenon_algorithm_attributes_text(self.0)) })
    }
}

impl fmt::Debug for AlgorithmAttributes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for AlgorithmAttributes {
    type Err = Error;

    /// Takes names in either case, joined by `|` or commas.
    fn from_str(text: &str) -> Result<Self> {
        let names = Self::NAMED.map(|attribute| attribute.to_string());
        text.split(['|', ',']).map(str::trim).try_fold(Self::DEFAULT, |set, word| {
            let index = names.iter().position(|name| name.eq_ignore_ascii_case(word));
            index.map(|index| set | Self::NAMED[index]).ok_or_else(|| {
                Error::invalid(format!("expected one of {}, got {word:?}", names.join(", ")))
            })
        })
    }
}

/// One way to compute an operator.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Algorithm {
    /// Such as `"xnnpack.conv"` or `"naive"`.
    pub name: &'static str,
    /// What it claims.
    pub attributes: AlgorithmAttributes,
    /// The scratch memory that it needs; 0 where no shapes are known.
    pub workspace_bytes: usize,
}

impl Algorithm {
    /// # Safety
    /// `describe` fills the struct if it succeeds.
    pub(crate) unsafe fn read(
        describe: impl FnOnce(&mut sys::tenon_algorithm_info) -> sys::tenon_status,
    ) -> Result<Self> {
        let mut info = sized!(tenon_algorithm_info);
        check(describe(&mut info))?;
        Ok(Self {
            // SAFETY: an algorithm's name is static.
            name: unsafe { ffi::borrow_text(info.name) },
            attributes: AlgorithmAttributes(info.attributes),
            workspace_bytes: info.workspace_bytes,
        })
    }
}

/// One step of the latest run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The node's name.
    pub node: String,
    /// The operator, or for a fused step those that it replaced, such as `"Conv+Relu"`.
    pub op: String,
    /// An algorithm's name, `"view"` if no data moved, `"shape"` if it ran only when shapes
    /// changed, or `"runtime"` for control flow and sequences.
    pub algorithm: String,
    /// What that algorithm claims.
    pub attributes: AlgorithmAttributes,
    /// The scratch memory that it used.
    pub workspace_bytes: usize,
    /// Bytes copied because of strides, dtype or too few spare bytes.
    pub copied_bytes: usize,
    /// Zero without [`RunnerOptions::time_steps`](crate::RunnerOptions::time_steps).
    pub time: Duration,
    /// How many subgraphs hold it. Only [`Runner::profile_steps`](crate::Runner::profile_steps)
    /// lists such steps.
    pub depth: usize,
    /// The index in that list of the step whose subgraph it is in.
    pub parent: Option<usize>,
    /// How often it ran. Its time and copied bytes are the sum, and its workspace the largest.
    pub calls: u64,
}

impl Step {
    /// # Safety
    /// `describe` fills the struct if it succeeds, with strings that outlive this call.
    pub(crate) unsafe fn read(
        describe: impl FnOnce(&mut sys::tenon_step_info) -> sys::tenon_status,
    ) -> Result<Self> {
        let mut info = sized!(tenon_step_info);
        check(describe(&mut info))?;
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::from_raw(&info) })
    }

    /// # Safety
    /// The strings are valid.
    pub(crate) unsafe fn from_raw(info: &sys::tenon_step_info) -> Self {
        // SAFETY: the caller's promise.
        let text = |text| unsafe { ffi::copy_text(text) };
        Self {
            node: text(info.node),
            op: text(info.op),
            algorithm: text(info.algorithm),
            attributes: AlgorithmAttributes(info.attributes),
            workspace_bytes: info.workspace_bytes,
            copied_bytes: info.copied_bytes,
            time: Duration::from_nanos(info.nanoseconds),
            depth: info.depth,
            parent: (info.depth != 0).then_some(info.parent),
            calls: info.calls,
        }
    }
}
