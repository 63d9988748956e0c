//! Twice the precision, as the unevaluated sum of two floats. And polynomials, in either precision.

use crate::constants::{Constant, Series};
use crate::machine::{Machine, Real, Truth};
use crate::parts::for_type;
use std::ops;

/// `low` is at most half an ULP of `high`, so `high` is the rounded sum.
#[derive(Clone, Copy)]
pub(crate) struct Pair<M: Machine> {
    pub high: Real<M>,
    pub low: Real<M>,
}

impl<M: Machine> From<Real<M>> for Pair<M> {
    /// A compiler can drop a sum with -0, but not one with 0.
    fn from(high: Real<M>) -> Self {
        Self { high, low: Real::of(-0.0) }
    }
}

impl<M: Machine> From<f64> for Pair<M> {
    fn from(value: f64) -> Self {
        Real::of(value).into()
    }
}

impl<M: Machine> From<Constant> for Pair<M> {
    #[inline(always)]
    fn from(constant: Constant) -> Self {
        let [high, low, _] = for_type::<M, _>(constant);
        Self { high: high.into(), low: low.into() }
    }
}

impl<M: Machine> Pair<M> {
    pub fn exact_sum(a: Real<M>, b: Real<M>) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    /// The same, where `a` is 0 or at least as large as `b`.
    pub fn ordered_sum(a: Real<M>, b: Real<M>) -> Self {
        let high = a + b;
        Self { high, low: b - (high - a) }
    }

    pub fn exact_product(a: Real<M>, b: Real<M>) -> Self {
        let high = a * b;
        Self { high, low: a.mul_add(b, -high) }
    }

    /// For a factor that is 0, or a power of two with either sign.
    pub fn times_exactly(self, factor: impl Into<Real<M>>) -> Self {
        let factor = factor.into();
        Self { high: self.high * factor, low: self.low * factor }
    }

    pub fn select(condition: Truth<M>, then: impl Into<Self>, otherwise: impl Into<Self>) -> Self {
        let (then, otherwise) = (then.into(), otherwise.into());
        Self { high: condition.select(then.high, otherwise.high), low: condition.select(then.low, otherwise.low) }
    }

    pub fn sqrt(self) -> Self {
        let root = self.high.sqrt();
        let step = ((-root).mul_add(root, self.high) + self.low) / (root + root);
        Self::ordered_sum(root, root.is_zero().select(0.0, step))
    }

    /// The series' leading coefficients are pairs, and those steps keep this precision.
    #[inline(always)]
    pub fn polynomial(self, series: Series) -> Self {
        let leading = for_type::<M, _>(series).leading.iter().rev();
        leading.fold(self.high.polynomial(series).into(), |sum, &[high, low]| {
            sum * self + Self { high: high.into(), low: low.into() }
        })
    }
}

impl<M: Machine> Real<M> {
    /// The part of a series after its leading coefficients. Its odd and even terms are added up side by side.
    #[inline(always)]
    pub(crate) fn polynomial(self, series: Series) -> Self {
        let (coefficients, square) = (for_type::<M, _>(series).rest, self * self);
        let every_other = |first: usize| {
            let mut position = first + (coefficients.len() - 1 - first) / 2 * 2;
            let mut sum = Self::of(coefficients[position]);
            while position > first {
                position -= 2;
                sum = sum.mul_add(square, coefficients[position]);
            }
            sum
        };
        every_other(2).mul_add(self, every_other(1)).mul_add(self, coefficients[0])
    }
}

impl<M: Machine> ops::Neg for Pair<M> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl<M: Machine, Other: Into<Self>> ops::Add<Other> for Pair<M> {
    type Output = Self;

    fn add(self, other: Other) -> Self {
        let other = other.into();
        let sum = Self::exact_sum(self.high, other.high);
        Self::ordered_sum(sum.high, sum.low + (self.low + other.low))
    }
}

impl<M: Machine, Other: Into<Self>> ops::Sub<Other> for Pair<M> {
    type Output = Self;

    fn sub(self, other: Other) -> Self {
        self + -other.into()
    }
}

impl<M: Machine, Other: Into<Self>> ops::Mul<Other> for Pair<M> {
    type Output = Self;

    fn mul(self, other: Other) -> Self {
        let other = other.into();
        let product = Self::exact_product(self.high, other.high);
        Self::ordered_sum(product.high, self.high.mul_add(other.low, self.low.mul_add(other.high, product.low)))
    }
}

impl<M: Machine, Other: Into<Self>> ops::Div<Other> for Pair<M> {
    type Output = Self;

    fn div(self, other: Other) -> Self {
        let other = other.into();
        let reciprocal = Real::of(1.0) / other.high;
        let quotient = self.high * reciprocal;
        let left = (-quotient).mul_add(other.low, (-quotient).mul_add(other.high, self.high) + self.low);
        Self::ordered_sum(quotient, left * reciprocal)
    }
}
