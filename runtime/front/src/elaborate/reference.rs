//! References whose target is chosen at run time.
//!
//! The IR has no pointers, so such a reference is a number and a list of places, and each use of it is a branch.

use super::blocks::{Emits, Join};
use super::choice::check_lengths;
use super::emitter::Emitter;
use super::flow::Flow;
use super::value::{Element, Place, Storage, Targets, Value, View};
use crate::Type;
use einkorn_ir::{Binary, Expr, Stmt, Var};
use std::slice::from_ref;

/// As [`Value::lengths`].
fn stored_lengths(storage: &Storage) -> Vec<usize> {
    match storage {
        Storage::Variable(_) | Storage::Column(_) => Vec::new(),
        Storage::Record(_, fields) => fields.iter().flat_map(stored_lengths).collect(),
        Storage::Array(len, item) => [vec![*len], stored_lengths(item)].concat(),
        Storage::Fixed(value) => value.lengths().unwrap_or_default(),
    }
}

fn element_lengths(ty: &Type) -> Vec<usize> {
    match ty {
        Type::Record { fields, .. } => fields.iter().flat_map(|(_, field)| element_lengths(field)).collect(),
        Type::Array { len: 0, .. } => vec![0],
        Type::Array { item, len } => [vec![*len], element_lengths(item)].concat(),
        _ => Vec::new(),
    }
}

impl Targets {
    /// The first place tells the length of each array in the target, so those behind slices must agree.
    fn check_lengths(&self) -> Flow<()> {
        let mut lengths = self.places.iter().map(|place| match place {
            Place::Local(storage, _) => Some(stored_lengths(storage)),
            Place::Element(element) => Some(element_lengths(&element.ty)),
            Place::Value(value) => value.lengths(),
            Place::Chosen(_) => None,
        });
        let Some(first) = lengths.next() else { return Ok(()) };
        let copy = (!self.copy.is_absent()).then(|| self.copy.lengths());
        lengths.chain(copy).try_for_each(|other| check_lengths(&first, &other))
    }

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

    /// Whether two places are the same part of the same element. Their types are the same.
    pub fn is_same_element(&mut self, one: &Place, other: &Place) -> Var {
        match (one, other) {
            (Place::Chosen(targets), other) | (other, Place::Chosen(targets)) => {
                let mut any = self.truth(false);
                for (number, place) in (1..).zip(&targets.places) {
                    let (number, same) = (self.size(number), self.is_same_element(place, other));
                    let is_chosen = self.binary(Binary::Eq, targets.selector, number);
                    let both = self.binary(Binary::And, is_chosen, same);
                    any = self.binary(Binary::Or, any, both);
                }
                any
            }
            (Place::Element(one), Place::Element(other)) => {
                let [one, other] = [one, other].map(|element| {
                    let fixed = self.size(element.offset as usize);
                    let offset = element.dynamic.map_or(fixed, |dynamic| self.binary(Binary::Add, dynamic, fixed));
                    [&[element.view.selector, offset], &element.indices[..]].concat()
                });
                let always = self.truth(true);
                one.into_iter().zip(other).fold(always, |all, (one, other)| {
                    let same = self.binary(Binary::Eq, one, other);
                    self.binary(Binary::And, all, same)
                })
            }
            _ => self.truth(false),
        }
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
        let targets = Targets { selector, copy, places: [then.places, otherwise.places].concat() };
        targets.check_lengths().map(|()| targets.into_reference())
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
        self.merge(&mut arrived.copy, &targets.copy, join).and_then(|()| arrived.check_lengths())
    }
}
