//! The built-in methods that the front end expands itself. All others are written in terms of these, in `library`.

#![allow(clippy::wrong_self_convention)]

use crate::slots::{Called, Callee, intrinsics};
use crate::types::operators::{self, AtomicOperator};
use crate::types::{Primitive, shown};
use crate::view::KernelIndex;
use crate::{AtomicView, Element, Integer, Number, Rank, Real, Slice, Subview, SubviewMut, Team, ViewRef, fault};
use einkorn_front::{Fact, Intrinsic, site};
use einkorn_ir::{AtomicOp, Binary, Math, Unary};
use num_complex::Complex;
use std::ops::RangeInclusive;

pub trait NumberIntrinsics: Number {
    intrinsics! {
        fn min_marked_kernel_fn(self, other: Self) -> Self = Intrinsic::Binary(Binary::Min) => { Self::binary(Binary::Min, self, other) }
        fn max_marked_kernel_fn(self, other: Self) -> Self = Intrinsic::Binary(Binary::Max) => { Self::binary(Binary::Max, self, other) }
        fn cast_marked_kernel_fn[S: Number](value: S) -> Self = Intrinsic::Cast(Self::SCALAR) => { Self::cast(value) }
    }
}

impl<T: Number> NumberIntrinsics for T {}

macro_rules! counts {
    ($($op:ident $name:ident)*) => {
        intrinsics! {$(fn $name(self) -> u32 = Intrinsic::Unary(Unary::$op) => { u32::cast(Self::unary(Unary::$op, self)) })*}
    };
}

pub trait IntegerIntrinsics: Integer {
    counts!(CountOnes count_ones_marked_kernel_fn LeadingZeros leading_zeros_marked_kernel_fn TrailingZeros trailing_zeros_marked_kernel_fn);

    intrinsics! {
        fn reverse_bits_marked_kernel_fn(self) -> Self = Intrinsic::Unary(Unary::ReverseBits) => { Self::unary(Unary::ReverseBits, self) }
    }
}

impl<T: Integer> IntegerIntrinsics for T {}

macro_rules! math {
    ($($one:ident $first:ident)*; $($two:ident $second:ident)*) => {
        intrinsics! {
            $(fn $first(self) -> Self = Intrinsic::Math(Math::$one) => { Self::math(Math::$one, self, self, self) })*
            $(fn $second(self, other: Self) -> Self = Intrinsic::Math(Math::$two) => { Self::math(Math::$two, self, other, other) })*
        }
    };
}

pub trait RealIntrinsics: Real {
    math! {
        Abs abs_marked_kernel_fn Sqrt sqrt_marked_kernel_fn
        Cbrt cbrt_marked_kernel_fn Floor floor_marked_kernel_fn Ceil ceil_marked_kernel_fn
        Trunc trunc_marked_kernel_fn Round round_marked_kernel_fn RoundTiesEven round_ties_even_marked_kernel_fn
        Exp exp_marked_kernel_fn Exp2 exp2_marked_kernel_fn ExpM1 exp_m1_marked_kernel_fn
        Ln ln_marked_kernel_fn Log2 log2_marked_kernel_fn Log10 log10_marked_kernel_fn Ln1p ln_1p_marked_kernel_fn
        Sin sin_marked_kernel_fn Cos cos_marked_kernel_fn Tan tan_marked_kernel_fn
        Asin asin_marked_kernel_fn Acos acos_marked_kernel_fn Atan atan_marked_kernel_fn
        Sinh sinh_marked_kernel_fn Cosh cosh_marked_kernel_fn Tanh tanh_marked_kernel_fn
        Asinh asinh_marked_kernel_fn Acosh acosh_marked_kernel_fn Atanh atanh_marked_kernel_fn
        Erf erf_marked_kernel_fn Erfc erfc_marked_kernel_fn Gamma gamma_marked_kernel_fn LnGamma ln_gamma_marked_kernel_fn;
        Powf powf_marked_kernel_fn Atan2 atan2_marked_kernel_fn
        Hypot hypot_marked_kernel_fn Copysign copysign_marked_kernel_fn
    }

    intrinsics! {
        fn mul_add_marked_kernel_fn(self, a: Self, b: Self) -> Self = Intrinsic::Math(Math::MulAdd) => { Self::math(Math::MulAdd, self, a, b) }
        fn to_bits_marked_kernel_fn(self) -> Self::Bits = Intrinsic::Bitcast(Self::Bits::SCALAR) => { Primitive::from_word(Self::to_word(self)) }
        fn from_bits_marked_kernel_fn(bits: Self::Bits) -> Self = Intrinsic::Bitcast(Self::SCALAR) => { Self::from_word(Primitive::to_word(bits)) }
    }
}

impl<T: Real> RealIntrinsics for T {}

