//! The reducers, as IR. A reducer's value is a record whose kind says which one it is.

use super::emitter::Emitter;
use super::flow::{Flow, ill_typed, reached};
use super::state::Elaborator;
use super::value::Value;
use crate::{Description, Fact, Kind};
use einkorn_ir::{self as ir, Binary, Math, Scalar, Var};

fn split(reducer: &Value) -> Flow<(Kind, &[Value])> {
    if let Value::Record(kind, fields) = reducer { Ok((*kind, fields)) } else { ill_typed() }
}

/// Whether `test` holds for the kind of every reducer in a tuple of them.
fn all_parts(reducer: &Value, test: fn(Kind) -> bool) -> bool {
    match split(reducer) {
        Ok((Kind::Tuple, parts)) => parts.iter().all(|part| all_parts(part, test)),
        other => other.is_ok_and(|(kind, _)| test(kind)),
    }
}

/// Whether a reduction must join its values in the order of their indices.
pub(super) fn is_ordered(reducer: &Value) -> bool {
    !all_parts(reducer, |kind| !matches!(kind, Kind::Custom(_) | Kind::CustomInSlot(_)))
}

fn located(counts: Var, value: &Value, location: &Value) -> Value {
    let found = Value::Record(Kind::Tuple, vec![value.clone(), location.clone()]);
    Value::Record(Kind::Option, vec![Value::Scalar(counts), found])
}

impl Elaborator {
    /// `like` is a lifted value.
    pub(super) fn reducer(&mut self, reducer: &Value, like: &Value) -> Flow<ir::Reducer> {
        let (identity, _) = self.closure(Vec::new(), |this| this.identity(reducer, like))?;
        let (earlier, later) = (self.ir.fresh(like), self.ir.fresh(like));
        let (join, _) =
            self.closure([earlier.leaves(), later.leaves()].concat(), |this| this.join(reducer, &earlier, &later))?;
        // Work-items that swap operands must agree on every bit or miss a barrier, so a user's word is not enough.
        let commutative =
            all_parts(reducer, |kind| !matches!(kind, Kind::Custom(_) | Kind::CustomInSlot(_) | Kind::Commutative));
        Ok(ir::Reducer { identity, join, commutative })
    }

    /// Whether its join adds or multiplies floats.
    pub(super) fn rounds(&self, reducer: &ir::Reducer) -> bool {
        let rounds = |stmt: &ir::Stmt| match *stmt {
            ir::Stmt::Let(var, ir::Expr::Binary(Binary::Add | Binary::Mul, ..)) => self.ir.ty(var).is_float(),
            _ => false,
        };
        reducer.join.body.iter().any(|stmt| stmt.contains(rounds))
    }

    /// Applies each reducer of a tuple to its own field.
    fn each(&mut self, parts: &[Value], mut apply: impl FnMut(&mut Self, &Value, usize) -> Flow<Value>) -> Flow<Value> {
        let fields = parts.iter().enumerate().map(|(position, part)| apply(self, part, position));
        Ok(Value::Record(Kind::Tuple, fields.collect::<Flow<_>>()?))
    }

    pub(super) fn lift(&mut self, reducer: &Value, value: &Value, location: &Value) -> Flow<Value> {
        match split(reducer)? {
            (Kind::Tuple, parts) => self.each(parts, |this, part, at| this.lift(part, &value.fields()?[at], location)),
            (Kind::Located(_), _) => Ok(located(self.ir.truth(true), value, location)),
            (Kind::SkipNan, [Value::Record(Kind::Located(_), _)]) => {
                let is_nan = self.ir.is_nan(value.scalar()?);
                Ok(located(self.ir.not(is_nan), value, location))
            }
            _ => Ok(value.clone()),
        }
    }

    fn identity(&mut self, reducer: &Value, like: &Value) -> Flow<Value> {
        match (split(reducer)?, like) {
            ((Kind::Tuple, parts), _) => self.each(parts, |this, part, at| this.identity(part, &like.fields()?[at])),
            ((Kind::SkipNan | Kind::Commutative, [inner]), _) => self.identity(inner, like),
            ((Kind::Custom(_) | Kind::CustomInSlot(_), [identity]), _) => Ok(identity.clone()),
            ((Kind::Fold(op), _), &Value::Scalar(var)) => Ok(Value::Scalar(self.neutral(op, self.ir.ty(var)))),
            ((Kind::Fold(Binary::Mul), _), Value::Record(Kind::Complex, parts)) => {
                let ty = self.ir.ty(parts[0].scalar()?);
                Ok(Value::of(Kind::Complex, [Binary::Mul, Binary::Add].map(|op| self.neutral(op, ty))))
            }
            ((Kind::Fold(_), _), Value::Record(kind, fields)) => {
                Ok(Value::Record(*kind, fields.iter().map(|field| self.identity(reducer, field)).collect::<Flow<_>>()?))
            }
            _ => Ok(like.map(&mut |var| self.ir.constant(self.ir.ty(var), 0))),
        }
    }

