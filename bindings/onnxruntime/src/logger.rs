//! The caller's logging function. Without one, nothing is printed.

use std::ffi::{CString, c_void};

use ort_sys::{OrtLoggingFunction, OrtLoggingLevel};

#[derive(Clone)]
pub struct Logger {
    pub sink: Option<(OrtLoggingFunction, *mut c_void)>,
    pub id: CString,
    pub least_severity: i32,
}

impl Logger {
    pub fn log(&self, severity: OrtLoggingLevel, message: String) {
        let Some((function, user_data)) = self.sink else { return };
        if severity as i32 >= self.least_severity {
            let message = CString::new(message).unwrap_or_default();
            let (category, place) = (c"tenon".as_ptr(), c"".as_ptr());
            // SAFETY: the caller gave this function with this pointer.
            unsafe {
                function(user_data, severity, category, self.id.as_ptr(), place, message.as_ptr());
            }
        }
    }
}
