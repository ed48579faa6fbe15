//! A tensor's dimensions, held inline.

use std::fmt;
use std::ops::Deref;

use crate::{Error, ErrorKind, Result};

/// The most axes that a tensor can have.
pub const MAX_RANK: usize = tenon_sys::TENON_MAX_RANK as usize;

/// Dimensions, outermost first. It dereferences to a slice.
#[derive(Clone, Copy, Eq)]
pub struct Shape {
    rank: usize,
    dims: [usize; MAX_RANK],
}

impl Shape {
    /// The product of the dimensions.
    pub fn element_count(&self) -> usize {
        self.iter().fold(1, |count, &dim| count.saturating_mul(dim))
    }

    pub(crate) fn of(view: &tenon_sys::tenon_view) -> Self {
        Self { rank: view.rank as usize, dims: view.shape.map(|dim| dim as usize) }
    }
}

impl Deref for Shape {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.dims[..self.rank]
    }
}

impl AsRef<[usize]> for Shape {
    fn as_ref(&self) -> &[usize] {
        self
    }
}

impl<T: AsRef<[usize]>> PartialEq<T> for Shape {
    fn eq(&self, other: &T) -> bool {
        **self == *other.as_ref()
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// A rank and dimensions as C takes them, with -1 for `None`.
pub(crate) fn raw_shape(
    dims: impl ExactSizeIterator<Item = Option<usize>>,
) -> Result<(i32, [i64; MAX_RANK])> {
    let past_limit = |message| Error::new(ErrorKind::LimitExceeded, message);
    let rank = dims.len();
    if rank > MAX_RANK {
        return Err(past_limit(format!("expected at most {MAX_RANK} axes, got {rank}")));
    }
    let mut shape = [0; MAX_RANK];
    for (raw, dim) in shape.iter_mut().zip(dims) {
        *raw = dim.map_or(Ok(-1), |dim| {
            i64::try_from(dim).map_err(|_| past_limit(format!("a dimension of {dim} is too large")))
        })?;
    }
    Ok((rank as i32, shape))
}
