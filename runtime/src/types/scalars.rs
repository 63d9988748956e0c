//! How each integer, float and `bool` travels to a kernel, and computes in a native body.

use super::comparison::Comparison;
use super::sharing::exchange_scalar;
use super::{
    Arguments, Capture, Chosen, Comparer, Element, Exchange, Integer, Number, OnlyNumbers, Primitive, Product, Real,
    Survey, Type, Value,
};
use crate::fault;
use crate::slots::{Called, Callee};
use einkorn_front::{Fact, Intrinsic, site};
use einkorn_ir::{AtomicOp, Binary, Math, Scalar, Unary};
use einkorn_maths::Functions;
use std::cmp::Ordering;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

const _: () = assert!(size_of::<usize>() == 8, "Einkorn needs a 64-bit host");

/// The marker of `==` on numbers.
struct Equal;

impl Callee for Equal {
    fn fact() -> Fact {
        Fact::Intrinsic(Intrinsic::Binary(Binary::Eq))
    }
}

/// The marker of `partial_cmp` on numbers.
struct Order;

impl Callee for Order {
    fn fact() -> Fact {
        Fact::Intrinsic(Intrinsic::Order { partial: true })
    }
}

macro_rules! scalar {
    ($T:ident $atomic:ident $bits:ident, $has_float:literal) => {
        // SAFETY: one word.
        unsafe impl Capture for $T {
            const WORDS: Option<usize> = Some(1);
            type Storage = ();

            fn ty() -> Type {
                Type::Scalar(Self::SCALAR)
            }

            #[inline]
            fn gather(&self, into: &mut Arguments) {
                into.words.push(Self::to_word(*self));
            }
        }

        // SAFETY: one word.
        unsafe impl Value for $T {
            const HAS_FLOAT: bool = $has_float;

            #[inline]
            fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
                Self::from_word(words.next().expect("a result has a word for each scalar"))
            }

            fn comparer(_: &mut Survey) -> Comparer {
                Comparer::Scalars
            }

            #[inline(always)]
            fn same(&self, other: &Self) -> bool {
                *self == *other
            }

            #[inline(always)]
            fn order(&self, other: &Self) -> Option<Ordering> {
                self.partial_cmp(other)
            }

            #[inline(always)]
            fn kernel_partial_cmp(self, other: Self) -> Called<impl Callee, Option<Ordering>> {
                Called::<Order, _>::marked(self.partial_cmp(&other))
            }

            #[inline(always)]
            fn kernel_compare<O: Comparison>(self, other: Self) -> bool {
                O::holds(self, other)
            }

            #[inline(always)]
            fn kernel_eq(self, other: Self) -> Called<impl Callee, bool> {
                Called::<Equal, _>::marked(self == other)
            }

            #[inline(always)]
            fn each_part(&self, visit: &mut impl FnMut(*const u8, Exchange)) {
                visit(std::ptr::from_ref(self).cast(), exchange_scalar::<Self>);
            }

            #[inline(always)]
            unsafe fn load_relaxed(from: *mut Self) -> Self {
                // SAFETY: the atomic has this type's size and alignment.
                Self::from_word(unsafe { $atomic::from_ptr(from.cast()) }.load(Relaxed).into())
            }

            #[inline(always)]
            unsafe fn store_relaxed(to: *mut Self, value: Self) {
                // SAFETY: the atomic has this type's size and alignment.
                unsafe { $atomic::from_ptr(to.cast()) }.store($bits::from_word(Self::to_word(value)), Relaxed);
            }
        }

        impl Chosen for $T {}

        // SAFETY: zero is valid.
        unsafe impl Element for $T {}
    };
}

