//! What a kernel's native body calls. Each operation here has a twin in `elaborate`, with the same meaning.
//!
//! Most are inlined only in optimised builds. In debug builds that would copy them, unoptimised, into every kernel.

mod annotation;
mod borrow;
mod cell;
mod data;
mod exchange;
mod habits;
mod library;
pub mod ops;
pub(crate) mod pairwise;
mod primitives;
mod print;
pub(crate) mod quotient;
mod steps;
pub mod team;

pub use annotation::{annotated, stand_in};
pub use borrow::{Writable, copied, shared};
pub use data::{data, item, variable};
pub use print::{print, printed};
pub use steps::{iterate, step_by};

/// The traits whose methods a native body calls.
pub mod traits {
    pub use super::borrow::{NestedCopy as _, NestedMut as _, NestedShared as _, PassedCopy as _, PassedMut as _};
    pub use super::borrow::{NotWritten as _, OuterValue as _, OuterView as _, Written as _};
    pub use super::cell::{ArrayPlace as _, NotIndexed as _};
    pub use super::habits::{Barriers as _, Fetches as _, Ranks as _};
    pub use super::library::{BoolMethods as _, ComplexMethods as _, InclusiveMethods as _, IntegerMethods as _};
    pub use super::library::{NumberMethods as _, OptionMethods as _, RangeMethods as _, RealMethods as _};
    pub use super::primitives::{ArrayPrimitives as _, ComplexPrimitives as _, InclusivePrimitives as _};
    pub use super::primitives::{IntegerPrimitives as _, NumberPrimitives as _, RealPrimitives as _};
}
