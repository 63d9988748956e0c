//! Numbers that a launch can work out from its captures, before the kernel runs.

use einkorn_ir::{Binary, Scalar};
use std::sync::Arc;

/// An integer or a `bool` that is the same in every iteration.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Constant(u64),
    /// A position among the captured scalars.
    Parameter(usize),
    /// With the type of its operands.
    Binary(Binary, Scalar, Arc<[Formula; 2]>),
    /// From the first type to the second.
    Cast(Scalar, Scalar, Arc<Formula>),
    /// The condition, the value if it holds, and the value if not.
    Select(Arc<[Formula; 3]>),
}

impl Formula {
    /// The bits of its value, unless it divides by zero.
    pub fn evaluate(&self, parameters: &[u64]) -> Option<u64> {
        match self {
            Self::Constant(word) => Some(*word),
            Self::Parameter(position) => parameters.get(*position).copied(),
            Self::Binary(op, ty, sides) => {
                op.evaluate(*ty, sides[0].evaluate(parameters)?, sides[1].evaluate(parameters)?)
            }
            Self::Cast(from, to, value) => Some(to.wrap(from.integer(value.evaluate(parameters)?))),
            Self::Select(parts) => parts[if parts[0].evaluate(parameters)? == 0 { 2 } else { 1 }].evaluate(parameters),
        }
    }
}
