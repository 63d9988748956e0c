//! Forward differentiation.

use crate::Elementary;
use einkorn::{Arithmetic, Element, kernel_fn};
use std::array;
use std::cmp::Ordering;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// A number with its derivatives by `N` variables. A dual of duals has second derivatives.
///
/// Comparisons look only at the value, so a function takes the branches that it takes for plain numbers.
#[derive(Clone, Copy, Debug, Element)]
#[repr(C)]
pub struct Dual<T: Arithmetic + PartialOrd, const N: usize = 1> {
    /// The number itself.
    pub value: T,
    /// Its derivative by each variable.
    pub slopes: [T; N],
}

#[kernel_fn]
impl<T: Elementary> Dual<T> {
    /// The one variable to differentiate by.
    pub fn variable(value: T) -> Self {
        Self { value, slopes: [T::ONE] }
    }

    /// The derivative by that variable.
    pub fn slope(self) -> T {
        self.slopes[0]
    }
}

#[kernel_fn]
impl<T: Elementary, const N: usize> Dual<T, N> {
    /// A number that depends on no variable.
    pub fn constant(value: T) -> Self {
        Self { value, slopes: [T::ZERO; N] }
    }

    /// All the variables to differentiate by.
    pub fn variables(values: [T; N]) -> [Self; N] {
        array::from_fn(|i| Self { value: values[i], slopes: array::from_fn(|k| if k == i { T::ONE } else { T::ZERO }) })
    }

    /// The chain rule: the result of a function that has this value and this derivative at `self.value`.
    pub fn chained(self, value: T, derivative: T) -> Self {
        // A constant stays one where there is no derivative. Elsewhere a slope that is 0 may have slopes of its own.
        let scaled =
            |slope: T| if derivative.has_finite_value() || slope != T::ZERO { derivative * slope } else { slope };
        Self { value, slopes: array::from_fn(|k| scaled(self.slopes[k])) }
    }
}

macro_rules! operators {
    ($($Op:ident $op:ident, $Assign:ident $assign:ident, $sign:tt: |$a:ident, $b:ident, $k:ident| $slope:expr;)*) => {$(
        #[kernel_fn]
        impl<T: Elementary, const N: usize> $Op for Dual<T, N> {
            type Output = Self;

            fn $op(self, $b: Self) -> Self {
                let $a = self;
                Self { value: $a.value $sign $b.value, slopes: array::from_fn(|$k| $slope) }
            }
        }

        #[kernel_fn]
        impl<T: Elementary, const N: usize> $Assign for Dual<T, N> {
            fn $assign(&mut self, other: Self) {
                *self = *self $sign other;
            }
        }
    )*};
}

operators! {
    Add add, AddAssign add_assign, +: |a, b, k| a.slopes[k] + b.slopes[k];
    Sub sub, SubAssign sub_assign, -: |a, b, k| a.slopes[k] - b.slopes[k];
    Mul mul, MulAssign mul_assign, *: |a, b, k| a.slopes[k] * b.value + a.value * b.slopes[k];
    Div div, DivAssign div_assign, /: |a, b, k| (a.slopes[k] - a.value / b.value * b.slopes[k]) / b.value;
}

#[kernel_fn]
impl<T: Elementary, const N: usize> Neg for Dual<T, N> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, slopes: array::from_fn(|k| -self.slopes[k]) }
    }
}

#[kernel_fn]
impl<T: Arithmetic + PartialOrd, const N: usize> PartialEq for Dual<T, N> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

#[kernel_fn]
impl<T: Arithmetic + PartialOrd, const N: usize> PartialOrd for Dual<T, N> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.value.partial_cmp(&other.value)
    }
}

#[kernel_fn]
impl<T: Elementary, const N: usize> Arithmetic for Dual<T, N> {
    const ZERO: Self = Self { value: T::ZERO, slopes: [T::ZERO; N] };
    const ONE: Self = Self { value: T::ONE, slopes: [T::ZERO; N] };

    fn of(value: f64) -> Self {
        Self::constant(T::of(value))
    }
}

#[kernel_fn]
impl<T: Elementary, const N: usize> Elementary for Dual<T, N> {
    fn has_finite_value(self) -> bool {
        self.value.has_finite_value()
    }

    fn abs(self) -> Self {
        self.chained(self.value.abs(), if self.value < T::ZERO { -T::ONE } else { T::ONE })
    }

    fn sqrt(self) -> Self {
        let root = self.value.sqrt();
        self.chained(root, T::of(0.5) / root)
    }

    fn powi(self, exponent: i32) -> Self {
        // Products need no number for the exponent, which `T::of` could make only from an `f64`.
        // The reciprocal comes first, as an overflow would make the slope of a tiny result NaN.
        let base = if exponent < 0 { Self::ONE / self } else { self };
        let (mut base, mut power, mut rest) = (base, Self::ONE, exponent.unsigned_abs());
        while rest > 0 {
            power = if rest & 1 == 1 { power * base } else { power };
            (base, rest) = (base * base, rest >> 1);
        }
        power
    }

    fn powf(self, exponent: Self) -> Self {
        let (x, y) = (self.value, exponent.value);
        let value = x.powf(y);
        let by_base = if x == T::ZERO && y == T::ZERO { T::ZERO } else { y * x.powf(y - T::ONE) };
        let by_exponent = if x == T::ZERO && y > T::ZERO { T::ZERO } else { value * x.ln() };
        self.chained(value, by_base) + exponent.chained(T::ZERO, by_exponent)
    }

    fn exp(self) -> Self {
        let value = self.value.exp();
        self.chained(value, value)
    }

    fn ln(self) -> Self {
        self.chained(self.value.ln(), T::ONE / self.value)
    }

    fn sin(self) -> Self {
        self.chained(self.value.sin(), self.value.cos())
    }

    fn cos(self) -> Self {
        self.chained(self.value.cos(), -self.value.sin())
    }

    fn tan(self) -> Self {
        let value = self.value.tan();
        self.chained(value, T::ONE + value * value)
    }

    fn atan(self) -> Self {
        self.chained(self.value.atan(), T::ONE / (T::ONE + self.value * self.value))
    }

    fn tanh(self) -> Self {
        // `1 - tanh^2` would cancel for a large argument.
        let decay = (T::of(-2.0) * self.value.abs()).exp();
        self.chained(self.value.tanh(), T::of(4.0) * decay / ((T::ONE + decay) * (T::ONE + decay)))
    }
}
