//! What Einkorn's GPU backends share.
//!
//! Every pattern is lowered once, from the kernel IR to a work-group [`code::Program`]. The printers turn a program
//! into source text. A backend is then a [`Driver`] (devices, buffers, compile and launch), which [`open`] turns into an
//! execution space.

mod analysis;
mod buffer;
pub mod code;
mod control;
mod dispatch;
mod driver;
mod engine;
#[cfg(test)]
mod fuzz;
mod graphs;
mod lower;
mod memory;
mod overwrite;
mod plan;
pub mod print;
mod scheduling;
mod space;
mod spill;
mod staging;
mod transfer;
mod transfer_kernels;
mod variants;

pub use driver::{Arguments, Byte, Driver, EventCalls, GraphCalls, Handles, Pinned, PinningCalls, Target};
pub use space::open;
pub use staging::copy_in_parallel;

/// For IR that is newer than this crate. The ABI turns the panic into the launch's error.
fn unknown(ir: impl std::fmt::Debug) -> ! {
    panic!("{}", einkorn_ir::IrError::Unknown(format!("{ir:?}")))
}
