//! The shape of a kernel: its parameters, its pattern and its statements.

use crate::{AtomicOp, Binary, Math, Scalar, Unary};
use serde::{Deserialize, Serialize};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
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
    /// An element of a view, found by [`Stmt::Locate`].
    ElementId,
    /// The name of a [`Stmt::Block`].
    Label,
    /// A place that can fault. The runtime keeps the message of each.
    Site,
}

/// One kernel with its pattern and reducer, ready to lower.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    /// The type of each [`Var`].
    pub vars: Vec<Scalar>,
    pub arrays: Vec<LocalArray>,
    /// The type of each captured scalar.
    pub params: Vec<Scalar>,
    pub views: Vec<ViewParam>,
    pub domain: Domain,
    /// Runs before the pattern, whose closures see its variables. It reads only parameters and cannot fault.
    pub setup: Block,
    pub pattern: Pattern,
    /// Takes a reduction's result and stores it in a view, in place of returning it.
    pub sink: Option<Closure>,
}

/// An array private to one work-item. Every item is set before it is read.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LocalArray {
    pub item: Scalar,
    pub len: u32,
}

/// A captured view. Its layout, and whether it is scratch, come with each launch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewParam {
    pub rank: u8,
    pub element_size: u32,
    pub access: Access,
}

/// How a kernel borrows a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
pub enum Domain {
    /// A range of this many dimensions.
    Range(u8),
    /// Teams, each of which may run [`Stmt::Nested`] patterns.
    Teams,
}

impl Domain {
    pub const fn rank(self) -> usize {
        match self {
            Self::Range(rank) => rank as usize,
            Self::Teams => 1,
        }
    }
}

/// What is done for each index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pattern {
    /// Takes the index.
    For(Closure),
    /// `map` takes the index and gives a value to join.
    Reduce { map: Closure, reducer: Reducer },
    /// `apply` takes the index, the join of all values before it, and its own value. `map` writes nothing.
    Scan { map: Closure, reducer: Reducer, apply: Closure },
}

/// Statements with parameters and results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Closure {
    pub params: Vec<Var>,
    pub body: Block,
    pub results: Vec<Var>,
}

/// An associative operation on a tuple of scalars. It touches no view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reducer {
    pub identity: Closure,
    /// Takes the earlier tuple, then the later one.
    pub join: Closure,
    /// Whether the operands of `join` may be swapped in a scan. In a reduction they always may.
    pub commutative: bool,
}

/// Statements that run in order.
pub type Block = Vec<Stmt>;

/// A computation with no effect. Its type is that of the variable it defines.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Const(u64),
    /// A position in [`Kernel::params`].
    Param(u32),
    Extent(ViewId, u8),
    TeamCount,
    /// The present value of a declared variable.
    Get(Var),
    /// An item of a local array, at a `usize` index known to be in bounds.
    Item(ArrayId, Var),
    Unary(Unary, Var),
    Binary(Binary, Var, Var),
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
    pub element: ElementId,
    /// Bytes from the element's start.
    pub offset: u32,
    /// Further bytes, as a `usize` known to stay inside the element.
    pub dynamic: Option<Var>,
}

/// The values that a [`Stmt::For`] runs through.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Steps {
    /// `start..end`.
    Below { start: Var, end: Var },
    /// `first`, and then on by `step` (a `usize` above 0) as long as that does not pass `last`.
    Through { first: Var, last: Var, step: Var, descending: bool },
}

/// One step of a kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stmt {
    /// Introduces a variable that never changes.
    Let(Var, Expr),
    /// Introduces a variable that starts at zero. Only [`Stmt::Set`] and [`Expr::Get`] name it.
    Declare(Var),
    Set {
        target: Var,
        value: Var,
    },
    SetItem {
        array: ArrayId,
        index: Var,
        value: Var,
    },
    /// Finds an element, or faults with the indices if one is out of bounds.
    Locate {
        element: ElementId,
        view: ViewId,
        indices: Vec<Var>,
        site: Site,
    },
    Load {
        into: Var,
        at: Address,
    },
    Store {
        at: Address,
        value: Var,
    },
    /// `old` is introduced for every operation, and gives the type.
    Atomic {
        old: Var,
        op: AtomicOp,
        at: Address,
        operands: Vec<Var>,
    },
    If {
        condition: Var,
        then: Block,
        otherwise: Block,
    },
    /// Repeats until an [`Stmt::Exit`] leaves it.
    Loop(Block),
    For {
        index: Var,
        steps: Steps,
        body: Block,
    },
    Block(Label, Block),
    /// Goes on after the enclosing block of that label, inside the same closure.
    Exit(Label),
    /// Ends the launch with an error.
    Fail {
        site: Site,
        values: Vec<Var>,
    },
    /// A pattern over `start..end` in each dimension, shared out within a team. Introduces its `results`.
    Nested {
        ranges: Vec<(Var, Var)>,
        pattern: Box<Pattern>,
        results: Vec<Var>,
    },
}

impl Kernel {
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
    pub fn reducer(&self) -> Option<&Reducer> {
        match self {
            Self::For(_) => None,
            Self::Reduce { reducer, .. } | Self::Scan { reducer, .. } => Some(reducer),
        }
    }
}
