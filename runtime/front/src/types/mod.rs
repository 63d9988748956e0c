//! Rust's types, as the front end sees them.

mod description;

pub use description::{Comparer, Description, Fact, Format, Helper};
use einkorn_ir::{Binary, Scalar};

/// A type. What it leaves to each launch, such as the length of a list, is that launch's *shape*.
#[derive(Clone, Debug)]
pub enum Type {
    Scalar(Scalar),
    /// Each field comes with its offset, which only an element's need have right.
    Record {
        kind: Kind,
        size: usize,
        fields: Vec<(usize, Type)>,
    },
    Array {
        item: Box<Type>,
        len: usize,
    },
    View {
        element: Box<Type>,
        rank: usize,
        atomic: bool,
    },
    Reference {
        target: Box<Type>,
        mutable: bool,
    },
    /// A `Vec` or a slice. The shape has its length.
    List(fn() -> Type),
    /// An option or an enum that holds views, with the type of each variant. The shape has the variant's position.
    Variants(Kind, Vec<Type>),
}

/// What a group of fields means.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Tuple,
    Array,
    /// The names of its fields, and then of those that are skipped.
    Struct(&'static [&'static str]),
    /// A tag, and then a record for each variant. This has the name and the tag of each.
    Enum(&'static [(&'static str, u64)]),
    Complex,
    /// A `bool` and a value, which means nothing for `None`.
    Option,
    /// The start and the end. One that is left out is the empty tuple.
    Range {
        inclusive: bool,
    },
    /// A `move` closure, and then its copies of variables. No type has this kind.
    Closure,
    /// A kernel that others can call. Its field holds its captures.
    Function(fn() -> Description),
    /// A reducer that applies an operation to every scalar.
    Fold(Binary),
    /// `MinLoc` or `MaxLoc`.
    Located(Binary),
    /// A user's reducer. Its field is the identity.
    Custom(fn() -> Description),
    /// The same, where the join is the helper in this slot of the body that has the pattern.
    CustomInSlot(crate::syntax::Slot),
    /// The reducer in its field, made to leave out NaN.
    SkipNan,
    /// The user's reducer in its field, declared to commute.
    Commutative,
}

/// The variants of std's `Ordering`, whose tag is an `i8`.
pub const ORDERINGS: &[(&str, u64)] = &[("Less", Scalar::I8.wrap(-1)), ("Equal", 0), ("Greater", 1)];

impl Type {
    pub fn record<T>(kind: Kind, fields: impl Into<Vec<(usize, Type)>>) -> Self {
        Self::Record { kind, size: size_of::<T>(), fields: fields.into() }
    }

    /// A tuple that no view holds, so that its layout does not matter.
    pub fn tuple(fields: impl IntoIterator<Item = Type>) -> Self {
        Self::Record { kind: Kind::Tuple, size: 0, fields: fields.into_iter().map(|field| (0, field)).collect() }
    }

    /// The bytes of an element.
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size() as usize,
            Self::Record { size, .. } => *size,
            Self::Array { item, len } => item.size() * len,
            Self::View { .. } | Self::Reference { .. } | Self::List(_) | Self::Variants(..) => 0,
        }
    }

    /// The offset and the size of each scalar of an element. Of an enum only the tag counts, as its variants overlap.
    pub fn places(&self) -> Vec<(u32, u32)> {
        let within = |start: usize, part: &Self| {
            part.places().into_iter().map(move |(offset, size)| (start as u32 + offset, size))
        };
        match self {
            Self::Scalar(scalar) => vec![(0, scalar.size())],
            Self::Record { kind: Kind::Enum(_), fields, .. } => fields[0].1.places(),
            Self::Record { fields, .. } => fields.iter().flat_map(|(offset, field)| within(*offset, field)).collect(),
            Self::Array { item, len } => (0..*len).flat_map(|index| within(index * item.size(), item)).collect(),
            _ => Vec::new(),
        }
    }

    /// The scalars of plain data, in order.
    pub fn scalars(&self) -> Vec<Scalar> {
        match self {
            Self::Scalar(scalar) => vec![*scalar],
            Self::Record { fields, .. } => fields.iter().flat_map(|(_, field)| field.scalars()).collect(),
            Self::Array { item, len } => item.scalars().repeat(*len),
            Self::Reference { target, .. } => target.scalars(),
            Self::View { .. } | Self::List(_) | Self::Variants(..) => Vec::new(),
        }
    }
}
