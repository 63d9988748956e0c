//! The inverses of the circular functions, each as the angle of a point.

use crate::constants::{ARCTANGENT, HALF_PI};
use crate::machine::{Machine, Real, Truth};
use crate::pair::Pair;

impl<M: Machine> Real<M> {
    /// The angle of a point in the upper half plane, from its larger and its smaller distance from an axis. It is some
    /// eighths of a turn, plus or minus the arctangent of a slope of at most a half.
    fn angle(long: Pair<M>, short: Pair<M>, is_steep: Truth<M>, is_left: Truth<M>) -> Self {
        let diagonal = short.high.above(long.high * 0.5).select(1.0, 0.0);
        let slope = (short - long.times_exactly(diagonal)) / (long + short.times_exactly(diagonal));
        let z = slope.high * slope.high;
        let rest = (slope.high * z).mul_add(z.polynomial(ARCTANGENT), (-z).mul_add(slope.low, slope.low));
        let in_quadrant = is_steep.select(-diagonal + 2.0, diagonal);
        let eighths = is_left.select(-in_quadrant + 4.0, in_quadrant);
        let sign = is_left.select(is_steep.select(1.0, -1.0), is_steep.select(-1.0, 1.0));
        (Pair::from(HALF_PI) * (eighths * 0.5) + Pair { high: slope.high, low: rest }.times_exactly(sign)).high
    }

    pub fn atan2(self, x: Self) -> Self {
        let (height, width) = (self.abs(), x.abs());
        let (is_steep, is_left) = (width.bits().below(height.bits()), x.has_sign());
        let (larger, smaller) = (is_steep.select(height, width), is_steep.select(width, height));
        let angle = |long: Self, short: Self| Self::angle(long.into(), short.into(), is_steep, is_left);
        let is_usual = larger.is_moderate() & (smaller.is_moderate() | smaller.is_zero());
        angle(larger, smaller).abs().times_sign_of(self).unless(!is_usual, || {
            let (long, short, _) = Self::normalised(larger, smaller);
            let is_extreme = larger.is_zero() | larger.is_infinite();
            let short = is_extreme.select(smaller.is_infinite().select(1.0, 0.0), short);
            let size = angle(is_extreme.select(1.0, long), short).abs();
            let is_slope = !is_extreme & size.below(Self::of(1.0) / Self::ALL_WHOLE);
            larger.is_nan().select(f64::NAN, is_slope.select(smaller / larger, size).times_sign_of(self))
        })
    }

    pub fn atan(self) -> Self {
        let a = self.abs().at_most(256.0 * Self::ALL_WHOLE);
        Self::angle_of(a.into(), 1.0.into(), a.has_sign()).times_sign_of(self).or_tiny(self)
    }

    fn angle_of(height: Pair<M>, width: Pair<M>, is_left: Truth<M>) -> Self {
        let is_steep = height.high.above(width.high);
        Self::angle(Pair::select(is_steep, height, width), Pair::select(is_steep, width, height), is_steep, is_left)
    }

    /// sqrt(1 - x^2), or NaN.
    fn other_leg(self) -> Pair<M> {
        (-Pair::exact_product(self, self) + 1.0).sqrt()
    }

    pub fn asin(self) -> Self {
        let a = self.abs();
        Self::angle_of(a.into(), self.other_leg(), a.has_sign()).times_sign_of(self).or_tiny(self)
    }

    pub fn acos(self) -> Self {
        Self::angle_of(self.other_leg(), self.abs().into(), self.has_sign())
    }
}
