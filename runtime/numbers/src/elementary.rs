//! The trait for generic code that needs more than the four operators.

use einkorn::{Arithmetic, Real, kernel_fn};

/// An ordered number with the elementary functions: a float, or a [`Dual`](crate::Dual).
#[kernel_fn]
pub trait Elementary: Arithmetic + PartialOrd {
    /// Whether its value is neither infinite nor NaN.
    fn has_finite_value(self) -> bool;
    /// The magnitude.
    fn abs(self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// A whole power.
    fn powi(self, exponent: i32) -> Self;
    /// Any power.
    fn powf(self, exponent: Self) -> Self;
    /// The exponential.
    fn exp(self) -> Self;
    /// The natural logarithm.
    fn ln(self) -> Self;
    /// The sine.
    fn sin(self) -> Self;
    /// The cosine.
    fn cos(self) -> Self;
    /// The tangent.
    fn tan(self) -> Self;
    /// The arctangent.
    fn atan(self) -> Self;
    /// The hyperbolic tangent.
    fn tanh(self) -> Self;
}

macro_rules! floats {
    ($($function:ident)*) => {
        #[kernel_fn]
        impl<T: Real> Elementary for T {
            fn has_finite_value(self) -> bool {
                self.is_finite()
            }

            fn powi(self, exponent: i32) -> T {
                self.powi(exponent)
            }

            fn powf(self, exponent: T) -> T {
                self.powf(exponent)
            }

            $(fn $function(self) -> T {
                self.$function()
            })*
        }
    };
}
floats!(abs sqrt exp ln sin cos tan atan tanh);
