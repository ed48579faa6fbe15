//! The pointers that entries are given. Null is an error; the rest is the caller's promise.

use std::any::type_name;
use std::ffi::{CStr, c_char};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ort_sys::os_char;

use crate::status::{Error, Result};

/// An opaque type of the API, and what it points to.
pub trait Handle {
    type Object;
}

fn null<T>() -> Error {
    let name = type_name::<T>().rsplit(':').next().unwrap_or_default();
    Error::invalid(format!("a pointer to {name} is null"))
}

pub fn new_handle<H: Handle>(object: H::Object) -> *mut H {
    Box::into_raw(Box::new(object)).cast()
}

pub unsafe fn get<'a, H: Handle>(handle: *const H) -> Result<&'a H::Object> {
    // SAFETY: it is live, and came from `new_handle` or `lend`.
    unsafe { handle.cast::<H::Object>().as_ref() }.ok_or_else(null::<H>)
}

pub unsafe fn get_mut<'a, H: Handle>(handle: *mut H) -> Result<&'a mut H::Object> {
    // SAFETY: as above, and no other thread uses it.
    unsafe { handle.cast::<H::Object>().as_mut() }.ok_or_else(null::<H>)
}

pub unsafe fn release<H: Handle>(handle: *mut H) {
    if !handle.is_null() {
        // SAFETY: it came from `new_handle`, and is released once.
        drop(unsafe { Box::from_raw(handle.cast::<H::Object>()) });
    }
}

pub unsafe fn put<T>(out: *mut T, value: T) -> Result<()> {
    if out.is_null() {
        return Err(Error::invalid("the pointer for a result is null"));
    }
    // SAFETY: it has room for one.
    unsafe { out.write(value) };
    Ok(())
}

/// Hands over an object, for the caller to release.
pub unsafe fn give<H: Handle>(out: *mut *mut H, object: H::Object) -> Result<()> {
    let handle = new_handle(object);
    // SAFETY: as for `put`.
    unsafe { put(out, handle).inspect_err(|_| release(handle)) }
}

/// Hands out an object that lasts as long as its owner.
pub unsafe fn lend<H: Handle>(out: *mut *const H, object: Option<&H::Object>) -> Result<()> {
    // SAFETY: as for `put`.
    unsafe { put(out, object.map_or(std::ptr::null(), |found| std::ptr::from_ref(found).cast())) }
}

pub unsafe fn array<'a, T>(data: *const T, count: usize) -> Result<&'a [T]> {
    match (count, data.is_null()) {
        (0, _) => Ok(&[]),
        (_, true) => Err(Error::invalid(format!("an array of {count} elements is null"))),
        // SAFETY: it has that many.
        _ => Ok(unsafe { std::slice::from_raw_parts(data, count) }),
    }
}

/// Writes as many of the values as there is room for.
pub unsafe fn fill<T>(out: *mut T, room: usize, values: impl IntoIterator<Item = T>) -> Result<()> {
    let mut numbered = values.into_iter().take(room).enumerate();
    // SAFETY: it has that room. A null one fails at the first.
    numbered.try_for_each(|(index, value)| unsafe { put(out.wrapping_add(index), value) })
}

pub unsafe fn text<'a>(text: *const c_char) -> Result<&'a CStr> {
    if text.is_null() {
        return Err(Error::invalid("a string is null"));
    }
    // SAFETY: it ends in NUL.
    Ok(unsafe { CStr::from_ptr(text) })
}

#[cfg(unix)]
pub unsafe fn path(path: *const os_char) -> Result<PathBuf> {
    use std::os::unix::ffi::OsStrExt;
    // SAFETY: it ends in NUL.
    Ok(std::ffi::OsStr::from_bytes(unsafe { text(path) }?.to_bytes()).into())
}

#[cfg(windows)]
pub unsafe fn path(path: *const os_char) -> Result<PathBuf> {
    use std::os::windows::ffi::OsStringExt;
    // SAFETY: it ends in NUL.
    unsafe {
        array(path, 1)?;
        let length = (0..).take_while(|&index| *path.add(index) != 0).count();
        Ok(std::ffi::OsString::from_wide(array(path, length)?).into())
    }
}

pub fn nth<'a, T>(items: &'a [T], index: usize, noun: &str) -> Result<&'a T> {
    let missing = || Error::invalid(format!("there is no {noun} {index} among {}", items.len()));
    items.get(index).ok_or_else(missing)
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
