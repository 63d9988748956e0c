//! The Rust types that kernels work with, and how each describes itself to the runtime.

mod capture;
mod number;
mod value;

pub use capture::{Arguments, Capture, KernelStructsMustNotImplementDeref, Kind, Mode, Type};
pub(crate) use capture::{UnitStride, gathered_words};
pub use number::{Integer, Number, Primitive, Real};
pub use value::{Element, Value};
pub(crate) use value::{for_tuples, zeros};
