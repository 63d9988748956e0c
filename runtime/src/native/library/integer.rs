//! The methods of the integers.

use crate::{Integer, Number};
use einkorn_macros::kernel_library;

#[kernel_library(IntegerMethods)]
impl<T: Integer> T {
    fn wrapping_add(self, other: T) -> T {
        self + other
    }

    fn wrapping_sub(self, other: T) -> T {
        self - other
    }

    fn wrapping_mul(self, other: T) -> T {
        self * other
    }

    fn wrapping_div(self, divisor: T) -> T {
        if divisor.is_minus_one() { self.wrapping_neg() } else { self / divisor }
    }

    fn wrapping_rem(self, divisor: T) -> T {
        if divisor.is_minus_one() { T::ZERO } else { self % divisor }
    }

    fn wrapping_neg(self) -> T {
        T::ZERO - self
    }

    fn wrapping_abs(self) -> T {
        self.abs()
    }

    fn wrapping_shl(self, count: u32) -> T {
        self << count
    }

    fn wrapping_shr(self, count: u32) -> T {
        self >> count
    }

    fn wrapping_pow(self, exponent: u32) -> T {
        self.pow(exponent)
    }

    fn wrapping_add_signed(self, other: T::Signed) -> T {
        self + T::cast(other)
    }

    fn is_minus_one(self) -> bool {
        T::MIN < T::ZERO && self == !T::ZERO
    }

    fn overflowing_add(self, other: T) -> (T, bool) {
        (self + other, (self + other < self) != (other < T::ZERO))
    }

    fn overflowing_sub(self, other: T) -> (T, bool) {
        (self - other, (self - other > self) != (other < T::ZERO))
    }

    fn overflowing_mul(self, other: T) -> (T, bool) {
        let product = self * other;
        (product, if self.is_minus_one() { other == T::MIN } else { self != T::ZERO && product / self != other })
    }

    fn checked_add(self, other: T) -> Option<T> {
        let (sum, overflows) = self.overflowing_add(other);
        (!overflows).then_some(sum)
    }

    fn checked_add_signed(self, other: T::Signed) -> Option<T> {
        let sum = self + T::cast(other);
        ((sum < self) == (other < T::Signed::ZERO)).then_some(sum)
    }

    fn try_into<U: Integer>(self) -> Result<U, ()> {
        let converted = U::cast(self);
        (T::cast(converted) == self && (converted < U::ZERO) == (self < T::ZERO)).then_some(converted).ok_or(())
    }

    fn try_from<S: Integer>(value: S) -> Result<T, ()> {
        value.try_into()
    }

    fn checked_sub(self, other: T) -> Option<T> {
        let (difference, overflows) = self.overflowing_sub(other);
        (!overflows).then_some(difference)
    }

    fn checked_mul(self, other: T) -> Option<T> {
        let (product, overflows) = self.overflowing_mul(other);
        (!overflows).then_some(product)
    }

    fn checked_div(self, divisor: T) -> Option<T> {
        if divisor == T::ZERO || (self == T::MIN && divisor.is_minus_one()) { None } else { Some(self / divisor) }
    }

    fn checked_rem(self, divisor: T) -> Option<T> {
        if divisor == T::ZERO || (self == T::MIN && divisor.is_minus_one()) { None } else { Some(self % divisor) }
    }

    fn saturating_add(self, other: T) -> T {
        self.checked_add(other).unwrap_or(if other < T::ZERO { T::MIN } else { T::MAX })
    }

    fn saturating_sub(self, other: T) -> T {
        // The unsigned form keeps the result's interval tight.
        if T::MIN == T::ZERO {
            self.max(other) - other
        } else {
            self.checked_sub(other).unwrap_or(if other < T::ZERO { T::MAX } else { T::MIN })
        }
    }

    fn saturating_mul(self, other: T) -> T {
        self.checked_mul(other).unwrap_or(if (self < T::ZERO) == (other < T::ZERO) { T::MAX } else { T::MIN })
    }

    fn abs(self) -> T {
        if self < T::ZERO { T::ZERO - self } else { self }
    }

