//! Rust's arithmetic on the few types that devices have. An 8- or 16-bit integer is held extended to 32 bits.

use super::Lowering;
use crate::code::{Binary, Expr, Node, Scalar, Unary};

impl Lowering<'_> {
    /// The type of the variable that holds a `ty`.
    pub(super) fn holder(&self, ty: Scalar) -> Scalar {
        let wide = ty.size() == 8 && self.target.has_i64;
        match (ty.is_integer(), ty.is_signed(), wide) {
            (false, ..) => ty,
            (_, true, true) => Scalar::I64,
            (_, true, false) => Scalar::I32,
            (_, false, true) => Scalar::U64,
            (_, false, false) => Scalar::U32,
        }
    }

    /// The bits that an integer type has on this device.
    fn width(&self, ty: Scalar) -> u32 {
        ty.bits().min(self.holder(ty).bits())
    }

    pub(super) fn literal(&self, ty: Scalar, word: u64) -> Expr {
        Expr::constant(self.holder(ty), if ty.is_signed() { ty.integer(word) as u64 } else { word })
    }

    /// Wraps an integer to `ty`.
    pub(super) fn wrapped(&self, ty: Scalar, value: &Expr) -> Expr {
        let value = value.to(self.holder(ty));
        match 32_u32.saturating_sub(ty.bits()) {
            _ if !ty.is_integer() => value,
            0 => value,
            unused if ty.is_signed() => (value << unused) >> unused,
            unused => value & (u32::MAX >> unused),
        }
    }

    /// The value of a `ty` whose bits are the low ones of an unsigned integer.
    pub(super) fn decoded(&self, ty: Scalar, bits: &Expr) -> Expr {
        match ty {
            Scalar::Bool => (bits & 0xff).differs(0),
            _ if ty.is_float() => bits.to(ty.unsigned()).reinterpreted(ty),
            _ => self.wrapped(ty, bits),
        }
    }

    /// The bits of a `ty`, extended with zeros.
    pub(super) fn encoded(&self, ty: Scalar, value: &Expr) -> Expr {
        if ty.is_signed() { self.wrapped(ty.unsigned(), value) } else { value.bits() }
    }

    pub(super) fn unary(&mut self, op: Unary, ty: Scalar, value: &Expr) -> Expr {
        let unused = self.holder(ty).bits() - self.width(ty);
        let mut apply = |result: Scalar, operand: Expr| Expr::new(result, Node::Unary(op, self.variable(&operand)));
        let bits = if unused > 0 { value.bits() & (u32::MAX >> unused) } else { value.bits() };
        let result = match op {
            Unary::Neg => value.negated(),
            Unary::Not => value.inverted(),
            Unary::ReverseBits => apply(bits.ty, bits) >> unused,
            Unary::CountOnes => return apply(Scalar::U32, bits),
            Unary::LeadingZeros => return apply(Scalar::U32, bits) - unused,
            Unary::TrailingZeros => return apply(Scalar::U32, if unused > 0 { bits | 1 << ty.bits() } else { bits }),
            other => crate::unknown(other),
        };
        self.wrapped(ty, &result)
    }

    pub(super) fn binary(&self, op: Binary, ty: Scalar, a: &Expr, b: &Expr) -> Expr {
        match op {
            Binary::Xor if ty == Scalar::Bool => a.differs(b),
            Binary::Lt | Binary::Le if ty == Scalar::Bool => a.bits().binary(op, b.bits()),
            Binary::Shl | Binary::Shr => self.wrapped(ty, &a.binary(op, b.to(Scalar::U32) & (self.width(ty) - 1))),
            Binary::Add | Binary::Sub | Binary::Mul | Binary::Div => self.wrapped(ty, &a.binary(op, b)),
            _ => a.binary(op, b),
        }
    }

    /// Dividing 64-bit numbers is many times slower than dividing 32-bit ones, which most `usize` values are.
    pub(super) fn divide_wide(&mut self, op: Binary, a: &Expr, b: &Expr) -> Expr {
        if b.word().is_some() {
            return a.binary(op, b);
        }
        let result = self.variable(&Expr::constant(Scalar::U64, 0));
        let narrow = a.to(Scalar::U32).binary(op, b.to(Scalar::U32)).to(Scalar::U64);
        self.branch(
            ((a | b) >> 32).equals(0),
            |this| this.assign(&result, narrow),
            |this| this.assign(&result, a.binary(op, b)),
        );
        result
    }

    /// Rust's `as`, which saturates a float and turns NaN to 0.
    pub(super) fn cast(&mut self, to: Scalar, value: &Expr) -> Expr {
        if !value.ty.is_float() || to.is_float() {
            return self.wrapped(to, value);
        }
        let (value, holder, magnitude) =
            (self.variable(value), self.holder(to), self.width(to) - u32::from(to.is_signed()));
        let (least, past) = (if to.is_signed() { -1_i128 << magnitude } else { 0 }, 1_i128 << magnitude);
        let float = |limit: i128| Expr::constant(value.ty, value.ty.float(limit as f64));
        let integer = |limit: i128| Expr::constant(holder, limit as u64);
        let (low, high, is_nan) = (value.at_most(float(least)), float(past).at_most(&value), value.differs(&value));
        let inside = (&low | &high | &is_nan).select(&float(0), &value).to(holder);
        is_nan.select(&integer(0), low.select(&integer(least), high.select(&integer(past - 1), inside)))
    }
}
