//! The error function and the gamma function.

use crate::constants::{ERF, ERFC, ERFC_CENTRE, HALF_LN_2_PI, HALF_PI, LN_GAMMA_NEAR_2, STIRLING};
use crate::machine::{Machine, Real};
use crate::pair::Pair;
use crate::parts::two_to;
use crate::trigonometry::Angle;

/// Stirling's series is used from here on. A smaller argument is raised by as much.
const STIRLING_FROM: f64 = 8.0;

impl<M: Machine> Real<M> {
    /// Below this, gamma(x) is 1 / x.
    const NEAR_POLE: f64 = two_to(-(Self::FRACTION as i64) - 5);
    /// Below this, ln gamma(x) is far from overflow.
    const LARGE: f64 = two_to(Self::BIAS as i64 - 12);

    /// erfc(a) over 2^n, and n, for an a of at least 1.
    fn scaled_tail(a: Self) -> (Pair<M>, Self) {
        let a = a.at_most(28.0);
        let (gaussian, n) = (-Pair::exact_product(a, a)).reduced_exp();
        let t = (Pair::from(a) - ERFC_CENTRE) / (Pair::from(a) + ERFC_CENTRE);
        (gaussian * t.polynomial(ERFC) / a, n)
    }

    fn erf_of_size(a: Self, (tail, n): (Pair<M>, Self)) -> Pair<M> {
        let far = -tail.times_exactly(n.at_least(-60.0).power_of_two()) + 1.0;
        Pair::select(a.above(1.0), far, Pair::exact_product(a, a).polynomial(ERF) * a)
    }

    pub fn erf(self) -> Self {
        Self::erf_of_size(self.abs(), Self::scaled_tail(self.abs())).high.abs().times_sign_of(self)
    }

    pub fn erfc(self) -> Self {
        let (tail, n) = Self::scaled_tail(self.abs());
        let erf = Self::erf_of_size(self.abs(), (tail, n)).times_exactly(Self::of(1.0).times_sign_of(self));
        self.above(1.0).select(tail.high.scaled(n), (-erf + 1.0).high)
    }

    /// The l and p for which gamma(a) is exp(l) / p, where a is positive.
    fn stirling(a: Self) -> (Pair<M>, Pair<M>) {
        let is_raised = a.below(STIRLING_FROM);
        let y = Pair::exact_sum(a, is_raised.select(STIRLING_FROM, 0.0));
        // a (a + 1) .. (a + 7), from its factors taken two at a time.
        let ends = Pair::exact_sum(a, Self::of(7.0)) * a;
        let product = ends * (ends + 6.0) * ((ends + 10.0) * (ends + 12.0));
        let w = Self::of(1.0) / y.high;
        let logarithm = (y - 0.5) * y.ln() - y + HALF_LN_2_PI + w * (w * w).polynomial(STIRLING);
        (logarithm, Pair::select(is_raised, product, 1.0))
    }

    /// gamma(-a) gamma(a), for a positive a that is not a whole number.
    fn reflection(a: Self) -> Pair<M> {
        Pair::from(HALF_PI).times_exactly(-2.0) / (Angle::of_half_turns(a).sine() * a)
    }

    pub fn gamma(self) -> Self {
        let a = self.abs();
        let (logarithm, product) = Self::stirling(a.at_most(1000.0));
        let (growth, n) = logarithm.reduced_exp();
        let size = growth / product;
        size.high.scaled(n).unless(!self.is_within(Self::NEAR_POLE, f64::INFINITY), || {
            let negative = a.is_whole().select(f64::NAN, (Self::reflection(a) / size).high.scaled(-n));
            a.below(Self::NEAR_POLE).select(Self::of(1.0) / self, self.has_sign().select(negative, self))
        })
    }

    fn ln_gamma_of_size(a: Self) -> Pair<M> {
        let (logarithm, product) = Self::stirling(a);
        // That would cancel around the zeros at 1 and 2, where a series about the second takes over.
        let (is_near, is_raised) = (a.is_within(0.5, 2.5), a.below(1.5));
        let t = Pair::from(a - is_raised.select(1.0, 2.0));
        let divisor = Pair::select(is_near, is_raised.select(a, 1.0), product);
        Pair::select(is_near, t.polynomial(LN_GAMMA_NEAR_2) * t, logarithm) - divisor.ln()
    }

    pub fn ln_gamma(self) -> Self {
        let a = self.abs();
        let of_size = Self::ln_gamma_of_size(a);
        of_size.high.unless(!self.is_within(Self::NEAR_POLE, Self::LARGE), || {
            let (m, n) = a.split_any();
            let (ln, reflection) = (Pair::ln_of_parts(m, n), Self::reflection(a));
            let negative = reflection.times_exactly(Self::of(1.0).times_sign_of(reflection.high)).ln() - of_size;
            let large = ((ln - 1.0) * m).high.scaled(n);
            let finite = a.below(Self::NEAR_POLE).select(-ln.high, self.has_sign().select(negative.high, large));
            let is_pole = a.is_zero() | (self.has_sign() & a.is_whole() & !a.below(1.0));
            a.is_finite().select(is_pole.select(f64::INFINITY, finite), a)
        })
    }
}
