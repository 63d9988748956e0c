//! The reducers of `crate::reducer`, as IR. A reducer's value is a record whose kind says which one it is.

use super::control::reached;
use super::{Elaborator, Flow, Value, ill_typed};
use crate::types::Kind;
use einkorn_ir::syntax::Unit;
use einkorn_ir::{self as ir, Binary, Scalar, Var};

fn split(reducer: &Value) -> Flow<(Kind, &[Value])> {
    if let Value::Record(kind, fields) = reducer { Ok((*kind, fields)) } else { ill_typed() }
}

fn is_commutative(reducer: &Value) -> bool {
    match split(reducer) {
        Ok((Kind::Tuple, parts)) => parts.iter().all(is_commutative),
        Ok((Kind::Custom(_), _)) | Err(_) => false,
        Ok(_) => true,
    }
}

impl Elaborator {
    /// `like` is a lifted value.
    pub(super) fn reducer(&mut self, reducer: &Value, like: &Value) -> Flow<ir::Reducer> {
        let (identity, _) = self.closure(Vec::new(), |this| this.identity(reducer, like))?;
        let (earlier, later) = (self.builder.fresh(like), self.builder.fresh(like));
        let (join, _) =
            self.closure([earlier.leaves(), later.leaves()].concat(), |this| this.join(reducer, &earlier, &later))?;
        Ok(ir::Reducer { identity, join, commutative: is_commutative(reducer) })
    }

    /// Applies each reducer of a tuple to its own field.
    fn each(&mut self, parts: &[Value], mut apply: impl FnMut(&mut Self, &Value, usize) -> Flow) -> Flow {
        let fields = parts.iter().enumerate().map(|(position, part)| apply(self, part, position));
        Ok(Value::Record(Kind::Tuple, fields.collect::<Flow<_>>()?))
    }

    pub(super) fn lift(&mut self, reducer: &Value, value: &Value, location: &Value) -> Flow {
        match split(reducer)? {
            (Kind::Tuple, parts) => self.each(parts, |this, part, at| this.lift(part, &value.fields()?[at], location)),
            (Kind::Located(_), _) => {
                let number = value.scalar()?;
                let counts = self.builder.binary(Binary::Eq, number, number);
                let found = Value::Record(Kind::Tuple, vec![value.clone(), location.clone()]);
                Ok(Value::Record(Kind::Option, vec![Value::Scalar(counts), found]))
            }
            _ => Ok(value.clone()),
        }
    }

    fn identity(&mut self, reducer: &Value, like: &Value) -> Flow {
        match (split(reducer)?, like) {
            ((Kind::Tuple, parts), _) => self.each(parts, |this, part, at| this.identity(part, &like.fields()?[at])),
            ((Kind::Custom(_), [identity]), _) => Ok(identity.clone()),
            ((Kind::Fold(op), _), &Value::Scalar(var)) => Ok(Value::Scalar(self.neutral(op, self.builder.ty(var)))),
            ((Kind::Fold(Binary::Mul), _), Value::Record(Kind::Complex, parts)) => {
                let ty = self.builder.ty(parts[0].scalar()?);
                Ok(Value::of(Kind::Complex, [Binary::Mul, Binary::Add].map(|op| self.neutral(op, ty))))
            }
            ((Kind::Fold(_), _), Value::Record(kind, fields)) => {
                Ok(Value::Record(*kind, fields.iter().map(|field| self.identity(reducer, field)).collect::<Flow<_>>()?))
            }
            _ => Ok(like.map(&mut |var| self.builder.constant(self.builder.ty(var), 0))),
        }
    }

    fn neutral(&mut self, op: Binary, ty: Scalar) -> Var {
        let b = &mut self.builder;
        match op {
            Binary::Mul if ty.is_float() => b.constant(ty, ty.float(1.0)),
            Binary::Min if ty.is_float() => b.constant(ty, ty.float(f64::INFINITY)),
            Binary::Max if ty.is_float() => b.constant(ty, ty.float(f64::NEG_INFINITY)),
            Binary::Mul => b.integer(ty, 1),
            Binary::Min => b.greatest(ty),
            Binary::Max => b.least(ty),
            Binary::And if ty == Scalar::Usize => b.greatest(ty),
            Binary::And if ty == Scalar::Bool => b.truth(true),
            Binary::And => b.integer(ty, -1),
            _ => b.constant(ty, 0),
        }
    }

    fn join(&mut self, reducer: &Value, earlier: &Value, later: &Value) -> Flow {
        match (split(reducer)?, earlier) {
            ((Kind::Tuple, parts), _) => {
                self.each(parts, |this, part, at| this.join(part, &earlier.fields()?[at], &later.fields()?[at]))
            }
            ((Kind::Custom(describe), _), _) => {
                let (helper, args) = (describe(), [earlier.clone(), later.clone()]);
                let unit = Unit::decode(helper.syntax);
                Ok(reached(self.inline(helper, &unit, &args))?.unwrap_or_else(|| earlier.clone()))
            }
            ((Kind::Fold(op), _), Value::Scalar(_) | Value::Record(Kind::Complex, _)) => {
                self.builder.operate(op, earlier, later)
            }
            ((Kind::Fold(_), _), Value::Record(kind, fields)) => {
                let joined = fields.iter().zip(later.fields()?).map(|(a, b)| self.join(reducer, a, b));
                Ok(Value::Record(*kind, joined.collect::<Flow<_>>()?))
            }
            ((Kind::Located(op), _), _) => {
                // Each is a flag, a number and then its coordinates.
                let (a, b, builder) = (earlier.leaves(), later.leaves(), &mut self.builder);
                let mut wins = builder.truth(false);
                for at in (1..a.len()).rev() {
                    let (low, high) = if at == 1 && op == Binary::Max { (a[at], b[at]) } else { (b[at], a[at]) };
                    let (better, tied) = (builder.binary(Binary::Lt, low, high), builder.binary(Binary::Eq, low, high));
                    let wins_tie = builder.binary(Binary::And, tied, wins);
                    wins = builder.binary(Binary::Or, better, wins_tie);
                }
                let unopposed = builder.not(a[0]);
                let wins = builder.binary(Binary::Or, unopposed, wins);
                let taken = builder.binary(Binary::And, b[0], wins);
                Ok(builder.choose(taken, later, earlier))
            }
            _ => ill_typed(),
        }
    }
}
