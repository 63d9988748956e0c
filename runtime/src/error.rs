//! Errors.

use einkorn_abi::{Failure, FailureKind};
use std::fmt::{self, Display};

/// The result of a call to Einkorn.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A backend, its driver or its device is missing.
    Unavailable,
    /// The device cannot do what was asked. Nothing has run.
    Unsupported,
    /// A shape, a layout, a range or a name is wrong. Nothing has run.
    InvalidArgument,
    /// The host or the device cannot hold an allocation.
    OutOfMemory,
    /// A kernel indexed out of bounds, divided by zero, panicked or lost a print. The views it writes hold unspecified values.
    Fault,
    /// A compile failed, or the backend broke. The space stays usable.
    Device,
    /// The device has stopped working, and its views are gone. Every later call on it fails in the same way.
    DeviceLost,
    /// A file cannot be read or written, or does not hold what it should.
    File,
    /// A solver broke down or did not converge.
    NoSolution,
}

/// An error, whose message names the kernel, the views and the numbers involved.
#[derive(Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// An error of a library that is built on Einkorn.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    pub(crate) fn unsupported(message: impl Display) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(crate) fn from_backend(failure: Failure) -> Self {
        let kind = match failure.kind() {
            FailureKind::Unavailable => ErrorKind::Unavailable,
            FailureKind::Unsupported => ErrorKind::Unsupported,
            FailureKind::OutOfMemory => ErrorKind::OutOfMemory,
            FailureKind::Device => ErrorKind::Device,
            FailureKind::Lost => ErrorKind::DeviceLost,
        };
        Self::new(kind, failure)
    }

    /// Says what was being done.
    pub(crate) fn during(self, task: impl Display) -> Self {
        Self::new(self.kind, format_args!("{task}: {self}"))
    }

    pub(crate) fn in_kernel(self, label: &str) -> Self {
        self.during(format_args!("kernel `{label}`"))
    }
}

/// `main` and `unwrap` print this form, so it is the message too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({:?})", self.message, self.kind)
    }
}
