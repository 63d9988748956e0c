//! Enums with fields in views, whose variants lie over each other.
//!
//! A device's compiler may assume that memory has one type. So where variants disagree about it, numbers are loaded and
//! stored in pieces of one unsigned type.

use super::blocks::Emits;
use super::emitter::Emitter;
use super::flow::Flow;
use super::value::{Element, Place, Value};
use crate::{Kind, Type};
use einkorn_ir::{Address, Binary, Scalar, Stmt, Var};
use std::collections::HashMap;

/// Where a piece is, and how many bits of its scalar lie below it.
type Piece = (Address, u32);

fn each_scalar(ty: &Type, start: usize, visit: &mut impl FnMut(usize, Scalar)) {
    match ty {
        Type::Scalar(scalar) => visit(start, *scalar),
        Type::Record { fields, .. } => {
            fields.iter().for_each(|(offset, field)| each_scalar(field, start + offset, visit))
        }
        Type::Array { item, len } => (0..*len).for_each(|index| each_scalar(item, start + index * item.size(), visit)),
        _ => {}
    }
}

fn unsigned(size: u32) -> Scalar {
    match size {
        1 => Scalar::U8,
        2 => Scalar::U16,
        4 => Scalar::U32,
        _ => Scalar::U64,
    }
}

/// The type of an enum's pieces: the size of the smallest scalar that overlaps one of another type.
pub(super) fn piece_of(ty: &Type) -> Option<Scalar> {
    let (mut narrowest, mut sizes) = (HashMap::new(), Vec::new());
    each_scalar(ty, 0, &mut |offset, scalar| {
        for byte in offset..offset + scalar.size() as usize {
            let other: &mut Scalar = narrowest.entry(byte).or_insert(scalar);
            if *other != scalar {
                *other = if scalar.size() < other.size() { scalar } else { *other };
                sizes.push(other.size());
            }
        }
    });
    sizes.into_iter().min().map(unsigned)
}

impl Element {
    /// A scalar's pieces, and their type. One that is smaller than a piece overlaps no other type.
    fn pieces(&self, scalar: Scalar) -> Flow<Option<(Scalar, Vec<Piece>)>> {
        let at = self.address()?;
        Ok(self.piece.filter(|piece| piece.size() <= scalar.size()).map(|piece| {
            let starts = (0..scalar.size()).step_by(piece.size() as usize);
            (piece, starts.map(|start| (Address { offset: at.offset + start, ..at }, 8 * start)).collect())
        }))
    }
}

impl Emitter {
    pub fn load_scalar(&mut self, element: &Element, scalar: Scalar) -> Flow<Var> {
        let Some((piece, pieces)) = element.pieces(scalar)? else { return Ok(self.read(element.address()?, scalar)) };
        let whole = unsigned(scalar.size());
        let first = self.read(pieces[0].0, piece);
        let mut bits = self.cast(first, whole);
        for &(at, shift) in &pieces[1..] {
            let (part, shift) = (self.read(at, piece), self.integer(Scalar::U32, shift.into()));
            let part = self.cast(part, whole);
            let part = self.binary(Binary::Shl, part, shift);
            bits = self.binary(Binary::Or, bits, part);
        }
        Ok(if scalar.is_float() { self.bitcast(bits, scalar) } else { self.cast(bits, scalar) })
    }

    pub fn store_scalar(&mut self, element: &Element, value: Var) -> Flow<()> {
        let scalar = self.ty(value);
        *self.stores.entry(element.view.candidates[0]).or_default() += 1;
        let Some((piece, pieces)) = element.pieces(scalar)? else {
            return element.address().map(|at| self.push(Stmt::Store { at, value }));
        };
        let whole = unsigned(scalar.size());
        let bits = if scalar.is_float() { self.bitcast(value, whole) } else { self.cast(value, whole) };
        for (at, shift) in pieces {
            let count = self.integer(Scalar::U32, shift.into());
            let part = if shift == 0 { bits } else { self.binary(Binary::Shr, bits, count) };
            let value = self.cast(part, piece);
            self.push(Stmt::Store { at, value });
        }
        Ok(())
    }

    /// Stores an update's result. An enum that it has not changed is left alone, as its branches have no atomic form.
    pub fn store_revised(&mut self, place: &Place, old: &Value, new: &Value) -> Flow<()> {
        match (place, new) {
            (Place::Element(_), Value::Record(Kind::Enum(_), _)) if old.leaves() == new.leaves() => Ok(()),
            (Place::Element(_), Value::Record(kind, fields)) if !matches!(kind, Kind::Enum(_)) => {
                fields.iter().enumerate().try_for_each(|(position, field)| {
                    self.part(place, position).and_then(|part| self.store_revised(&part, old.field(position)?, field))
                })
            }
            _ => self.store(place, new),
        }
    }

    /// Loads an element's first scalar and stores it again. Gives whether there is one.
    pub fn store_back(&mut self, place: &Place) -> Flow<bool> {
        if matches!(place, Place::Element(element) if matches!(*element.ty, Type::Scalar(_))) {
            return self.load(place).and_then(|scalar| self.store(place, &scalar)).map(|()| true);
        }
        for position in 0..place.outline()?.1 {
            if self.part(place, position).and_then(|part| self.store_back(&part))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Stores the fields of the variant that the value is, and its tag.
    pub fn store_enum(&mut self, place: &Place, variants: &[(&str, u64)], value: &Value) -> Flow<()> {
        let tag = value.field(0)?.scalar()?;
        for (position, &(_, own)) in (1..).zip(variants) {
            let fields = value.field(position)?;
            if !fields.leaves().is_empty() {
                let own = self.constant(self.ty(tag), own);
                let (is_it, part) = (self.binary(Binary::Eq, tag, own), self.part(place, position)?);
                self.branch(is_it, |this| this.store(&part, fields).map(|()| Value::UNIT), |_| Ok(Value::UNIT))?;
            }
        }
        self.part(place, 0).and_then(|part| self.store(&part, &Value::Scalar(tag)))
    }
}
