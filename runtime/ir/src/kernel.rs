//! The shape of a kernel: its parameters and its pattern.

use crate::encoding::nested_block;
use crate::{Block, Scalar};
use serde::{Deserialize, Serialize};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// The number, for indexing a table.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

handles! {
    /// A scalar variable. One statement introduces it, and it is visible in the rest of that statement's block.
    Var,
    /// A position in [`Kernel::arrays`].
    ArrayId,
    /// A position in [`Kernel::views`].
    ViewId,
    /// An element of a view, found by [`Stmt::Locate`](crate::Stmt::Locate).
    ElementId,
    /// The name of a [`Stmt::Block`](crate::Stmt::Block).
    Label,
    /// A place that can fault, numbered below `u32::MAX`. The runtime keeps the message of each.
    Site,
}

/// One kernel with its pattern and reducer, ready to lower.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// The type of each [`Var`].
    pub vars: Vec<Scalar>,
    /// The item type and length of each [`ArrayId`].
    pub arrays: Vec<LocalArray>,
    /// The type of each captured scalar.
    pub params: Vec<Scalar>,
    /// The captured views, in the order of a launch's arguments.
    pub views: Vec<ViewParam>,
    /// What the index runs over. A scan has a range of one dimension.
    pub domain: Domain,
    /// Runs before the pattern, whose closures see its variables. It reads only parameters and cannot fault.
    #[serde(deserialize_with = "nested_block")]
    pub setup: Block,
    /// What is done for each index.
    pub pattern: Pattern,
    /// Takes a reduction's result and stores it in a view, in place of returning it.
    pub sink: Option<Closure>,
}

/// An array private to one work-item. Every item is set before it is read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LocalArray {
    /// The type of each item.
    pub item: Scalar,
    /// The number of items, at least 1.
    pub len: u32,
}

/// A captured view. Its layout, and whether it is scratch, come with each launch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewParam {
    /// The number of dimensions, up to [`MAX_RANK`](crate::MAX_RANK).
    pub rank: u8,
    /// The bytes of one element, at least 1.
    pub element_size: u32,
    /// What the kernel may do with it.
    pub access: Access,
}

/// How a kernel borrows a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Access {
    /// Nothing writes these elements during the launch.
    Read,
    /// No other view reaches these elements.
    Write,
    /// Only atomic operations reach these elements, perhaps through several views.
    Atomic,
}

/// What the pattern's index runs over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Domain {
    /// A range of this many dimensions.
    Range(u8),
    /// Teams, each of which runs the closure as one sequential program, and may share out
    /// [nested](crate::Stmt::Nested) patterns.
    Teams,
}

impl Domain {
    /// The number of coordinates in an index.
    pub const fn rank(self) -> usize {
        match self {
            Self::Range(rank) => rank as usize,
            Self::Teams => 1,
        }
    }
}

/// What is done for each index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Pattern {
    /// The closure takes the index, and gives nothing.
    For(Closure),
    /// Joins the values of all indices, in any order.
    Reduce {
        /// Takes the index, and gives a value of at least one scalar.
        map: Closure,
        /// Joins the values.
        reducer: Reducer,
    },
    /// Gives each index the join of the values before it. Its result is the join of them all.
    Scan {
        /// Takes the index, and gives a value of at least one scalar. It writes to no view, and may run more than once.
        map: Closure,
        /// Joins the values.
        reducer: Reducer,
        /// Takes the index, the join of all values before it, and its own value. It runs once for each index.
        apply: Closure,
    },
    /// Joins the values of all indices in row-major order. Floats are grouped in pairs, then pairs of those, and so on.
    OrderedReduce {
        /// Takes the index, and gives a value of at least one scalar.
        map: Closure,
        /// Joins the values.
        reducer: Reducer,
    },
}

/// Statements with parameters and results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Closure {
    /// Introduced, for the body. The coordinates of an index are integers of at least 32 bits.
    pub params: Vec<Var>,
    /// The statements.
    #[serde(deserialize_with = "nested_block")]
    pub body: Block,
    /// Variables that are visible at the end of the body.
    pub results: Vec<Var>,
}

/// An associative operation on a tuple of scalars. It touches no view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reducer {
    /// Takes nothing, and gives the tuple that changes no other. It cannot fault.
    pub identity: Closure,
    /// Takes the earlier tuple, then the later one.
    pub join: Closure,
    /// Whether the operands of `join` may be swapped. In a [`Pattern::Reduce`] they always may.
    pub commutative: bool,
}

impl Kernel {
    /// The type of a variable.
    pub fn ty(&self, var: Var) -> Scalar {
        self.vars[var.index()]
    }

    /// The types of the words that a launch returns.
    pub fn result_types(&self) -> impl Iterator<Item = Scalar> {
        let reducer = self.pattern.reducer().filter(|_| self.sink.is_none());
        reducer.into_iter().flat_map(|reducer| &reducer.identity.results).map(|&var| self.ty(var))
    }
}

impl Pattern {
    /// The reducer of a reduction or a scan.
    pub fn reducer(&self) -> Option<&Reducer> {
        match self {
            Self::For(_) => None,
            Self::Reduce { reducer, .. } | Self::Scan { reducer, .. } | Self::OrderedReduce { reducer, .. } => {
                Some(reducer)
            }
        }
    }

    /// Whether this is a reduction, ordered or not.
    pub fn is_reduction(&self) -> bool {
        matches!(self, Self::Reduce { .. } | Self::OrderedReduce { .. })
    }
}
