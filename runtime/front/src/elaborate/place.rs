//! The parts of places: fields, and items of arrays.

use super::emitter::Emitter;
use super::flow::{Flow, ill_typed};
use super::overlay::piece_of;
use super::value::{Element, Place, Storage, Value, position};
use crate::syntax::Member;
use crate::{Kind, Type, site};
use einkorn_ir::{ArrayId, Binary, LocalArray, Scalar, Stmt, Var};

/// Up to this length, an array that never changes is indexed by comparisons and needs no memory.
pub(super) const SHORT_ARRAY: usize = 8;

impl Emitter {
    /// Makes room for a value of this shape, inside arrays that have `rows` items together.
    pub fn storage(&mut self, like: &Value, rows: Option<usize>) -> Storage {
        match (like, rows) {
            (&Value::Scalar(var), None) => {
                let variable = self.var(self.ty(var));
                self.push(Stmt::Declare(variable));
                Storage::Variable(variable)
            }
            (&Value::Scalar(var), Some(rows)) => {
                self.arrays.push(LocalArray { item: self.ty(var), len: rows as u32 });
                Storage::Column(ArrayId(self.arrays.len() as u32 - 1))
            }
            (Value::Record(Kind::Array, items), _) if like.is_data() && !items.is_empty() => {
                Storage::Array(items.len(), self.storage(&items[0], Some(rows.unwrap_or(1) * items.len())).into())
            }
            (Value::Record(Kind::Array, _), _) => Storage::Fixed(like.clone()),
            (Value::Record(kind, fields), _) => {
                Storage::Record(*kind, fields.iter().map(|field| self.storage(field, rows)).collect())
            }
            _ => Storage::Fixed(like.clone()),
        }
    }

    /// Field number `position` of a record, or that item of an array.
    pub fn part(&mut self, place: &Place, position: usize) -> Flow<Place> {
        Ok(match place {
            Place::Value(value) => Place::Value(value.field(position)?.clone()),
            Place::Chosen(targets) => self.parts_of(targets, |this, whole| this.part(whole, position))?,
            Place::Local(Storage::Record(_, fields), row) => {
                Place::local(fields.get(position).map_or_else(ill_typed, Ok)?.clone(), *row)
            }
            Place::Element(element) if let Type::Record { kind, fields, .. } = &*element.ty => {
                let (offset, field) = fields.get(position).map_or_else(ill_typed, Ok)?;
                let (offset, ty) = (element.offset + *offset as u32, field.clone().into());
                let piece =
                    if matches!(kind, Kind::Enum(_)) && position > 0 { piece_of(&element.ty) } else { element.piece };
                Place::Element(Element { offset, ty, piece, ..element.clone() })
            }
            _ if place.array_len().is_some_and(|len| position < len) => {
                let index = self.size(position);
                self.item(place, index)?
            }
            _ => return ill_typed(),
        })
    }

    pub fn field(&mut self, place: &Place, member: &Member) -> Flow<Place> {
        let (kind, len) = place.outline()?;
        self.part(place, position(kind, len, member)?)
    }

    /// Indexes a view or an array, with its bounds check.
    pub fn index(&mut self, place: &Place, index: &Value) -> Flow<Place> {
        if let Place::Value(Value::View(view)) = place {
            return self.element(view, index).map(Place::Element);
        }
        self.checked_item(place, index, &site::ARRAY_INDEX)
    }

    /// The `message` shows the index and the length.
    pub fn checked_item(&mut self, place: &Place, index: &Value, message: &[&str; 3]) -> Flow<Place> {
        let (Kind::Array, len) = place.outline()? else { return ill_typed() };
        let given = self.cast(index.scalar()?, Scalar::Usize);
        let is_list = matches!(place, Place::Value(list) if !list.is_data());
        let (index, limit) = (if is_list { self.settle(given, len)? } else { given }, self.size(len));
        let outside = if len == 0 { self.truth(true) } else { self.binary(Binary::Le, limit, index) };
        let shown = self.cast(given, Scalar::Isize);
        self.fail_if(outside, message, &[shown, limit])?;
        self.item(place, index)
    }

    /// The item of an array at an index that is in bounds.
    pub fn item(&mut self, place: &Place, index: Var) -> Flow<Place> {
        match (place, self.word_of(index)) {
            (Place::Value(array), Some(position)) => {
                array.fields()?.get(position as usize).cloned().map(Place::Value).map_or_else(ill_typed, Ok)
            }
            (Place::Value(array), None) if array.fields()?.len() <= SHORT_ARRAY || !array.is_data() => {
                let Some((last, others)) = array.fields()?.split_last() else { return ill_typed() };
                self.pickers.insert(index);
                let mut chosen = last.clone();
                for (position, item) in others.iter().enumerate() {
                    let position = self.size(position);
                    let here = self.binary(Binary::Eq, index, position);
                    chosen = self.choose(here, item, &chosen)?;
                }
                Ok(Place::Value(chosen))
            }
            (Place::Value(array), None) => self.frozen(array).and_then(|stored| self.item(&stored, index)),
            (Place::Local(Storage::Array(len, item), row), _) => {
                Ok(Place::local((**item).clone(), Some(self.row(*row, *len, index))))
            }
            (Place::Chosen(targets), _) => self.parts_of(targets, |this, array| this.item(array, index)),
            (Place::Element(element), known) => {
                let Type::Array { item, .. } = &*element.ty else { return ill_typed() };
                let mut inner = Element { ty: (**item).clone().into(), ..element.clone() };
                if let Some(position) = known {
                    inner.offset += position as u32 * item.size() as u32;
                } else {
                    let size = self.size(item.size());
                    let bytes = self.binary(Binary::Mul, index, size);
                    inner.dynamic = Some(inner.dynamic.map_or(bytes, |outer| self.binary(Binary::Add, outer, bytes)));
                }
                Ok(Place::Element(inner))
            }
            _ => ill_typed(),
        }
    }

    /// The row of an array's item in its columns, given the array's own row.
    pub fn row(&mut self, outer: Option<Var>, len: usize, index: Var) -> Var {
        let Some(outer) = outer else { return index };
        let len = self.size(len);
        let first = self.binary(Binary::Mul, outer, len);
        self.binary(Binary::Add, first, index)
    }
}
