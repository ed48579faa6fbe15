//! Errors, which C holds as `OrtStatus`.

use std::ffi::CString;
use std::ptr;

use ort_sys::{OrtApi, OrtErrorCode, OrtStatus, OrtStatusPtr};

use crate::pointers::*;
use crate::table::*;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone)]
pub struct Error {
    pub code: OrtErrorCode,
    pub message: CString,
}

impl Handle for OrtStatus {
    type Object = Error;
}

impl Error {
    pub fn new(code: OrtErrorCode, message: impl AsRef<str>) -> Self {
        let message = CString::new(message.as_ref().replace('\0', "\\0")).unwrap_or_default();
        Self { code, message }
    }

    pub fn invalid(message: impl AsRef<str>) -> Self {
        Self::new(OrtErrorCode::ORT_INVALID_ARGUMENT, message)
    }

    pub fn unimplemented(what: impl AsRef<str>) -> Self {
        let message = format!("{} is not implemented by Tenon", what.as_ref());
        Self::new(OrtErrorCode::ORT_NOT_IMPLEMENTED, message)
    }
}

pub fn into_status(result: Result<()>) -> OrtStatusPtr {
    OrtStatusPtr(result.err().map_or(ptr::null_mut(), new_handle))
}

pub fn install(api: &mut OrtApi) {
    // SAFETY: see the crate's documentation.
    unsafe {
        api.CreateStatus.set(|code, message| {
            Err(Error { code, message: text(message).unwrap_or_default().to_owned() })
        });
        api.GetErrorCode.set(|status| get(status).map_or(OrtErrorCode::ORT_OK, |error| error.code));
        api.GetErrorMessage.set(|status| get(status).map_or(c"", |error| &error.message).as_ptr());
        api.ReleaseStatus.set(|status| {
            if !REFUSALS.as_ptr_range().contains(&status.cast_const().cast()) {
                release(status);
            }
        });
    }
}
