//! Loads, stores and atomic updates of places. An atomic view's loads and stores are plain until `Kernel::make_atomic`.

use super::choice::check_lengths;
use super::emitter::{Emitter, Repeated};
use super::flow::{Flow, ill_typed, refuse};
use super::limits::check_scalars;
use super::place::SHORT_ARRAY;
use super::value::{Element, Place, Storage, Value};
use crate::{Kind, Type};
use einkorn_ir::{AtomicOp, Expr, Scalar, Steps, Stmt, Var};
use std::slice::from_ref;

pub(super) fn writes_views(block: &[Stmt]) -> bool {
    let writes = |stmt: &Stmt| {
        matches!(stmt, Stmt::Store { .. }) || matches!(stmt, Stmt::Atomic { op, .. } if *op != AtomicOp::Load)
    };
    block.iter().any(|stmt| stmt.contains(writes))
}

impl Emitter {
    /// A `mut` variable or a mutable temporary. Only its plain data can change.
    pub fn variable(&mut self, value: &Value) -> Flow<Place> {
        let storage = self.storage(value, None);
        self.store_local(&storage, None, value, true).map(|()| Place::local(storage, None))
    }

    /// A copy of `value` that can be indexed at run time, and never written.
    pub fn frozen(&mut self, value: &Value) -> Flow<Place> {
        let (vars, arrays) = (self.vars.len(), self.arrays.len());
        let place = self.variable(value)?;
        self.frozen_vars.push(vars..self.vars.len());
        self.frozen_arrays.push(arrays..self.arrays.len());
        Ok(place)
    }

    /// `&` of a place. Nothing can change behind it, so a copy serves where one is cheap.
    pub fn borrow(&mut self, place: &Place) -> Flow<Value> {
        match place.clone().referent() {
            variable @ (Place::Local(..) | Place::Chosen(_)) if variable.elements().is_empty() => {
                Ok(Value::Reference(variable.into()))
            }
            place @ (Place::Element(_) | Place::Chosen(_))
                if self.refers_to_elements && !place.elements().iter().any(|element| self.is_atomic(&element.view)) =>
            {
                Ok(Value::Reference(place.into()))
            }
            other => self.load(&other),
        }
    }

    /// The value with each reference replaced by a copy of what it refers to.
    pub fn snapshot(&mut self, value: &Value) -> Flow<Value> {
        Ok(match value {
            Value::Reference(place) => self.load(place).and_then(|value| self.snapshot(&value))?,
            Value::Record(kind, fields) => {
                Value::Record(*kind, fields.iter().map(|field| self.snapshot(field)).collect::<Flow<_>>()?)
            }
            other => other.clone(),
        })
    }

    pub fn load(&mut self, place: &Place) -> Flow<Value> {
        Ok(Value::Scalar(match place {
            Place::Value(value) => return Ok(value.clone()),
            Place::Chosen(targets) => return targets.with(self, Self::load),
            Place::Local(Storage::Variable(var), _) => self.define(self.ty(*var), Expr::Get(*var)),
            Place::Local(Storage::Column(array), Some(row)) => {
                self.define(self.arrays[array.index()].item, Expr::Item(*array, *row))
            }
            Place::Element(element @ Element { located: None, .. }) => {
                return element.with(self, |this, element| this.load(&Place::Element(element.clone())));
            }
            Place::Element(element) if let Type::Scalar(scalar) = *element.ty => self.load_scalar(element, scalar)?,
            _ => {
                if let Place::Element(element) = place {
                    check_scalars(&element.ty)?;
                }
                let (kind, len) = place.outline()?;
                let fields = (0..len).map(|position| self.part(place, position).and_then(|part| self.load(&part)));
                return Ok(Value::Record(kind, fields.collect::<Flow<_>>()?));
            }
        }))
    }

