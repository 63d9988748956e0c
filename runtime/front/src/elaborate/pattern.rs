//! Testing a value against a pattern, and binding its names.

use super::flow::{Flow, ill_typed, refuse};
use super::place::SHORT_ARRAY;
use super::state::Elaborator;
use super::value::{Place, Value, variant};
use crate::Kind;
use crate::syntax::{Limit, Member, Pat};
use einkorn_ir::{Binary, Var};

impl Elaborator {
    fn limit(&mut self, limit: &Limit, like: &Value) -> Flow<Value> {
        match limit {
            Limit::Literal(literal) => Ok(Value::Scalar(self.literal(literal, self.ir.ty(like.scalar()?)))),
            Limit::Constant(slot) => self.constant(*slot).and_then(|value| self.check_compared(&value).map(|()| value)),
        }
    }

    /// Rust compares all the fields of a constant in a pattern.
    fn check_compared(&mut self, constant: &Value) -> Flow<()> {
        let Value::Record(kind, parts) = constant else { return Ok(()) };
        if let Kind::Struct(names) = kind
            && let Some(name) = names.get(parts.len())
        {
            return refuse(format_args!(
                "a constant in a pattern compares the field `{name}`, which has `#[capture(skip)]`; match the other fields"
            ));
        }
        for (position, part) in parts.iter().enumerate() {
            let is_other = self.ir.is_other_variant(*kind, parts, position)?;
            if is_other.is_none_or(|is_other| self.ir.word_of(is_other) != Some(1)) {
                self.check_compared(part)?;
            }
        }
        Ok(())
    }

    /// Whether the place has the variant or the length that the pattern names, and then the record with its fields.
    fn narrow(&mut self, pat: &Pat, place: &Place) -> Flow<(Var, Place)> {
        let tag = |this: &mut Self| this.ir.part(place, 0).and_then(|tag| this.ir.load(&tag))?.scalar();
        Ok(match (pat, place.outline()?) {
            (Pat::Some(_), _) if self.ir.part(place, 1)?.is_absent() => (self.ir.truth(false), place.clone()),
            (Pat::Some(_), _) => (tag(self)?, place.clone()),
            // It tests the variant, which an alias may hide from the macro.
            (Pat::Fields { .. }, (Kind::Option, _)) => {
                return refuse("it has an unusual pattern for an `Option`; write `Some(_)` or `None`");
            }
            (Pat::Fields { name, .. }, (Kind::Enum(variants), _)) => {
                let ((position, named), tag) = (variant(variants, name.as_deref().unwrap_or_default())?, tag(self)?);
                let (named, record) = (self.ir.constant(self.ir.ty(tag), named), self.ir.part(place, position)?);
                (if record.is_absent() { self.ir.truth(false) } else { self.ir.binary(Binary::Eq, tag, named) }, record)
            }
            (Pat::Items { items, has_rest }, (_, len)) => {
                (self.ir.truth(len == items.len() || (*has_rest && len > items.len())), place.clone())
            }
            _ => (self.ir.truth(true), place.clone()),
        })
    }

