//! What Einkorn's GPU backends share.
//!
//! Every pattern is lowered once, from the kernel IR to a work-group [`code::Program`]. The printers turn a program
//! into source text. A backend is then a [`Driver`]: devices, buffers, compile and launch.

pub mod code;
mod driver;
pub mod print;

pub use driver::{Arguments, Driver, Mailbox, Target};
