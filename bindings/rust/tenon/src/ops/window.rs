//! What convolution and pooling share.

use crate::Attributes;

/// What surrounds the input of a sliding window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Padding<'a> {
    /// This much on both sides of each spatial axis.
    Symmetric(&'a [usize]),
    /// Each side of each spatial axis by itself.
    Explicit {
        /// Before the first element.
        begin: &'a [usize],
        /// After the last.
        end: &'a [usize],
    },
    /// Enough for an output of the input's length over the stride; an odd one out goes at the end.
    SameUpper,
    /// Likewise, with an odd one out at the beginning.
    SameLower,
}

impl Padding<'_> {
    pub(super) fn apply(self, attributes: Attributes) -> Attributes {
        let attributes = attributes.without("pads").without("auto_pad");
        match self {
            Self::Symmetric(pads) => attributes.with("pads", ints([pads, pads].concat())),
            Self::Explicit { begin, end } => attributes.with("pads", ints([begin, end].concat())),
            Self::SameUpper => attributes.with("auto_pad", "SAME_UPPER"),
            Self::SameLower => attributes.with("auto_pad", "SAME_LOWER"),
        }
    }
}

/// The operator refuses a length that saturates.
pub(super) fn int(length: usize) -> i64 {
    length.try_into().unwrap_or(i64::MAX)
}

pub(super) fn ints(lengths: impl AsRef<[usize]>) -> Vec<i64> {
    lengths.as_ref().iter().copied().map(int).collect()
}