/// Gives intrinsics to a type of another crate. The trait's provided methods reach it through `this`.
macro_rules! extension {
    ($name:ident [$($generics:tt)*] $ty:ty { $($methods:tt)* }) => {
        pub trait $name<$($generics)*>: Is<$ty> {
            intrinsics! { $($methods)* }
        }

        impl<$($generics)*> $name<T> for $ty {}
    };
}

pub trait Is<T: ?Sized> {
    fn this(&self) -> &T;
    fn this_mut(&mut self) -> &mut T;
}

impl<T: ?Sized> Is<T> for T {
    #[inline(always)]
    fn this(&self) -> &T {
        self
    }

    #[inline(always)]
    fn this_mut(&mut self) -> &mut T {
        self
    }
}

extension!(ComplexIntrinsics [T: Real] Complex<T> {
    fn new_marked_kernel_fn(re: T, im: T) -> Complex<T> = Intrinsic::Complex => { Complex { re, im } }
});

extension!(ArrayIntrinsics [T] [T] {
    fn len_marked_kernel_fn(&self) -> usize = Intrinsic::Len => { self.this().len() }
});

extension!(InclusiveIntrinsics [T: Number] RangeInclusive<T> {
    fn ends_marked_kernel_fn(&self) -> (T, T) = Intrinsic::Ends => { (*self.this().start(), *self.this().end()) }
});

extension!(OptionIntrinsics [T] Option<T> {
    fn as_ref_marked_kernel_fn(&self) -> Option<&T> = Intrinsic::OptionRef { mutable: false } => { self.this().as_ref() }
    fn as_mut_marked_kernel_fn(&mut self) -> Option<&mut T> = Intrinsic::OptionRef { mutable: true } => { self.this_mut().as_mut() }
});

impl Team {
    intrinsics! {
        pub fn index_marked_kernel_fn(&self) -> usize = Intrinsic::TeamIndex => { self.index() }
        pub fn count_marked_kernel_fn(&self) -> usize = Intrinsic::TeamCount => { self.count() }
    }
}

macro_rules! shape_queries {
    () => {
        intrinsics! {
            pub fn len_marked_kernel_fn(&self) -> usize = Intrinsic::Len => { self.len() }
            pub fn extents_marked_kernel_fn(&self) -> [usize; N] = Intrinsic::Extents => { self.extents() }
            pub fn extent_marked_kernel_fn(&self, axis: usize) -> usize = Intrinsic::Extent => {
                if axis < N { self.extents()[axis] } else { fault::fail(&site::AXIS, &[shown(axis.cast_signed()), shown(N)]) }
            }
        }
    };
}

impl<T: Element, const N: usize> ViewRef<T, N> {
    shape_queries!();

    intrinsics! {}

    #[doc(hidden)]
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn slice_marked_kernel_fn<const M: usize>(
        &self,
        parts: impl Slice<N, Rank = Rank<M>>,
    ) -> Called<Sliced, Subview<'_, T, M>> {
        Called::marked(self.slice(parts))
    }

    #[doc(hidden)]
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn slice_mut_marked_kernel_fn<const M: usize>(
        &mut self,
        parts: impl Slice<N, Rank = Rank<M>>,
    ) -> Called<Sliced, SubviewMut<'_, T, M>> {
        Called::marked(self.slice_mut(parts))
    }
}

/// The marker of a slice. An opaque one would repeat the error of a wrong argument wherever it went.
pub struct Sliced;

impl Callee for Sliced {
    fn fact() -> Fact {
        Fact::Intrinsic(Intrinsic::Slice)
    }
}

macro_rules! fetches {
    ($($sibling:ident $method:ident $op:ident,)*) => {
        intrinsics! {$(
            pub fn $sibling(&self, index: impl KernelIndex<N>, value: T) -> T where [operators::$op: AtomicOperator<T>] = Intrinsic::Atomic(AtomicOp::$op) => {
                self.$method(index.coordinates(), value)
            }
        )*}
    };
}

impl<T: Element, const N: usize> AtomicView<'_, T, N> {
    shape_queries!();

    intrinsics! {
        pub fn load_marked_kernel_fn(&self, index: impl KernelIndex<N>) -> T = Intrinsic::Atomic(AtomicOp::Load) => { self.load(index.coordinates()) }
        pub fn store_marked_kernel_fn(&self, index: impl KernelIndex<N>, value: T) -> () = Intrinsic::Atomic(AtomicOp::Store) => {
            self.store(index.coordinates(), value)
        }
        pub fn compare_exchange_marked_kernel_fn(&self, index: impl KernelIndex<N>, expected: T, new: T) -> T
        where [T: Number] = Intrinsic::Atomic(AtomicOp::CompareExchange) => {
            self.compare_exchange(index.coordinates(), expected, new)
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

    /// A method of the user's with one of these names may change its receiver, so the macro asks.
    #[doc(hidden)]
    #[inline(always)]
    pub fn store_marked_kernel_fn_(&self) -> &Self {
        self
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn swap_marked_kernel_fn_(&self) -> &Self {
        self
    }
}
