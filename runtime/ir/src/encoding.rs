//! Kernels as bytes.

use crate::depth::{DEPTH, TOO_DEEP};
use crate::{Kernel, MAX_DEPTH};

/// The first byte of an encoded kernel. It changes only if a struct gains a field.
const FORMAT: u8 = 1;

/// Why bytes do not hold a usable kernel.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IrError {
    /// They come from a newer release, or are no kernel at all.
    #[error("the kernel uses IR that this backend does not know ({0}); upgrade the backend's plugin")]
    Unknown(String),
    /// They hold a kernel that breaks a rule.
    #[error("the kernel's IR is invalid: {0}")]
    Invalid(&'static str),
}

impl Kernel {
    /// The bytes that cross the ABI.
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![FORMAT]).expect("a vector takes any number of bytes")
    }

    /// Reads and validates a kernel. Any bytes are safe to give: the memory and the time are bounded by their number.
    pub fn decode(bytes: &[u8]) -> Result<Self, IrError> {
        let read = match bytes {
            [FORMAT, rest @ ..] => {
                DEPTH.set(0);
                postcard::take_from_bytes::<Self>(rest)
            }
            [format, ..] => return Err(IrError::Unknown(format!("format {format}"))),
            [] => return Err(IrError::Invalid("it is empty")),
        };
        match (read, DEPTH.take()) {
            (Ok((kernel, [])), _) => kernel.validate().map(|()| kernel),
            (Ok((_, rest)), _) => Err(IrError::Unknown(format!("{} bytes after its end", rest.len()))),
            (Err(_), depth) if depth > MAX_DEPTH => Err(IrError::Invalid(TOO_DEEP)),
            (Err(error), _) => Err(IrError::Unknown(error.to_string())),
        }
    }
}
