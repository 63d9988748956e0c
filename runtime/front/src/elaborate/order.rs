//! The order that `derive(PartialOrd)` gives: the first scalars that are not equal decide.

use super::emitter::Emitter;
use super::flow::Flow;
use super::value::Value;
use crate::{Kind, ORDERINGS};
use einkorn_ir::{Binary, Scalar, Var};

impl Value {
    /// The `Ordering` with this sign, which is an `i8`.
    pub fn ordering(sign: Var) -> Self {
        let variants = ORDERINGS.iter().map(|_| Self::Record(Kind::Struct(&[]), Vec::new()));
        Self::Record(Kind::Enum(ORDERINGS), [Self::Scalar(sign)].into_iter().chain(variants).collect())
    }
}

impl Emitter {
    pub fn less(&mut self, a: &Value, b: &Value) -> Flow<Var> {
        let (kind, left, right) = match (a, b) {
            (Value::Record(kind, left), Value::Record(_, right)) => (kind, left, right),
            (Value::Absent, _) | (_, Value::Absent) => return Ok(self.truth(false)),
            _ => return Ok(self.binary(Binary::Lt, a.scalar()?, b.scalar()?)),
        };
        let mut less = self.truth(false);
        for (position, (a, b)) in left.iter().zip(right).enumerate().rev() {
            let here = self.less(a, b)?;
            less = match self.is_other_variant(*kind, left, position)? {
                Some(is_other) => self.select(is_other, less, here),
                None => {
                    let later = self.equal(a, b).map(|same| self.binary(Binary::And, same, less))?;
                    self.binary(Binary::Or, here, later)
                }
            };
        }
        Ok(less)
    }

    /// An `Ordering`, in an option if it is `partial`.
    pub fn ordering(&mut self, a: &Value, b: &Value, partial: bool) -> Flow<Value> {
        let (less, greater) = (self.less(a, b)?, self.less(b, a)?);
        let [below, level, above] = [-1, 0, 1].map(|sign| self.integer(Scalar::I8, sign));
        let sign = self.select(greater, above, level);
        let ordering = Value::ordering(self.select(less, below, sign));
        if !partial {
            return Ok(ordering);
        }
        let (differ, same) = (self.binary(Binary::Or, less, greater), self.equal(a, b)?);
        Ok(Value::Record(Kind::Option, vec![Value::Scalar(self.binary(Binary::Or, differ, same)), ordering]))
    }
}
