//! Tensors that own their memory.

use std::{fmt, ptr, slice};

use tenon_sys as sys;

use crate::dtype::check_bools;
use crate::error::check;
use crate::handle::Handle;
use crate::shape::raw_shape;
use crate::{Context, DType, Element, Error, Result, Shape, View, ViewMut};

/// A dense, row-major tensor. It outlives whatever made it.
///
/// The constructors here use the default context's memory; [`Context::zeros`] uses another's.
pub struct Tensor {
    raw: sys::tenon_view,
    dtype: DType,
    pub(crate) handle: Handle<sys::tenon_tensor>,
}

// SAFETY: no other handle shares the memory, and C can release it on any thread.
unsafe impl Send for Tensor {}
// SAFETY: a shared reference can only read.
unsafe impl Sync for Tensor {}

impl Tensor {
    /// A tensor of zeros.
    pub fn zeros(dtype: DType, shape: impl AsRef<[usize]>) -> Result<Self> {
        Context::default().zeros(dtype, shape)
    }

    /// A copy of row-major elements.
    pub fn from_slice<T: Element>(data: &[T], shape: impl AsRef<[usize]>) -> Result<Self> {
        Self::from_view(View::new(data, shape)?)
    }

    /// A copy of any view.
    pub fn from_view(view: View<'_>) -> Result<Self> {
        Context::default().copy(view)
    }

    /// A copy of row-major elements in this machine's byte order, which need no alignment.
    pub fn from_bytes(dtype: DType, shape: impl AsRef<[usize]>, bytes: &[u8]) -> Result<Self> {
        let (shape, actual) = (shape.as_ref(), bytes.len());
        let size = dtype.bytes(shape.iter().fold(1usize, |count, &dim| count.saturating_mul(dim)));
        if size != actual {
            let message = format!("expected {size} bytes for {dtype} {shape:?}, got {actual}");
            return Err(Error::invalid(message));
        }
        if dtype == DType::Bool {
            check_bools(bytes)?;
        }
        let tensor = Self::zeros(dtype, shape)?;
        if size != 0 {
            // SAFETY: the new tensor has `size` bytes that nothing else refers to.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), tensor.start(), size) };
        }
        Ok(tensor)
    }

    /// Decodes a serialised ONNX TensorProto: the contents of a `.pb` file.
    pub fn from_onnx(bytes: &[u8]) -> Result<Self> {
        let (data, size) = (bytes.as_ptr().cast(), bytes.len());
        // SAFETY: the bytes are borrowed for the call, which makes a tensor.
        unsafe { Self::create(|out| sys::tenon_tensor_from_onnx(ptr::null(), data, size, out)) }
    }

    /// The contents of a `.npy` file. A dtype that NumPy lacks becomes f32.
    pub fn to_npy(&self) -> Result<Vec<u8>> {
        // SAFETY: the call makes a tensor.
        let file = unsafe {
            Self::create(|out| sys::tenon_tensor_to_npy(ptr::null(), self.handle.get(), out))
        }?;
        Ok(file.as_bytes().to_vec())
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The dimensions.
    pub fn shape(&self) -> Shape {
        Shape::of(&self.raw)
    }

    /// The tensor as an input.
    pub fn view(&self) -> View<'_> {
        // SAFETY: the memory lives, unchanged, for as long as `self` is borrowed.
        unsafe { View::from_raw(self.raw) }
    }

    /// The tensor as an output.
    pub fn view_mut(&mut self) -> ViewMut<'_> {
        let mut raw = self.raw;
        if self.dtype == DType::Bool {
            // Bools are settled up to `size`, and the spare bytes may be uninitialised.
            raw.size = raw.offset + self.shape().element_count();
        }
        // SAFETY: the memory is the view's alone for as long as `self` is borrowed.
        unsafe { ViewMut::from_raw(raw) }
    }

    /// The elements, if `T` is their type.
    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        self.view().as_slice()
    }

    /// The elements for writing, if `T` is their type.
    pub fn as_mut_slice<T: Element>(&mut self) -> Result<&mut [T]> {
        match self.as_slice::<T>()?.len() {
            0 => Ok(&mut []),
            // SAFETY: `as_slice` has checked these elements, and `self` is borrowed exclusively.
            count => Ok(unsafe { slice::from_raw_parts_mut(self.start().cast(), count) }),
        }
    }

    /// The elements in this machine's byte order.
    pub fn as_bytes(&self) -> &[u8] {
        self.view().as_bytes().expect("a tensor is dense")
    }

    fn start(&self) -> *mut u8 {
        self.raw.data.cast::<u8>().wrapping_add(self.raw.offset)
    }

    /// # Safety
    /// `create` stores null or a new tensor.
    pub(crate) unsafe fn create(
        create: impl FnOnce(*mut *mut sys::tenon_tensor) -> sys::tenon_status,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let handle = unsafe { Handle::create(sys::tenon_tensor_release, create) }?;
        let mut raw = sys::tenon_view::default();
        // SAFETY: the handle is live.
        check(unsafe { sys::tenon_tensor_view(handle.get(), &mut raw) })?;
        Ok(Self { raw, dtype: DType::from_raw(raw.dtype)?, handle })
    }
}

impl Context {
    /// A tensor of zeros in this context's memory.
    pub fn zeros(&self, dtype: DType, shape: impl AsRef<[usize]>) -> Result<Tensor> {
        let (rank, shape) = raw_shape(shape.as_ref().iter().copied().map(Some))?;
        // SAFETY: `shape` has `rank` dimensions, and the call makes a tensor.
        unsafe {
            Tensor::create(|out| {
                sys::tenon_tensor_create(self.raw(), dtype as i32, rank, shape.as_ptr(), out)
            })
        }
    }

    /// A dense copy of a view in this context's memory.
    pub fn copy(&self, view: View<'_>) -> Result<Tensor> {
        // SAFETY: the view is borrowed for the call, which makes a tensor.
        unsafe { Tensor::create(|out| sys::tenon_tensor_from_view(self.raw(), &view.raw, out)) }
    }
}

impl<'a> From<&'a Tensor> for View<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        tensor.view()
    }
}

impl<'a> From<&'a mut Tensor> for ViewMut<'a> {
    fn from(tensor: &'a mut Tensor) -> Self {
        tensor.view_mut()
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.dtype, self.shape())
    }
}
