//! Borrowed tensors that Tenon writes to.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::{fmt, slice};

use tenon_sys as sys;

use crate::layout::{dense, strided};
use crate::{Element, Result, Shape, View};

/// An output in the caller's memory, with any strides that keep its elements apart.
///
/// It borrows the whole slice exclusively, so an output cannot alias an input:
///
/// ```compile_fail,E0502
/// use tenon::{View, ViewMut, ops};
///
/// let mut data = [1f32, 2.0];
/// let input = View::new(&data, [2]).unwrap();
/// ops::relayout(input, ViewMut::new(&mut data, [2]).unwrap()).unwrap();
/// ```
#[repr(transparent)]
pub struct ViewMut<'a> {
    // As in View, but the borrow is exclusive.
    pub(crate) raw: sys::tenon_view,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: a ViewMut is an exclusive slice of plain numbers.
unsafe impl Send for ViewMut<'_> {}
// SAFETY: a shared reference to it can only read.
unsafe impl Sync for ViewMut<'_> {}

impl<'a> ViewMut<'a> {
    /// A row-major view of exactly the elements in `data`.
    pub fn new<T: Element>(data: &'a mut [T], shape: impl AsRef<[usize]>) -> Result<Self> {
        let raw = dense::<T>(NonNull::from(data), shape.as_ref())?;
        Ok(Self { raw, borrow: PhantomData })
    }

    /// Room for an output whose shape depends on the data, which costs nothing until it is written.
    ///
    /// # Safety
    /// Nothing is read from it until a run has succeeded, and has given it its real shape.
    pub(crate) unsafe fn unwritten<T: Element>(owner: &'a mut Vec<T>, most: Shape) -> Result<Self> {
        let count = most.element_count();
        owner.reserve_exact(count);
        let room = NonNull::from(owner.spare_capacity_mut()).cast();
        Ok(Self {
            raw: dense::<T>(NonNull::slice_from_raw_parts(room, count), &most)?,
            borrow: PhantomData,
        })
    }

    /// As [`View::strided`]. What lies between the elements is left alone.
    pub fn strided<T: Element>(
        data: &'a mut [T],
        shape: impl AsRef<[usize]>,
        strides: impl AsRef<[isize]>,
        offset: usize,
    ) -> Result<Self> {
        let raw = strided::<T>(NonNull::from(data), shape.as_ref(), strides.as_ref(), offset)?;
        Ok(Self { raw, borrow: PhantomData })
    }

    /// The dimensions. A run sets them where they depend on the data, as NonZero's do.
    pub fn shape(&self) -> Shape {
        Shape::of(&self.raw)
    }

    /// The same elements, for reading.
    pub fn view(&self) -> View<'_> {
        // SAFETY: nothing can write while `self` is borrowed.
        unsafe { View::from_raw(self.raw) }
    }

    /// The elements of a row-major view without gaps, whose dtype must be `T`'s.
    pub fn as_mut_slice<T: Element>(&mut self) -> Result<&mut [T]> {
        let start = self.raw.data.cast::<u8>().wrapping_add(self.raw.offset);
        match self.view().as_slice::<T>()?.len() {
            0 => Ok(&mut []),
            // SAFETY: `as_slice` has checked these elements, and `self` is borrowed exclusively.
            count => Ok(unsafe { slice::from_raw_parts_mut(start.cast(), count) }),
        }
    }

    /// A shorter loan, for a call that takes its view by value.
    pub fn reborrow(&mut self) -> ViewMut<'_> {
        ViewMut { raw: self.raw, borrow: PhantomData }
    }

    /// # Safety
    /// `raw` is valid, and nothing else uses its bytes during `'a`.
    pub(crate) unsafe fn from_raw(raw: sys::tenon_view) -> Self {
        Self { raw, borrow: PhantomData }
    }

    pub(crate) fn raw_array(views: &[Self]) -> *const sys::tenon_view {
        views.as_ptr().cast()
    }
}

impl fmt::Debug for ViewMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

/// Makes each bool that C wrote 0 or 1, so that soundness does not rest on every kernel and file.
///
/// # Safety
/// `view` is that of a live [`ViewMut`].
pub(crate) unsafe fn settle_bools(view: &sys::tenon_view) {
    if view.dtype == sys::TENON_BOOL && view.size != 0 {
        // SAFETY: the caller's promise.
        let bytes = unsafe { slice::from_raw_parts_mut(view.data.cast::<u8>(), view.size) };
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
}
