//! Rust's values, as trees whose leaves are IR variables, and the places that hold them.

use super::flow::{Flow, ill_typed, refuse};
use crate::syntax::{Function, Local, Member};
use crate::{Description, Kind, Type};
use einkorn_ir::{ArrayId, ElementId, Scalar, Var, ViewId};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

#[derive(Clone)]
pub(super) enum Value {
    Scalar(Var),
    Record(Kind, Vec<Value>),
    /// It stands for a reference to it too.
    View(Rc<View>),
    /// Never to another reference. A shared one to anything but a variable is left out, as nothing changes behind it.
    Reference(Rc<Place>),
    /// A team, by its number.
    Team(Var),
    Closure(Rc<Closure>),
    /// The fields of a variant that the value is not, where there are no zeros to stand for them. A test for that variant
    /// is false, so nothing reads this, and whatever tries to is refused.
    Absent,
}

#[derive(Clone)]
pub(super) struct View {
    /// The kernel's views that it may be.
    pub candidates: Vec<ViewId>,
    /// The number of the one that it is, as a `usize`.
    pub selector: Var,
    pub element: Rc<Type>,
    /// For a slice, what it takes of each dimension.
    pub window: Option<Vec<Span>>,
}

#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: Var,
    /// There is none if the slice drops the dimension.
    pub extent: Option<Var>,
}

pub(super) struct Closure {
    pub function: Function,
    /// The body that it stands in.
    pub body: Description,
    pub locals: HashMap<Local, Place>,
    /// The variables that it has copies of, in the order of its [`Kind::Closure`] record.
    pub owned: Vec<Local>,
}

/// Where a variable's scalars are kept. An array of structs is kept as one array for each field.
#[derive(Clone)]
pub(super) enum Storage {
    Variable(Var),
    /// One scalar of each item of the enclosing arrays.
    Column(ArrayId),
    Record(Kind, Rc<[Storage]>),
    Array(usize, Rc<Storage>),
    /// Anything but plain data, which no assignment can change.
    Fixed(Value),
}

#[derive(Clone)]
pub(super) enum Place {
    /// Something that cannot be written.
    Value(Value),
    /// With the row in its columns, once it is inside an array.
    Local(Storage, Option<Var>),
    Element(Element),
    Chosen(Rc<Targets>),
}

/// The places that a reference may refer to.
#[derive(Clone)]
pub(super) struct Targets {
    /// Which it is, as a `usize`: 0 for the copy, and from 1 for the places.
    pub selector: Var,
    /// Stands for those that cannot be written, and is absent if there are none.
    pub copy: Value,
    /// Variables and elements.
    pub places: Vec<Place>,
}

/// An element of a view, or a part of one. Its index has been checked.
#[derive(Clone)]
pub(super) struct Element {
    pub view: Rc<View>,
    /// In the whole view, and not in a slice.
    pub indices: Rc<[Var]>,
    /// Only a view that is not chosen at run time has one.
    pub located: Option<ElementId>,
    pub offset: u32,
    pub dynamic: Option<Var>,
    pub ty: Rc<Type>,
    /// Inside an enum whose variants overlap with different types, the one type by which its memory is reached.
    pub piece: Option<Scalar>,
}

impl Value {
    pub const UNIT: Self = Self::Record(Kind::Tuple, Vec::new());

    pub fn scalar(&self) -> Flow<Var> {
        match self {
            Self::Scalar(var) => Ok(*var),
            _ => ill_typed(),
        }
    }

    pub fn fields(&self) -> Flow<&[Self]> {
        match self {
            Self::Record(_, fields) => Ok(fields),
            _ => ill_typed(),
        }
    }

    pub fn field(&self, position: usize) -> Flow<&Self> {
        self.fields()?.get(position).map_or_else(ill_typed, Ok)
    }

    pub fn of(kind: Kind, scalars: impl IntoIterator<Item = Var>) -> Self {
        Self::Record(kind, scalars.into_iter().map(Self::Scalar).collect())
    }

    /// The scalars, in order.
    pub fn leaves(&self) -> Vec<Var> {
        let mut leaves = Vec::new();
        self.map(&mut |var| {
            leaves.push(var);
            var
        });
        leaves
    }

