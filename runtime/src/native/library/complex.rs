//! The methods of complex numbers.

use crate::Real;
use einkorn_macros::kernel_library;
use num_complex::Complex;

#[kernel_library(ComplexMethods)]
impl<T: Real> Complex<T> {
    fn i() -> Complex<T> {
        Complex::new(T::ZERO, T::ONE)
    }

    fn from_polar(radius: T, angle: T) -> Complex<T> {
        Complex::new(radius * angle.cos(), radius * angle.sin())
    }

    fn cis(angle: T) -> Complex<T> {
        Complex::new(angle.cos(), angle.sin())
    }

    fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }

    fn conj(self) -> Complex<T> {
        Complex::new(self.re, -self.im)
    }

    fn norm_sqr(self) -> T {
        self.re * self.re + self.im * self.im
    }

    fn norm(self) -> T {
        self.re.hypot(self.im)
    }

    fn l1_norm(self) -> T {
        self.re.abs() + self.im.abs()
    }

    fn arg(self) -> T {
        self.im.atan2(self.re)
    }

    fn scale(self, factor: T) -> Complex<T> {
        self * factor
    }

    fn unscale(self, divisor: T) -> Complex<T> {
        self / divisor
    }

    fn inv(self) -> Complex<T> {
        let inverse = T::ONE / self;
        Complex::new(inverse.re, inverse.im.copysign(-self.im))
    }

    fn is_nan(self) -> bool {
        self.re.is_nan() || self.im.is_nan()
    }

    fn is_finite(self) -> bool {
        self.re.is_finite() && self.im.is_finite()
    }

    fn exp(self) -> Complex<T> {
        Complex::from_polar(self.re.exp(), self.im)
    }

    fn ln(self) -> Complex<T> {
        Complex::new(self.norm().ln(), self.arg())
    }

    fn sqrt(self) -> Complex<T> {
        // Halving first would lose the least numbers, and adding first the greatest.
        let (half, norm, across) = (T::of(0.5), self.norm(), self.re.abs());
        let larger = if norm > T::ONE { half * norm + half * across } else { half * (norm + across) }.sqrt();
        let smaller = if larger == T::ZERO { T::ZERO } else { half * self.im.abs() / larger };
        let (re, im) = if self.re < T::ZERO { (smaller, larger) } else { (larger, smaller) };
        Complex::new(re, im.copysign(self.im))
    }

    fn powf(self, exponent: T) -> Complex<T> {
        Complex::from_polar(self.norm().powf(exponent), self.arg() * exponent)
    }

    fn powc(self, exponent: Complex<T>) -> Complex<T> {
        let zero = Complex::new(T::ZERO, T::ZERO);
        match (self == zero, exponent == zero) {
            (_, true) => Complex::new(T::ONE, T::ZERO),
            (true, _) if exponent.re > T::ZERO => zero,
            _ => (exponent * self.ln()).exp(),
        }
    }

    fn sinh(self) -> Complex<T> {
        Complex::new(self.re.sinh() * self.im.cos(), self.re.cosh() * self.im.sin())
    }

    fn cosh(self) -> Complex<T> {
        Complex::new(self.re.cosh() * self.im.cos(), self.re.sinh() * self.im.sin())
    }

    /// From the real functions by the addition theorem, which cannot overflow as `sinh / cosh` does.
    fn tanh(self) -> Complex<T> {
        let (re, im) = (self.re.tanh(), self.im.tan());
        Complex::new(re, im) / Complex::new(T::ONE, re * im)
    }

    fn sin(self) -> Complex<T> {
        let turned = Complex::new(self.im, self.re).sinh();
        Complex::new(turned.im, turned.re)
    }

    fn cos(self) -> Complex<T> {
        Complex::new(-self.im, self.re).cosh()
    }

    fn tan(self) -> Complex<T> {
        let turned = Complex::new(self.im, self.re).tanh();
        Complex::new(turned.im, turned.re)
    }

    fn powu(self, mut exponent: u32) -> Complex<T> {
        let (mut base, mut power) = (self, Complex::new(T::ONE, T::ZERO));
        while exponent > 0 {
            power = if exponent & 1 == 1 { power * base } else { power };
            (base, exponent) = (base * base, exponent >> 1);
        }
        power
    }

    fn powi(self, exponent: i32) -> Complex<T> {
        if exponent < 0 { self.inv() } else { self }.powu(exponent.unsigned_abs())
    }
}
