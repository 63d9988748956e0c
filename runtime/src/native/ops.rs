//! Operators. Users cannot implement these traits, so no operator can run code that the IR does not have.

use super::quotient::quotient;
use crate::fault;
pub use crate::types::operators::*;
use crate::types::{Primitive, for_tuples, shown};
use crate::{Integer, Number, Real, Value};
use einkorn_ir::{Binary, Unary};
use num_complex::Complex;

#[diagnostic::on_unimplemented(
    message = "a kernel has no `{Self}` for `{L}` and `{R}`",
    note = "operators take numbers of one type, or complex numbers; convert with `as`, write a generic literal as `T::of(0.5)`, dereference with `*`, and give a struct a `#[kernel_fn]` method"
)]
pub trait Operator<L, R> {
    type Output;

    fn apply(left: L, right: R) -> Self::Output;
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn apply<O: Operator<L, R>, L, R>(_: O, left: L, right: R) -> O::Output {
    O::apply(left, right)
}

/// An integer or a `bool`.
pub trait Bits: Primitive + std::ops::Not<Output = Self> {}

impl<T: Integer> Bits for T {}
impl Bits for bool {}

#[cfg_attr(not(debug_assertions), inline(always))]
fn divisible<T: Number>(left: T, right: T) {
    if T::SCALAR.is_signed() && left == T::MIN && right == T::ZERO - T::ONE {
        fault::fail(&fault::DIVISION_OVERFLOW, &[shown(left)]);
    }
}

macro_rules! rules {
    ($($name:ident [$($generics:tt)*] ($a:ident: $L:ty, $b:ident: $R:ty) -> $Output:ty $body:block)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Operator<$L, $R> for $name {
            type Output = $Output;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn apply($a: $L, $b: $R) -> $Output $body
        }
    )*};
}

// Apart from a quotient, the complex formulas are those of `num_complex`, spelt out because the IR repeats them.
rules! {
    Add [T: Number] (a: T, b: T) -> T { T::binary(Binary::Add, a, b) }
    Sub [T: Number] (a: T, b: T) -> T { T::binary(Binary::Sub, a, b) }
    Mul [T: Number] (a: T, b: T) -> T { T::binary(Binary::Mul, a, b) }
    Div [T: Number] (a: T, b: T) -> T { divisible(a, b); T::binary(Binary::Div, a, b) }
    Rem [T: Number] (a: T, b: T) -> T { divisible(a, b); T::binary(Binary::Rem, a, b) }
    And [T: Bits] (a: T, b: T) -> T { T::binary(Binary::And, a, b) }
    Or [T: Bits] (a: T, b: T) -> T { T::binary(Binary::Or, a, b) }
    Xor [T: Bits] (a: T, b: T) -> T { T::binary(Binary::Xor, a, b) }
    Shl [T: Integer, S: Integer] (a: T, b: S) -> T { T::binary(Binary::Shl, a, T::cast(b)) }
    Shr [T: Integer, S: Integer] (a: T, b: S) -> T { T::binary(Binary::Shr, a, T::cast(b)) }

    Add [T: Real] (a: Complex<T>, b: Complex<T>) -> Complex<T> { Complex::new(a.re + b.re, a.im + b.im) }
    Add [T: Real] (a: Complex<T>, b: T) -> Complex<T> { Complex::new(a.re + b, a.im) }
    Add [T: Real] (a: T, b: Complex<T>) -> Complex<T> { Complex::new(a + b.re, b.im) }
    Sub [T: Real] (a: Complex<T>, b: Complex<T>) -> Complex<T> { Complex::new(a.re - b.re, a.im - b.im) }
    Sub [T: Real] (a: Complex<T>, b: T) -> Complex<T> { Complex::new(a.re - b, a.im) }
    Sub [T: Real] (a: T, b: Complex<T>) -> Complex<T> { Complex::new(a - b.re, T::ZERO - b.im) }
    Mul [T: Real] (a: Complex<T>, b: Complex<T>) -> Complex<T> {
        Complex::new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)
    }
    Mul [T: Real] (a: Complex<T>, b: T) -> Complex<T> { Complex::new(a.re * b, a.im * b) }
    Mul [T: Real] (a: T, b: Complex<T>) -> Complex<T> { Complex::new(a * b.re, a * b.im) }
    Div [T: Real] (a: Complex<T>, b: Complex<T>) -> Complex<T> { quotient(a, b) }
    Div [T: Real] (a: Complex<T>, b: T) -> Complex<T> { Complex::new(a.re / b, a.im / b) }
    Div [T: Real] (a: T, b: Complex<T>) -> Complex<T> { quotient(Complex::new(a, T::ZERO), b) }
}

#[diagnostic::on_unimplemented(message = "a kernel cannot negate `{Self}`")]
pub trait Negate: Value + std::ops::Neg<Output = Self> {
    fn negate(self) -> Self;
}

impl<T: Number + std::ops::Neg<Output = T>> Negate for T {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn negate(self) -> T {
        if T::HAS_FLOAT { -self } else { T::binary(Binary::Sub, T::ZERO, self) }
    }
}

impl<T: Real> Negate for Complex<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn negate(self) -> Self {
        -self
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn negate<T: Negate>(value: T) -> T {
    value.negate()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn invert<T: Bits>(value: T) -> T {
    !value
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn count<T: Integer>(op: Unary, value: T) -> u32 {
    u32::cast(T::unary(op, value))
}

/// A type whose `==` compares its scalars, as the IR does. A struct's might do anything.
#[diagnostic::on_unimplemented(message = "a kernel cannot compare `{Self}` with `==`", note = "compare the fields")]
pub trait Comparable: Value + PartialEq {}

#[diagnostic::do_not_recommend]
impl<T: Primitive> Comparable for T {}
impl<T: Real> Comparable for Complex<T> {}
impl<T: Comparable> Comparable for Option<T> {}
impl<T: Comparable, const N: usize> Comparable for [T; N] {}

macro_rules! tuple {
    ($($T:ident $_:ident $i:tt),*) => {
        impl<$($T: Comparable),*> Comparable for ($($T,)*) {}
    };
}
for_tuples!(tuple);

macro_rules! comparisons {
    ($($name:ident $op:tt $bound:ident,)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub fn $name<T: $bound>(left: T, right: T) -> bool {
            left $op right
        }
    )*};
}

comparisons! {
    equal == Comparable, unequal != Comparable,
    less < Primitive, at_most <= Primitive, greater > Primitive, at_least >= Primitive,
}
