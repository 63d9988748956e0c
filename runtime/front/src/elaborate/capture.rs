//! Makes values from types: a kernel's captures, its constants, and zeros.

use super::emitter::Emitter;
use super::flow::{Flow, ill_typed, refuse};
use super::limits::{MAX_LISTED, check_scalars};
use super::value::{Place, Value, View};
use crate::{Kind, Type};
use einkorn_ir::{Access, Expr, Scalar, Var, ViewId, ViewParam};

impl Emitter {
    /// A value whose scalars have these bits, and then zeros. What is not plain data is absent.
    pub fn literal(&mut self, ty: &Type, words: &mut impl Iterator<Item = u64>) -> Flow<Value> {
        check_scalars(ty).map(|()| self.fill(ty, words))
    }

    fn fill(&mut self, ty: &Type, words: &mut impl Iterator<Item = u64>) -> Value {
        match ty {
            &Type::Scalar(scalar) => Value::Scalar(self.constant(scalar, words.next().unwrap_or(0))),
            Type::Record { kind, fields, .. } => {
                Value::Record(*kind, fields.iter().map(|(_, field)| self.fill(field, words)).collect())
            }
            Type::Array { item, len } => {
                Value::Record(Kind::Array, (0..*len).map(|_| self.fill(item, words)).collect())
            }
            Type::Reference { target, mutable: false } => self.fill(target, words),
            Type::Reference { .. } | Type::View { .. } | Type::List(_) => Value::Absent,
            Type::Variants(kind, variants) => self.variant(*kind, variants.len(), 0, Value::Absent),
        }
    }

    pub fn zeros(&mut self, ty: &Type) -> Flow<Value> {
        self.literal(ty, &mut std::iter::empty())
    }

    /// The variant at `position` of an option or an enum of `count` variants.
    pub fn variant(&mut self, kind: Kind, count: usize, position: usize, fields: Value) -> Value {
        let Kind::Enum(variants) = kind else {
            return Value::Record(kind, vec![Value::Scalar(self.truth(position == 1)), fields]);
        };
        let mut all = vec![Value::Absent; count + 1];
        (all[0], all[position + 1]) = (Value::Scalar(self.constant(Scalar::U32, variants[position].1)), fields);
        Value::Record(kind, all)
    }

    /// A value whose scalars and views are the kernel's next. It takes what it needs from `shape`.
    pub fn captured(&mut self, ty: &Type, shape: &mut impl Iterator<Item = usize>) -> Flow<Value> {
        check_scalars(ty).and_then(|()| self.capture(ty, true, shape))
    }

    fn capture(&mut self, ty: &Type, writable: bool, shape: &mut impl Iterator<Item = usize>) -> Flow<Value> {
        let each = |this: &mut Self, types: &mut dyn Iterator<Item = &Type>, shape: &mut _| {
            types.map(|ty| this.capture(ty, writable, shape)).collect::<Flow<Vec<_>>>()
        };
        Ok(match ty {
            &Type::Scalar(scalar) => Value::Scalar(self.parameter(scalar)),
            Type::Record { kind, fields, .. } => {
                Value::Record(*kind, each(self, &mut fields.iter().map(|(_, field)| field), shape)?)
            }
            Type::Array { item, len } => {
                Value::Record(Kind::Array, each(self, &mut std::iter::repeat_n(&**item, *len), shape)?)
            }
            Type::List(item) => {
                let (item, len) = (item(), shape.next().map_or_else(ill_typed, Ok)?);
                if len > MAX_LISTED {
                    return refuse(format_args!(
                        "it captures a list of {len} items, and the most is {MAX_LISTED}; use one view of a higher rank"
                    ));
                }
                check_scalars(&Type::Array { item: item.clone().into(), len })?;
                Value::Record(Kind::Array, each(self, &mut std::iter::repeat_n(&item, len), shape)?)
            }
            Type::Variants(kind, variants) => {
                let position = shape.next().filter(|&at| at < variants.len()).map_or_else(ill_typed, Ok)?;
                let fields = match (kind, position) {
                    (Kind::Option, 0) => Value::Absent,
                    _ => self.capture(&variants[position], writable, shape)?,
                };
                self.variant(*kind, variants.len(), position, fields)
            }
            Type::Reference { target, mutable: true } if writable => {
                Place::Value(self.capture(target, true, shape)?).borrow_mut()?
            }
            Type::Reference { target, .. } => self.capture(target, false, shape)?,
            Type::View { element, rank, atomic } => {
                let access = match (atomic, writable) {
                    (true, _) => Access::Atomic,
                    (_, true) => Access::Write,
                    _ => Access::Read,
                };
                let (id, selector) = (ViewId(self.views.len() as u32), self.size(self.views.len()));
                self.views.push(ViewParam { rank: *rank as u8, element_size: element.size() as u32, access });
                let element = (**element).clone().into();
                Value::View(View { candidates: vec![id], selector, element, window: None }.into())
            }
        })
    }

    pub fn parameter(&mut self, ty: Scalar) -> Var {
        self.params.push(ty);
        self.define(ty, Expr::Param(self.params.len() as u32 - 1))
    }

    /// A value of the same type whose variables are new, for a statement or a closure to introduce.
    pub fn fresh(&mut self, like: &Value) -> Value {
        like.map(&mut |var| self.var(self.ty(var)))
    }
}