macro_rules! number {
    ($T:ident $atomic:ident $bits:ident) => {
        // SAFETY: any bits are a number.
        #[diagnostic::do_not_recommend]
        unsafe impl OnlyNumbers for $T {}

        impl Number for $T {
            const ZERO: Self = 0 as $T;
            const ONE: Self = 1 as $T;
            const MIN: Self = $T::MIN;
            const MAX: Self = $T::MAX;

            #[inline(always)]
            fn cast<From: Number>(value: From) -> Self {
                let word = From::to_word(value);
                match From::SCALAR {
                    Scalar::F32 => f32::from_word(word) as $T,
                    Scalar::F64 => f64::from_word(word) as $T,
                    signed if signed.is_signed() => signed.integer(word) as i64 as $T,
                    _ => word as $T,
                }
            }

            #[inline]
            unsafe fn fetch(op: AtomicOp, at: *mut Self, value: Self, fallback: bool) -> Self {
                // SAFETY: the atomic has this type's size and alignment.
                let (cell, bits) = (unsafe { $atomic::from_ptr(at.cast()) }, Self::to_word(value) as $bits);
                let native = !fallback && !Self::HAS_FLOAT;
                let updated = |old: $bits| match op.binary() {
                    Some(op) => Self::to_word(Self::binary(op, Self::from_word(old.into()), value)) as $bits,
                    None => bits,
                };
                Self::from_word(u64::from(match op {
                    AtomicOp::Swap if !fallback => cell.swap(bits, Relaxed),
                    AtomicOp::Add if native => cell.fetch_add(bits, Relaxed),
                    AtomicOp::Sub if native => cell.fetch_sub(bits, Relaxed),
                    AtomicOp::And if native => cell.fetch_and(bits, Relaxed),
                    AtomicOp::Or if native => cell.fetch_or(bits, Relaxed),
                    AtomicOp::Xor if native => cell.fetch_xor(bits, Relaxed),
                    _ => cell.update(Relaxed, Relaxed, updated),
                }))
            }

            #[inline]
            unsafe fn exchange_if(at: *mut Self, expected: Self, new: Self) -> Self {
                // SAFETY: the atomic has this type's size and alignment.
                let cell = unsafe { $atomic::from_ptr(at.cast()) };
                let (expected, new) = (Self::to_word(expected) as $bits, Self::to_word(new) as $bits);
                let (Ok(old) | Err(old)) = cell.compare_exchange(expected, new, Relaxed, Relaxed);
                Self::from_word(old.into())
            }
        }
    };
}

macro_rules! integers {
    ($($T:ident $scalar:ident $signed:ident $unsigned:ident $atomic:ident $bits:ident,)*) => {$(
        scalar!($T $atomic $bits, false);
        number!($T $atomic $bits);

        impl Primitive for $T {
            const SCALAR: Scalar = Scalar::$scalar;

            #[inline(always)]
            fn to_word(value: Self) -> u64 {
                value as $unsigned as u64
            }

            #[inline(always)]
            fn from_word(word: u64) -> Self {
                word as $T
            }

            #[track_caller]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn binary(op: Binary, a: Self, b: Self) -> Self {
                match op {
                    Binary::Add => a.wrapping_add(b),
                    Binary::Sub => a.wrapping_sub(b),
                    Binary::Mul => a.wrapping_mul(b),
                    Binary::Div | Binary::Rem if b == 0 => fault::fail(&[site::DIVISION_BY_ZERO], &[]),
                    Binary::Div => a.wrapping_div(b),
                    Binary::Rem => a.wrapping_rem(b),
                    Binary::And => a & b,
                    Binary::Or => a | b,
                    Binary::Xor => a ^ b,
                    Binary::Shl => a.wrapping_shl(b as u32),
                    Binary::Shr => a.wrapping_shr(b as u32),
                    Binary::Min => a.min(b),
                    Binary::Max => a.max(b),
                    _ => unreachable!("a comparison gives a bool"),
                }
            }
        }

        #[diagnostic::do_not_recommend]
        impl Product for $T {
            const EMPTY_PRODUCT: Self = 1;
        }

        impl Integer for $T {
            type Signed = $signed;
            type Unsigned = $unsigned;
            const BITS: u32 = $T::BITS;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn unary(op: Unary, value: Self) -> Self {
                match op {
                    Unary::Neg => value.wrapping_neg(),
                    Unary::Not => !value,
                    Unary::CountOnes => value.count_ones() as $T,
                    Unary::LeadingZeros => value.leading_zeros() as $T,
                    Unary::TrailingZeros => value.trailing_zeros() as $T,
                    Unary::ReverseBits => value.reverse_bits(),
                    _ => unreachable!("no method names another operation"),
                }
            }
        }
    )*};
}

