//! The circular functions.

use crate::constants::{COSINE, HALF_PI, SINE, TWO_OVER_PI_WORDS};
use crate::machine::{Machine, Real, Truth, Word};
use crate::pair::Pair;
use crate::parts::{for_type, two_to};
use std::f64::consts::FRAC_2_PI;

/// The digits after the point that the worst cancellation needs. Each is half a word.
const PLACES: u64 = 6;

/// Some quarter turns, of which only the last two bits count, and at most about an eighth of a turn either way.
#[derive(Clone, Copy)]
pub(crate) struct Angle<M: Machine> {
    quarters: Word<M>,
    rest: Pair<M>,
}

impl<M: Machine> Angle<M> {
    /// Below this, three floats hold enough of pi.
    const NEAR: f64 = for_type::<M, _>([two_to(16), two_to(30)]);

    fn new(quarters: Real<M>, rest: Pair<M>) -> Self {
        Self { quarters: (quarters + Real::<M>::ROUNDER).bits(), rest }
    }

    /// Cody and Waite's method.
    fn near(x: Real<M>) -> Self {
        let ([first, second, third], n) = (for_type::<M, _>(HALF_PI), x.rounded_product(FRAC_2_PI));
        let middle = Pair::exact_product(n, Real::of(-second));
        let sum = Pair::exact_sum(n.mul_add(-first, x), middle.high);
        Self::new(n, Pair::ordered_sum(sum.high, n.mul_add(-third, sum.low + middle.low)))
    }

    /// Payne and Hanek's method: a long multiplication by only those bits of 2/pi that matter.
    fn far(a: Real<M>) -> Self {
        let (size, fraction_bits) = (Real::<M>::WIDTH / 2, Real::<M>::FRACTION);
        let (mask, half) = ((1 << size) - 1, 1 << (size - 1));
        let mantissa = (a.bits() & Real::<M>::FRACTION_MASK) | (1 << fraction_bits);
        // The table starts two digits before the point.
        let last = (a.bits() >> fraction_bits) + (PLACES + 1) * size - (Real::<M>::BIAS + fraction_bits);
        let zero = Word::<M>::from(0);
        let state = M::repeat(PLACES as u32 + 1, [last, zero, zero, zero, zero, zero].map(|word| word.0), |state| {
            let [position, later, column, carry, high, low] = state.map(Word::<M>);
            // Signed digits round the quotient to nearest, and do not cancel when the remainder is tiny.
            let signed = Real::of_word((column + half) & mask) - half as f64;
            let fraction = Pair { high: high.as_float(), low: low.as_float() } + signed;
            let fraction = fraction.times_exactly(two_to(-(size as i64)));
            let entry = M::look_up(for_type::<M, _>(TWO_OVER_PI_WORDS), (position >> u64::from(size.ilog2())).0);
            let digit = (Word(entry) << (position & (size - 1))) >> size;
            let (lower, upper) = ((mantissa & mask) * digit, (mantissa >> size) * later);
            let column = ((column + half) >> size) + carry + (lower & mask) + (upper & mask);
            let carry = (lower >> size) + (upper >> size);
            [position - size, digit, column, carry, fraction.high.bits(), fraction.low.bits()].map(|word| word.0)
        });
        let [_, _, quarters, _, high, low] = state.map(Word::<M>);
        Self { quarters, rest: Pair { high: high.as_float(), low: low.as_float() } * HALF_PI }
    }

    /// pi a, for a positive a that is not a whole number.
    pub fn of_half_turns(a: Real<M>) -> Self {
        let part = a - (a * 0.5).rounded() * 2.0;
        let quarters = part.rounded_product(2.0);
        Self::new(quarters, Pair::from(HALF_PI) * (part * 2.0 - quarters))
    }

    fn has(self, bit: u64) -> Truth<M> {
        !(self.quarters & bit).is_zero()
    }

    fn quarter_on(self) -> Self {
        Self { quarters: self.quarters + 1, ..self }
    }

    /// The sine and the cosine of the rest. The two parts of each are not yet a pair.
    fn of_rest(self) -> [Pair<M>; 2] {
        let Pair { high: r, low } = self.rest;
        let square = Pair::exact_product(r, r);
        let (z, start) = (square.high, Pair::ordered_sum(Real::of(1.0), square.high * -0.5));
        let factor = z.polynomial(SINE);
        let sine = (r * z).mul_add(factor, (r * square.low).mul_add(factor, low * start.high));
        let cosine = (z * z).mul_add(z.polynomial(COSINE), (-r).mul_add(low, square.low.mul_add(-0.5, start.low)));
        [Pair { high: r, low: sine }, Pair { high: start.high, low: cosine }]
    }

    pub fn sine(self) -> Pair<M> {
        let [sine, cosine] = self.of_rest();
        let Pair { high, low } = Pair::select(self.has(1), cosine, sine);
        Pair::ordered_sum(high, low).times_exactly(self.has(2).select(-1.0, 1.0))
    }

    fn tangent(self) -> Real<M> {
        let [sine, cosine] = self.of_rest().map(|Pair { high, low }| Pair::ordered_sum(high, low));
        (Pair::select(self.has(1), -cosine, sine) / Pair::select(self.has(1), sine, cosine)).high
    }
}

impl<M: Machine> Real<M> {
    /// `function` gets the angle of the magnitude.
    fn circular(self, function: impl Fn(Angle<M>) -> Self) -> Self {
        let a = self.abs();
        let is_near = a.bits().below(Self::of(Angle::<M>::NEAR).bits());
        function(Angle::near(a)).unless(!is_near, || self.is_finite().select(function(Angle::far(a)), f64::NAN))
    }

    pub fn sin(self) -> Self {
        self.circular(|angle| angle.sine().high.times_sign_of(self).or_tiny(self))
    }

    pub fn cos(self) -> Self {
        self.circular(|angle| angle.quarter_on().sine().high)
    }

    pub fn tan(self) -> Self {
        self.circular(|angle| angle.tangent().times_sign_of(self).or_tiny(self))
    }
}
