//! A body's syntax tree, with what its slots stand for.

use crate::syntax::Unit;
use crate::{Intrinsic, Type};
use std::any::Any;
use std::sync::Arc;

/// What turns a print's numbers into text. Only the runtime looks inside.
pub type Format = Arc<dyn Any + Send + Sync>;

/// Describes a function when a call of it is reached.
pub type Helper = Arc<dyn Fn() -> Description + Send + Sync>;

/// What one slot of a syntax tree stands for.
#[derive(Clone)]
pub enum Fact {
    Type(Type),
    /// A value, with the bits of each scalar. As a callee, a function that gives it.
    Constant(Type, Vec<u64>),
    Helper(Helper),
    Intrinsic(Intrinsic),
    /// A comparison of 0 with what a `partial_cmp` gives.
    Compared(Intrinsic, Helper),
    Format(Format),
    /// Why the body cannot be a kernel.
    Refusal(String),
    /// The slot has been checked, and has nothing to tell.
    Nothing,
}

impl Fact {
    /// The fact of a comparison, from that of its type's `partial_cmp`.
    pub fn compared(self, comparison: Intrinsic) -> Self {
        match self {
            Self::Intrinsic(_) => Self::Intrinsic(comparison),
            Self::Helper(partial_cmp) => Self::Compared(comparison, partial_cmp),
            refusal => refusal,
        }
    }
}

/// A kernel or a helper.
#[derive(Clone)]
pub struct Description {
    pub unit: Arc<Unit>,
    /// One for each slot.
    pub facts: Arc<[Fact]>,
}
