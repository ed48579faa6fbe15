//! Slicing, reshaping, copying, filling and joining.

use std::ops::Range;
use std::ptr;

use tenon_sys as sys;

use crate::error::check;
use crate::shape::raw_shape;
use crate::view_mut::settle_bools;
use crate::{Element, Error, Result, Tensor, View, ViewMut};

fn slice(view: &mut sys::tenon_view, axis: usize, range: Range<usize>, step: isize) -> Result<()> {
    let [begin, end] = [range.start, range.end].map(|index| index.try_into().unwrap_or(i64::MAX));
    let (view, axis) = (ptr::from_mut(view), axis.try_into().unwrap_or(i32::MAX));
    // SAFETY: the call reads no element, and its result may be its argument.
    check(unsafe { sys::tenon_view_slice(view, axis, begin, end, step as i64, view) })
}

fn reshape(view: &mut sys::tenon_view, shape: &[usize]) -> Result<()> {
    let (view, (rank, shape)) = (ptr::from_mut(view), raw_shape(shape.iter().copied().map(Some))?);
    // SAFETY: as above, and `shape` has `rank` dimensions.
    check(unsafe { sys::tenon_view_reshape(view, rank, shape.as_ptr(), view) })
}

fn permute(view: &mut sys::tenon_view, axes: &[usize]) -> Result<()> {
    let rank = view.rank as usize;
    if axes.len() != rank {
        return Err(Error::invalid(format!("expected an order of {rank} axes, got {axes:?}")));
    }
    let axes: [i32; sys::TENON_MAX_RANK as usize] =
        std::array::from_fn(|i| axes.get(i).map_or(0, |&axis| axis.try_into().unwrap_or(i32::MAX)));
    let view = ptr::from_mut(view);
    // SAFETY: as above, and there is an axis for each of the view's.
    check(unsafe { sys::tenon_view_permute(view, axes.as_ptr(), view) })
}

macro_rules! rearrangements {
    ($view:ident) => {
        impl $view<'_> {
            /// Keeps that range of an axis.
            pub fn sliced(mut self, axis: usize, range: Range<usize>) -> Result<Self> {
                slice(&mut self.raw, axis, range, 1).map(|()| self)
            }

            /// Keeps each `step`-th index of an axis. A negative step starts from the last.
            pub fn stepped(mut self, axis: usize, step: isize) -> Result<Self> {
                let length = self.shape().get(axis).copied().unwrap_or(0);
                slice(&mut self.raw, axis, 0..length, step).map(|()| self)
            }

            /// The same elements with axis `i` taken from `axes[i]`. Permuting channels-last data by
            /// `[0, 3, 1, 2]` gives the N, C, H, W that convolutions take, without a copy.
            pub fn permuted(mut self, axes: impl AsRef<[usize]>) -> Result<Self> {
                permute(&mut self.raw, axes.as_ref()).map(|()| self)
            }

            /// The same elements in row-major order. If no strides can express that, it is
            /// [`Unsupported`](crate::ErrorKind::Unsupported), and a copy can be reshaped.
            pub fn reshaped(mut self, shape: impl AsRef<[usize]>) -> Result<Self> {
                reshape(&mut self.raw, shape.as_ref()).map(|()| self)
            }
        }
    };
}

rearrangements!(View);
rearrangements!(ViewMut);

impl ViewMut<'_> {
    /// Copies a view of the same dtype and shape.
    pub fn copy_from<'a>(&mut self, source: impl Into<View<'a>>) -> Result<()> {
        let source = source.into();
        // SAFETY: both are borrowed for the call, and `self` exclusively.
        check(unsafe {
            let status = sys::tenon_view_copy(ptr::null(), &source.raw, &self.raw);
            settle_bools(&self.raw);
            status
        })
    }

    /// Sets every element.
    pub fn fill<T: Element>(&mut self, value: T) -> Result<()> {
        // SAFETY: both are borrowed for the call, and `self` exclusively.
        check(unsafe { sys::tenon_view_fill(ptr::null(), &self.raw, &View::scalar(&value).raw) })
    }
}

impl Tensor {
    /// Joins views along an axis.
    pub fn concat(views: &[View<'_>], axis: usize) -> Result<Self> {
        let (parts, axis) = (View::raw_array(views), axis.try_into().unwrap_or(i32::MAX));
        // SAFETY: the views are borrowed for the call, which makes a tensor.
        unsafe {
            Self::create(|out| sys::tenon_tensor_concat(ptr::null(), parts, views.len(), axis, out))
        }
    }
}
