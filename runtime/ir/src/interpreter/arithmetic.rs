//! Operations on words, each done by Rust's own operator on the type in question.
//!
//! A word holds a value's bits, zero-extended. Validation has excluded the operations that a type lacks.

use super::Halt;
use crate::{Binary, Math, Scalar, Unary};
use einkorn_maths::Functions;

const ILL_TYPED: Halt = Halt::Undefined("an operation does not apply to its type");

trait Word {
    fn from_word(word: u64) -> Self;
    fn word(self) -> u64;
}

macro_rules! words {
    ($($T:ty: $Bits:ty),*) => {$(
        impl Word for $T {
            fn from_word(word: u64) -> Self {
                Self::from_ne_bytes((word as $Bits).to_ne_bytes())
            }

            fn word(self) -> u64 {
                <$Bits>::from_ne_bytes(self.to_ne_bytes()).into()
            }
        }
    )*};
}
words!(i8: u8, i16: u16, i32: u32, i64: u64, u8: u8, u16: u16, u32: u32, u64: u64, f32: u32, f64: u64);

/// Evaluates one of two expressions, with `$T` as the Rust type of `$ty`. A `bool` counts as a `u8`.
macro_rules! typed {
    ($ty:expr, $T:ident, integer => $integer:expr, float => $float:expr $(,)?) => {
        typed!(@ $ty, $T,
            Scalar::I8, i8, $integer; Scalar::I16, i16, $integer; Scalar::I32, i32, $integer;
            Scalar::I64 | Scalar::Isize, i64, $integer; Scalar::U8 | Scalar::Bool, u8, $integer;
            Scalar::U16, u16, $integer; Scalar::U32, u32, $integer; Scalar::U64 | Scalar::Usize, u64, $integer;
            Scalar::F32, f32, $float; Scalar::F64, f64, $float)
    };
    ($ty:expr, $T:ident, $any:expr) => {
        typed!($ty, $T, integer => $any, float => $any)
    };
    (@ $ty:expr, $T:ident, $($scalar:pat, $rust:ty, $value:expr);*) => {
        match $ty {$(
            $scalar => {
                #[allow(dead_code, reason = "an expression need not name the type")]
                type $T = $rust;
                $value
            }
        )*}
    };
}

/// The value of an integer.
pub(super) fn integer(ty: Scalar, word: u64) -> i128 {
    typed!(ty, T, T::from_word(word) as i128)
}

/// The word of an integer, wrapped to its type.
pub(super) fn wrapped(ty: Scalar, value: i128) -> u64 {
    typed!(ty, T, (value as T).word())
}

/// Rust's `as`.
#[allow(clippy::unnecessary_cast, reason = "the two types may be the same")]
pub fn cast(from: Scalar, to: Scalar, word: u64) -> u64 {
    typed!(from, A, typed!(to, B, (A::from_word(word) as B).word()))
}

/// An operation on one scalar.
pub fn unary(op: Unary, ty: Scalar, a: u64) -> Result<u64, Halt> {
    typed!(ty, T,
        integer => {
            let a = T::from_word(a);
            Ok(match op {
                Unary::Neg => a.wrapping_neg().word(),
                Unary::Not if ty == Scalar::Bool => (a == 0).into(),
                Unary::Not => (!a).word(),
                Unary::CountOnes => a.count_ones().into(),
                Unary::LeadingZeros => a.leading_zeros().into(),
                Unary::TrailingZeros => a.trailing_zeros().into(),
                Unary::ReverseBits => a.reverse_bits().word(),
            })
        },
        float => if op == Unary::Neg { Ok((-T::from_word(a)).word()) } else { Err(ILL_TYPED) },
    )
}

/// `ty` is the type of `a`.
pub fn binary(op: Binary, ty: Scalar, a: u64, b: u64) -> Result<u64, Halt> {
    const BAD_DIVISOR: Halt = Halt::Undefined("an integer is divided by 0, or the least one by -1");
    let count = b as u32;
    macro_rules! common {
        ($T:ident, |$x:ident, $y:ident| $($op:pat $(if $guard:expr)? => $value:expr,)*) => {{
            let ($x, $y) = ($T::from_word(a), $T::from_word(b));
            Ok(match op {
                Binary::Eq => ($x == $y).into(),
                Binary::Ne => ($x != $y).into(),
                Binary::Lt => ($x < $y).into(),
                Binary::Le => ($x <= $y).into(),
                $($op $(if $guard)? => $T::word($value),)*
            })
        }};
    }
    typed!(ty, T,
        integer => common!(T, |a, b|
            Binary::Add => a.wrapping_add(b),
            Binary::Sub => a.wrapping_sub(b),
            Binary::Mul => a.wrapping_mul(b),
            Binary::Div => a.checked_div(b).ok_or(BAD_DIVISOR)?,
            Binary::Rem => a.checked_rem(b).ok_or(BAD_DIVISOR)?,
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::Shl => a.wrapping_shl(count),
            Binary::Shr => a.wrapping_shr(count),
        ),
        float => common!(T, |a, b|
            // Rust leaves a NaN's bits open, and which of two zeros is less. Here neither depends on the operands' order.
            _ if a.is_nan() && b.is_nan() => T::NAN,
            Binary::Min if a == b => T::from_bits(a.to_bits() | b.to_bits()),
            Binary::Max if a == b => T::from_bits(a.to_bits() & b.to_bits()),
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::Add => a + b,
            Binary::Sub => a - b,
            Binary::Mul => a * b,
            Binary::Div => a / b,
            Binary::Rem => a % b,
            _ => Err(ILL_TYPED)?,
        ),
    )
}

/// As [`binary`], but for an atomic update, which may divide the least integer by -1.
pub(super) fn update(op: Binary, ty: Scalar, old: u64, operand: u64) -> Result<u64, Halt> {
    match op {
        Binary::Div if ty.is_signed() && integer(ty, operand) == -1 => unary(Unary::Neg, ty, old),
        Binary::Rem if ty.is_signed() && integer(ty, operand) == -1 => Ok(0),
        _ => binary(op, ty, old, operand),
    }
}

macro_rules! apply {
    ($function:ident, $a:ident, $b:ident, $c:ident; $($one:ident $unary:ident)*; $($two:ident $binary:ident)*) => {
        match $function {
            $($one => Functions::$unary($a),)*
            $($two => Functions::$binary($a, $b),)*
            Abs => $a.abs(), Sqrt => $a.sqrt(), Floor => $a.floor(), Ceil => $a.ceil(), Trunc => $a.trunc(),
            Round => $a.round(), RoundTiesEven => $a.round_ties_even(),
            Copysign => $a.copysign($b), MulAdd => $a.mul_add($b, $c),
        }
    };
}

/// The operands that the function does not take are ignored.
pub fn math(function: Math, ty: Scalar, operands: [u64; 3]) -> Result<u64, Halt> {
    use Math::*;
    typed!(ty, T, integer => Err(ILL_TYPED), float => {
        let [a, b, c] = operands.map(T::from_word);
        Ok(T::word(einkorn_maths::with_functions!(apply, function, a, b, c;)))
    })
}