    pub fn store(&mut self, place: &Place, value: &Value) -> Flow<()> {
        if let Place::Chosen(targets) = place {
            return targets.with(self, |this, place| this.store(place, value).map(|()| Value::UNIT)).map(drop);
        }
        self.check_repeated(place)?;
        let (vars, arrays) = self.outside_pattern;
        match (place, value) {
            (Place::Local(storage, _), _) if storage.overlaps(from_ref(&(0..vars)), from_ref(&(0..arrays))) => {
                return refuse(
                    "a nested closure changes an outer variable, and its iterations run at once; use `team.reduce` or scratch",
                );
            }
            (Place::Local(storage, row), _) if !storage.overlaps(&self.frozen_vars, &self.frozen_arrays) => {
                let value = self.snapshot(value)?;
                return self.store_local(storage, *row, &value, false);
            }
            (Place::Value(_), _) if value.is_data() && value.leaves().is_empty() => {}
            (Place::Value(_) | Place::Local(..), _) => {
                return refuse(
                    "it changes a value that a kernel or a `move` closure has captured; write to a view, or to a `let mut` variable",
                );
            }
            (Place::Element(element @ Element { located: None, .. }), _) => {
                element.with(self, |this, element| {
                    this.store(&Place::Element(element.clone()), value).map(|()| Value::UNIT)
                })?;
            }
            (Place::Element(element), &Value::Scalar(value)) => {
                if !matches!(*element.ty, Type::Scalar(ty) if ty == self.ty(value)) {
                    return ill_typed();
                }
                self.store_scalar(element, value)?;
            }
            (Place::Element(_), Value::Record(Kind::Enum(variants), _)) => self.store_enum(place, variants, value)?,
            _ => {
                for (position, field) in value.fields()?.iter().enumerate() {
                    let part = self.part(place, position)?;
                    self.store(&part, field)?;
                }
            }
        }
        Ok(())
    }

    /// Refuses a write that would outlast the repeated code that makes it.
    fn check_repeated(&self, written: &Place) -> Flow<()> {
        let Some(Repeated { name, vars, arrays }) = self.repeated else { return Ok(()) };
        match written {
            Place::Local(storage, _) if !storage.overlaps(from_ref(&(0..vars)), from_ref(&(0..arrays))) => Ok(()),
            _ => refuse(format_args!(
                "{name} changes a variable or a view, and may run more than once; do that in an earlier statement"
            )),
        }
    }

    /// `is_first` says that the storage was made for this very value.
    fn store_local(&mut self, storage: &Storage, row: Option<Var>, value: &Value, is_first: bool) -> Flow<()> {
        match (storage, row) {
            _ if matches!(value, Value::Absent) => {}
            (Storage::Variable(target), _) => self.push(Stmt::Set { target: *target, value: value.scalar()? }),
            (Storage::Column(array), Some(index)) => {
                self.push(Stmt::SetItem { array: *array, index, value: value.scalar()? })
            }
            (Storage::Fixed(old), _) if is_first || (old.is_data() && old.lengths() == value.lengths()) => {}
            (Storage::Fixed(_), _) => {
                return refuse("it keeps a view or a list in a variable that changes; keep an index");
            }
            (Storage::Column(_), None) => return ill_typed(),
            (Storage::Record(_, fields), _) => {
                for (field, value) in fields.iter().zip(value.fields()?) {
                    self.store_local(field, row, value, is_first)?;
                }
            }
            (Storage::Array(len, item), _) => {
                let items = value.fields()?;
                check_lengths(items.len(), *len)?;
                let first = items[0].leaves();
                if *len > SHORT_ARRAY && value.is_data() && items.iter().all(|other| other.leaves() == first) {
                    let (index, steps) =
                        (self.var(Scalar::Usize), Steps::Below { start: self.size(0), end: self.size(*len) });
                    let outer = self.open();
                    let row = self.row(row, *len, index);
                    self.store_local(item, Some(row), &items[0], is_first)?;
                    let body = self.close(outer);
                    let body = self.seal(body);
                    self.push(Stmt::For { index, steps, body });
                    return Ok(());
                }
                for (position, value) in items.iter().enumerate() {
                    let index = self.size(position);
                    let row = self.row(row, *len, index);
                    self.store_local(item, Some(row), value, is_first)?;
                }
            }
        }
        Ok(())
    }

    /// An atomic update of each scalar of an element, which gives the old value.
    pub fn update(&mut self, op: AtomicOp, place: &Place, operands: &[Value]) -> Flow<Value> {
        let Place::Element(element) = place else { return ill_typed() };
        self.check_repeated(place)?;
        if element.located.is_none() {
            return element.with(self, |this, element| this.update(op, &Place::Element(element.clone()), operands));
        }
        if let [Value::Record(kind, parts)] = operands {
            let old = parts.iter().enumerate().map(|(position, part)| {
                self.part(place, position).and_then(|place| self.update(op, &place, from_ref(part)))
            });
            return Ok(Value::Record(*kind, old.collect::<Flow<_>>()?));
        }
        let operands = operands.iter().map(Value::scalar).collect::<Flow<Vec<_>>>()?;
        let (&Type::Scalar(ty), Some(&first)) = (&*element.ty, operands.first()) else { return ill_typed() };
        if matches!(op, AtomicOp::Div | AtomicOp::Rem) {
            self.check_divisor(first)?;
        }
        let old = self.var(ty);
        *self.stores.entry(element.view.candidates[0]).or_default() += 1;
        self.push(Stmt::Atomic { old, op, at: element.address()?, operands });
        Ok(Value::Scalar(old))
    }
}
