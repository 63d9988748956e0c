//! The shape of a kernel: its parameters and its pattern.

use crate::depth::nested_block;
use crate::{Block, Closure, Pattern, Scalar, Var};
use serde::{Deserialize, Serialize};

/// One kernel with its pattern and reducer, ready to lower.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// The type of each [`Var`].
    pub vars: Vec<Scalar>,
    /// The item type and length of each [`ArrayId`](crate::ArrayId).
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
