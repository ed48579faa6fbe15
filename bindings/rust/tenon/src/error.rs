//! The one place where C's status codes become errors.

use std::fmt;

use tenon_sys as sys;

use crate::{callback, ffi};

/// The result of a call into Tenon.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The argument or file is wrong.
    Invalid,
    /// It is valid, but Tenon cannot run it.
    Unsupported,
    /// No file, input, output, operator or algorithm has that name.
    NotFound,
    /// An allocation failed or would pass the context's memory limit.
    OutOfMemory,
    /// A size is past one of Tenon's limits, or past the workspace limit.
    LimitExceeded,
    /// The caller stopped the work.
    Cancelled,
    /// A fault in Tenon.
    Internal,
    /// The system could not read or write a file.
    Io,
    /// A run passed its deadline.
    DeadlineExceeded,
    /// A pool's queue is full. The same run may succeed later.
    Busy,
}

const KINDS: [(sys::tenon_status, ErrorKind); 8] = [
    (sys::TENON_INVALID, ErrorKind::Invalid),
    (sys::TENON_UNSUPPORTED, ErrorKind::Unsupported),
    (sys::TENON_NOT_FOUND, ErrorKind::NotFound),
    (sys::TENON_OUT_OF_MEMORY, ErrorKind::OutOfMemory),
    (sys::TENON_LIMIT_EXCEEDED, ErrorKind::LimitExceeded),
    (sys::TENON_CANCELLED, ErrorKind::Cancelled),
    (sys::TENON_IO_ERROR, ErrorKind::Io),
    (sys::TENON_DEADLINE_EXCEEDED, ErrorKind::DeadlineExceeded),
];

/// A failure and a message that names its cause. Every handle stays usable after one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause, as `Display` prints it.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn status(&self) -> sys::tenon_status {
        KINDS
            .iter()
            .find(|&&(_, kind)| kind == self.kind)
            .map_or(sys::TENON_INTERNAL, |found| found.0)
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn nul_in(text: impl fmt::Debug) -> Self {
        Self::invalid(format!("{text:?} holds a NUL character"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Ends a C call: converts its status, and resumes a panic that one of its callbacks raised.
pub(crate) fn check(status: sys::tenon_status) -> Result<()> {
    callback::resume_panic();
    if status == sys::TENON_OK {
        return Ok(());
    }
    let kind =
        KINDS.iter().find(|found| found.0 == status).map_or(ErrorKind::Internal, |found| found.1);
    // SAFETY: the message is this thread's, and lives until its next failed call.
    Err(Error::new(kind, unsafe { ffi::copy_text(sys::tenon_last_error()) }))
}
