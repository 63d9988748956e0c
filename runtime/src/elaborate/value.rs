//! Rust values, as trees whose leaves are IR variables.

use super::builder::Builder;
use super::limits::check_scalars;
use super::{Flow, Place, ill_typed};
use crate::types::{Kind, Type};
use einkorn_ir::syntax::Member;
use einkorn_ir::{Access, Binary, Expr, Scalar, Var, ViewId, ViewParam};
use std::rc::Rc;

/// A reference to anything but a local is the thing itself. That is exact for a shared one, behind which nothing changes.
/// A write through a mutable one is refused, since only plain data is ever put where it can be written.
#[derive(Clone)]
pub(super) enum Value {
    Scalar(Var),
    Record(Kind, Vec<Value>),
    View(ViewId, Rc<Type>),
    /// A reference to a local.
    Reference(Rc<Place>),
    /// A team, by its number.
    Team(Var),
}

impl Value {
    pub const UNIT: Self = Self::Record(Kind::Tuple, Vec::new());

    pub fn scalar(&self) -> Flow<Var> {
        if let Self::Scalar(var) = self { Ok(*var) } else { ill_typed() }
    }

    pub fn fields(&self) -> Flow<&[Self]> {
        if let Self::Record(_, fields) = self { Ok(fields) } else { ill_typed() }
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

    /// Combines the scalars of two values of one type.
    pub fn zip(&self, other: &Self, mut combine: impl FnMut(Var, Var) -> Var) -> Self {
        let mut others = other.leaves().into_iter();
        self.map(&mut |var| others.next().map_or(var, |other| combine(var, other)))
    }

    /// Whether this is only scalars, with no view, reference or team.
    pub fn is_data(&self) -> bool {
        match self {
            Self::Scalar(_) => true,
            Self::Record(_, fields) => fields.iter().all(Self::is_data),
            _ => false,
        }
    }

    /// The number of scalars, where anything else without parts counts as one.
    pub fn size(&self) -> usize {
        if let Self::Record(_, fields) = self { fields.iter().map(Self::size).sum::<usize>().max(1) } else { 1 }
    }

    pub fn longest_array(&self) -> usize {
        let Self::Record(kind, fields) = self else { return 0 };
        fields
            .iter()
            .map(Self::longest_array)
            .fold(if matches!(kind, Kind::Array) { fields.len() } else { 0 }, usize::max)
    }
}

/// The position of a field among `len`.
pub(super) fn position(kind: Kind, len: usize, member: &Member) -> Flow<usize> {
    let names: &[&str] = match kind {
        Kind::Struct(names) => names,
        Kind::Complex => &["re", "im"],
        Kind::Range { inclusive: false } => &["start", "end"],
        Kind::Tuple | Kind::Array => &[],
        _ => return ill_typed(),
    };
    let position = match member {
        Member::Named(name) => names.iter().position(|other| other == name),
        Member::At(position) => Some(*position as usize),
        Member::FromEnd(back) => len.checked_sub(*back as usize),
    };
    position.filter(|&position| position < len).map_or_else(ill_typed, Ok)
}

impl Builder {
    /// A value of a type, with each scalar from `leaf`. Any view becomes the kernel's next.
    pub fn instantiate(&mut self, ty: &Type, mut leaf: impl FnMut(&mut Self, Scalar) -> Var) -> Flow {
        check_scalars(ty).map(|()| self.fill(ty, true, &mut leaf))
    }

    fn fill(&mut self, ty: &Type, writable: bool, leaf: &mut impl FnMut(&mut Self, Scalar) -> Var) -> Value {
        match ty {
            Type::Scalar(scalar) => Value::Scalar(leaf(self, *scalar)),
            Type::Record { kind, fields, .. } => {
                Value::Record(*kind, fields.iter().map(|(_, field)| self.fill(field, writable, leaf)).collect())
            }
            Type::Array { item, len } => {
                Value::Record(Kind::Array, (0..*len).map(|_| self.fill(item, writable, leaf)).collect())
            }
            Type::Reference { target, mutable } => self.fill(target, writable && *mutable, leaf),
            Type::View { element, rank, atomic } => {
                let access = if *atomic {
                    Access::Atomic
                } else if writable {
                    Access::Write
                } else {
                    Access::Read
                };
                self.views.push(ViewParam { rank: *rank as u8, element_size: element.size() as u32, access });
                Value::View(ViewId(self.views.len() as u32 - 1), Rc::new((**element).clone()))
            }
        }
    }

    pub fn zeros(&mut self, ty: &Type) -> Flow {
        self.instantiate(ty, |builder, scalar| builder.constant(scalar, 0))
    }

    pub fn captured(&mut self, ty: &Type) -> Flow {
        self.instantiate(ty, |builder, scalar| {
            builder.params.push(scalar);
            builder.define(scalar, Expr::Param(builder.params.len() as u32 - 1))
        })
    }

    /// A value of the same type whose variables are new, for a statement or a closure to introduce.
    pub fn fresh(&mut self, like: &Value) -> Value {
        like.map(&mut |var| self.var(self.ty(var)))
    }

    pub fn choose(&mut self, condition: Var, then: &Value, otherwise: &Value) -> Value {
        then.zip(otherwise, |a, b| self.select(condition, a, b))
    }

    pub fn equal(&mut self, a: &Value, b: &Value) -> Flow<Var> {
        let (Value::Record(kind, left), Value::Record(_, right)) = (a, b) else {
            return Ok(self.binary(Binary::Eq, a.scalar()?, b.scalar()?));
        };
        let mut all = self.truth(true);
        for (position, (a, b)) in left.iter().zip(right).enumerate() {
            let mut same = self.equal(a, b)?;
            if matches!(kind, Kind::Option) && position == 1 {
                let none = self.not(left[0].scalar()?);
                same = self.binary(Binary::Or, none, same);
            }
            all = self.binary(Binary::And, all, same);
        }
        Ok(all)
    }
}
