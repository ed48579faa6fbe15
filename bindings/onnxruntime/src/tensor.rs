//! A dense tensor, and whatever keeps its memory.

use std::any::Any;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use ort_sys::OrtAllocator;
use tenon_sys as sys;

use crate::allocator::{Block, default_allocator};
use crate::memory_info::{CPU, MemoryInfo};
use crate::status::{Error, Result};
use crate::tenon::{Owned, check};

pub struct Tensor {
    pub view: sys::tenon_view,
    pub memory: MemoryInfo,
    _owner: Option<Box<dyn Any>>,
}

// SAFETY: the owner is only ever dropped, and the API leaves races on the elements to its caller.
unsafe impl Send for Tensor {}
// SAFETY: as above.
unsafe impl Sync for Tensor {}

/// A row-major view that lacks only its data.
pub fn layout(dtype: sys::tenon_dtype, shape: &[i64]) -> Result<sys::tenon_view> {
    let mut view = sys::tenon_view { dtype, ..Default::default() };
    if shape.len() > view.shape.len() {
        return Err(Error::unimplemented(format!("a tensor of rank {}", shape.len())));
    }
    // SAFETY: it takes any number.
    let bits = unsafe { sys::tenon_dtype_bits(dtype) };
    if bits == 0 {
        let name = if dtype == 8 { "strings".into() } else { format!("element type {dtype}") };
        return Err(Error::unimplemented(format!("a tensor of {name}")));
    }
    let impossible = || Error::invalid(format!("a tensor cannot have the shape {shape:?}"));
    let mut count = 1i64;
    for (axis, &length) in shape.iter().enumerate().rev() {
        (view.shape[axis], view.strides[axis]) = (length, count);
        count = count.checked_mul(length).filter(|_| length >= 0).ok_or_else(impossible)?;
    }
    let total = usize::try_from(count).ok().and_then(|count| count.checked_mul(bits));
    view.size = total.ok_or_else(impossible)?.div_ceil(8);
    view.rank = shape.len() as i32;
    Ok(view)
}

impl Tensor {
    /// On the caller's memory.
    pub fn around(
        mut view: sys::tenon_view,
        data: *mut c_void,
        size: usize,
        memory: MemoryInfo,
    ) -> Result<Self> {
        let size = if data.is_null() { 0 } else { size };
        if size < view.size {
            let needed = view.size;
            return Err(Error::invalid(format!("the tensor needs {needed} bytes, but has {size}")));
        }
        view.data = data;
        Ok(Self { view, memory, _owner: None })
    }

    pub fn owned_by(self, owner: impl Any) -> Self {
        Self { _owner: Some(Box::new(owner)), ..self }
    }

    pub unsafe fn allocate(allocator: *mut OrtAllocator, view: sys::tenon_view) -> Result<Self> {
        // SAFETY: the allocator outlives the tensor, and the view came from `layout`.
        unsafe {
            if allocator == default_allocator() {
                // Tenon's own have the spare bytes that save a copy.
                let (rank, shape) = (view.rank, view.shape.as_ptr());
                return Self::adopt(|out| {
                    sys::tenon_tensor_create(ptr::null(), view.dtype, rank, shape, out)
                });
            }
            let block = Block::new(allocator, view.size)?;
            Ok(Self::around(view, block.data, view.size, CPU)?.owned_by(block))
        }
    }

    /// # Safety
    /// `create` stores null or a new tensor.
    pub unsafe fn adopt(
        create: impl FnOnce(*mut *mut sys::tenon_tensor) -> sys::tenon_status,
    ) -> Result<Self> {
        let mut view = sys::tenon_view::default();
        // SAFETY: the caller's promise.
        unsafe {
            let owner = Owned::new(sys::tenon_tensor_release, create)?;
            check(sys::tenon_tensor_view(owner.raw(), &mut view))?;
            Ok(Self { view, memory: CPU, _owner: Some(Box::new(owner)) })
        }
    }

    /// # Safety
    /// The view's memory is live.
    pub unsafe fn copy_of(view: &sys::tenon_view) -> Result<Arc<Self>> {
        // SAFETY: the caller's promise.
        unsafe { Self::adopt(|out| sys::tenon_tensor_from_view(ptr::null(), view, out)) }
            .map(Arc::new)
    }

    pub fn shape(&self) -> &[i64] {
        &self.view.shape[..self.view.rank as usize]
    }

    pub fn data(&self) -> *mut c_void {
        self.view.data.wrapping_byte_add(self.view.offset)
    }

    /// Without any spare ones.
    pub fn bytes(&self) -> usize {
        layout(self.view.dtype, self.shape()).map_or(0, |dense| dense.size)
    }

    fn addresses(&self) -> Range<usize> {
        self.data().addr()..self.data().addr() + self.bytes()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.addresses(), other.addresses());
        ours.start < theirs.end && theirs.start < ours.end
    }
}
