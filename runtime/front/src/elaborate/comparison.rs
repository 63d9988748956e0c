//! Comparisons of values that have an `eq` or a `partial_cmp` of the user's in them.
//!
//! As in Rust, a part is compared only if those before it are equal, since the user's code may fault.

use super::blocks::Emits;
use super::flow::{Flow, ill_typed};
use super::state::Elaborator;
use super::value::Value;
use crate::{Comparer, Intrinsic, Kind};
use einkorn_ir::{Binary, Scalar, Var};

/// The position of each part that both values have, with its comparer.
fn parts<'a>(comparers: &'a [Comparer], a: &'a [Value], b: &'a [Value]) -> impl Iterator<Item = (usize, &'a Comparer)> {
    (0..a.len()).zip(comparers.iter().cycle()).filter(|&(at, _)| !a[at].is_absent() && !b[at].is_absent())
}

impl Elaborator {
    pub(super) fn compared(&mut self, comparison: Intrinsic, comparer: &Comparer, operands: &[Value]) -> Flow<Value> {
        let [a, b] = operands else { return ill_typed() };
        let (a, b) = (self.ir.snapshot(a)?, self.ir.snapshot(b)?);
        if comparison == Intrinsic::Binary(Binary::Eq) {
            return self.same(comparer, &a, &b).map(Value::Scalar);
        }
        let ([is_ordered, sign], zero) = (self.order(comparer, &a, &b)?, self.ir.integer(Scalar::I8, 0));
        let sign = self.ir.select(is_ordered, sign, zero);
        Ok(match comparison {
            Intrinsic::Order { partial: false } => Value::ordering(sign),
            Intrinsic::Order { .. } => {
                Value::Record(Kind::Option, vec![Value::Scalar(is_ordered), Value::ordering(sign)])
            }
            _ => {
                let holds = self.intrinsic(comparison, &[sign, zero].map(Value::Scalar))?.scalar()?;
                Value::Scalar(self.ir.binary(Binary::And, is_ordered, holds))
            }
        })
    }

    fn same(&mut self, comparer: &Comparer, a: &Value, b: &Value) -> Flow<Var> {
        match (comparer, a, b) {
            (Comparer::Scalars, ..) => self.ir.equal(a, b),
            (Comparer::Helper(describe), ..) => self.inline(describe(), &[a.clone(), b.clone()], None)?.scalar(),
            (Comparer::Parts(comparers), Value::Record(kind, a), Value::Record(_, b)) if a.len() == b.len() => {
                let (mut all, never) = (self.ir.truth(true), self.ir.truth(false));
                for (at, comparer) in parts(comparers, a, b) {
                    let is_other = self.ir.is_other_variant(*kind, a, at)?.unwrap_or(never);
                    let same = |this: &mut Self| this.same(comparer, &a[at], &b[at]);
                    all = self.lazy(false, all, |this| this.lazy(true, is_other, same))?;
                }
                Ok(all)
            }
            _ => ill_typed(),
        }
    }

    /// Whether they have an order, and its sign.
    fn order(&mut self, comparer: &Comparer, a: &Value, b: &Value) -> Flow<[Var; 2]> {
        let zero = self.ir.integer(Scalar::I8, 0);
        let option = match (comparer, a, b) {
            (Comparer::Scalars, ..) => self.ir.ordering(a, b, true)?,
            (Comparer::Helper(describe), ..) => self.inline(describe(), &[a.clone(), b.clone()], None)?,
            (Comparer::Parts(comparers), Value::Record(kind, a), Value::Record(_, b)) if a.len() == b.len() => {
                let mut order = [self.ir.truth(true), zero];
                for (at, comparer) in parts(comparers, a, b) {
                    let is_level = self.ir.binary(Binary::Eq, order[1], zero);
                    let mut decides = self.ir.binary(Binary::And, order[0], is_level);
                    if let Some(is_other) = self.ir.is_other_variant(*kind, a, at)? {
                        let is_own = self.ir.not(is_other);
                        decides = self.ir.binary(Binary::And, decides, is_own);
                    }
                    let pair = |order| Value::of(Kind::Tuple, order);
                    let own = |this: &mut Self| this.order(comparer, &a[at], &b[at]).map(pair);
                    let next = self.branch(decides, own, |_| Ok(pair(order)))?;
                    order = [next.field(0)?.scalar()?, next.field(1)?.scalar()?];
                }
                return Ok(order);
            }
            _ => return ill_typed(),
        };
        let sign = if option.field(1)?.is_absent() { zero } else { option.field(1)?.field(0)?.scalar()? };
        Ok([self.ir.is_some(&option)?, sign])
    }
}
