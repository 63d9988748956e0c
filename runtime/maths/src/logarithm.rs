//! Logarithms and the inverse hyperbolic functions. With s = f / (2 + f), ln(1 + f) is 2s + 2s^3/3 + 2s^5/5 + ...

use crate::constants::{LN, LN_2, LOG2_E, LOG10_E, PRECISE_LN};
use crate::machine::{Machine, Real};
use crate::pair::Pair;

impl<M: Machine> Pair<M> {
    /// ln((1 + f) 2^n), to a dozen more bits than a float has.
    fn ln_near_one(f: Self, n: Real<M>) -> Self {
        let s = f / (f + 2.0);
        let z = s * s;
        s.times_exactly(2.0) + s * z * z.polynomial(PRECISE_LN) + Self::from(LN_2) * n
    }

    /// ln(m 2^n), for the parts that `split` gives.
    pub fn ln_of_parts(m: Real<M>, n: Real<M>) -> Self {
        Self::ln_near_one((m - 1.0).into(), n)
    }

    /// ln(self 2^doublings), for a positive normal number.
    fn ln_doubled(self, doublings: Real<M>) -> Self {
        let (m, n) = self.high.split();
        let low = self.low * (-n).at_least(1.0 - Real::<M>::BIAS as f64).power_of_two();
        Self::ln_near_one(Self::ordered_sum(m - 1.0, low), n + doublings)
    }

    pub fn ln(self) -> Self {
        self.ln_doubled(Real::of(-0.0))
    }
}

impl<M: Machine> Real<M> {
    /// A logarithm in any base, given its value for the parts of a positive finite number.
    fn logarithm(self, of_parts: impl Fn((Self, Self)) -> Self) -> Self {
        of_parts(self.split()).unless(!self.is_positive_normal(), || self.log_or_special(of_parts(self.split_any())))
    }

    fn log_or_special(self, value: Self) -> Self {
        let of_nonzero = self.has_sign().select(f64::NAN, self.is_finite().select(value, self));
        self.is_zero().select(f64::NEG_INFINITY, of_nonzero)
    }

    /// ln(m), to a few more bits than a float has. It is f - f^2/2 + s (f^2/2 + 2s^2/3 + ...).
    fn ln_of_mantissa(m: Self) -> Pair<M> {
        let f = m - 1.0;
        let (s, half_square) = (f / (f + 2.0), Pair::exact_product(f, f * 0.5));
        let (z, start) = (s * s, Pair::ordered_sum(f, -half_square.high));
        let rest = z.mul_add(z.polynomial(LN), half_square.high);
        Pair { high: start.high, low: s.mul_add(rest, start.low - half_square.low) }
    }

    pub fn ln(self) -> Self {
        self.logarithm(|(m, n)| {
            let (fraction, ln_2) = (Self::ln_of_mantissa(m), Pair::from(LN_2));
            let whole = Pair::exact_product(n, ln_2.high);
            let sum = Pair::ordered_sum(whole.high, fraction.high);
            sum.high + (fraction.low + (sum.low + n.mul_add(ln_2.low, whole.low)))
        })
    }

    pub fn log2(self) -> Self {
        self.logarithm(|(m, n)| {
            let Pair { high, low } = Self::ln_of_mantissa(m);
            (Pair::ordered_sum(high, low) * LOG2_E + n).high
        })
    }

    pub fn log10(self) -> Self {
        self.logarithm(|(m, n)| ((Pair::from(LN_2) * n + Self::ln_of_mantissa(m)) * LOG10_E).high)
    }

    pub fn ln_1p(self) -> Self {
        let sum = Pair::exact_sum(Self::of(1.0), self);
        sum.high.log_or_special(sum.ln().high).or_negligible(self)
    }

    /// ln(a + sqrt(a^2 + addend)), for a finite a that is not negative.
    fn area(a: Self, addend: f64) -> Self {
        let is_huge = a.above(Self::ALL_WHOLE);
        let sum = (Pair::exact_product(a, a) + addend).sqrt() + a;
        Pair::select(is_huge, a, sum).ln_doubled(is_huge.select(1.0, 0.0)).high
    }

    pub fn asinh(self) -> Self {
        self.is_finite().select(Self::area(self.abs(), 1.0).times_sign_of(self), self).or_tiny(self)
    }

    pub fn acosh(self) -> Self {
        self.below(1.0).select(f64::NAN, self.is_finite().select(Self::area(self, -1.0), self))
    }

    pub fn atanh(self) -> Self {
        let (a, one) = (self.abs(), Self::of(1.0));
        let inside = (Pair::ordered_sum(one, a) / Pair::ordered_sum(one, -a)).ln().high * 0.5;
        let outside = a.has_bits_of(one).select(f64::INFINITY, f64::NAN);
        a.bits().below(one.bits()).select(inside, outside).times_sign_of(self).or_tiny(self)
    }
}
