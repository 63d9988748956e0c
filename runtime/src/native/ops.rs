//! Operators. `#[kernel_fn]` on an `impl` of std's trait implements its twin here.

#![allow(refining_impl_trait, reason = "an operator on numbers has one marker, whatever their type")]

use super::checks::Ordered;
use crate::slots::{Called, Callee};
use crate::types::comparison::Comparison;
pub use crate::types::comparison::{AtLeast, AtMost, Greater, Less};
pub use crate::types::operators::{Add, And as BitAnd, Div, Mul, Or as BitOr, Rem, Shl, Shr, Sub, Xor as BitXor};
use crate::types::{Primitive, shown};
use crate::{Integer, Number, Real, Value, fault};
use einkorn_front::{Fact, Intrinsic, site};
use einkorn_ir::{Binary, Unary};
use num_complex::Complex;
use std::marker::PhantomData;

#[diagnostic::on_unimplemented(
    message = "a kernel has no such operator for `{Self}` and `{R}`",
    note = "numbers must have one type; convert with `as`, and write a generic literal as `T::of(0.5)`",
    note = "put `#[kernel_fn]` on your own `impl` of the operator, and bound a generic type by `Real`, `Number` or `Arithmetic`"
)]
pub trait Operator<O, R>: Sized {
    type Output;

    fn apply<'call>(self, right: R) -> Called<impl Callee + use<'call, Self, O, R>, Self::Output>
    where
        Self: 'call,
        R: 'call;
}

/// An assigning operator.
#[diagnostic::on_unimplemented(
    message = "a kernel has no such assigning operator for `{Self}` and `{R}`",
    note = "numbers must have one type; convert with `as`, and write a generic literal as `T::of(0.5)`",
    note = "put `#[kernel_fn]` on your own `impl` of the operator, and bound a generic type by `Real`, `Number` or `Arithmetic`"
)]
pub trait Compound<O, R> {
    fn assign<'call>(&mut self, right: R) -> Called<impl Callee + use<'call, Self, O, R>, ()>
    where
        Self: 'call,
        R: 'call;
}

#[diagnostic::on_unimplemented(
    message = "a kernel has no such operator for `{Self}`",
    note = "put `#[kernel_fn]` on your own `impl` of the operator"
)]
pub trait UnaryOperator<O>: Sized {
    type Output;

    fn apply<'call>(self) -> Called<impl Callee + use<'call, Self, O>, Self::Output>
    where
        Self: 'call;
}

pub struct Neg;
pub struct Not;

macro_rules! markers {
    ($($marker:ident $intrinsic:ident($op:expr),)*) => {$(
        impl Callee for $marker {
            fn fact() -> Fact {
                Fact::Intrinsic(Intrinsic::$intrinsic($op))
            }
        }
    )*};
}

markers! {
    Add Binary(Binary::Add), Sub Binary(Binary::Sub), Mul Binary(Binary::Mul), Div Binary(Binary::Div), Rem Binary(Binary::Rem),
    BitAnd Binary(Binary::And), BitOr Binary(Binary::Or), BitXor Binary(Binary::Xor), Shl Binary(Binary::Shl), Shr Binary(Binary::Shr),
    Neg Unary(Unary::Neg), Not Unary(Unary::Not),
}

/// An integer or a `bool`.
pub trait Bits: Primitive + std::ops::Not<Output = Self> {}

impl<T: Integer> Bits for T {}
impl Bits for bool {}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
fn divisible<T: Number>(left: T, right: T) {
    if T::SCALAR.is_signed() && left == T::MIN && right == T::ZERO - T::ONE {
        fault::fail(&site::DIVISION_OVERFLOW, &[shown(left)]);
    }
}

/// The operator, and where it `assigns`, its assigning form too.
macro_rules! rules {
    ($($name:ident [$($generics:tt)*] ($a:ident: $L:ty, $b:ident: $R:ty) -> $Output:ty $(, $assigns:ident)? $body:block)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Operator<$name, $R> for $L {
            type Output = $Output;

            #[track_caller]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn apply<'call>(self, $b: $R) -> Called<$name, $Output> where Self: 'call {
                let $a = self;
                Called::marked($body)
            }
        }

        rules!(@ $($assigns)? $name [$($generics)*] $L, $R);
    )*};
    (@ assigns $name:ident [$($generics:tt)*] $L:ty, $R:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Compound<$name, $R> for $L {
            #[track_caller]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn assign<'call>(&mut self, right: $R) -> Called<$name, ()> where Self: 'call {
                *self = Operator::<$name, $R>::apply(*self, right).into_result();
                Called::marked(())
            }
        }
    };
    (@ $($other:tt)*) => {};
}

