//! The Rust types that kernels work with, and how each describes itself to the runtime.

mod capture;
mod chosen;
pub mod comparison;
mod compound;
mod fold;
mod lists;
mod mode;
mod number;
pub mod operators;
mod ordering;
mod pairs;
mod phantom;
mod private_copy;
mod result;
mod samples;
mod scalars;
mod sharing;
mod tags;
mod value;

pub(crate) use capture::gathered_words;
pub use capture::{Arguments, Capture, HoldsViews, KernelStructsMustNotImplementDeref};
pub use capture::{field_type, field_words, total_words};
pub use chosen::Chosen;
pub(crate) use compound::for_tuples;
pub use einkorn_front::{Comparer, Kind, Type};
pub use fold::{All, Any, BitAnd, BitOr, BitXor, Fold, Max, MaxLoc, Min, MinLoc, Prod, Sum};
pub use mode::{Aligned, Mode};
pub(crate) use mode::{Heap, Treatment};
pub use number::{Integer, Number, Primitive, Product, Real};
pub(crate) use private_copy::{Mirrored, PrivateCopy};
pub(crate) use samples::sample_pairs;
pub use sharing::{exchange_enum, exchange_scalar, lock_enum};
pub use tags::{Tags, field_layout};
pub(crate) use value::{DerivedOrd, zeros};
pub use value::{
    Element, Exchange, HasIntegerRepr, OnlyNumbers, Survey, Unmarked, Value, element_field, shown, value_field_type,
};
