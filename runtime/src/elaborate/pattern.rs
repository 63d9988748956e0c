//! Testing a value against a pattern, and binding its names.

use super::builder::Builder;
use super::place::SHORT_ARRAY;
use super::{Elaborator, Flow, Place, Value, ill_typed, refuse};
use crate::types::Kind;
use einkorn_ir::syntax::{Limit, Pat};
use einkorn_ir::{Binary, Var};

impl Elaborator {
    fn limit(&mut self, limit: &Limit, like: &Value) -> Flow {
        match limit {
            Limit::Literal(slot) => {
                let (ty, forms) = (self.builder.ty(like.scalar()?), self.constant(*slot)?.leaves());
                let form = forms.iter().find(|&&form| self.builder.ty(form) == ty).unwrap_or(&forms[0]);
                let word = self.builder.word_of(*form).map_or_else(ill_typed, Ok)?;
                Ok(Value::Scalar(self.builder.integer(ty, word.into())))
            }
            Limit::Constant(slot) => self.constant(*slot),
        }
    }

    /// Whether the place matches. This has no effect.
    pub(super) fn test(&mut self, pat: &Pat, place: &Place) -> Flow<Var> {
        let place = place.clone().referent();
        let mut tests = Vec::new();
        match pat {
            Pat::Wild | Pat::Bind { inner: None, .. } => {}
            Pat::Bind { inner: Some(inner), .. } | Pat::Deref(inner) => tests.push(self.test(inner, &place)?),
            // It tests the variant, which an alias may hide from the macro.
            Pat::Fields(_) if matches!(Builder::outline(&place)?, (Kind::Option, _)) => {
                return refuse("it has an unusual pattern for an `Option`; write `Some(_)` or `None`");
            }
            Pat::Fields(fields) => {
                for (member, inner) in fields {
                    let field = self.builder.field(&place, member)?;
                    tests.push(self.test(inner, &field)?);
                }
            }
            Pat::Equal(limit) => {
                let value = self.builder.load(&place)?;
                let limit = self.limit(limit, &value)?;
                tests.push(self.builder.equal(&value, &limit)?);
            }
            Pat::Range { start, end, inclusive } => {
                let value = self.builder.load(&place)?;
                if let Some(start) = start {
                    let start = self.limit(start, &value)?.scalar()?;
                    tests.push(self.builder.binary(Binary::Le, start, value.scalar()?));
                }
                if let Some(end) = end {
                    let end = self.limit(end, &value)?.scalar()?;
                    tests.push(self.builder.binary(
                        if *inclusive { Binary::Le } else { Binary::Lt },
                        value.scalar()?,
                        end,
                    ));
                }
            }
            Pat::Some(_) | Pat::None => {
                let (flag, payload) = (self.builder.part(&place, 0)?, self.builder.part(&place, 1)?);
                let is_some = self.builder.load(&flag)?.scalar()?;
                match pat {
                    Pat::Some(inner) => tests.extend([is_some, self.test(inner, &payload)?]),
                    _ => tests.push(self.builder.not(is_some)),
                }
            }
            Pat::Or(cases) => {
                let mut any = self.builder.truth(false);
                for case in cases {
                    any = self.test(case, &place).map(|matches| self.builder.binary(Binary::Or, any, matches))?;
                }
                tests.push(any);
            }
        }
        let always = self.builder.truth(true);
        Ok(tests.into_iter().fold(always, |all, test| self.builder.binary(Binary::And, all, test)))
    }

    /// Binds the names of a pattern that matches. Through a reference to a local, they are references to its parts.
    pub(super) fn bind(&mut self, pat: &Pat, value: &Value) -> Flow<()> {
        let whole = Place::Value(value.clone()).referent();
        let bind_part = |this: &mut Self, inner: &Pat, part: Place| {
            let part = part.reference().map_or_else(|| this.builder.load(&part), Ok)?;
            this.bind(inner, &part)
        };
        match pat {
            Pat::Bind { local, mutable, inner } => {
                let place = match mutable {
                    true => self.builder.variable(value)?,
                    false if value.longest_array() > SHORT_ARRAY => self.builder.frozen(value)?,
                    false => Place::Value(value.clone()),
                };
                self.frame.locals.insert(*local, place);
                inner.as_ref().map_or(Ok(()), |inner| self.bind(inner, value))
            }
            Pat::Fields(fields) => fields.iter().try_for_each(|(member, inner)| {
                let field = self.builder.field(&whole, member)?;
                bind_part(self, inner, field)
            }),
            Pat::Some(inner) => self.builder.part(&whole, 1).and_then(|payload| bind_part(self, inner, payload)),
            Pat::Deref(inner) => self.builder.load(&whole).and_then(|value| self.bind(inner, &value)),
            Pat::Wild | Pat::Equal(_) | Pat::Range { .. } | Pat::None | Pat::Or(_) => Ok(()),
        }
    }
}
