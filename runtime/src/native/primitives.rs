//! The built-in methods that `elaborate` knows by name. All others are written in terms of these, in `library`.

#![allow(clippy::wrong_self_convention)]

use super::ops::{self, AtomicOperator};
use crate::fault;
use crate::slots::{Builtin, Called};
use crate::types::{Primitive, shown};
use crate::{AtomicView, Element, Integer, Number, Real, Team, Value, ViewIndex, ViewRef};
use einkorn_ir::{Binary, Math, Unary};
use num_complex::Complex;
use std::ops::RangeInclusive;

type Gives<R> = Called<Builtin<R>, R>;

/// Wraps each body's result as a built-in's.
macro_rules! builtins {
    ($($vis:vis fn $name:ident $([$($generics:tt)*])? ($($params:tt)*) -> $R:ty $(where [$($bounds:tt)*])? $body:block)*) => {$(
        #[cfg_attr(not(debug_assertions), inline(always))]
        $vis fn $name $(<$($generics)*>)? ($($params)*) -> Gives<$R> $(where $($bounds)*)? {
            Called::builtin($body)
        }
    )*};
}

pub trait NumberPrimitives: Number {
    builtins! {
        fn min_marked_kernel_fn(self, other: Self) -> Self { Self::binary(Binary::Min, self, other) }
        fn max_marked_kernel_fn(self, other: Self) -> Self { Self::binary(Binary::Max, self, other) }
        fn cast_marked_kernel_fn[S: Number](value: S) -> Self { Self::cast(value) }
        fn from_marked_kernel_fn[S: Primitive](value: S) -> Self where [Self: From<S>] {
            <Self as From<S>>::from(value)
        }
    }
}

impl<T: Number> NumberPrimitives for T {}

pub trait IntegerPrimitives: Integer {
    builtins! {
        fn count_ones_marked_kernel_fn(self) -> u32 { ops::count(Unary::CountOnes, self) }
        fn leading_zeros_marked_kernel_fn(self) -> u32 { ops::count(Unary::LeadingZeros, self) }
        fn trailing_zeros_marked_kernel_fn(self) -> u32 { ops::count(Unary::TrailingZeros, self) }
        fn reverse_bits_marked_kernel_fn(self) -> Self { Self::unary(Unary::ReverseBits, self) }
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
        Abs abs_marked_kernel_fn Sqrt sqrt_marked_kernel_fn
        Cbrt cbrt_marked_kernel_fn Floor floor_marked_kernel_fn Ceil ceil_marked_kernel_fn
        Trunc trunc_marked_kernel_fn Round round_marked_kernel_fn RoundTiesEven round_ties_even_marked_kernel_fn
        Exp exp_marked_kernel_fn Exp2 exp2_marked_kernel_fn ExpM1 exp_m1_marked_kernel_fn
        Ln ln_marked_kernel_fn Log2 log2_marked_kernel_fn Log10 log10_marked_kernel_fn Ln1p ln_1p_marked_kernel_fn
        Sin sin_marked_kernel_fn Cos cos_marked_kernel_fn Tan tan_marked_kernel_fn
        Asin asin_marked_kernel_fn Acos acos_marked_kernel_fn Atan atan_marked_kernel_fn
        Sinh sinh_marked_kernel_fn Cosh cosh_marked_kernel_fn Tanh tanh_marked_kernel_fn
        Asinh asinh_marked_kernel_fn Acosh acosh_marked_kernel_fn Atanh atanh_marked_kernel_fn;
        Powf powf_marked_kernel_fn Atan2 atan2_marked_kernel_fn
        Hypot hypot_marked_kernel_fn Copysign copysign_marked_kernel_fn
    }

    builtins! {
        fn mul_add_marked_kernel_fn(self, a: Self, b: Self) -> Self { Self::math(Math::MulAdd, self, a, b) }
        fn of_marked_kernel_fn(value: f64) -> Self { Self::of(value) }
        fn to_bits_marked_kernel_fn(self) -> Self::Bits { Primitive::from_word(Self::to_word(self)) }
        fn from_bits_marked_kernel_fn(bits: Self::Bits) -> Self { Self::from_word(Primitive::to_word(bits)) }
    }
}

impl<T: Real> RealPrimitives for T {}

pub trait ComplexPrimitives<T> {
    fn new_marked_kernel_fn(re: T, im: T) -> Gives<Complex<T>>;
}

impl<T: Real> ComplexPrimitives<T> for Complex<T> {
    builtins! { fn new_marked_kernel_fn(re: T, im: T) -> Self { Self { re, im } } }
}

pub trait ArrayPrimitives {
    fn len_marked_kernel_fn(&self) -> Gives<usize>;
}

impl<T: Value> ArrayPrimitives for [T] {
    builtins! { fn len_marked_kernel_fn(&self) -> usize { self.len() } }
}

pub trait InclusivePrimitives<T> {
    fn ends_marked_kernel_fn(&self) -> Gives<(T, T)>;
}

impl<T: Number> InclusivePrimitives<T> for RangeInclusive<T> {
    builtins! { fn ends_marked_kernel_fn(&self) -> (T, T) { (*self.start(), *self.end()) } }
}

#[doc(hidden)]
impl Team {
    builtins! {
        pub fn index_marked_kernel_fn(&self) -> usize { self.index() }
        pub fn count_marked_kernel_fn(&self) -> usize { self.count() }
    }
}

macro_rules! shape_queries {
    () => {
        builtins! {
            pub fn len_marked_kernel_fn(&self) -> usize { self.len() }
            pub fn is_empty_marked_kernel_fn(&self) -> bool { self.is_empty() }
            pub fn extents_marked_kernel_fn(&self) -> [usize; N] { self.extents() }
            pub fn extent_marked_kernel_fn(&self, axis: usize) -> usize {
                let extent = self.extents().get(axis).copied();
                extent.unwrap_or_else(|| fault::fail(&fault::ARRAY_INDEX, &[shown(axis), shown(N)]))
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
        pub fn load_marked_kernel_fn(&self, index: impl ViewIndex<N>) -> T { self.load(index) }
        pub fn store_marked_kernel_fn(&self, index: impl ViewIndex<N>, value: T) -> () { self.store(index, value) }
        pub fn compare_exchange_marked_kernel_fn(&self, index: impl ViewIndex<N>, expected: T, new: T) -> T
        where [T: Number] {
            self.compare_exchange(index, expected, new)
        }
    }

    fetches! {
        swap_marked_kernel_fn swap Swap,
        fetch_add_marked_kernel_fn fetch_add Add, fetch_sub_marked_kernel_fn fetch_sub Sub,
        fetch_mul_marked_kernel_fn fetch_mul Mul, fetch_div_marked_kernel_fn fetch_div Div,
        fetch_min_marked_kernel_fn fetch_min Min, fetch_max_marked_kernel_fn fetch_max Max,
        fetch_and_marked_kernel_fn fetch_and And, fetch_or_marked_kernel_fn fetch_or Or,
        fetch_xor_marked_kernel_fn fetch_xor Xor,
    }
}