    fn unsigned_abs(self) -> T::Unsigned {
        self.abs().cast_unsigned()
    }

    fn abs_diff(self, other: T) -> T::Unsigned {
        (self.max(other) - self.min(other)).cast_unsigned()
    }

    fn cast_unsigned(self) -> T::Unsigned {
        T::Unsigned::cast(self)
    }

    fn cast_signed(self) -> T::Signed {
        T::Signed::cast(self)
    }

    fn signum(self) -> T {
        if self < T::ZERO { !T::ZERO } else { self.min(T::ONE) }
    }

    fn is_positive(self) -> bool {
        self > T::ZERO
    }

    fn is_negative(self) -> bool {
        self < T::ZERO
    }

    fn pow(self, mut exponent: u32) -> T {
        let (mut base, mut power) = (self, T::ONE);
        while exponent > 0 {
            power = if exponent & 1 == 1 { power * base } else { power };
            (base, exponent) = (base * base, exponent >> 1);
        }
        power
    }

    fn rem_euclid(self, divisor: T) -> T {
        let rest = self % divisor;
        if rest < T::ZERO { rest + divisor.abs() } else { rest }
    }

    fn div_euclid(self, divisor: T) -> T {
        self / divisor - if self % divisor < T::ZERO { divisor.signum() } else { T::ZERO }
    }

    fn div_ceil(self, divisor: T) -> T {
        let rest = self % divisor;
        self / divisor + if rest != T::ZERO && (rest < T::ZERO) == (divisor < T::ZERO) { T::ONE } else { T::ZERO }
    }

    fn next_multiple_of(self, factor: T) -> T {
        self.div_ceil(factor) * factor
    }

    fn is_multiple_of(self, factor: T) -> bool {
        if factor == T::ZERO { self == T::ZERO } else { self.wrapping_rem(factor) == T::ZERO }
    }

    fn isqrt(self) -> T {
        assert!(self >= T::ZERO, "`isqrt` needs a number that is not negative, but has {}", self);
        let (mut rest, mut root, mut bit) = (self, T::ZERO, T::ONE << (T::BITS - 2));
        while bit != T::ZERO {
            (rest, root) = if rest >= root + bit { (rest - root - bit, (root >> 1) + bit) } else { (rest, root >> 1) };
            bit >>= 2;
        }
        root
    }

    fn ilog2(self) -> u32 {
        assert!(self > T::ZERO, "`ilog2` needs a positive number, but has {}", self);
        // On some devices a `usize` has fewer bits than its constant says.
        let bits = if T::BITS == 64 { self.count_ones() + (!self).count_ones() } else { T::BITS };
        bits - 1 - self.leading_zeros()
    }

    fn ilog(self, base: T) -> u32 {
        assert!(
            self > T::ZERO && base > T::ONE,
            "`ilog` needs a positive number and a base above 1, but has {} and {base}",
            self
        );
        let (mut rest, mut log) = (self, 0);
        while rest >= base {
            (rest, log) = (rest / base, log + 1);
        }
        log
    }

    fn ilog10(self) -> u32 {
        self.ilog(T::cast(10))
    }

    fn count_zeros(self) -> u32 {
        (!self).count_ones()
    }

    fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }

    fn trailing_ones(self) -> u32 {
        (!self).trailing_zeros()
    }

    fn rotate_left(self, count: u32) -> T {
        self << count | T::cast(self.cast_unsigned() >> count.wrapping_neg())
    }

    fn rotate_right(self, count: u32) -> T {
        self.rotate_left(count.wrapping_neg())
    }

    fn swap_bytes(self) -> T {
        let mut swapped = T::ZERO;
        for byte in 0..T::BITS / 8 {
            swapped |= (self >> (8 * byte) & T::cast(0xff)) << (T::BITS - 8 - 8 * byte);
        }
        swapped
    }

    fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }

    fn next_power_of_two(self) -> T {
        if self <= T::ONE { T::ONE } else { (T::MAX >> (self - T::ONE).leading_zeros()) + T::ONE }
    }
}
