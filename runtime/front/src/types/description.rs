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
    /// A value, with the bits of each scalar and its shape. As a callee, a function that gives it.
    Constant(Type, Vec<u64>, Vec<usize>),
    Helper(Helper),
    Intrinsic(Intrinsic),
    /// An intrinsic that compares, for a type with an `eq` or a `partial_cmp` of the user's in it.
    Compared(Intrinsic, Comparer),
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
            Self::Compared(_, comparer) => Self::Compared(comparison, comparer),
            refusal => refusal,
        }
    }
}

/// How a type's `eq` or its `partial_cmp` compares two values.
#[derive(Clone)]
pub enum Comparer {
    /// Scalar by scalar.
    Scalars,
    Helper(Helper),
    /// Part by part, as the derive does. There is one for each field of the [`Type`], or one for all items of an array.
    Parts(Vec<Self>),
}

impl Comparer {
    pub fn of_parts(parts: Vec<Self>) -> Self {
        if parts.iter().all(|part| matches!(part, Self::Scalars)) { Self::Scalars } else { Self::Parts(parts) }
    }
}

/// A kernel or a helper.
#[derive(Clone)]
pub struct Description {
    pub unit: Arc<Unit>,
    /// One for each slot.
    pub facts: Arc<[Fact]>,
}
