//! Builds C's views from slices, refusing any that reaches outside its slice.

use std::ptr::NonNull;

use tenon_sys::tenon_view;

use crate::shape::raw_shape;
use crate::{Element, Error, MAX_RANK, Result};

pub(crate) fn dense_strides(shape: &[usize]) -> [isize; MAX_RANK] {
    let mut strides = [0; MAX_RANK];
    let mut count = 1isize;
    for (stride, &dim) in strides.iter_mut().zip(shape).rev() {
        *stride = count;
        count = count.saturating_mul(dim.try_into().unwrap_or(isize::MAX));
    }
    strides
}

pub(crate) fn dense<T: Element>(data: NonNull<[T]>, shape: &[usize]) -> Result<tenon_view> {
    let count = shape.iter().fold(1usize, |count, &dim| count.saturating_mul(dim));
    if count != data.len() {
        let actual = data.len();
        return Err(Error::invalid(format!(
            "expected {count} elements for shape {shape:?}, got {actual}"
        )));
    }
    strided(data, shape, &dense_strides(shape)[..shape.len().min(MAX_RANK)], 0)
}

pub(crate) fn strided<T: Element>(
    data: NonNull<[T]>,
    shape: &[usize],
    strides: &[isize],
    offset: usize,
) -> Result<tenon_view> {
    let mut view = layout(T::DTYPE as i32, shape, strides)?;
    let (mut first, mut last) = (offset as i128, offset as i128);
    for (&dim, &stride) in shape.iter().zip(strides) {
        let reach = (dim as i128 - 1) * stride as i128;
        first = first.saturating_add(reach.min(0));
        last = last.saturating_add(reach.max(0));
    }
    let length = data.len();
    if !shape.contains(&0) {
        if first < 0 || last >= length as i128 {
            return Err(Error::invalid(format!(
                "shape {shape:?} with strides {strides:?} reaches elements {first} to {last} of a \
                 slice of {length}"
            )));
        }
        view.offset = offset * size_of::<T>();
    }
    view.data = data.as_ptr().cast();
    view.size = length * size_of::<T>();
    Ok(view)
}

/// A view without memory.
pub(crate) fn layout(dtype: i32, dims: &[usize], strides: &[isize]) -> Result<tenon_view> {
    let (rank, shape) = raw_shape(dims.iter().copied().map(Some))?;
    if strides.len() != dims.len() {
        let actual = strides.len();
        return Err(Error::invalid(format!("expected {rank} strides, got {actual}")));
    }
    let strides = std::array::from_fn(|axis| strides.get(axis).map_or(0, |&stride| stride as i64));
    Ok(tenon_view { dtype, rank, shape, strides, ..Default::default() })
}
