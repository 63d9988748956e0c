//! The built-in operators, with their checks.

use super::emitter::Emitter;
use super::flow::{Flow, ill_typed};
use super::value::Value;
use crate::{Kind, site};
use einkorn_ir::{Binary, Expr, Scalar, Unary, Var};

impl Emitter {
    pub fn check_divisor(&mut self, divisor: Var) -> Flow<()> {
        let ty = self.ty(divisor);
        if ty.is_float() {
            return Ok(());
        }
        let zero = self.constant(ty, 0);
        let is_zero = self.binary(Binary::Eq, divisor, zero);
        self.fail_if(is_zero, &[site::DIVISION_BY_ZERO], &[])
    }

    /// An operator, with its checks.
    pub fn operate(&mut self, op: Binary, left: &Value, right: &Value) -> Flow<Value> {
        let (left, right) = (&self.snapshot(left)?, &self.snapshot(right)?);
        let (&Value::Scalar(a), &Value::Scalar(b)) = (left, right) else {
            return Ok(match op {
                Binary::Eq => Value::Scalar(self.equal(left, right)?),
                Binary::Ne => Value::Scalar(self.equal(left, right).map(|same| self.not(same))?),
                Binary::Lt => Value::Scalar(self.less(left, right)?),
                Binary::Le => {
                    let (less, same) = (self.less(left, right)?, self.equal(left, right)?);
                    Value::Scalar(self.binary(Binary::Or, less, same))
                }
                _ => Value::of(Kind::Complex, self.complex(op, &left.leaves(), &right.leaves())?),
            });
        };
        let ty = self.ty(a);
        if matches!(op, Binary::Div | Binary::Rem) {
            if ty.is_signed() {
                let (least, minus_one) = (self.least(ty), self.integer(ty, -1));
                let (is_least, is_minus_one) =
                    (self.binary(Binary::Eq, a, least), self.binary(Binary::Eq, b, minus_one));
                let overflows = self.binary(Binary::And, is_least, is_minus_one);
                self.fail_if(overflows, &site::DIVISION_OVERFLOW, &[a])?;
            }
            self.check_divisor(b)?;
        }
        Ok(Value::Scalar(self.binary(op, a, b)))
    }

    pub fn unary(&mut self, op: Unary, value: Var) -> Var {
        match op {
            Unary::Not => self.not(value),
            Unary::Neg if let (Some(word), false) = (self.word_of(value), self.ty(value).is_float()) => {
                self.integer(self.ty(value), -self.ty(value).integer(word))
            }
            Unary::Neg | Unary::ReverseBits => self.define(self.ty(value), Expr::Unary(op, value)),
            _ => self.define(Scalar::U32, Expr::Unary(op, value)),
        }
    }

    pub fn bitcast(&mut self, value: Var, to: Scalar) -> Var {
        self.define(to, self.word_of(value).map_or(Expr::Bitcast(value), Expr::Const))
    }

    /// Whether two values are equal scalar by scalar, leaving out the variants that they are not.
    pub fn equal(&mut self, a: &Value, b: &Value) -> Flow<Var> {
        let (kind, left, right) = match (a, b) {
            (Value::Record(kind, left), Value::Record(_, right)) if left.len() == right.len() => (kind, left, right),
            (Value::Record(..), Value::Record(..)) => return Ok(self.truth(false)),
            (Value::Absent, _) | (_, Value::Absent) => return Ok(self.truth(true)),
            _ => return Ok(self.binary(Binary::Eq, a.scalar()?, b.scalar()?)),
        };
        let mut all = self.truth(true);
        for (position, (a, b)) in left.iter().zip(right).enumerate() {
            let mut same = self.equal(a, b)?;
            if let Some(is_other) = self.is_other_variant(*kind, left, position)? {
                same = self.binary(Binary::Or, is_other, same);
            }
            all = self.binary(Binary::And, all, same);
        }
        Ok(all)
    }

    /// Whether an option has a value.
    pub fn is_some(&mut self, option: &Value) -> Flow<Var> {
        if option.field(1)?.is_absent() { Ok(self.truth(false)) } else { option.field(0)?.scalar() }
    }

    /// If a part of a record stands for a variant, whether the record is another.
    pub fn is_other_variant(&mut self, kind: Kind, parts: &[Value], position: usize) -> Flow<Option<Var>> {
        Ok(match (kind, position.checked_sub(1)) {
            (Kind::Option, Some(_)) => Some(self.not(parts[0].scalar()?)),
            (Kind::Enum(variants), Some(variant)) => {
                let tag = self.constant(self.ty(parts[0].scalar()?), variants[variant].1);
                Some(self.binary(Binary::Ne, parts[0].scalar()?, tag))
            }
            _ => None,
        })
    }

    /// The least value of an integer type. That of `isize` is computed, as a device's may have 32 bits.
    pub fn least(&mut self, ty: Scalar) -> Var {
        if ty != Scalar::Isize {
            return self.integer(ty, ty.bounds().0);
        }
        let (one, count) = (self.integer(ty, 1), self.integer(Scalar::U32, 63));
        self.binary(Binary::Shl, one, count)
    }

    /// The greatest value of an integer type.
    pub fn greatest(&mut self, ty: Scalar) -> Var {
        let least = self.least(ty);
        if ty == Scalar::Usize { self.define(ty, Expr::Unary(Unary::Not, least)) } else { self.not(least) }
    }

    /// The formulas of the host's operators, where either operand may be real.
    fn complex(&mut self, op: Binary, left: &[Var], right: &[Var]) -> Flow<[Var; 2]> {
        use Binary::{Add, Div, Mul, Sub};
        let zero = self.constant(self.ty(*left.first().map_or_else(ill_typed, Ok)?), 0);
        let mut products = |op, a, b, c, d| {
            let (first, second) = (self.binary(Mul, a, b), self.binary(Mul, c, d));
            self.binary(op, first, second)
        };
        Ok(match (op, left, right) {
            (Mul, &[a, b], &[c, d]) => [products(Sub, a, c, b, d), products(Add, a, d, b, c)],
            (Add | Sub, &[a, b], &[c, d]) => [self.binary(op, a, c), self.binary(op, b, d)],
            (Add | Sub, &[a, b], &[c]) => [self.binary(op, a, c), b],
            (Add, &[a], &[c, d]) => [self.binary(Add, a, c), d],
            (Sub, &[a], &[c, d]) => [self.binary(Sub, a, c), self.binary(Sub, zero, d)],
            (Mul | Div, &[a, b], &[c]) => [a, b].map(|part| self.binary(op, part, c)),
            (Mul, &[a], &[c, d]) => [c, d].map(|part| self.binary(Mul, a, part)),
            _ => return ill_typed(),
        })
    }
}
