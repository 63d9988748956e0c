//! Arithmetic on closed intervals of integers. A `bool` is 0 or 1.

use crate::{Binary, Scalar};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const fn point(value: i128) -> Self {
        Self { low: value, high: value }
    }

    pub const fn full(ty: Scalar) -> Self {
        let (low, high) = ty.bounds();
        Self { low, high }
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    /// The value, if there is exactly one.
    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// Every value from here less one from `other`.
    pub fn minus(self, other: Self) -> Self {
        Self { low: self.low - other.high, high: self.high - other.low }
    }

    /// The interval of `constant` plus each factor times a value from its interval, unless that is too vast to work with.
    pub fn of_sum(constant: i128, terms: impl IntoIterator<Item = (i128, Self)>) -> Option<Self> {
        terms.into_iter().try_fold(Self::point(constant), |sum, (factor, values)| {
            let term = Self::corners(Self::point(factor), values, i128::checked_mul)?;
            let sum = Self { low: sum.low.checked_add(term.low)?, high: sum.high.checked_add(term.high)? };
            (sum.low > -(1 << 100) && sum.high < 1 << 100).then_some(sum)
        })
    }

    /// The integers that give a value in this interval when multiplied by `factor`, which is not 0.
    pub fn divided_by(self, factor: i128) -> Self {
        let Self { low, high } = if factor < 0 { Self::point(0).minus(self) } else { self };
        Self { low: -(-low).div_euclid(factor.abs()), high: high.div_euclid(factor.abs()) }
    }

    /// What is left of the interval after wrapping to `ty`.
    pub fn wrapped(self, ty: Scalar) -> Self {
        let full = Self::full(ty);
        if self.low >= full.low && self.high <= full.high { self } else { full }
    }

    fn truth(surely: bool, surely_not: bool) -> Self {
        Self { low: surely.into(), high: (!surely_not).into() }
    }

    /// The hull of `f` at the four corners, for an `f` that is monotonic in each operand.
    fn corners(a: Self, b: Self, f: impl Fn(i128, i128) -> Option<i128>) -> Option<Self> {
        let values = [f(a.low, b.low)?, f(a.low, b.high)?, f(a.high, b.low)?, f(a.high, b.high)?];
        values.into_iter().map(Self::point).reduce(Self::hull)
    }

    /// Every result of `op` on values from `a` and `b`, where `a` has the integer or `bool` type `ty`.
    pub fn binary(op: Binary, ty: Scalar, a: Self, b: Self) -> Self {
        let apart = a.high < b.low || b.high < a.low;
        let same = a.low == a.high && a == b;
        let natural = a.low >= 0 && b.low >= 0;
        let plain_shift = b.low >= 0 && b.high < ty.bits().into();
        let ones = |high: i128| (high as u128 + 1).next_power_of_two() as i128 - 1;
        let exact = match op {
            Binary::Eq => return Self::truth(same, apart),
            Binary::Ne => return Self::truth(apart, same),
            Binary::Lt => return Self::truth(a.high < b.low, a.low >= b.high),
            Binary::Le => return Self::truth(a.high <= b.low, a.low > b.high),
            Binary::Add => Some(Self { low: a.low + b.low, high: a.high + b.high }),
            Binary::Sub => Some(a.minus(b)),
            Binary::Mul => Self::corners(a, b, i128::checked_mul),
            Binary::Div if b.low > 0 || b.high < 0 => Self::corners(a, b, i128::checked_div),
            Binary::Rem if b.low > 0 => {
                Some(Self { low: a.low.clamp(1 - b.high, 0), high: a.high.clamp(0, b.high - 1) })
            }
            Binary::Min => Some(Self { low: a.low.min(b.low), high: a.high.min(b.high) }),
            Binary::Max => Some(Self { low: a.low.max(b.low), high: a.high.max(b.high) }),
            Binary::And if ty == Scalar::Bool => Some(Self { low: a.low & b.low, high: a.high & b.high }),
            Binary::And if natural => Some(Self { low: 0, high: a.high.min(b.high) }),
            Binary::And if b.low >= 0 => Some(Self { low: 0, high: b.high }),
            Binary::Or if natural => Some(Self { low: a.low.max(b.low), high: ones(a.high.max(b.high)) }),
            Binary::Xor if natural => Some(Self { low: 0, high: ones(a.high.max(b.high)) }),
            Binary::Shl if plain_shift => Self::corners(a, b, |a, b| a.checked_mul(1 << b)),
            Binary::Shr if plain_shift => Self::corners(a, b, |a, b| Some(a >> b)),
            _ => None,
        };
        exact.map_or(Self::full(ty), |exact| exact.wrapped(ty))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(op: Binary, ty: Scalar, a: i128, b: i128) -> Option<i128> {
        op.evaluate(ty, ty.wrap(a), ty.wrap(b)).map(|word| ty.integer(word))
    }

    #[test]
    fn every_result_lies_in_the_interval() {
        use Binary::*;
        for ty in [Scalar::I8, Scalar::U8, Scalar::I64, Scalar::U64] {
            let (min, max) = ty.bounds();
            let mut edges = vec![min, min + 1, -3, -1, 0, 1, 2, 7, 8, 63, max / 2, max];
            edges.retain(|edge| *edge >= min);
            edges.sort_unstable();
            let intervals: Vec<_> = (0..edges.len()).flat_map(|i| (i..edges.len()).map(move |j| i..=j)).collect();
            for op in [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr, Min, Max, Eq, Ne, Lt, Le] {
                for (a, b) in intervals.iter().flat_map(|a| intervals.iter().map(move |b| (a, b))) {
                    let (a, b) = (&edges[a.clone()], &edges[b.clone()]);
                    let span = |values: &[i128]| Interval { low: values[0], high: values[values.len() - 1] };
                    let result = Interval::binary(op, ty, span(a), span(b));
                    for value in a.iter().flat_map(|&a| b.iter().filter_map(move |&b| evaluate(op, ty, a, b))) {
                        assert!((result.low..=result.high).contains(&value), "{op:?} {ty} {a:?} {b:?}: {result:?}");
                    }
                }
            }
        }
    }
}
