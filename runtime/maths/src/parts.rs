//! The sign, the exponent and the mantissa of a float.
//!
//! Classes are told by their bits, as a GPU's driver may assume that there is no NaN, and may take a subnormal for 0.

use crate::machine::{Machine, Real, Truth, Word};

/// 2^n, which must be a normal `f64`.
pub const fn two_to(n: i64) -> f64 {
    f64::from_bits(((n + 1023) as u64) << 52)
}

/// The choice for a machine's type, of one for `f32` and one for `f64`.
#[inline(always)]
pub const fn for_type<M: Machine, T: Copy>(both: [T; 2]) -> T {
    both[M::IS_DOUBLE as usize]
}

impl<M: Machine> Real<M> {
    pub(crate) const WIDTH: u64 = for_type::<M, _>([32, 64]);
    /// The bits after the point.
    pub(crate) const FRACTION: u64 = for_type::<M, _>([23, 52]);
    pub(crate) const BIAS: u64 = for_type::<M, _>([127, 1023]);
    pub(crate) const FRACTION_MASK: u64 = (1 << Self::FRACTION) - 1;
    const SIGN: u64 = 1 << (Self::WIDTH - 1);
    const ONE: u64 = Self::BIAS << Self::FRACTION;
    const INFINITY: u64 = (2 * Self::BIAS + 1) << Self::FRACTION;

    /// From here on every float is a whole number.
    pub(crate) const ALL_WHOLE: f64 = two_to(Self::FRACTION as i64);
    /// A sum with this is a whole number, whose low bits are those of the other operand.
    pub(crate) const ROUNDER: f64 = 1.5 * Self::ALL_WHOLE;

    pub(crate) fn is_zero(self) -> Truth<M> {
        self.abs().bits().is_zero()
    }

    pub(crate) fn is_finite(self) -> Truth<M> {
        self.abs().bits().below(Self::INFINITY)
    }

    pub(crate) fn is_nan(self) -> Truth<M> {
        !self.abs().bits().below(Self::INFINITY + 1)
    }

    pub(crate) fn is_infinite(self) -> Truth<M> {
        self.abs().has_bits_of(f64::INFINITY)
    }

    pub(crate) fn has_sign(self) -> Truth<M> {
        !self.bits().below(Self::SIGN)
    }

    pub(crate) fn has_bits_of(self, other: impl Into<Self>) -> Truth<M> {
        (self.bits() ^ other.into().bits()).is_zero()
    }

    /// Whether it lies in `low..high`, both of which are positive.
    pub(crate) fn is_within(self, low: f64, high: f64) -> Truth<M> {
        let low = Self::of(low).bits();
        (self.bits() - low).below(Self::of(high).bits() - low)
    }

    pub(crate) fn is_positive_normal(self) -> Truth<M> {
        self.is_within(const { two_to(1 - Self::BIAS as i64) }, f64::INFINITY)
    }

    /// Whether neither a square nor its rounding error can overflow or underflow.
    pub(crate) fn is_moderate(self) -> Truth<M> {
        let limit = const { two_to(Self::BIAS as i64 * 3 / 8) };
        self.is_within(1.0 / limit, limit)
    }

    /// The result of an odd function that starts out as x, given its value where x is not tiny.
    pub(crate) fn or_tiny(self, x: Self) -> Self {
        let tiny = const { two_to(-(Self::FRACTION as i64) / 2 - 3) };
        x.abs().bits().below(Self::of(tiny).bits()).select(x, self)
    }

    /// The same for a function that is not odd, which leaves x sooner.
    pub(crate) fn or_negligible(self, x: Self) -> Self {
        let negligible = const { two_to(-(Self::FRACTION as i64) - 3) };
        x.abs().bits().below(Self::of(negligible).bits()).select(x, self)
    }

    /// Changes the sign if `other` has one.
    pub(crate) fn times_sign_of(self, other: Self) -> Self {
        (self.bits() ^ (other.bits() & Self::SIGN)).as_float()
    }

    /// This and the next keep a NaN.
    pub(crate) fn at_most(self, limit: f64) -> Self {
        self.above(limit).select(limit, self)
    }

    pub(crate) fn at_least(self, limit: f64) -> Self {
        self.below(limit).select(limit, self)
    }

    /// The whole number nearest to a product, which is far below `ALL_WHOLE`.
    pub(crate) fn rounded_product(self, factor: f64) -> Self {
        self.mul_add(factor, Self::ROUNDER) - Self::ROUNDER
    }

    /// The whole number nearest to any number that is not negative.
    pub(crate) fn rounded(self) -> Self {
        self.below(Self::ALL_WHOLE).select(self + Self::ALL_WHOLE - Self::ALL_WHOLE, self)
    }

    pub(crate) fn is_whole(self) -> Truth<M> {
        self.abs().rounded().has_bits_of(self.abs())
    }

    /// 2^self, for a whole number that makes it normal.
    pub(crate) fn power_of_two(self) -> Self {
        ((self + (Self::ROUNDER + Self::BIAS as f64)).bits() << Self::FRACTION).as_float()
    }

    /// Multiplies a number near 1 by 2^n, where n may be nearly twice the greatest exponent.
    pub(crate) fn scaled(self, n: Self) -> Self {
        let half = n.rounded_product(0.5);
        self * half.power_of_two() * (n - half).power_of_two()
    }

    /// The m and n for which a positive normal number is m 2^n, with m within a factor of sqrt(2) of 1.
    pub(crate) fn split(self) -> (Self, Self) {
        let least = Self::of(std::f64::consts::FRAC_1_SQRT_2).bits();
        let shifted = self.bits() + (Word::from(Self::ONE) - least);
        let exponent = Self::of_word(shifted >> Self::FRACTION) - Self::BIAS as f64;
        (((shifted & Self::FRACTION_MASK) + least).as_float(), exponent)
    }

    /// The same for a number that may be subnormal.
    pub(crate) fn split_any(self) -> (Self, Self) {
        let is_subnormal = self.bits().below(1 << Self::FRACTION);
        let (m, n) = is_subnormal.select((self.bits() | Self::ONE).as_float() - 1.0, self).split();
        (m, is_subnormal.select(n - (Self::BIAS - 1) as f64, n))
    }

    /// The value of a word that is below `ALL_WHOLE`.
    pub(crate) fn of_word(word: Word<M>) -> Self {
        (word | Self::of(Self::ALL_WHOLE).bits()).as_float() - Self::ALL_WHOLE
    }

    /// Two magnitudes over one power of two, which brings the larger near 1, and that power's exponent.
    /// The larger is finite and not 0. A far smaller one may come out too large, but is still negligible.
    pub(crate) fn normalised(larger: Self, smaller: Self) -> (Self, Self, Self) {
        let ((long, n), (short, m)) = (larger.split_any(), smaller.split_any());
        let short = short * (m - n).at_least(-2.0 * Self::FRACTION as f64).power_of_two();
        (long, smaller.is_zero().select(0.0, short), n)
    }
}
