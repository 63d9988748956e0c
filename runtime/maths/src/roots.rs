//! Cube roots and hypotenuses.

use crate::constants::CUBE_ROOT;
use crate::machine::{Machine, Real};
use crate::pair::Pair;

impl<M: Machine> Real<M> {
    pub fn cbrt(self) -> Self {
        let (m, n) = self.abs().split_any();
        let third = n.rounded_product(1.0 / 3.0);
        let cube = m * third.mul_add(-3.0, n).power_of_two();
        // Halley's method triples the digits, and a last step of Newton's rounds them.
        let rough = (0..=u8::from(M::IS_DOUBLE)).fold(cube.polynomial(CUBE_ROOT), |root, _| {
            let reached = root * root * root;
            root * (cube.mul_add(2.0, reached) / reached.mul_add(2.0, cube))
        });
        let square = Pair::exact_product(rough, rough);
        let excess = square.low.mul_add(rough, square.high.mul_add(rough, -cube));
        let root = (rough - excess / (square.high * 3.0)) * third.power_of_two();
        (self.is_finite() & !self.is_zero()).select(root.times_sign_of(self), self)
    }

    pub fn hypot(self, other: Self) -> Self {
        let (a, b) = (self.abs(), other.abs());
        let is_ordered = a.bits().below(b.bits());
        let (larger, smaller) = (is_ordered.select(b, a), is_ordered.select(a, b));
        let length = |a, b| (Pair::exact_product(a, a) + Pair::exact_product(b, b)).sqrt().high;
        length(larger, smaller).unless(!(larger.is_moderate() | larger.is_zero()), || {
            let (long, short, n) = Self::normalised(larger, smaller);
            smaller.is_infinite().select(smaller, larger.is_finite().select(length(long, short).scaled(n), larger))
        })
    }
}
