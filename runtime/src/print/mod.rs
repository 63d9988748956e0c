//! `println!` and its kin inside kernels.
//!
//! Text never leaves the host. A native body formats and writes at once. A device kernel only appends the numbers to a
//! buffer of records, which the host formats after its next wait. Both run the `write!` that rustc compiled from the
//! user's format, so the text is the same.

mod format;
mod records;
mod stream;

pub use format::Format;
pub(crate) use format::append;
pub(crate) use records::{join, register, replay};
pub use stream::Stream;
#[cfg(windows)]
pub(crate) use stream::warn_alone;
pub(crate) use stream::{flush_program_output, warn};
