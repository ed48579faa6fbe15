//! Sharing tensors with other libraries, without a copy, through DLPack 1.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr;

use tenon_sys as sys;

use crate::error::check;
use crate::{Result, Tensor, View};

/// Owns a `DLManagedTensorVersioned`, and calls its deleter when dropped.
#[derive(Debug)]
pub struct DlPack(*mut sys::DLManagedTensorVersioned);

impl DlPack {
    /// Takes over another library's tensor.
    ///
    /// # Safety
    /// It is a valid `DLManagedTensorVersioned` whose deleter nobody else calls. Nothing writes to
    /// the bytes that its elements span while a [`view`](Self::view) of it lives.
    pub unsafe fn from_raw(managed: *mut c_void) -> Self {
        Self(managed.cast())
    }

    /// Hands the `DLManagedTensorVersioned` over, with the duty to call its deleter.
    pub fn into_raw(self) -> *mut c_void {
        ManuallyDrop::new(self).0.cast()
    }

    /// Its elements, if they are in CPU memory and of a dtype that Tenon has.
    pub fn view(&self) -> Result<View<'_>> {
        let mut raw = sys::tenon_view::default();
        // SAFETY: the tensor is valid.
        check(unsafe { sys::tenon_view_from_dlpack(self.0, &mut raw) })?;
        // SAFETY: the call has checked the view, whose memory lives as long as `self`.
        Ok(unsafe { View::from_raw(raw) })
    }
}

impl Drop for DlPack {
    fn drop(&mut self) {
        // SAFETY: this is its one owner.
        unsafe { sys::tenon_dlpack_release(self.0) };
    }
}

impl TryFrom<Tensor> for DlPack {
    /// The tensor comes back if DLPack has no type for it.
    type Error = (crate::Error, Box<Tensor>);

    fn try_from(mut tensor: Tensor) -> Result<Self, Self::Error> {
        let mut managed = ptr::null_mut();
        // SAFETY: the handle is live, and is forgotten below if the call has released it.
        let status =
            unsafe { sys::tenon_tensor_into_dlpack(tensor.handle.get_mut(), &mut managed) };
        let tensor = ManuallyDrop::new(tensor);
        check(status)
            .map(|()| Self(managed))
            .map_err(|error| (error, ManuallyDrop::into_inner(tensor).into()))
    }
}
