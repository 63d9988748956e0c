//! The traits for generic numbers.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

pub trait Element: Copy + Default {}

impl<T: Copy + Default> Element for T {}

pub trait Number:
    Element + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const ZERO: Self;
    const ONE: Self;
    const MIN: Self;
    const MAX: Self;

    fn widened(self) -> i128;

    /// As `as`, for an integer or a float that the type holds.
    fn cast(value: impl Number) -> Self;
}

pub trait Integer: Number + Not<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self> {
    const BITS: u32 = 8 * size_of::<Self>() as u32;
}

pub trait Real: Number + Neg<Output = Self> + SubAssign {
    fn of(value: f64) -> Self;
    fn abs(self) -> Self;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
}

pub trait Arithmetic:
    Element + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self> + SubAssign
{
    const ZERO: Self;
    const ONE: Self;

    fn of(value: f64) -> Self;
}

impl<T: Real> Arithmetic for T {
    const ZERO: T = <T as Number>::ZERO;
    const ONE: T = <T as Number>::ONE;

    fn of(value: f64) -> T {
        <T as Real>::of(value)
    }
}

macro_rules! numbers {
    ($($T:ident)*) => {$(
        impl Number for $T {
            const ZERO: $T = 0 as $T;
            const ONE: $T = 1 as $T;
            const MIN: $T = $T::MIN;
            const MAX: $T = $T::MAX;

            fn widened(self) -> i128 {
                self as i128
            }

            fn cast(value: impl Number) -> $T {
                value.widened() as $T
            }
        }
    )*};
}

macro_rules! integers {
    ($($T:ident)*) => {$(
        numbers!($T);

        impl Integer for $T {}
    )*};
}

macro_rules! reals {
    ($($T:ident)*) => {$(
        numbers!($T);

        impl Real for $T {
            fn of(value: f64) -> $T {
                value as $T
            }

            fn abs(self) -> $T {
                self.abs()
            }

            fn min(self, other: $T) -> $T {
                self.min(other)
            }

            fn max(self, other: $T) -> $T {
                self.max(other)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);
reals!(f32 f64);
