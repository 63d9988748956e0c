//! References whose target is chosen at run time.
//!
//! The IR has no pointers, so such a reference is a number and a list of places, and each use of it is a branch.

use super::blocks::{Emits, Join};
use super::emitter::Emitter;
use super::flow::Flow;
use super::value::{Element, Place, Targets, Value, View};
use einkorn_ir::{Binary, Expr, Stmt, Var};
use std::slice::from_ref;

impl Targets {
    /// Runs `visit` for the place that this turns out to be, in a branch of its own.
    pub fn with<E: Emits>(&self, this: &mut E, visit: impl Fn(&mut E, &Place) -> Flow<Value>) -> Flow<Value> {
        let first = usize::from(matches!(self.copy, Value::Absent));
        this.switch(self.selector, &Vec::from_iter(first..=self.places.len()), &|this, number| match number {
            0 => visit(this, &Place::Value(self.copy.clone())),
            _ => visit(this, &self.places[number - 1]),
        })
    }

    pub fn into_reference(self) -> Value {
        match (self.copy, &self.places[..]) {
            (Value::Absent, [only]) => Value::Reference(only.clone().into()),
            (copy, []) => Value::Reference(Place::Value(copy).into()),
            (copy, _) => Value::Reference(Place::Chosen(Self { copy, ..self }.into()).into()),
        }
    }
}

impl Place {
    /// The same place with other variables in its address. An element is left to be located again.
    pub fn readdressed(&self, change: &mut impl FnMut(Var) -> Var) -> Self {
        match self {
            Self::Local(storage, row) => Self::Local(storage.clone(), row.map(change)),
            Self::Element(element) => {
                let view = View { selector: change(element.view.selector), window: None, ..(*element.view).clone() };
                let indices = element.indices.iter().map(|&index| change(index)).collect();
                let dynamic = element.dynamic.map(change);
                Self::Element(Element { view: view.into(), indices, located: None, dynamic, ..element.clone() })
            }
            other => other.clone(),
        }
    }
}

impl Emitter {
    /// The same part of each target.
    pub fn parts_of(&mut self, whole: &Targets, part: impl Fn(&mut Self, &Place) -> Flow<Place>) -> Flow<Place> {
        let copy = match &whole.copy {
            Value::Absent => Value::Absent,
            copy => part(self, &Place::Value(copy.clone())).and_then(|part| self.load(&part))?,
        };
        let places = whole.places.iter().map(|place| part(self, place)).collect::<Flow<_>>()?;
        Ok(Place::Chosen(Targets { selector: whole.selector, copy, places }.into()))
    }

    /// What a reference may refer to. Whatever cannot be written is copied, and so is a variable that `join` outlives,
    /// to which only a shared reference can get that far.
    fn targets(&mut self, reference: &Value, join: Option<&Join>) -> Flow<Targets> {
        let is_kept = |place: &Place| match place {
            Place::Local(storage, _) => {
                let (vars, arrays) = join.map_or((usize::MAX, usize::MAX), |join| join.before);
                storage.is_data()
                    && !storage.overlaps(&self.frozen_vars, &self.frozen_arrays)
                    && !storage.overlaps(from_ref(&(vars..usize::MAX)), from_ref(&(arrays..usize::MAX)))
            }
            other => matches!(other, Place::Element(_)),
        };
        Ok(match Place::Value(reference.clone()).referent() {
            Place::Chosen(targets) if targets.places.iter().all(is_kept) => (*targets).clone(),
            place if is_kept(&place) => {
                Targets { selector: self.size(1), copy: Value::Absent, places: vec![place.readdressed(&mut |var| var)] }
            }
            _ => Targets { selector: self.size(0), copy: self.snapshot(reference)?, places: Vec::new() },
        })
    }

    /// The selector of targets whose places come after `count` others.
    fn after(&mut self, count: usize, targets: &Targets) -> Var {
        let (zero, count) = (self.size(0), self.size(count));
        let moved = self.binary(Binary::Add, targets.selector, count);
        if matches!(targets.copy, Value::Absent) {
            return moved;
        }
        let is_copy = self.binary(Binary::Eq, targets.selector, zero);
        self.select(is_copy, zero, moved)
    }

    pub fn choose_reference(&mut self, condition: Var, then: &Value, otherwise: &Value) -> Flow<Value> {
        let (then, otherwise) = (self.targets(then, None)?, self.targets(otherwise, None)?);
        let later = self.after(then.places.len(), &otherwise);
        let (selector, copy) =
            (self.select(condition, then.selector, later), self.choose(condition, &then.copy, &otherwise.copy)?);
        Ok(Targets { selector, copy, places: [then.places, otherwise.places].concat() }.into_reference())
    }

    /// Adds a reference's targets to those that have arrived at `join`.
    pub fn merge_reference(&mut self, arrived: &mut Targets, reference: &Value, join: &mut Join) -> Flow<()> {
        let targets = self.targets(reference, Some(join))?;
        let value = self.after(arrived.places.len(), &targets);
        self.push(Stmt::Set { target: arrived.selector, value });
        // An index from before the branch stays as it is, so that proofs can see through it.
        let mut carried = |value: Var| {
            if value.index() < join.before.0 || matches!(self.definition(value), Some(Expr::Const(_))) {
                return value;
            }
            let target = join.variable(self, value);
            self.push(Stmt::Set { target, value });
            target
        };
        arrived.places.extend(targets.places.iter().map(|place| place.readdressed(&mut carried)));
        self.merge(&mut arrived.copy, &targets.copy, join)
    }
}
