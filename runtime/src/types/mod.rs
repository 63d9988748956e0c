//! The Rust types that kernels work with, and how each describes itself to the runtime.

mod capture;
mod fold;
mod mode;
mod number;
#[allow(missing_docs, reason = "only the macros reach it")]
pub mod operators;
mod pairs;
mod private_copy;
mod scalars;
mod value;

pub(crate) use capture::gathered_words;
pub use capture::{Arguments, Capture, KernelStructsMustNotImplementDeref, Kind, Type};
pub use fold::{All, Any, BitAnd, BitOr, BitXor, Fold, Max, MaxLoc, Min, MinLoc, Prod, Sum};
pub use mode::{Aligned, Mode};
pub(crate) use mode::{Treatment, UnitStride};
pub use number::{Integer, Number, Primitive, Real, shown};
pub(crate) use private_copy::{Mirrored, PrivateCopy};
pub use value::{Element, Value};
pub(crate) use value::{for_tuples, zeros};
