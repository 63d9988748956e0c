//! The numbers that linear algebra works on.

use einkorn::{Arithmetic, Complex, Number, Real, kernel_fn};
use std::fmt::{Debug, Display};

/// `f32`, `f64`, or a [`Complex`] of either. Kernels can call these methods, and so can the host.
///
/// [`Arithmetic`] supplies the operators, `T::ZERO`, `T::ONE` and `T::of`.
#[kernel_fn]
pub trait Scalar: Arithmetic + PartialEq + Debug + Display + sealed::Sealed {
    /// The type of a part or a magnitude.
    type Real: Real + Scalar<Real = Self::Real>;
    /// Whether there is an imaginary part.
    const IS_COMPLEX: bool;

    /// The number with no imaginary part.
    fn from_real(real: Self::Real) -> Self;
    /// The number with these parts. A real type drops the second.
    fn from_parts(real: Self::Real, imaginary: Self::Real) -> Self;
    /// The real part.
    fn real(self) -> Self::Real;
    /// The imaginary part, which for a real type is 0.
    fn imaginary(self) -> Self::Real;
    /// The complex conjugate.
    fn conjugate(self) -> Self;
    /// The distance from 0. No step of it overflows or underflows.
    fn magnitude(self) -> Self::Real;
    /// The sum of the parts' squares.
    fn magnitude_squared(self) -> Self::Real;
    /// The product with a real number.
    fn scaled(self, factor: Self::Real) -> Self;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for f32 {}
    impl Sealed for f64 {}
    impl<R: Sealed> Sealed for einkorn::Complex<R> {}
}

macro_rules! real_scalars {
    ($($R:ident)*) => {$(
        #[kernel_fn]
        impl Scalar for $R {
            type Real = $R;
            const IS_COMPLEX: bool = false;

            fn from_real(real: $R) -> $R {
                real
            }

            fn from_parts(real: $R, _imaginary: $R) -> $R {
                real
            }

            fn real(self) -> $R {
                self
            }

            fn imaginary(self) -> $R {
                0.0
            }

            fn conjugate(self) -> $R {
                self
            }

            fn magnitude(self) -> $R {
                self.abs()
            }

            fn magnitude_squared(self) -> $R {
                self * self
            }

            fn scaled(self, factor: $R) -> $R {
                self * factor
            }
        }
    )*};
}
real_scalars!(f32 f64);

#[kernel_fn]
impl<R: Real + Scalar<Real = R>> Scalar for Complex<R> {
    type Real = R;
    const IS_COMPLEX: bool = true;

    fn from_real(real: R) -> Self {
        Complex::new(real, <R as Number>::ZERO)
    }

    fn from_parts(real: R, imaginary: R) -> Self {
        Complex::new(real, imaginary)
    }

    fn real(self) -> R {
        self.re
    }

    fn imaginary(self) -> R {
        self.im
    }

    fn conjugate(self) -> Self {
        Complex::new(self.re, -self.im)
    }

    fn magnitude(self) -> R {
        self.re.hypot(self.im)
    }

    fn magnitude_squared(self) -> R {
        self.re * self.re + self.im * self.im
    }

    fn scaled(self, factor: R) -> Self {
        Complex::new(self.re * factor, self.im * factor)
    }
}