integers! {
    i8 I8 i8 u8 AtomicU8 u8,
    i16 I16 i16 u16 AtomicU16 u16,
    i32 I32 i32 u32 AtomicU32 u32,
    i64 I64 i64 u64 AtomicU64 u64,
    isize Isize isize usize AtomicU64 u64,
    u8 U8 i8 u8 AtomicU8 u8,
    u16 U16 i16 u16 AtomicU16 u16,
    u32 U32 i32 u32 AtomicU32 u32,
    u64 U64 i64 u64 AtomicU64 u64,
    usize Usize isize usize AtomicU64 u64,
}

macro_rules! math {
    ($function:ident, $a:ident, $b:ident, $c:ident; $($one:ident $unary:ident)*; $($two:ident $binary:ident)*) => {
        match $function {
            $(Math::$one => Functions::$unary($a),)*
            $(Math::$two => Functions::$binary($a, $b),)*
            Math::Abs => $a.abs(),
            Math::Sqrt => $a.sqrt(),
            Math::Floor => $a.floor(),
            Math::Ceil => $a.ceil(),
            Math::Trunc => $a.trunc(),
            Math::Round => $a.round(),
            Math::RoundTiesEven => $a.round_ties_even(),
            Math::Copysign => $a.copysign($b),
            Math::MulAdd => $a.mul_add($b, $c),
            _ => unreachable!("no method names another function"),
        }
    };
}

macro_rules! reals {
    ($($T:ident $scalar:ident $atomic:ident $bits:ident,)*) => {$(
        scalar!($T $atomic $bits, true);
        number!($T $atomic $bits);

        impl Primitive for $T {
            const SCALAR: Scalar = Scalar::$scalar;

            #[inline(always)]
            fn to_word(value: Self) -> u64 {
                value.to_bits().into()
            }

            #[inline(always)]
            fn from_word(word: u64) -> Self {
                Self::from_bits(word as $bits)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn binary(op: Binary, a: Self, b: Self) -> Self {
                match op {
                    Binary::Add => a + b,
                    Binary::Sub => a - b,
                    Binary::Mul => a * b,
                    Binary::Div => a / b,
                    Binary::Rem => a % b,
                    // std's may give either of two zeros, and these always give the first.
                    Binary::Min | Binary::Max if a.is_nan() => b,
                    Binary::Min => if b < a { b } else { a },
                    Binary::Max => if b > a { b } else { a },
                    _ => unreachable!("floats have only arithmetic"),
                }
            }
        }

        impl Real for $T {
            type Bits = $bits;
            const EPSILON: Self = $T::EPSILON;
            const MIN_POSITIVE: Self = $T::MIN_POSITIVE;
            const INFINITY: Self = $T::INFINITY;
            const NEG_INFINITY: Self = $T::NEG_INFINITY;
            const NAN: Self = $T::NAN;
            const PI: Self = std::$T::consts::PI;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn math(function: Math, a: Self, b: Self, c: Self) -> Self {
                einkorn_maths::with_functions!(math, function, a, b, c;)
            }
        }
    )*};
}

reals! {
    f32 F32 AtomicU32 u32,
    f64 F64 AtomicU64 u64,
}

scalar!(bool AtomicBool bool, false);

impl Primitive for bool {
    const SCALAR: Scalar = Scalar::Bool;

    #[inline(always)]
    fn to_word(value: Self) -> u64 {
        value.into()
    }

    #[inline(always)]
    fn from_word(word: u64) -> Self {
        word != 0
    }

    #[inline(always)]
    fn binary(op: Binary, a: Self, b: Self) -> Self {
        u8::binary(op, a.into(), b.into()) != 0
    }
}
