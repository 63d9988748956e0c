//! Statements, expressions and patterns, which hold one another.

use crate::depth::nested_block;
use crate::{ArrayId, AtomicOp, Binary, ElementId, Label, Math, Site, Unary, Var, ViewId};
use serde::{Deserialize, Serialize};

/// Statements that run in order.
pub type Block = Vec<Stmt>;

/// A computation with no effect. Its type is that of the variable it defines.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Expr {
    /// The value with these bits.
    Const(u64),
    /// A position in [`Kernel::params`](crate::Kernel::params).
    Param(u32),
    /// A view's extent along an axis, as a `usize`.
    Extent(ViewId, u8),
    /// The number of teams in the launch, as a `usize`.
    TeamCount,
    /// The present value of a declared variable.
    Get(Var),
    /// An item of a local array, at a `usize` index known to be in bounds.
    Item(ArrayId, Var),
    /// An operation on one value.
    Unary(Unary, Var),
    /// An operation on a left and a right value.
    Binary(Binary, Var, Var),
    /// A float method, with its receiver first.
    Math(Math, Vec<Var>),
    /// Rust's `as`.
    Cast(Var),
    /// The same bits, between a float and an unsigned integer.
    Bitcast(Var),
    /// The condition, the value if it holds, and the value if not.
    Select(Var, Var, Var),
}

/// A scalar inside an element of a view, aligned to its own size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Address {
    /// The element.
    pub element: ElementId,
    /// Bytes from the element's start.
    pub offset: u32,
    /// Further bytes, as a `usize` known to stay inside the element.
    pub dynamic: Option<Var>,
}

/// The values that a [`Stmt::For`] runs through.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Steps {
    /// `start..end`, which may be empty.
    Below {
        /// The first value.
        start: Var,
        /// The value after the last.
        end: Var,
    },
    /// `first`, and then on by `step` as long as that does not pass `last`.
    Through {
        /// The first value, which does not lie past `last`.
        first: Var,
        /// The furthest value that may be reached.
        last: Var,
        /// A `usize` above 0.
        step: Var,
        /// Whether the step is subtracted.
        descending: bool,
    },
}

/// One step of a kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stmt {
    /// Introduces a variable that never changes.
    Let(Var, Expr),
    /// Introduces a variable that starts at zero. Only [`Stmt::Set`] and [`Expr::Get`] name it.
    Declare(Var),
    /// Changes a variable.
    Set {
        /// A variable that the same closure has declared.
        target: Var,
        /// Its new value.
        value: Var,
    },
    /// Changes an item of a local array.
    SetItem {
        /// The array.
        array: ArrayId,
        /// A `usize` known to be in bounds.
        index: Var,
        /// The item's new value.
        value: Var,
    },
    /// Finds an element, or faults with the indices if one is out of bounds.
    Locate {
        /// Introduced, for the rest of the block.
        element: ElementId,
        /// The view that holds it.
        view: ViewId,
        /// A `usize` for each of the view's dimensions.
        indices: Vec<Var>,
        /// Where the fault is reported.
        site: Site,
    },
    /// Reads from a view that is not atomic.
    Load {
        /// Introduced, and gives the type.
        into: Var,
        /// What is read.
        at: Address,
    },
    /// Writes to a view with [`Access::Write`](crate::Access::Write).
    Store {
        /// What is written.
        at: Address,
        /// Its new value.
        value: Var,
    },
    /// An operation on a view with [`Access::Atomic`](crate::Access::Atomic).
    Atomic {
        /// Introduced for every operation, and gives the type.
        old: Var,
        /// The operation.
        op: AtomicOp,
        /// What it acts on.
        at: Address,
        /// As many as [`AtomicOp::operands`] says.
        operands: Vec<Var>,
    },
    /// Runs one of two blocks.
    If {
        /// A `bool`.
        condition: Var,
        /// Runs if it holds.
        #[serde(deserialize_with = "nested_block")]
        then: Block,
        /// Runs if it does not.
        #[serde(deserialize_with = "nested_block")]
        otherwise: Block,
    },
    /// Repeats until a [`Stmt::Exit`] leaves it.
    Loop(#[serde(deserialize_with = "nested_block")] Block),
    /// Runs a block for each of some integers, in order.
    For {
        /// Introduced, for the body.
        index: Var,
        /// The values of the index.
        steps: Steps,
        /// What runs for each.
        #[serde(deserialize_with = "nested_block")]
        body: Block,
    },
    /// A block that a [`Stmt::Exit`] can leave.
    Block(Label, #[serde(deserialize_with = "nested_block")] Block),
    /// Goes on after the enclosing block of that label, inside the same closure.
    Exit(Label),
    /// Ends the launch with an error.
    Fail {
        /// Where the fault is reported.
        site: Site,
        /// The numbers of its message, at most [`MAX_FAULT_VALUES`](crate::MAX_FAULT_VALUES).
        values: Vec<Var>,
    },
    /// A pattern that is shared out within a team.
    Nested {
        /// The start and the end, which is left out, of each dimension.
        ranges: Vec<(Var, Var)>,
        /// What is done for each index. A scan takes the indices in row-major order.
        pattern: Box<Pattern>,
        /// Introduced, with the total of a reduction or a scan.
        results: Vec<Var>,
    },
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
