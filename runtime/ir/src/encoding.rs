//! Kernels as bytes.

use crate::Kernel;

/// The first byte of an encoded kernel. It changes only if a struct gains a field.
const FORMAT: u8 = 1;

/// Why bytes do not hold a usable kernel.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IrError {
    #[error("the kernel uses IR that this backend does not know ({0}); upgrade the backend's plugin")]
    Unknown(String),
    #[error("the kernel's IR is invalid: {0}")]
    Invalid(&'static str),
}

impl Kernel {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![FORMAT]).expect("a vector takes any number of bytes")
    }

    /// Reads and validates a kernel.
    pub fn decode(bytes: &[u8]) -> Result<Self, IrError> {
        let kernel: Self = match bytes {
            [FORMAT, rest @ ..] => postcard::from_bytes(rest).map_err(|error| IrError::Unknown(error.to_string()))?,
            [format, ..] => return Err(IrError::Unknown(format!("format {format}"))),
            [] => return Err(IrError::Invalid("it is empty")),
        };
        kernel.validate()?;
        Ok(kernel)
    }
}
