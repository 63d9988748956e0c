//! Errors that a backend returns.

use abi_stable::StableAbi;
use abi_stable::std_types::RString;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The result of a call to a backend.
pub type Result<T = ()> = std::result::Result<T, Failure>;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, StableAbi)]
#[repr(u8)]
pub enum FailureKind {
    /// The driver or the device is missing. The message gives the remedy.
    Unavailable,
    /// The device cannot do this. Nothing has run.
    Unsupported,
    /// The host or the device cannot hold an allocation.
    OutOfMemory,
    /// A compile failed, or the backend panicked. The device can still be used.
    Device,
    /// The device has stopped working for good. The runtime repeats this failure, and asks for no more work.
    Lost,
}

/// An error from a backend, with a message for the user.
#[derive(Clone, Debug, StableAbi)]
#[repr(C)]
pub struct Failure {
    kind: FailureKind,
    message: RString,
}

impl Failure {
    /// A failure of any kind. The message should name the cause and the remedy, in one line.
    pub fn new(kind: FailureKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string().into() }
    }

    /// A failure of the kind [`FailureKind::Unavailable`].
    pub fn unavailable(message: impl fmt::Display) -> Self {
        Self::new(FailureKind::Unavailable, message)
    }

    /// A failure of the kind [`FailureKind::Unsupported`].
    pub fn unsupported(message: impl fmt::Display) -> Self {
        Self::new(FailureKind::Unsupported, message)
    }

    /// A failure of the kind [`FailureKind::OutOfMemory`].
    pub fn out_of_memory(message: impl fmt::Display) -> Self {
        Self::new(FailureKind::OutOfMemory, message)
    }

    /// A failure of the kind [`FailureKind::Device`].
    pub fn device(message: impl fmt::Display) -> Self {
        Self::new(FailureKind::Device, message)
    }

    /// A failure of the kind [`FailureKind::Lost`].
    pub fn lost(message: impl fmt::Display) -> Self {
        Self::new(FailureKind::Lost, message)
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> FailureKind {
        self.kind
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

/// Turns a panic into a failure, as nothing may unwind across the ABI.
pub(crate) fn guard<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        Err(Failure::device(format_args!("the backend panicked: {}", text.unwrap_or("no message"))))
    })
}