    /// The same shape with other scalars.
    pub fn map(&self, change: &mut impl FnMut(Var) -> Var) -> Self {
        match self {
            Self::Scalar(var) => Self::Scalar(change(*var)),
            Self::Record(kind, fields) => Self::Record(*kind, fields.iter().map(|field| field.map(change)).collect()),
            fixed => fixed.clone(),
        }
    }

    /// Combines the scalars of two values of one type, which is plain data.
    pub fn zip(&self, other: &Self, mut combine: impl FnMut(Var, Var) -> Var) -> Self {
        let mut others = other.leaves().into_iter();
        self.map(&mut |var| others.next().map_or(var, |other| combine(var, other)))
    }

    /// This with its absent parts taken from another value of its type.
    pub fn or_else(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Absent, _) => other.clone(),
            (Self::Record(kind, fields), Self::Record(_, others)) => {
                Self::Record(*kind, fields.iter().zip(others).map(|(field, other)| field.or_else(other)).collect())
            }
            _ => self.clone(),
        }
    }

    /// Whether this is only scalars, and the items of each array have one shape. Slices among them might not.
    pub fn is_data(&self) -> bool {
        self.lengths().is_some()
    }

    /// The length of each array in plain data, where an array's first item stands for all.
    pub fn lengths(&self) -> Option<Vec<usize>> {
        match self {
            Self::Scalar(_) => Some(Vec::new()),
            Self::Record(Kind::Array, items) => {
                let first = items.first().map_or(Some(Vec::new()), Self::lengths)?;
                let is_even = items.iter().skip(1).all(|item| item.lengths().as_ref() == Some(&first));
                is_even.then(|| [vec![items.len()], first].concat())
            }
            Self::Record(_, fields) => fields.iter().try_fold(Vec::new(), |mut all, field| {
                all.extend(field.lengths()?);
                Some(all)
            }),
            _ => None,
        }
    }

    /// Whether these are the fields of a variant that the value is known not to be.
    pub fn is_absent(&self) -> bool {
        match self {
            Self::Absent => true,
            Self::Record(Kind::Option | Kind::Enum(_), _) => false,
            Self::Record(_, fields) => fields.iter().any(Self::is_absent),
            Self::Reference(place) => place.is_absent(),
            _ => false,
        }
    }

    /// Whether a part of this is a reference or a closure.
    pub fn has_reference(&self) -> bool {
        match self {
            Self::Reference(_) | Self::Closure(_) => true,
            Self::Record(_, fields) => fields.iter().any(Self::has_reference),
            _ => false,
        }
    }

    /// The number of scalars, where anything else without parts counts as one.
    pub fn size(&self) -> usize {
        if let Self::Record(_, fields) = self { fields.iter().map(Self::size).sum::<usize>().max(1) } else { 1 }
    }

    pub fn longest_array(&self) -> usize {
        let Self::Record(kind, fields) = self else { return 0 };
        let own = if matches!(kind, Kind::Array) && self.is_data() { fields.len() } else { 0 };
        fields.iter().map(Self::longest_array).fold(own, usize::max)
    }
}

impl Storage {
    pub fn is_data(&self) -> bool {
        match self {
            Self::Variable(_) | Self::Column(_) => true,
            Self::Record(_, fields) => fields.iter().all(Self::is_data),
            Self::Array(_, item) => item.is_data(),
            Self::Fixed(value) => value.is_data(),
        }
    }

    fn is_absent(&self) -> bool {
        match self {
            Self::Fixed(value) => value.is_absent(),
            Self::Record(Kind::Option | Kind::Enum(_), _) => false,
            Self::Record(_, fields) => fields.iter().any(Self::is_absent),
            _ => false,
        }
    }

    /// Whether any part of this is among the given variables and arrays.
    pub fn overlaps(&self, vars: &[Range<usize>], arrays: &[Range<usize>]) -> bool {
        // The ranges are in order.
        let has = |ranges: &[Range<usize>], at: usize| {
            ranges.get(ranges.partition_point(|range| range.end <= at)).is_some_and(|range| range.contains(&at))
        };
        match self {
            Self::Variable(var) => has(vars, var.index()),
            Self::Column(array) => has(arrays, array.index()),
            Self::Record(_, fields) => fields.iter().any(|field| field.overlaps(vars, arrays)),
            Self::Array(_, item) => item.overlaps(vars, arrays),
            Self::Fixed(_) => false,
        }
    }
}