    /// The patterns inside a narrowed one, each with its place.
    fn parts<'a>(&mut self, pat: &'a Pat, record: &Place) -> Flow<Vec<(&'a Pat, Place)>> {
        let members: &[(Member, Pat)] = match pat {
            Pat::Some(inner) => return Ok(vec![(inner, self.ir.part(record, 1)?)]),
            Pat::Fields { fields: members, .. } | Pat::Items { items: members, .. } => members,
            _ => &[],
        };
        let named = members.iter().filter(|(_, inner)| !matches!(inner, Pat::Wild));
        named.map(|(member, inner)| Ok((inner, self.ir.field(record, member)?))).collect()
    }

    /// Whether the place matches. This has no effect.
    pub(super) fn test(&mut self, pat: &Pat, place: &Place) -> Flow<Var> {
        let (place, mut tests) = (place.clone().referent(), Vec::new());
        match pat {
            Pat::Wild | Pat::Bind { inner: None, .. } => {}
            Pat::Bind { inner: Some(inner), .. } | Pat::Deref(inner) => tests.push(self.test(inner, &place)?),
            Pat::Fields { .. } | Pat::Items { .. } | Pat::Some(_) => {
                let (is_named, record) = self.narrow(pat, &place)?;
                tests.push(is_named);
                if self.ir.word_of(is_named) != Some(0) {
                    for (inner, part) in self.parts(pat, &record)? {
                        tests.push(self.test(inner, &part)?);
                    }
                }
            }
            Pat::Equal(limit) => {
                let value = self.ir.load(&place).and_then(|value| self.ir.snapshot(&value))?;
                let limit = self.limit(limit, &value)?;
                tests.push(self.ir.equal(&value, &limit)?);
            }
            Pat::Range { start, end, inclusive } => {
                let value = self.ir.load(&place)?;
                if let Some(start) = start {
                    let start = self.limit(start, &value)?.scalar()?;
                    tests.push(self.ir.binary(Binary::Le, start, value.scalar()?));
                }
                if let Some(end) = end {
                    let (end, op) =
                        (self.limit(end, &value)?.scalar()?, if *inclusive { Binary::Le } else { Binary::Lt });
                    tests.push(self.ir.binary(op, value.scalar()?, end));
                }
            }
            Pat::None => {
                let is_some = self.ir.part(&place, 0).and_then(|flag| self.ir.load(&flag))?.scalar()?;
                tests.push(self.ir.not(is_some));
            }
            Pat::Or(cases) => {
                let mut any = self.ir.truth(false);
                for case in cases {
                    any = self.test(case, &place).map(|matches| self.ir.binary(Binary::Or, any, matches))?;
                }
                tests.push(any);
            }
        }
        let always = self.ir.truth(true);
        Ok(tests.into_iter().fold(always, |all, test| self.ir.binary(Binary::And, all, test)))
    }

    /// Binds the names of a pattern that matches. Through a reference, they are references to its parts.
    pub(super) fn bind(&mut self, pat: &Pat, value: &Value) -> Flow<()> {
        let whole = Place::Value(value.clone()).referent();
        match pat {
            Pat::Bind { local, mutable, inner } => {
                let place = match mutable {
                    true => self.ir.variable(value)?,
                    false if value.longest_array() > SHORT_ARRAY => self.ir.frozen(value)?,
                    false => Place::Value(value.clone()),
                };
                self.frame.locals.insert(*local, place);
                inner.as_ref().map_or(Ok(()), |inner| self.bind(inner, value))
            }
            Pat::Fields { fields, .. } if fields.is_empty() => Ok(()),
            Pat::Fields { .. } | Pat::Items { .. } | Pat::Some(_) => {
                let (_, record) = self.narrow(pat, &whole)?;
                self.parts(pat, &record)?.into_iter().try_for_each(|(inner, part)| {
                    let part = match (value, inner, part) {
                        (Value::Reference(_), _, Place::Value(Value::Reference(_))) => {
                            return refuse("a pattern borrows a reference through another; name the field instead");
                        }
                        // Before Rust 2024, `mut` in a pattern that matches through a reference takes a copy.
                        (_, Pat::Bind { mutable: true, .. }, part) => self.ir.load(&part)?,
                        (Value::Reference(_), _, part) => part.borrow_mut()?,
                        (_, _, part) => self.ir.load(&part)?,
                    };
                    self.bind(inner, &part)
                })
            }
            Pat::Deref(inner) => self.ir.load(&whole).and_then(|value| self.bind(inner, &value)),
            Pat::Or(cases) if pat.binds_in_alternatives() => self.bind_first(cases, value),
            Pat::Wild | Pat::Equal(_) | Pat::Range { .. } | Pat::None | Pat::Or(_) => Ok(()),
        }
    }

    /// Binds the names of a `let` as the first alternative that matches does.
    fn bind_first(&mut self, cases: &[Pat], value: &Value) -> Flow<()> {
        let mut chosen: Option<Vec<Value>> = None;
        let locals = cases[0].locals();
        for case in cases.iter().rev() {
            let matches = self.test(case, &Place::Value(value.clone()))?;
            if self.ir.word_of(matches) == Some(0) {
                continue;
            }
            self.bind(case, value)?;
            let bound = locals.iter().map(|&local| self.frame.local(local).and_then(|place| self.ir.load(&place)));
            let mut bound = bound.collect::<Flow<Vec<_>>>()?;
            for (own, other) in bound.iter_mut().zip(chosen.iter().flatten()) {
                if own.has_reference() {
                    return refuse("a `let` chooses a reference among alternatives; bind values, or write a `match`");
                }
                *own = self.ir.choose(matches, own, other)?;
            }
            chosen = Some(bound);
        }
        for (local, value) in locals.into_iter().zip(chosen.map_or_else(ill_typed, Ok)?) {
            match self.frame.local(local)? {
                // It is `mut`.
                Place::Local(storage, _) if !storage.overlaps(&self.ir.frozen_vars, &self.ir.frozen_arrays) => {
                    self.bind(&Pat::Bind { local, mutable: true, inner: None }, &value)?
                }
                _ => self.bind(&Pat::Bind { local, mutable: false, inner: None }, &value)?,
            }
        }
        Ok(())
    }
}
