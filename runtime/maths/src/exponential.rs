//! Exponentials, powers and the hyperbolic functions. With r = x - n ln 2, exp(x) is 2^n exp(r).

use crate::constants::{EXP, LN_2};
use crate::machine::{Machine, Real};
use crate::pair::Pair;
use crate::parts::{for_type, two_to};
use std::f64::consts::LOG2_E;

/// Beyond this, exp(-x) is nothing beside 1.
const ONE_SIDED: f64 = 40.0;

impl<M: Machine> Pair<M> {
    /// exp(r) - 1, and n.
    fn reduced_exp_m1(self) -> (Self, Real<M>) {
        let (limit, ln_2) = (Real::<M>::EXP_LIMIT, Self::from(LN_2));
        let x = Self::select(self.high.abs().above(limit), Real::of(limit).times_sign_of(self.high), self);
        let n = x.high.rounded_product(LOG2_E);
        let r = Self::exact_sum(n.mul_add(-ln_2.high, x.high), n.mul_add(-ln_2.low, x.low));
        let half_square = Self::exact_product(r.high, r.high * 0.5);
        let start = Self::ordered_sum(r.high, half_square.high);
        let errors = r.low.mul_add(r.high, r.low) + (half_square.low + start.low);
        (Self::ordered_sum(start.high, (r.high * r.high * r.high).mul_add(r.high.polynomial(EXP), errors)), n)
    }

    /// exp(r), and n.
    pub fn reduced_exp(self) -> (Self, Real<M>) {
        let (growth, n) = self.reduced_exp_m1();
        let sum = Self::ordered_sum(Real::of(1.0), growth.high);
        (Self::ordered_sum(sum.high, sum.low + growth.low), n)
    }
}

impl<M: Machine> Real<M> {
    /// Far enough beyond overflow and underflow that no factor which follows can undo either.
    const EXP_LIMIT: f64 = for_type::<M, _>([160.0, 1000.0]);

    /// 2^n exp(high + low).
    fn scaled_exp(high: Self, low: Self, n: Self) -> Self {
        let r = high + low;
        (high + (r * r).mul_add(r.mul_add(r.polynomial(EXP), 0.5), low) + 1.0).scaled(n)
    }

    pub fn exp(self) -> Self {
        let (x, ln_2) = (self.at_most(Self::EXP_LIMIT).at_least(-Self::EXP_LIMIT), Pair::from(LN_2));
        let n = x.rounded_product(LOG2_E);
        Self::scaled_exp(n.mul_add(-ln_2.high, x), n * -ln_2.low, n)
    }

    pub fn exp2(self) -> Self {
        let (limit, ln_2) = (1.25 * Self::EXP_LIMIT, Pair::from(LN_2));
        let x = self.at_most(limit).at_least(-limit);
        let n = x.rounded_product(1.0);
        let r = Pair::exact_product(x - n, ln_2.high);
        Self::scaled_exp(r.high, (x - n).mul_add(ln_2.low, r.low), n)
    }

    /// 2^-self, or something else that is negligible beside 1.
    fn halvings(self) -> Self {
        (-self).at_least(-100.0).power_of_two()
    }

    pub fn exp_m1(self) -> Self {
        let (growth, n) = Pair::from(self.at_least(-ONE_SIDED)).reduced_exp_m1();
        (Pair::exact_sum(Self::of(1.0), -n.halvings()) + growth).high.scaled(n).or_negligible(self)
    }

    /// (exp(|x|) + sign exp(-|x|)) / 2.
    fn hyperbolic(self, sign: f64) -> Self {
        let (rising, n) = Pair::from(self.abs()).reduced_exp();
        (rising + Pair::from((n + n).halvings() * sign) / rising).high.scaled(n - 1.0)
    }

    pub fn sinh(self) -> Self {
        self.hyperbolic(-1.0).times_sign_of(self).or_tiny(self)
    }

    pub fn cosh(self) -> Self {
        self.hyperbolic(1.0)
    }

    pub fn tanh(self) -> Self {
        let (rising, n) = Pair::from((self.abs() * 2.0).at_most(ONE_SIDED)).reduced_exp();
        let one = n.halvings();
        ((rising - one) / (rising + one)).high.times_sign_of(self).or_tiny(self)
    }

    pub fn powf(self, power: Self) -> Self {
        let (size, is_whole) = (self.abs(), power.is_whole());
        let sign = (self.has_sign() & is_whole & !(power * 0.5).is_whole()).select(-1.0, 1.0);
        // A larger power overflows or underflows for every base but 1.
        let bound = const { two_to(Self::FRACTION as i64 + 13) };
        let of_parts = |(m, n)| {
            let (result, n) = (Pair::ln_of_parts(m, n) * power.at_most(bound).at_least(-bound)).reduced_exp();
            (self.has_sign() & !is_whole).select(f64::NAN, result.high.scaled(n) * sign)
        };
        of_parts(size.split()).unless(!(size.is_positive_normal() & power.is_finite()), || {
            let grows = (size.above(1.0) & !power.has_sign()) | (size.below(1.0) & power.has_sign());
            let is_extreme = size.is_zero() | size.is_infinite() | power.is_infinite();
            let result =
                is_extreme.select(grows.select(f64::INFINITY, 0.0).times_sign_of(sign), of_parts(size.split_any()));
            let is_one = power.is_zero() | self.has_bits_of(1.0) | (size.has_bits_of(1.0) & power.is_infinite());
            is_one.select(1.0, (self.is_nan() | power.is_nan()).select(f64::NAN, result))
        })
    }
}
