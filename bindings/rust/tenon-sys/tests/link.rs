//! The bindings and the linked archive agree.

use std::ffi::CStr;
use std::ptr;

use tenon_sys::*;

#[test]
fn versions_agree() {
    // SAFETY: the call has no preconditions.
    assert_eq!(unsafe { tenon_version() }, TENON_VERSION);
    let version = format!("{TENON_VERSION_MAJOR}.{TENON_VERSION_MINOR}.{TENON_VERSION_PATCH}");
    assert_eq!(version, env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_view_crosses_intact() {
    let (mut tensor, mut view) = (ptr::null_mut(), tenon_view::default());
    // SAFETY: the shape has two dimensions, and the tensor is released once, after its last use.
    unsafe {
        let status = tenon_tensor_create(ptr::null(), TENON_I16, 2, [3, 5].as_ptr(), &mut tensor);
        assert_eq!(status, TENON_OK);
        assert_eq!(tenon_tensor_view(tensor, &mut view), TENON_OK);
        tenon_tensor_release(tensor);
    }
    assert_eq!((view.dtype, view.rank), (TENON_I16, 2));
    assert_eq!((&view.shape[..2], &view.strides[..2]), (&[3, 5][..], &[5, 1][..]));
}

#[test]
fn a_null_handle_is_an_error() {
    // SAFETY: every call checks its handle, and the message lives until the next failure.
    let (status, message) = unsafe {
        (tenon_runner_run(ptr::null_mut(), ptr::null(), 0), CStr::from_ptr(tenon_last_error()))
    };
    assert_eq!(status, TENON_INVALID);
    assert!(message.to_string_lossy().contains("NULL"), "{message:?}");
}
