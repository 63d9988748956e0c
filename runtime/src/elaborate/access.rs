//! Loads, stores and atomic updates of places. An atomic view's loads and stores are plain until `Kernel::make_atomic`.

use super::builder::{Builder, Repeated};
use super::limits::check_scalars;
use super::place::{Place, SHORT_ARRAY, Storage};
use super::{Flow, Value, ill_typed, refuse};
use crate::types::Type;
use einkorn_ir::{AtomicOp, Expr, Scalar, Steps, Stmt, Var, ViewId};
use std::slice::from_ref;

pub(super) fn writes_views(block: &[Stmt]) -> bool {
    let writes = |stmt: &Stmt| {
        matches!(stmt, Stmt::Store { .. }) || matches!(stmt, Stmt::Atomic { op, .. } if *op != AtomicOp::Load)
    };
    block.iter().any(|stmt| stmt.contains(writes))
}

impl Builder {
    /// A new local that holds `value`.
    fn materialize(&mut self, value: &Value) -> Flow<Place> {
        let storage = self.storage(value, None);
        self.store_local(&storage, None, value).map(|()| Place::local(storage, None))
    }

    /// A `mut` variable or a mutable temporary, whose type rustc has checked to be plain data.
    pub fn variable(&mut self, value: &Value) -> Flow<Place> {
        // Before Rust 2024, `mut` in a pattern that matches through a reference takes a copy.
        let value = self.load(&Place::Value(value.clone()).referent())?;
        if value.is_data() { self.materialize(&value) } else { ill_typed() }
    }

    /// A copy of `value` that can be indexed at run time, and never written.
    pub fn frozen(&mut self, value: &Value) -> Flow<Place> {
        let (vars, arrays) = (self.vars.len(), self.arrays.len());
        let place = self.materialize(value)?;
        self.frozen_vars.push(vars..self.vars.len());
        self.frozen_arrays.push(arrays..self.arrays.len());
        Ok(place)
    }

    pub fn load(&mut self, place: &Place) -> Flow {
        Ok(Value::Scalar(match place {
            Place::Value(value) => return Ok(value.clone()),
            Place::Local(Storage::Variable(var), _) => self.define(self.ty(*var), Expr::Get(*var)),
            Place::Local(Storage::Column(array), Some(row)) => {
                self.define(self.arrays[array.index()].item, Expr::Item(*array, *row))
            }
            Place::Element { at, ty, .. } if let Type::Scalar(scalar) = **ty => self.read(*at, scalar),
            _ => {
                if let Place::Element { ty, .. } = place {
                    check_scalars(ty)?;
                }
                let (kind, len) = Self::outline(place)?;
                let fields = (0..len).map(|position| self.part(place, position).and_then(|part| self.load(&part)));
                return Ok(Value::Record(kind, fields.collect::<Flow<_>>()?));
            }
        }))
    }

    pub fn store(&mut self, place: &Place, value: &Value) -> Flow<()> {
        self.check_repeated(place)?;
        match (place, value) {
            (Place::Local(storage, row), _) if !storage.overlaps(&self.frozen_vars, &self.frozen_arrays) => {
                return self.store_local(storage, *row, value);
            }
            (Place::Value(_), _) if value.leaves().is_empty() => {}
            (Place::Value(_) | Place::Local(..), _) => {
                return refuse(
                    "it changes a captured or temporary value through `&mut`; write to a view, or to a `let mut` variable",
                );
            }
            (&Place::Element { at, .. }, &Value::Scalar(value)) => {
                *self.stores.entry(self.elements[&at.element].0).or_default() += 1;
                self.push(Stmt::Store { at, value });
            }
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

    fn store_local(&mut self, storage: &Storage, row: Option<Var>, value: &Value) -> Flow<()> {
        match (storage, row) {
            (Storage::Variable(target), _) => self.push(Stmt::Set { target: *target, value: value.scalar()? }),
            (Storage::Column(array), Some(index)) => {
                self.push(Stmt::SetItem { array: *array, index, value: value.scalar()? })
            }
            (Storage::Column(_), None) => return ill_typed(),
            (Storage::Fixed(_), _) => {}
            (Storage::Record(_, fields), _) => {
                fields
                    .iter()
                    .zip(value.fields()?)
                    .try_for_each(|(field, value)| self.store_local(field, row, value))?;
            }
            (Storage::Array(len, item), _) => {
                let items = value.fields()?;
                let first = items[0].leaves();
                if *len > SHORT_ARRAY && items.iter().all(|other| other.leaves() == first) {
                    let (index, steps) =
                        (self.var(Scalar::Usize), Steps::Below { start: self.size(0), end: self.size(*len) });
                    let outer = self.open();
                    let row = self.row(row, *len, index);
                    self.store_local(item, Some(row), &items[0])?;
                    let body = self.close(outer);
                    let body = self.seal(body);
                    self.push(Stmt::For { index, steps, body });
                    return Ok(());
                }
                for (position, value) in items.iter().enumerate() {
                    let index = self.size(position);
                    let row = self.row(row, *len, index);
                    self.store_local(item, Some(row), value)?;
                }
            }
        }
        Ok(())
    }

    /// The view that a place lies in, if any.
    pub fn view_of(&self, place: &Place) -> Option<ViewId> {
        if let Place::Element { at, .. } = place { Some(self.elements[&at.element].0) } else { None }
    }

    /// An atomic update of each scalar of an element, which gives the old value.
    pub fn update(&mut self, op: AtomicOp, place: &Place, operands: &[Value]) -> Flow {
        let &Place::Element { at, .. } = place else { return ill_typed() };
        self.check_repeated(place)?;
        if let [Value::Record(kind, parts)] = operands {
            let old = parts.iter().enumerate().map(|(position, part)| {
                self.part(place, position).and_then(|place| self.update(op, &place, from_ref(part)))
            });
            return Ok(Value::Record(*kind, old.collect::<Flow<_>>()?));
        }
        let operands = operands.iter().map(Value::scalar).collect::<Flow<Vec<_>>>()?;
        if matches!(op, AtomicOp::Div | AtomicOp::Rem) {
            self.check_divisor(operands[0])?;
        }
        let old = self.var(self.ty(operands[0]));
        *self.stores.entry(self.elements[&at.element].0).or_default() += 1;
        self.push(Stmt::Atomic { old, op, at, operands });
        Ok(Value::Scalar(old))
    }
}
