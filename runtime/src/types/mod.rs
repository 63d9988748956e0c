//! The Rust types that kernels work with, and how each describes itself to the runtime.

mod capture;
mod mode;
mod number;
mod scalars;
mod value;

pub(crate) use capture::gathered_words;
pub use capture::{Arguments, Capture, KernelStructsMustNotImplementDeref, Kind, Type};
pub(crate) use mode::UnitStride;
pub use mode::{Berth, Mode};
pub use number::{Integer, Number, Primitive, Real};
pub use value::{Element, Value};
pub(crate) use value::{for_tuples, zeros};
