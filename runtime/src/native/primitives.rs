//! The built-in methods that `elaborate` knows by name. All others are written in terms of these, in `library`.

#![allow(clippy::wrong_self_convention)]

use super::ops::{self, AtomicOperator};
use super::{Builtin, Called, fault};
use crate::types::Primitive;
use crate::{AtomicView, Element, Integer, Number, Real, Team, Value, ViewIndex, ViewRef};
use einkorn_ir::{Binary, Math, Unary};
use num_complex::Complex;
use std::ops::RangeInclusive;

type Gives<R> = Called<Builtin<R>, R>;

/// Wraps each body's result as a built-in's.
macro_rules! builtins {
    ($($vis:vis fn $name:ident $([$($generics:tt)*])? ($($params:tt)*) -> $R:ty $(where [$($bounds:tt)*])? $body:block)*) => {$(
        #[inline(always)]
        $vis fn $name $(<$($generics)*>)? ($($params)*) -> Gives<$R> $(where $($bounds)*)? {
            Called::builtin($body)
        }
    )*};
}

pub trait NumberPrimitives: Number {
    builtins! {
        fn __kernel_fn_min(self, other: Self) -> Self { Self::binary(Binary::Min, self, other) }
        fn __kernel_fn_max(self, other: Self) -> Self { Self::binary(Binary::Max, self, other) }
        fn __kernel_fn_cast[S: Number](value: S) -> Self { Self::cast(value) }
        fn __kernel_fn_from[S: Primitive](value: S) -> Self where [Self: From<S>] { <Self as From<S>>::from(value) }
    }
}

impl<T: Number> NumberPrimitives for T {}

pub trait IntegerPrimitives: Integer {
    builtins! {
        fn __kernel_fn_count_ones(self) -> u32 { ops::count(Unary::CountOnes, self) }
        fn __kernel_fn_leading_zeros(self) -> u32 { ops::count(Unary::LeadingZeros, self) }
        fn __kernel_fn_trailing_zeros(self) -> u32 { ops::count(Unary::TrailingZeros, self) }
        fn __kernel_fn_reverse_bits(self) -> Self { Self::unary(Unary::ReverseBits, self) }
    }
}

impl<T: Integer> IntegerPrimitives for T {}

macro_rules! math {
    ($($one:ident $first:ident)*; $($two:ident $second:ident)*) => {
        builtins! {
            $(fn $first(self) -> Self { Self::math(Math::$one, self, self, self) })*
            $(fn $second(self, other: Self) -> Self { Self::math(Math::$two, self, other, other) })*
        }
    };
}

pub trait RealPrimitives: Real {
    math! {
        Abs __kernel_fn_abs Sqrt __kernel_fn_sqrt Cbrt __kernel_fn_cbrt Floor __kernel_fn_floor Ceil __kernel_fn_ceil
        Trunc __kernel_fn_trunc Round __kernel_fn_round RoundTiesEven __kernel_fn_round_ties_even
        Exp __kernel_fn_exp Exp2 __kernel_fn_exp2 ExpM1 __kernel_fn_exp_m1
        Ln __kernel_fn_ln Log2 __kernel_fn_log2 Log10 __kernel_fn_log10 Ln1p __kernel_fn_ln_1p
        Sin __kernel_fn_sin Cos __kernel_fn_cos Tan __kernel_fn_tan
        Asin __kernel_fn_asin Acos __kernel_fn_acos Atan __kernel_fn_atan
        Sinh __kernel_fn_sinh Cosh __kernel_fn_cosh Tanh __kernel_fn_tanh
        Asinh __kernel_fn_asinh Acosh __kernel_fn_acosh Atanh __kernel_fn_atanh;
        Powf __kernel_fn_powf Atan2 __kernel_fn_atan2 Hypot __kernel_fn_hypot Copysign __kernel_fn_copysign
    }

