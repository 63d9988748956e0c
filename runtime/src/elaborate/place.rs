//! Places: locals, elements of views, and parts of either.

use super::builder::Builder;
use super::value::position;
use super::{Flow, Stop, Value, ill_typed};
use crate::fault;
use crate::launch::Site;
use crate::types::{Kind, Type};
use einkorn_ir::syntax::Member;
use einkorn_ir::{Access, Address, ArrayId, Binary, ElementId, LocalArray, Stmt, Var};
use std::ops::Range;
use std::rc::Rc;

/// Up to this length, an array that never changes is indexed by comparisons and needs no memory.
pub(super) const SHORT_ARRAY: usize = 8;

/// Where a local's scalars are kept. An array of structs is kept as one array for each field.
#[derive(Clone)]
pub(super) enum Storage {
    Variable(Var),
    /// One scalar of each item of the enclosing arrays.
    Column(ArrayId),
    Record(Kind, Rc<[Storage]>),
    Array(usize, Rc<Storage>),
    /// A view, a reference or an empty array, which no assignment can change.
    Fixed(Value),
}

impl Storage {
    /// Whether any part of this is among the given variables and arrays.
    pub fn overlaps(&self, vars: &[Range<usize>], arrays: &[Range<usize>]) -> bool {
        match self {
            Self::Variable(var) => vars.iter().any(|vars| vars.contains(&var.index())),
            Self::Column(array) => arrays.iter().any(|arrays| arrays.contains(&array.index())),
            Self::Record(_, fields) => fields.iter().any(|field| field.overlaps(vars, arrays)),
            Self::Array(_, item) => item.overlaps(vars, arrays),
            Self::Fixed(_) => false,
        }
    }
}

#[derive(Clone)]
pub(super) enum Place {
    /// Something that cannot be written.
    Value(Value),
    /// With the row in its columns, once it is inside an array.
    Local(Storage, Option<Var>),
    Element {
        at: Address,
        ty: Rc<Type>,
        atomic: bool,
    },
}

impl Place {
    pub fn local(storage: Storage, row: Option<Var>) -> Self {
        match storage {
            Storage::Fixed(value) => Self::Value(value),
            storage => Self::Local(storage, row),
        }
    }

    /// What this refers to, as `.` and `[]` find it.
    pub fn referent(self) -> Self {
        match self {
            Self::Value(Value::Reference(place)) => Rc::unwrap_or_clone(place).referent(),
            place => place,
        }
    }

    /// A reference to this, if it is a mutable local.
    pub fn reference(&self) -> Option<Value> {
        matches!(self, Self::Local(..)).then(|| Value::Reference(self.clone().into()))
    }
}

impl Builder {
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
            Place::Value(value) => Place::Value(value.fields()?[position].clone()),
            Place::Local(Storage::Record(_, fields), row) => Place::local(fields[position].clone(), *row),
            Place::Element { at, ty, atomic } if matches!(**ty, Type::Record { .. }) => {
                let Type::Record { fields, .. } = &**ty else { return ill_typed() };
                let (offset, field) = &fields[position];
                Place::Element {
                    at: Address { offset: at.offset + *offset as u32, ..*at },
                    ty: field.clone().into(),
                    atomic: *atomic,
                }
            }
            _ => {
                let index = self.size(position);
                self.item(place, index)?
            }
        })
    }

    /// What kind of record or array a place holds, and how many parts it has.
    pub fn outline(place: &Place) -> Flow<(Kind, usize)> {
        Ok(match place {
            Place::Value(Value::Record(kind, fields)) => (*kind, fields.len()),
            Place::Local(Storage::Record(kind, fields), _) => (*kind, fields.len()),
            Place::Local(Storage::Array(len, _), _) => (Kind::Array, *len),
            Place::Element { ty, .. } => match &**ty {
                Type::Record { kind, fields, .. } => (*kind, fields.len()),
                Type::Array { len, .. } => (Kind::Array, *len),
                _ => return ill_typed(),
            },
            _ => return ill_typed(),
        })
    }

    pub fn array_len(place: &Place) -> Option<usize> {
        if let Ok((Kind::Array, len)) = Self::outline(place) { Some(len) } else { None }
    }

    pub fn field(&mut self, place: &Place, member: &Member) -> Flow<Place> {
        let (kind, len) = Self::outline(place)?;
        self.part(place, position(kind, len, member)?)
    }

    /// Indexes a view or an array, with its bounds check.
    pub fn index(&mut self, place: &Place, index: &Value) -> Flow<Place> {
        if let Place::Value(Value::View(view, ty)) = place {
            let (param, element) = (self.views[view.index()], ElementId(self.handle()));
            let site = self.site(Site::Index { view: view.index(), rank: param.rank.into() });
            self.push(Stmt::Locate { element, view: *view, indices: index.leaves(), site });
            self.elements.insert(element, (*view, index.leaves()));
            let at = Address { element, offset: 0, dynamic: None };
            return Ok(Place::Element { at, ty: ty.clone(), atomic: param.access == Access::Atomic });
        }
        let (index, len) = (index.scalar()?, Self::array_len(place).map_or_else(ill_typed, Ok)?);
        let limit = self.size(len);
        let outside = if len == 0 { self.truth(true) } else { self.binary(Binary::Le, limit, index) };
        self.fail_if(outside, &fault::ARRAY_INDEX, &[index, limit])?;
        self.item(place, index)
    }

    /// The item of an array at an index that is in bounds.
    pub fn item(&mut self, place: &Place, index: Var) -> Flow<Place> {
        match (place, self.word_of(index)) {
            (Place::Value(array), Some(position)) => {
                array.fields()?.get(position as usize).cloned().map(Place::Value).ok_or(Stop::Diverged)
            }
            (Place::Value(array), None) if !array.is_data() => ill_typed(),
            (Place::Value(array), None) if array.fields()?.len() <= SHORT_ARRAY => {
                let Some((last, others)) = array.fields()?.split_last() else { return Err(Stop::Diverged) };
                let mut chosen = last.clone();
                for (position, item) in others.iter().enumerate() {
                    let position = self.size(position);
                    let here = self.binary(Binary::Eq, index, position);
                    chosen = self.choose(here, item, &chosen);
                }
                Ok(Place::Value(chosen))
            }
            (Place::Value(array), None) => self.frozen(array).and_then(|stored| self.item(&stored, index)),
            (Place::Local(Storage::Array(len, item), row), _) => {
                Ok(Place::local((**item).clone(), Some(self.row(*row, *len, index))))
            }
            (Place::Element { at, ty, atomic }, known) => {
                let Type::Array { item, .. } = &**ty else { return ill_typed() };
                let at = match known {
                    Some(position) => Address { offset: at.offset + position as u32 * item.size() as u32, ..*at },
                    None => {
                        let size = self.size(item.size());
                        let bytes = self.binary(Binary::Mul, index, size);
                        Address {
                            dynamic: Some(at.dynamic.map_or(bytes, |outer| self.binary(Binary::Add, outer, bytes))),
                            ..*at
                        }
                    }
                };
                Ok(Place::Element { at, ty: (**item).clone().into(), atomic: *atomic })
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