    fn neutral(&mut self, op: Binary, ty: Scalar) -> Var {
        let b = &mut self.ir;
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

    fn users_join(&mut self, helper: Description, earlier: &Value, later: &Value) -> Flow<Value> {
        Ok(reached(self.inline(helper, &[earlier.clone(), later.clone()], None))?.unwrap_or_else(|| earlier.clone()))
    }

    pub(super) fn join(&mut self, reducer: &Value, earlier: &Value, later: &Value) -> Flow<Value> {
        match (split(reducer)?, earlier) {
            ((Kind::Tuple, parts), _) => {
                self.each(parts, |this, part, at| this.join(part, &earlier.fields()?[at], &later.fields()?[at]))
            }
            ((Kind::Custom(describe), _), _) => self.users_join(describe(), earlier, later),
            ((Kind::CustomInSlot(slot), _), _) => match self.frame.fact(slot)? {
                Fact::Helper(describe) => self.users_join(describe(), earlier, later),
                _ => ill_typed(),
            },
            ((Kind::SkipNan, [Value::Record(Kind::Fold(op), _)]), _) => {
                Ok(earlier.zip(later, |a, b| self.ir.extreme(*op, a, b, true)))
            }
            ((Kind::SkipNan | Kind::Commutative, [inner]), _) => self.join(inner, earlier, later),
            ((Kind::Fold(op @ (Binary::Min | Binary::Max)), _), _) => {
                Ok(earlier.zip(later, |a, b| self.ir.extreme(op, a, b, false)))
            }
            ((Kind::Fold(op), _), Value::Scalar(_) | Value::Record(Kind::Complex, _)) => {
                self.ir.operate(op, earlier, later)
            }
            ((Kind::Fold(_), _), Value::Record(kind, fields)) => {
                let joined = fields.iter().zip(later.fields()?).map(|(a, b)| self.join(reducer, a, b));
                Ok(Value::Record(*kind, joined.collect::<Flow<_>>()?))
            }
            ((Kind::Located(op), _), _) => {
                // Each is a flag, a number and then its coordinates.
                let (a, b, out) = (earlier.leaves(), later.leaves(), &mut self.ir);
                let mut wins = out.truth(false);
                for at in (2..a.len()).rev() {
                    wins = out.beats(Binary::Min, b[at], a[at], wins);
                }
                // A NaN beats any number, and ties with another NaN.
                let (defends, attacks) = (out.is_nan(a[1]), out.is_nan(b[1]));
                let (by_number, no) = (out.beats(op, b[1], a[1], wins), out.truth(false));
                let against_nan = out.select(attacks, wins, no);
                let against_number = out.binary(Binary::Or, attacks, by_number);
                let (unopposed, wins) = (out.not(a[0]), out.select(defends, against_nan, against_number));
                let wins = out.binary(Binary::Or, unopposed, wins);
                let taken = out.binary(Binary::And, b[0], wins);
                out.choose(taken, later, earlier)
            }
            _ => ill_typed(),
        }
    }
}

impl Emitter {
    /// By `!=`, the one comparison that every device gets right for NaN.
    fn is_nan(&mut self, value: Var) -> Var {
        if self.ty(value).is_float() { self.binary(Binary::Ne, value, value) } else { self.truth(false) }
    }

    /// Whether `a` is less than `b`, or for `Max` greater, or the two are equal and `wins_tie` holds.
    fn beats(&mut self, op: Binary, a: Var, b: Var, wins_tie: Var) -> Var {
        let (low, high) = if op == Binary::Max { (b, a) } else { (a, b) };
        let (better, tied) = (self.binary(Binary::Lt, low, high), self.binary(Binary::Eq, low, high));
        let wins_tie = self.binary(Binary::And, tied, wins_tie);
        self.binary(Binary::Or, better, wins_tie)
    }

    /// The join of `Min` or `Max`, with the bits of the host's.
    fn extreme(&mut self, op: Binary, a: Var, b: Var, skips_nan: bool) -> Var {
        let ty = self.ty(a);
        if !ty.is_float() {
            return self.binary(op, a, b);
        }
        let [zero, one, nan] = [0.0, 1.0, f64::NAN].map(|value| self.constant(ty, ty.float(value)));
        // The sign decides between two zeros.
        let (sign, no) = (self.define(ty, ir::Expr::Math(Math::Copysign, vec![one, b])), self.truth(false));
        let wins_tie = self.beats(op, sign, zero, no);
        let wins = self.beats(op, b, a, wins_tie);
        let (best, a_is_nan, b_is_nan) = (self.select(wins, b, a), self.is_nan(a), self.is_nan(b));
        if skips_nan {
            let best = self.select(a_is_nan, b, best);
            return self.select(b_is_nan, a, best);
        }
        let either = self.binary(Binary::Or, a_is_nan, b_is_nan);
        self.select(either, nan, best)
    }
}
