//! The traits for code that is generic over the scalar types.

use super::Element;
use super::fold::{BitAnd, BitOr, BitXor, Fold, Max, Min, Prod, Sum};
use crate::slots::intrinsics;
use einkorn_front::Intrinsic;
use einkorn_ir::{AtomicOp, Binary, Math, Scalar, Unary};
use std::fmt::{Debug, Display};
use std::ops;

/// A number or a `bool`. Users cannot name this trait, which seals those built on it.
#[diagnostic::on_unimplemented(
    message = "a kernel needs a number or a `bool` here, not `{Self}`",
    note = "to index a type of your own, put `#[kernel_fn]` on its `impl Index`"
)]
pub trait Primitive: Element + PartialOrd + Default + Debug + Display {
    #[doc(hidden)]
    const SCALAR: Scalar;

    #[doc(hidden)]
    fn to_word(value: Self) -> u64;

    #[doc(hidden)]
    fn from_word(word: u64) -> Self;

    /// An operation of the IR that gives this type. Callers pass a constant `op`, so the choice costs nothing.
    #[doc(hidden)]
    fn binary(op: Binary, a: Self, b: Self) -> Self;
}

/// What an iterator's `product` gives: an integer, or anything with [`Arithmetic`](crate::Arithmetic).
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take the `product` of `{Self}`",
    note = "implement `Arithmetic` for it, or write `fold(one, |a, b| a * b)`"
)]
pub trait Product: Element {
    #[doc(hidden)]
    const EMPTY_PRODUCT: Self;
}

/// Any integer or float that kernels have.
#[diagnostic::on_unimplemented(
    message = "a kernel needs a number here, not `{Self}`",
    note = "for a type of your own, put `#[kernel_fn]` on its `impl` of the operator or of `From`"
)]
pub trait Number:
    Primitive + Product + num_traits::NumAssign + std::iter::Sum + Fold<Sum> + Fold<Prod> + Fold<Min> + Fold<Max>
{
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;
    /// The least finite value.
    const MIN: Self;
    /// The greatest finite value.
    const MAX: Self;

    /// Converts any number as `as` does, for code that is generic over either type.
    fn cast<From: Number>(value: From) -> Self;

    /// The processor's own update where it has one, and `fallback` is not set. Gives the old value.
    ///
    /// # Safety
    ///
    /// `at` is valid, and every concurrent access to it is atomic.
    #[doc(hidden)]
    unsafe fn fetch(op: AtomicOp, at: *mut Self, value: Self, fallback: bool) -> Self;

    /// # Safety
    ///
    /// As for [`Self::fetch`].
    #[doc(hidden)]
    unsafe fn exchange_if(at: *mut Self, expected: Self, new: Self) -> Self;
}

/// Any integer that kernels have.
#[diagnostic::on_unimplemented(message = "a kernel needs an integer here, not `{Self}`")]
pub trait Integer: Number + num_traits::PrimInt + std::hash::Hash + Fold<BitAnd> + Fold<BitOr> + Fold<BitXor> {
    /// The signed integer of the same width.
    type Signed: Integer;
    /// The unsigned integer of the same width.
    type Unsigned: Integer;
    /// The width.
    const BITS: u32;

    #[doc(hidden)]
    fn unary(op: Unary, value: Self) -> Self;
}

/// `f32` or `f64`.
#[diagnostic::on_unimplemented(message = "a kernel needs `f32` or `f64` here, not `{Self}`")]
pub trait Real: Number + num_traits::Float + ops::Neg<Output = Self> {
    /// The unsigned integer of the same width.
    type Bits: Integer;
    /// The gap between 1 and the next value.
    const EPSILON: Self;
    /// The least positive normal value.
    const MIN_POSITIVE: Self;
    /// Positive infinity.
    const INFINITY: Self;
    /// Negative infinity.
    const NEG_INFINITY: Self;
    /// Not a number.
    const NAN: Self;
    /// Half a turn, in radians.
    const PI: Self;

    /// A literal in generic code, as in `T::of(0.5)`. With a constant argument it needs no `f64` on the device.
    #[inline(always)]
    fn of(value: f64) -> Self {
        <Self as Number>::cast(value)
    }

    // Here and not beside the other intrinsics, so that it comes before `Arithmetic::of` for a type that is `Real`.
    intrinsics! { fn of_marked_kernel_fn(value: f64) -> Self = Intrinsic::Cast(Self::SCALAR) => { Self::of(value) } }

    /// The error function. Outside a kernel, call this and the next three as `Real::erf(x)`, since std has reserved the names.
    fn erf(self) -> Self {
        Self::math(Math::Erf, self, self, self)
    }

    /// `1 - erf(x)`, with all its digits where that is small.
    fn erfc(self) -> Self {
        Self::math(Math::Erfc, self, self, self)
    }

    /// The gamma function, which is `(x - 1)!` for a whole number.
    fn gamma(self) -> Self {
        Self::math(Math::Gamma, self, self, self)
    }

    /// The logarithm of the gamma function's magnitude.
    fn ln_gamma(self) -> Self {
        Self::math(Math::LnGamma, self, self, self)
    }

    #[doc(hidden)]
    fn math(function: Math, a: Self, b: Self, c: Self) -> Self;
}
