//! Borrowed, read-only tensors.

use std::marker::PhantomData;
use std::ptr::NonNull;
use std::{fmt, slice};

use tenon_sys as sys;

use crate::dtype::check_bools;
use crate::layout::{dense, dense_strides, strided};
use crate::{DType, Element, Error, Result, Shape};

/// A tensor in someone else's memory, with any strides.
///
/// It cannot outlive that memory:
///
/// ```compile_fail,E0505
/// let data = vec![1f32, 2.0];
/// let view = tenon::View::new(&data, [2]).unwrap();
/// drop(data);
/// view.shape();
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct View<'a> {
    // All `size` bytes are borrowed for 'a, and every element is aligned and lies within them.
    pub(crate) raw: sys::tenon_view,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: a View is a shared slice of plain numbers.
unsafe impl Send for View<'_> {}
// SAFETY: as for Send.
unsafe impl Sync for View<'_> {}

impl<'a> View<'a> {
    /// A row-major view of exactly the elements in `data`.
    pub fn new<T: Element>(data: &'a [T], shape: impl AsRef<[usize]>) -> Result<Self> {
        let raw = dense::<T>(NonNull::from(data), shape.as_ref())?;
        Ok(Self { raw, borrow: PhantomData })
    }

    /// A view whose element at index zero is `data[offset]`. Strides count elements, and may be
    /// zero or negative. If `data` goes on for 64 bytes past the last element, no kernel needs a
    /// padded copy.
    pub fn strided<T: Element>(
        data: &'a [T],
        shape: impl AsRef<[usize]>,
        strides: impl AsRef<[isize]>,
        offset: usize,
    ) -> Result<Self> {
        let raw = strided::<T>(NonNull::from(data), shape.as_ref(), strides.as_ref(), offset)?;
        Ok(Self { raw, borrow: PhantomData })
    }

    /// A view of rank 0.
    pub fn scalar<T: Element>(value: &'a T) -> Self {
        Self::new(slice::from_ref(value), []).expect("one element fills a scalar")
    }

    /// Stands in a list of inputs for one that is optional and left out, or is an op's constant.
    pub fn absent() -> Self {
        Self { raw: Default::default(), borrow: PhantomData }
    }

    /// The type of the elements, or `None` if the view is [absent](Self::absent).
    pub fn dtype(&self) -> Option<DType> {
        DType::from_raw(self.raw.dtype).ok()
    }

    /// The dimensions.
    pub fn shape(&self) -> Shape {
        Shape::of(&self.raw)
    }

    /// The distance between neighbours on each axis, in elements.
    pub fn strides(&self) -> impl ExactSizeIterator<Item = isize> + use<> {
        self.raw.strides.into_iter().take(self.raw.rank as usize).map(|stride| stride as isize)
    }

    /// The elements of a row-major view without gaps, whose dtype must be `T`'s.
    pub fn as_slice<T: Element>(&self) -> Result<&'a [T]> {
        if self.raw.dtype != T::DTYPE as i32 {
            let actual = self.dtype().map_or("nothing", DType::name);
            return Err(Error::invalid(format!("expected {}, got {actual}", T::DTYPE)));
        }
        let bytes = self.as_bytes()?;
        if T::DTYPE == DType::Bool {
            check_bools(bytes)?;
        }
        if bytes.is_empty() {
            return Ok(&[]);
        }
        // SAFETY: the bytes are aligned elements of T, for which only a bool could be invalid.
        Ok(unsafe { slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len() / size_of::<T>()) })
    }

    /// The bytes of a row-major view without gaps, in this machine's order.
    pub fn as_bytes(&self) -> Result<&'a [u8]> {
        let shape = self.shape();
        let size = self.dtype().map_or(0, |dtype| dtype.bytes(shape.element_count()));
        if size == 0 {
            return Ok(&[]);
        }
        let mut axes = shape.iter().zip(self.strides()).zip(dense_strides(&shape));
        if !axes.all(|((&dim, stride), dense)| dim == 1 || stride == dense) {
            return Err(Error::invalid(format!("expected a dense, row-major view, got {self:?}")));
        }
        // SAFETY: the elements are borrowed for 'a, and being dense they fill these bytes.
        Ok(unsafe { slice::from_raw_parts(self.raw.data.cast::<u8>().add(self.raw.offset), size) })
    }

    /// # Safety
    /// `raw` is valid, and nothing writes to its bytes during `'a`.
    pub(crate) unsafe fn from_raw(raw: sys::tenon_view) -> Self {
        Self { raw, borrow: PhantomData }
    }

    pub(crate) fn raw_array(views: &[Self]) -> *const sys::tenon_view {
        views.as_ptr().cast()
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(dtype) = self.dtype() else { return f.write_str("absent") };
        write!(f, "{dtype} {:?} with strides {:?}", self.shape(), Vec::from_iter(self.strides()))
    }
}
