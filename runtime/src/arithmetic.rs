//! The trait for code that is generic over floats, complex numbers and users' own numbers.

use crate::types::{Fold, Product};
use crate::{Element, Number, Real, Sum, kernel_fn};
use num_complex::Complex;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// A number with `+`, `-`, `*` and `/`: a float, a [`Complex`], or a type of your own.
///
/// To implement it, mark its `impl` and those of the operators with [`#[kernel_fn]`](crate::kernel_fn).
///
/// ```
/// use einkorn::{Arithmetic, Complex, prelude::*};
///
/// #[kernel_fn]
/// fn newton_step<T: Arithmetic>(x: T) -> T {
///     x - (x * x - T::of(2.0)) / (T::of(2.0) * x)
/// }
/// assert_eq!(newton_step(1.0_f32), 1.5);
/// assert_eq!(newton_step(Complex::new(0.0, 1.0)), Complex::new(0.0, -0.5));
/// ```
#[kernel_fn]
pub trait Arithmetic:
    Element
    + Fold<Sum>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
{
    /// 0.
    const ZERO: Self;
    /// 1.
    const ONE: Self;

    /// A literal in generic code, as in `T::of(0.5)`.
    fn of(value: f64) -> Self;
}

#[kernel_fn]
impl<T: Real> Arithmetic for T {
    const ZERO: T = <T as Number>::ZERO;
    const ONE: T = <T as Number>::ONE;

    fn of(value: f64) -> T {
        T::cast(value)
    }
}

#[kernel_fn]
impl<T: Real> Arithmetic for Complex<T> {
    const ZERO: Self = Complex::new(<T as Number>::ZERO, <T as Number>::ZERO);
    const ONE: Self = Complex::new(<T as Number>::ONE, <T as Number>::ZERO);

    fn of(value: f64) -> Self {
        Complex::new(T::cast(value), <T as Number>::ZERO)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Arithmetic> Product for T {
    const EMPTY_PRODUCT: T = T::ONE;
}
