//! Kernels as text: `Display` writes it, and `FromStr` reads it back. The repository's `docs/ir.md` has the syntax.

mod parse;
mod print;
mod tokens;

use crate::{Access, Binary, Unary};

/// Why text does not hold a valid kernel.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line} of the kernel's text: {reason}")]
#[non_exhaustive]
pub struct ParseError {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub reason: String,
}

const ACCESSES: [(Access, &str); 3] = [(Access::Read, "read"), (Access::Write, "write"), (Access::Atomic, "atomic")];

const UNARY: [(Unary, &str); 6] = [
    (Unary::Neg, "neg"),
    (Unary::Not, "not"),
    (Unary::CountOnes, "count_ones"),
    (Unary::LeadingZeros, "leading_zeros"),
    (Unary::TrailingZeros, "trailing_zeros"),
    (Unary::ReverseBits, "reverse_bits"),
];

const BINARY: [(Binary, &str); 16] = [
    (Binary::Add, "+"),
    (Binary::Sub, "-"),
    (Binary::Mul, "*"),
    (Binary::Div, "/"),
    (Binary::Rem, "%"),
    (Binary::And, "&"),
    (Binary::Or, "|"),
    (Binary::Xor, "^"),
    (Binary::Shl, "<<"),
    (Binary::Shr, ">>"),
    (Binary::Min, "min"),
    (Binary::Max, "max"),
    (Binary::Eq, "=="),
    (Binary::Ne, "!="),
    (Binary::Lt, "<"),
    (Binary::Le, "<="),
];
