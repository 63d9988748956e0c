//! The stable interface between Einkorn's runtime and its backends.
//!
//! A backend implements [`Plugin`] and [`ExecutionSpace`] in plain Rust, and a `cdylib` named
//! `libeinkorn_backend_NAME.so` exports it with [`export_backend!`]. This crate carries those calls across the library
//! boundary through `abi_stable` tables, so the two sides may come from different compilers. The tables of version 1
//! are frozen; each optional method has a table of its own, which is found by name.
//!
//! ```
//! use einkorn_abi::{Device, ExecutionSpace, Failure, Plugin, Result};
//!
//! struct Abacus;
//!
//! impl Plugin for Abacus {
//!     const NAME: &'static str = "abacus";
//!
//!     fn devices() -> Result<Vec<Device>> {
//!         Err(Failure::unavailable("there is no abacus driver; install libabacus"))
//!     }
//!
//!     fn open(index: usize) -> Result<Box<dyn ExecutionSpace>> {
//!         Err(Failure::unavailable(format_args!("there is no abacus {index}")))
//!     }
//! }
//!
//! einkorn_abi::export_backend!(Abacus);
//! ```
//!
//! Einkorn's repository has a guide in `docs/writing-a-backend.md`, and a whole backend in `examples/`.

#![warn(missing_docs)]

mod atomics;
mod data;
mod exported;
mod extensions;
mod failure;
mod imported;
mod launch;
mod library;
mod scheduling;
#[doc(hidden)]
pub mod settings;
mod space;
mod tables;
mod telemetry;

pub use atomics::{AddressSpace, AtomicTable, Quirk, Route, RouteKind};
pub use data::{Buffer, Capabilities, Device, DeviceKind, Fact, KernelId, Region, Shape};
pub use einkorn_ir as ir;
pub use failure::{Failure, FailureKind, Result};
pub use launch::{Dimension, FAULT_TICKETS, Fault, HostTask, Launch, Memory, Slice, Text, ViewArg};
pub use scheduling::{Events, Graphs, PinnedMemory};
pub use space::{Dependency, ExecutionSpace, MAX_DEPENDENCIES, NativeHandles, Plugin, STRIPPED_RANGE};

// What is hidden serves the runtime, which names this crate's exact version, its tests, and `export_backend!`.
#[doc(hidden)]
pub use {extensions::EXTENSIONS, library::Backend};

#[doc(hidden)]
pub mod __export {
    pub use crate::exported::header_of;
    pub use abi_stable::library::LibHeader;
}

/// Makes a [`Plugin`] the backend of this `cdylib`. `einkorn info` shows the version of the package that calls this.
#[macro_export]
macro_rules! export_backend {
    ($plugin:ty) => {
        // `abi_stable`'s own attribute would make each plugin depend on that crate, so its symbol is spelt out.
        #[unsafe(export_name = "_1as_0lib_1header_0root_bmodule_bloader")]
        static EINKORN_BACKEND: $crate::__export::LibHeader = $crate::__export::header_of::<$plugin>();

        // The tables are frozen, so this is a symbol of its own, which the first plugins lack.
        #[unsafe(no_mangle)]
        extern "C" fn einkorn_plugin_version_1() -> *const ::core::ffi::c_char {
            ::core::concat!(::core::env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
        }
    };
}