// The complex formulas are those of `num_complex`, spelt out because the IR repeats them. The library has the quotient.
rules! {
    Add [T: Number] (a: T, b: T) -> T, assigns { T::binary(Binary::Add, a, b) }
    Sub [T: Number] (a: T, b: T) -> T, assigns { T::binary(Binary::Sub, a, b) }
    Mul [T: Number] (a: T, b: T) -> T, assigns { T::binary(Binary::Mul, a, b) }
    Div [T: Number] (a: T, b: T) -> T, assigns { divisible(a, b); T::binary(Binary::Div, a, b) }
    Rem [T: Number] (a: T, b: T) -> T, assigns { divisible(a, b); T::binary(Binary::Rem, a, b) }
    BitAnd [T: Bits] (a: T, b: T) -> T, assigns { T::binary(Binary::And, a, b) }
    BitOr [T: Bits] (a: T, b: T) -> T, assigns { T::binary(Binary::Or, a, b) }
    BitXor [T: Bits] (a: T, b: T) -> T, assigns { T::binary(Binary::Xor, a, b) }
    Shl [T: Integer, S: Integer] (a: T, b: S) -> T, assigns { T::binary(Binary::Shl, a, T::cast(b)) }
    Shr [T: Integer, S: Integer] (a: T, b: S) -> T, assigns { T::binary(Binary::Shr, a, T::cast(b)) }

    Add [T: Real] (a: Complex<T>, b: Complex<T>) -> Complex<T>, assigns { Complex::new(a.re + b.re, a.im + b.im) }
    Add [T: Real] (a: Complex<T>, b: T) -> Complex<T>, assigns { Complex::new(a.re + b, a.im) }
    Add [T: Real] (a: T, b: Complex<T>) -> Complex<T> { Complex::new(a + b.re, b.im) }
    Sub [T: Real] (a: Complex<T>, b: Complex<T>) -> Complex<T>, assigns { Complex::new(a.re - b.re, a.im - b.im) }
    Sub [T: Real] (a: Complex<T>, b: T) -> Complex<T>, assigns { Complex::new(a.re - b, a.im) }
    Sub [T: Real] (a: T, b: Complex<T>) -> Complex<T> { Complex::new(a - b.re, T::ZERO - b.im) }
    Mul [T: Real] (a: Complex<T>, b: Complex<T>) -> Complex<T>, assigns {
        Complex::new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)
    }
    Mul [T: Real] (a: Complex<T>, b: T) -> Complex<T>, assigns { Complex::new(a.re * b, a.im * b) }
    Mul [T: Real] (a: T, b: Complex<T>) -> Complex<T> { Complex::new(a * b.re, a * b.im) }
    Div [T: Real] (a: Complex<T>, b: T) -> Complex<T>, assigns { Complex::new(a.re / b, a.im / b) }
}

macro_rules! unary {
    ($($name:ident [$($generics:tt)*] ($a:ident: $T:ty) $body:block)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> UnaryOperator<$name> for $T {
            type Output = $T;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn apply<'call>(self) -> Called<$name, $T> where Self: 'call {
                let $a = self;
                Called::marked($body)
            }
        }
    )*};
}

unary! {
    Neg [T: Number + std::ops::Neg<Output = T>] (a: T) { if T::HAS_FLOAT { -a } else { T::binary(Binary::Sub, T::ZERO, a) } }
    Neg [T: Real] (a: Complex<T>) { -a }
    Not [T: Bits] (a: T) { !a }
}

/// The marker of a comparison. It is no opaque type, as those slow inference, and most operands are numbers.
pub struct Compared<O, T>(PhantomData<(O, T)>);

impl<O: Comparison, T: Value + PartialOrd> Callee for Compared<O, T> {
    fn fact() -> Fact {
        fn fact_of<T, C: Callee, R>(_: impl Fn(T, T) -> Called<C, R>) -> Fact {
            C::fact()
        }
        fact_of(T::kernel_partial_cmp).compared(O::INTRINSIC)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn compare<O: Comparison, T: Ordered<Settled>, Settled>(left: T, right: T) -> Called<Compared<O, Settled>, bool> {
    Called::marked(left.kernel_compare::<O>(right))
}

/// The operands of `==`.
pub struct Sides<T>(pub T, pub T);

impl<T: Value + PartialEq> Sides<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn equal(self) -> Called<impl Callee + use<T>, bool> {
        T::kernel_eq(self.0, self.1)
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot compare values of type `{Self}` with `==` or `!=`",
    label = "this needs `PartialEq`",
    note = "it compares numbers, `bool`, and arrays, tuples, options and types of your own that derive `Element` and have `PartialEq`"
)]
pub trait HasEquality {}

/// Reports any other operands, and leaves the marker open so that the kernel gets no more errors.
pub trait NoEquality<T> {
    fn equal<C>(&self) -> Called<C, bool>
    where
        T: HasEquality,
    {
        unreachable!("nothing meets the bound")
    }
}

impl<T> NoEquality<T> for Sides<T> {}

/// An operand that may be a reference. Method resolution tries the impls in their order here.
///
/// An operator takes a `number` by value, and a comparison any `value`. Impls for references to them would overlap the
/// generic ones above, which a literal needs to find its type.
pub struct Operand<T>(pub T);

impl<T: Value> Operand<T> {
    #[inline(always)]
    pub fn number(self) -> T {
        self.0
    }

    #[inline(always)]
    pub fn value(self) -> T {
        self.0
    }
}

/// What has built-in operators.
pub trait BuiltinNumber: Value {}

impl<T: Primitive> BuiltinNumber for T {}
impl<T: Real> BuiltinNumber for Complex<T> {}

macro_rules! references {
    ($($name:ident $method:ident $bound:ident $reference:ty,)*) => {$(
        pub trait $name<T> {
            fn $method(self) -> T;
        }

        impl<T: $bound> $name<T> for Operand<$reference> {
            #[inline(always)]
            fn $method(self) -> T {
                let value: &T = self.0;
                *value
            }
        }
    )*};
}

references! {
    NumberOperand number BuiltinNumber &T, TwiceNumberOperand number BuiltinNumber &&T,
    ValueOperand value Value &T, TwiceValueOperand value Value &&T,
}

pub trait AnyOperand<T> {
    fn number(&self) -> T;
    fn value(&self) -> T;
}

impl<T: Copy> AnyOperand<T> for Operand<T> {
    #[inline(always)]
    fn number(&self) -> T {
        self.0
    }

    #[inline(always)]
    fn value(&self) -> T {
        self.0
    }
}
