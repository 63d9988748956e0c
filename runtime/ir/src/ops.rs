//! Operations on scalars. Each means what it means in a Rust release build.

use crate::Scalar;
use serde::{Deserialize, Serialize};
use std::fmt;

/// An operation on one scalar. The three counts give a `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Unary {
    /// `-a`, which wraps.
    Neg,
    /// `!a`, for an integer or a `bool`.
    Not,
    /// `a.count_ones()`.
    CountOnes,
    /// `a.leading_zeros()`.
    LeadingZeros,
    /// `a.trailing_zeros()`.
    TrailingZeros,
    /// `a.reverse_bits()`.
    ReverseBits,
}

/// An operation on two scalars of one type; only a shift's count may have another.
///
/// Integers wrap, and a shift's count is taken modulo the width. An integer `Div` or `Rem` is reached only with
/// operands for which Rust defines it. Float `Min` and `Max` skip a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Binary {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`.
    Div,
    /// `a % b`, which has the sign of `a`.
    Rem,
    /// `a & b`, for integers or `bool`.
    And,
    /// `a | b`, for integers or `bool`.
    Or,
    /// `a ^ b`, for integers or `bool`.
    Xor,
    /// `a << b`.
    Shl,
    /// `a >> b`, which keeps the sign of a signed `a`.
    Shr,
    /// `a.min(b)`.
    Min,
    /// `a.max(b)`.
    Max,
    /// `a == b`.
    Eq,
    /// `a != b`.
    Ne,
    /// `a < b`.
    Lt,
    /// `a <= b`.
    Le,
}

impl Binary {
    /// Whether the result is a `bool` whatever the operands.
    pub const fn compares(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le)
    }

    /// The result for two words, where the first has the type `ty`. There is none for floats or a divisor of 0.
    pub fn evaluate(self, ty: Scalar, a: u64, b: u64) -> Option<u64> {
        let (shift, a, b) = (b % u64::from(ty.bits()), ty.integer(a), ty.integer(b));
        Some(ty.wrap(match self {
            _ if ty.is_float() => return None,
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a.wrapping_mul(b),
            Self::Div => a.checked_div(b)?,
            Self::Rem => a.checked_rem(b)?,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a << shift,
            Self::Shr => a >> shift,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
        }))
    }
}

macro_rules! math_functions {
    ($($variant:ident $name:ident $arity:literal,)*) => {
        /// A float method of Rust's standard library, or one of the special functions that kernels have beside those.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Math {
            $(#[doc = concat!("The method `", stringify!($name), "`.")] $variant),*
        }

        impl Math {
            /// Every function, in the order of its tag.
            pub const ALL: &[Math] = &[$(Math::$variant),*];

            /// The method's name in Rust.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($name)),* }
            }

            /// The number of operands, with the receiver.
            pub const fn arity(self) -> usize {
                match self { $(Self::$variant => $arity),* }
            }
        }
    };
}

math_functions! {
    Abs abs 1, Sqrt sqrt 1, Cbrt cbrt 1,
    Floor floor 1, Ceil ceil 1, Trunc trunc 1, Round round 1, RoundTiesEven round_ties_even 1,
    Exp exp 1, Exp2 exp2 1, ExpM1 exp_m1 1, Ln ln 1, Log2 log2 1, Log10 log10 1, Ln1p ln_1p 1,
    Sin sin 1, Cos cos 1, Tan tan 1, Asin asin 1, Acos acos 1, Atan atan 1,
    Sinh sinh 1, Cosh cosh 1, Tanh tanh 1, Asinh asinh 1, Acosh acosh 1, Atanh atanh 1,
    Powf powf 2, Atan2 atan2 2, Hypot hypot 2, Copysign copysign 2, MulAdd mul_add 3,
    Erf erf 1, Erfc erfc 1, Gamma gamma 1, LnGamma ln_gamma 1,
}

/// A relaxed atomic operation. Each gives the value it found, except `Store`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
#[non_exhaustive]
pub enum AtomicOp {
    /// Changes nothing.
    Load,
    /// Writes the operand.
    Store,
    /// Writes the operand, and gives what it replaced.
    Swap,
    /// Takes the expected value, then the new one, and compares bits.
    CompareExchange,
    /// Updates with [`Binary::Add`].
    Add,
    /// Updates with [`Binary::Sub`].
    Sub,
    /// Updates with [`Binary::Mul`].
    Mul,
    /// Updates with [`Binary::Div`]. An integer operand is not 0, and `MIN / -1` wraps.
    Div,
    /// Updates with [`Binary::Min`].
    Min,
    /// Updates with [`Binary::Max`].
    Max,
    /// Updates with [`Binary::And`].
    And,
    /// Updates with [`Binary::Or`].
    Or,
    /// Updates with [`Binary::Xor`].
    Xor,
    /// Updates with [`Binary::Rem`]. An integer operand is not 0, and `MIN % -1` is 0.
    Rem,
    /// Updates with [`Binary::Shl`].
    Shl,
    /// Updates with [`Binary::Shr`].
    Shr,
}

impl AtomicOp {
    /// Every operation, in the order of its tag.
    pub const ALL: &[AtomicOp] = {
        use AtomicOp::*;
        &[Load, Store, Swap, CompareExchange, Add, Sub, Mul, Div, Min, Max, And, Or, Xor, Rem, Shl, Shr]
    };

    /// How the new value follows from the old one and the operand, for an arithmetic update.
    pub const fn binary(self) -> Option<Binary> {
        Some(match self {
            Self::Load | Self::Store | Self::Swap | Self::CompareExchange => return None,
            Self::Add => Binary::Add,
            Self::Sub => Binary::Sub,
            Self::Mul => Binary::Mul,
            Self::Div => Binary::Div,
            Self::Min => Binary::Min,
            Self::Max => Binary::Max,
            Self::And => Binary::And,
            Self::Or => Binary::Or,
            Self::Xor => Binary::Xor,
            Self::Rem => Binary::Rem,
            Self::Shl => Binary::Shl,
            Self::Shr => Binary::Shr,
        })
    }

    /// The number of values that the operation takes.
    pub const fn operands(self) -> usize {
        match self {
            Self::Load => 0,
            Self::CompareExchange => 2,
            _ => 1,
        }
    }

    /// Whether kernels can apply this operation to `ty`.
    pub const fn applies_to(self, ty: Scalar) -> bool {
        let bitwise = matches!(self, Self::And | Self::Or | Self::Xor | Self::Shl | Self::Shr);
        ty.is_integer() || (ty.is_float() && !bitwise)
    }
}

impl fmt::Display for AtomicOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CompareExchange => f.pad("compare_exchange"),
            _ => f.pad(&format!("{self:?}").to_lowercase()),
        }
    }
}
