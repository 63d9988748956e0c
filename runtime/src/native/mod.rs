//! What a kernel's native body calls. Each operation here means the same as its twin in the front end's elaborator.
//!
//! Most are inlined only in optimised builds. In debug builds that would copy them, unoptimised, into every kernel. Those
//! that can fault have `#[track_caller]`, so that the fault names the user's line.

mod captures;
mod checks;
pub mod conventional;
mod counted;
mod facts;
mod intrinsics;
mod library;
pub mod ops;
mod outer_variables;
mod own_operators;
pub(crate) mod pairwise;
mod places;
mod print;
mod receiver;
mod stepped;
pub mod team;

pub use captures::{Received, Writable, copied};
pub use checks::*;
pub use counted::{counted, step_by};
pub use facts::{USIZE, computed, constant, made, number, repeated};
pub use library::{IntoSteps, Source, Standard, Steps};
pub use own_operators::{NoOperator, Operators};
pub use places::*;
pub use print::{print, printed};
pub use receiver::receiver;
pub use stepped::Stepped;

pub mod methods {
    pub use super::captures::{AnyReceived as _, NotWritten as _};
    pub use super::captures::{PassedCopy as _, PassedMut as _, ReusedCopy as _, ReusedRange as _, Written as _};
    pub use super::checks::{AnyDropped as _, Barriers as _, Fetches as _, HasVariants as _, Ranks as _};
    pub use super::checks::{Lines as _, Patterns as _, Subviews as _, Unfit as _, Windows as _};
    pub use super::conventional::{Clone as _, Default as _, From as _, Into as _, Ord as _, PartialOrd as _};
    pub use super::intrinsics::{ArrayIntrinsics as _, ComplexIntrinsics as _, InclusiveIntrinsics as _};
    pub use super::intrinsics::{
        IntegerIntrinsics as _, NumberIntrinsics as _, OptionIntrinsics as _, RealIntrinsics as _,
    };
    pub use super::library::NoSource as _;
    pub use super::library::methods::*;
    pub use super::ops::NoEquality as _;
    pub use super::ops::{
        AnyOperand as _, NumberOperand as _, TwiceNumberOperand as _, TwiceValueOperand as _, ValueOperand as _,
    };
    pub use super::outer_variables::{NestedClosure as _, NestedCopy as _, NestedData as _, NestedMut as _};
    pub use super::outer_variables::{NestedOwned as _, NestedShared as _, OuterValue as _, OuterView as _};
    pub use super::places::Unwritten as _;
    pub use super::places::{AnyHint as _, ArrayHint as _, Indexed as _, IndexedMut as _, NotIndexed as _, Peek as _};
}
