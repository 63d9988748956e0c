//! The methods of `f32` and `f64`.

use crate::{Number, Real};
use einkorn_macros::kernel_library;
use std::cmp::Ordering;

#[kernel_library(RealMethods)]
impl<T: Real> T {
    // These test bits, as WGSL promises nothing about comparing a NaN or an infinity.
    fn is_nan(self) -> bool {
        self.to_bits() << 1 > T::INFINITY.to_bits() << 1
    }

    fn is_infinite(self) -> bool {
        self.to_bits() << 1 == T::INFINITY.to_bits() << 1
    }

    fn is_finite(self) -> bool {
        self.to_bits() << 1 < T::INFINITY.to_bits() << 1
    }

    fn is_normal(self) -> bool {
        self.is_finite() && self.to_bits() << 1 >= T::MIN_POSITIVE.to_bits() << 1
    }

    fn is_sign_negative(self) -> bool {
        self.to_bits() > T::Bits::MAX >> 1
    }

    fn is_sign_positive(self) -> bool {
        !self.is_sign_negative()
    }

    fn total_cmp(&self, other: &T) -> Ordering {
        let rank = |x: T| if x.is_sign_negative() { !x.to_bits() } else { x.to_bits() | !(T::Bits::MAX >> 1) };
        rank(*self).cmp(&rank(*other))
    }

    fn signum(self) -> T {
        if self.is_nan() { self } else { T::ONE.copysign(self) }
    }

    fn recip(self) -> T {
        T::ONE / self
    }

    fn fract(self) -> T {
        self - self.trunc()
    }

    fn powi(self, exponent: i32) -> T {
        // The small powers need no loop, and give the same bits as it does.
        let power = match exponent.unsigned_abs() {
            1 => self,
            2 => self * self,
            3 => self * (self * self),
            mut rest => {
                let (mut base, mut power) = (self, T::ONE);
                while rest > 0 {
                    power = if rest & 1 == 1 { power * base } else { power };
                    (base, rest) = (base * base, rest >> 1);
                }
                power
            }
        };
        if exponent < 0 { power.recip() } else { power }
    }

    fn log(self, base: T) -> T {
        self.ln() / base.ln()
    }

    fn sin_cos(self) -> (T, T) {
        (self.sin(), self.cos())
    }

    fn to_degrees(self) -> T {
        self * T::of(const { 180.0 / std::f64::consts::PI })
    }

    fn to_radians(self) -> T {
        self * T::of(const { std::f64::consts::PI / 180.0 })
    }

    fn rem_euclid(self, divisor: T) -> T {
        let rest = self % divisor;
        if rest < T::ZERO { rest + divisor.abs() } else { rest }
    }

    fn div_euclid(self, divisor: T) -> T {
        let quotient = (self / divisor).trunc();
        if self % divisor < T::ZERO { quotient - T::ONE.copysign(divisor) } else { quotient }
    }
}
