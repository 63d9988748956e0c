//! Makes values from types: a kernel's captures, its constants, and zeros.

use super::emitter::Emitter;
use super::flow::{Flow, ill_typed, refuse};
use super::limits::{MAX_LISTED, check_count, check_scalars};
use super::value::{Place, Value, View};
use crate::{Kind, Type};
use einkorn_ir::{Access, Expr, Scalar, Var, ViewId, ViewParam};

/// Where a value's scalars and views come from.
enum Source<'a> {
    /// What is not plain data is absent.
    Zeros,
    Words(&'a mut dyn Iterator<Item = u64>),
    /// The kernel's next parameters and views.
    Arguments,
}

type Shape<'a> = dyn Iterator<Item = usize> + 'a;

impl Emitter {
    pub fn zeros(&mut self, ty: &Type) -> Flow<Value> {
        self.whole(ty, Source::Zeros, &mut std::iter::empty())
    }

    /// A value whose scalars have these bits.
    pub fn literal(&mut self, ty: &Type, words: &[u64], shape: &[usize]) -> Flow<Value> {
        self.whole(ty, Source::Words(&mut words.iter().copied()), &mut shape.iter().copied())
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
    pub fn captured(&mut self, ty: &Type, shape: &mut Shape) -> Flow<Value> {
        self.whole(ty, Source::Arguments, shape)
    }

    fn whole(&mut self, ty: &Type, mut source: Source, shape: &mut Shape) -> Flow<Value> {
        check_scalars(ty)?;
        let value = self.make(ty, true, &mut source, shape)?;
        check_count(value.leaves().len()).map(|()| value)
    }

    fn make(&mut self, ty: &Type, writable: bool, source: &mut Source, shape: &mut Shape) -> Flow<Value> {
        let each = |this: &mut Self, types: &mut dyn Iterator<Item = &Type>, source: &mut Source, shape: &mut Shape| {
            types.map(|ty| this.make(ty, writable, source, shape)).collect::<Flow<Vec<_>>>()
        };
        Ok(match (ty, &mut *source) {
            (&Type::Scalar(scalar), Source::Zeros) => Value::Scalar(self.constant(scalar, 0)),
            (&Type::Scalar(scalar), Source::Words(words)) => {
                Value::Scalar(self.constant(scalar, words.next().map_or_else(ill_typed, Ok)?))
            }
            (&Type::Scalar(scalar), Source::Arguments) => Value::Scalar(self.parameter(scalar)),
            // A kernel has borrowed its own views, however it is reached.
            (Type::Record { kind: Kind::Function(_), .. }, _) if !writable => self.make(ty, true, source, shape)?,
            (Type::Record { kind, fields, .. }, _) => {
                Value::Record(*kind, each(self, &mut fields.iter().map(|(_, field)| field), source, shape)?)
            }
            (Type::Array { item, len }, _) => {
                Value::Record(Kind::Array, each(self, &mut std::iter::repeat_n(&**item, *len), source, shape)?)
            }
            (Type::Reference { mutable: true, .. } | Type::View { .. } | Type::List(_), Source::Zeros) => Value::Absent,
            (Type::Variants(kind, variants), Source::Zeros) => self.variant(*kind, variants.len(), 0, Value::Absent),
            (Type::List(item), _) => {
                let (item, len) = (item(), shape.next().map_or_else(ill_typed, Ok)?);
                if len > MAX_LISTED {
                    return refuse(format_args!(
                        "it captures a list of {len} items, and the most is {MAX_LISTED}; copy numbers to a view, and join views into one of a higher rank"
                    ));
                }
                check_scalars(&Type::Array { item: item.clone().into(), len })?;
                let list = Value::Record(Kind::Array, each(self, &mut std::iter::repeat_n(&item, len), source, shape)?);
                check_count(list.leaves().len()).map(|()| list)?
            }
            (Type::Variants(kind, variants), _) => {
                let position = shape.next().filter(|&at| at < variants.len()).map_or_else(ill_typed, Ok)?;
                let fields = match (kind, position) {
                    (Kind::Option, 0) => Value::Absent,
                    _ => self.make(&variants[position], writable, source, shape)?,
                };
                self.variant(*kind, variants.len(), position, fields)
            }
            (Type::Reference { target, mutable: true }, _) if writable => {
                Place::Value(self.make(target, true, source, shape)?).borrow_mut()?
            }
            (Type::Reference { target, .. }, _) => self.make(target, false, source, shape)?,
            (Type::View { .. }, Source::Words(_)) => return refuse("a constant holds a view; capture the view"),
            (Type::View { element, rank, atomic }, Source::Arguments) => {
                let access = match (atomic, writable) {
                    (true, _) => Access::Atomic,
                    (_, true) => Access::Write,
                    _ => Access::Read,
                };
                let (id, selector) = (ViewId(self.views.len() as u32), self.size(self.views.len()));
                self.views.push(ViewParam { rank: *rank as u8, element_size: element.size() as u32, access });
                self.atomic_scalars.push(if *atomic { element.places() } else { Vec::new() });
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