impl Place {
    pub fn local(storage: Storage, row: Option<Var>) -> Self {
        match storage {
            Storage::Fixed(value) => Self::Value(value),
            storage => Self::Local(storage, row),
        }
    }

    /// What this refers to, as `*`, `.` and `[]` find it.
    pub fn referent(self) -> Self {
        match self {
            Self::Value(Value::Reference(place)) => Rc::unwrap_or_clone(place),
            place => place,
        }
    }

    /// `&mut` of this.
    pub fn borrow_mut(self) -> Flow<Value> {
        match self {
            // Rust may strip either reference unseen, to pass it to a function.
            Self::Value(Value::Reference(_)) => {
                refuse("it borrows a reference mutably; pass `&mut *r` in place of `&mut r`")
            }
            Self::Value(view @ Value::View(_)) => Ok(view),
            place => Ok(Value::Reference(place.into())),
        }
    }

    /// What kind of record or array this holds, and how many parts it has.
    pub fn outline(&self) -> Flow<(Kind, usize)> {
        Ok(match self {
            Self::Value(Value::Record(kind, fields)) => (*kind, fields.len()),
            Self::Local(Storage::Record(kind, fields), _) => (*kind, fields.len()),
            Self::Local(Storage::Array(len, _), _) => (Kind::Array, *len),
            Self::Chosen(targets) => return targets.places[0].outline(),
            Self::Element(element) => match &*element.ty {
                Type::Record { kind, fields, .. } => (*kind, fields.len()),
                Type::Array { len, .. } => (Kind::Array, *len),
                _ => return ill_typed(),
            },
            _ => return ill_typed(),
        })
    }

    /// As [`Value::is_absent`].
    pub fn is_absent(&self) -> bool {
        match self {
            Self::Value(value) => value.is_absent(),
            Self::Local(storage, _) => storage.is_absent(),
            Self::Element(_) | Self::Chosen(_) => false,
        }
    }

    /// The elements that this may be.
    pub fn elements(&self) -> Vec<&Element> {
        match self {
            Self::Element(element) => vec![element],
            Self::Chosen(targets) => targets.places.iter().flat_map(Self::elements).collect(),
            _ => Vec::new(),
        }
    }

    pub fn array_len(&self) -> Option<usize> {
        if let Ok((Kind::Array, len)) = self.outline() { Some(len) } else { None }
    }
}

/// The position of a field among `len`.
pub(super) fn position(kind: Kind, len: usize, member: &Member) -> Flow<usize> {
    let position = match (kind, member) {
        (Kind::Struct(names), Member::Named(name)) => {
            let skipped = || refuse(format_args!("it uses the field `{name}`, which has `#[capture(skip)]`"));
            return names.iter().take(len).position(|other| other == name).map_or_else(skipped, Ok);
        }
        (Kind::Complex, Member::Named(name)) => ["re", "im"].iter().position(|other| other == name),
        (Kind::Range { inclusive: false }, Member::Named(name)) => ["start", "end"].iter().position(|end| end == name),
        (Kind::Struct(_) | Kind::Tuple | Kind::Array | Kind::Complex | Kind::Option, Member::At(position)) => {
            Some(*position as usize)
        }
        (Kind::Struct(_) | Kind::Tuple | Kind::Array, Member::FromEnd(back)) => len.checked_sub(*back as usize),
        _ => None,
    };
    position.filter(|&position| position < len).map_or_else(ill_typed, Ok)
}

/// The position of a variant's record in its enum's, and its tag.
pub(super) fn variant(variants: &[(&str, u64)], name: &str) -> Flow<(usize, u64)> {
    match variants.iter().position(|(other, _)| *other == name) {
        Some(position) => Ok((position + 1, variants[position].1)),
        None => refuse(format_args!("it calls a variant `{name}`, which is not its name in the enum; write that name")),
    }
}