    builtins! {
        fn __kernel_fn_mul_add(self, a: Self, b: Self) -> Self { Self::math(Math::MulAdd, self, a, b) }
        fn __kernel_fn_of(value: f64) -> Self { Self::of(value) }
        fn __kernel_fn_to_bits(self) -> Self::Bits { Primitive::from_word(Self::to_word(self)) }
        fn __kernel_fn_from_bits(bits: Self::Bits) -> Self { Self::from_word(Primitive::to_word(bits)) }
    }
}

impl<T: Real> RealPrimitives for T {}

pub trait ComplexPrimitives<T> {
    fn __kernel_fn_new(re: T, im: T) -> Gives<Complex<T>>;
}

impl<T: Real> ComplexPrimitives<T> for Complex<T> {
    builtins! { fn __kernel_fn_new(re: T, im: T) -> Self { Self { re, im } } }
}

pub trait ArrayPrimitives {
    fn __kernel_fn_len(&self) -> Gives<usize>;
}

impl<T: Value> ArrayPrimitives for [T] {
    builtins! { fn __kernel_fn_len(&self) -> usize { self.len() } }
}

pub trait InclusivePrimitives<T> {
    fn __kernel_fn_ends(&self) -> Gives<(T, T)>;
}

impl<T: Number> InclusivePrimitives<T> for RangeInclusive<T> {
    builtins! { fn __kernel_fn_ends(&self) -> (T, T) { (*self.start(), *self.end()) } }
}

#[doc(hidden)]
impl Team {
    builtins! {
        pub fn __kernel_fn_index(&self) -> usize { self.index() }
        pub fn __kernel_fn_count(&self) -> usize { self.count() }
    }
}

macro_rules! shape_queries {
    () => {
        builtins! {
            pub fn __kernel_fn_len(&self) -> usize { self.len() }
            pub fn __kernel_fn_is_empty(&self) -> bool { self.is_empty() }
            pub fn __kernel_fn_extents(&self) -> [usize; N] { self.extents() }
            pub fn __kernel_fn_extent(&self, axis: usize) -> usize {
                let extent = self.extents().get(axis).copied();
                extent.unwrap_or_else(|| fault::fail(&fault::ARRAY_INDEX, &[fault::shown(axis), fault::shown(N)]))
            }
        }
    };
}

#[doc(hidden)]
impl<T: Element, const N: usize> ViewRef<T, N> {
    shape_queries!();
}

macro_rules! fetches {
    ($($sibling:ident $method:ident $op:ident,)*) => {
        builtins! {$(
            pub fn $sibling(&self, index: impl ViewIndex<N>, value: T) -> T where [ops::$op: AtomicOperator<T>] {
                self.$method(index, value)
            }
        )*}
    };
}

#[doc(hidden)]
impl<T: Element, const N: usize> AtomicView<'_, T, N> {
    shape_queries!();

    builtins! {
        pub fn __kernel_fn_load(&self, index: impl ViewIndex<N>) -> T { self.load(index) }
        pub fn __kernel_fn_store(&self, index: impl ViewIndex<N>, value: T) -> () { self.store(index, value) }
        pub fn __kernel_fn_compare_exchange(&self, index: impl ViewIndex<N>, expected: T, new: T) -> T where [T: Number] {
            self.compare_exchange(index, expected, new)
        }
    }

    fetches! {
        __kernel_fn_swap swap Swap,
        __kernel_fn_fetch_add fetch_add Add, __kernel_fn_fetch_sub fetch_sub Sub,
        __kernel_fn_fetch_mul fetch_mul Mul, __kernel_fn_fetch_div fetch_div Div,
        __kernel_fn_fetch_min fetch_min Min, __kernel_fn_fetch_max fetch_max Max,
        __kernel_fn_fetch_and fetch_and And, __kernel_fn_fetch_or fetch_or Or, __kernel_fn_fetch_xor fetch_xor Xor,
    }
}
