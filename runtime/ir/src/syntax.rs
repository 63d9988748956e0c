//! The untyped tree that the macros hand to the runtime. It is private to Einkorn and never crosses the ABI.
//!
//! Names are resolved to numbers. For each constant, and each type that cannot be had from the operands, a node
//! names a slot, which rustc fills.

use crate::Binary;
use serde::{Deserialize, Serialize};

pub type Slot = u32;
pub type Local = u32;
/// A loop, a labelled block or a function, as the target of a jump.
pub type Target = u32;

/// The closures of a kernel, or the single one of a helper.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unit {
    /// The local that holds each capture.
    pub captures: Vec<Local>,
    pub functions: Vec<Function>,
    pub receiver: Receiver,
}

/// How a method takes `self`. Any other body counts as `Value`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Receiver {
    Value,
    Shared,
    Mutable,
}

impl Unit {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("a vector takes any number of bytes")
    }

    pub fn decode(bytes: &[u8]) -> Self {
        postcard::from_bytes(bytes).expect("the macros and the runtime have one version")
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Function {
    pub params: Vec<Pat>,
    pub body: Expr,
    pub target: Target,
    /// The type that a closure returns. A helper has none, as it is inlined.
    pub result: Option<Slot>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Pat {
    Wild,
    Bind {
        local: Local,
        mutable: bool,
        inner: Option<Box<Pat>>,
    },
    /// The fields of a tuple, array or struct.
    Fields(Vec<(Member, Pat)>),
    Deref(Box<Pat>),
    Equal(Limit),
    Range {
        start: Option<Limit>,
        end: Option<Limit>,
        inclusive: bool,
    },
    Some(Box<Pat>),
    None,
    Or(Vec<Pat>),
}

/// A constant in a pattern.
#[derive(Debug, Serialize, Deserialize)]
pub enum Limit {
    /// The slot has an `i64`, or an `f32` and an `f64`. It takes the type of the value that it is matched with.
    Literal(Slot),
    Constant(Slot),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Member {
    Named(String),
    At(u32),
    /// Counted from the end, where the last is 1.
    FromEnd(u32),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Stmt {
    Let {
        pat: Pat,
        value: Expr,
        otherwise: Option<Expr>,
    },
    /// `let name;`
    Declare(Local, Slot),
    Expr(Expr),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Adaptor {
    Rev,
    StepBy(Expr),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Arm {
    pub pat: Pat,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Expr {
    Constant(Slot),
    Local(Local),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>, Slot),
    Struct {
        ty: Slot,
        fields: Vec<(Member, Expr)>,
        rest: Option<Box<Expr>>,
    },
    Some(Box<Expr>),
    None(Slot),
    Range {
        start: Box<Expr>,
        end: Box<Expr>,
        inclusive: bool,
    },
    Field(Box<Expr>, Member),
    Index(Box<Expr>, Box<Expr>),
    Borrow {
        place: Box<Expr>,
        mutable: bool,
    },
    Deref(Box<Expr>),
    Neg(Box<Expr>),
    Not(Box<Expr>),
    /// `swapped` turns `<` into `>`, after both sides have run.
    Binary {
        op: Binary,
        swapped: bool,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    /// `&&`, or `||` if `or` is set.
    Lazy {
        or: bool,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Cast(Box<Expr>, Slot),
    Assign {
        place: Box<Expr>,
        op: Option<Binary>,
        value: Box<Expr>,
    },
    /// `place = formula`, where the `operands` have read `old` from a place that is spelt alike.
    Update {
        operands: Vec<Stmt>,
        place: Box<Expr>,
        /// They all hold if it is the same place.
        same: Vec<Expr>,
        old: Local,
        formula: Box<Expr>,
    },
    /// A helper or a built-in. A method's receiver is its first argument.
    Call {
        callee: Slot,
        name: String,
        method: bool,
        args: Vec<Expr>,
    },
    /// The arguments are the team, the range and any reducer.
    Team {
        args: Vec<Expr>,
        closures: Vec<Function>,
    },
    Block {
        stmts: Vec<Stmt>,
        tail: Option<Box<Expr>>,
    },
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Match(Box<Expr>, Vec<Arm>),
    Loop(Box<Expr>),
    For {
        pat: Box<Pat>,
        source: Box<Expr>,
        adaptors: Vec<Adaptor>,
        body: Box<Expr>,
    },
    /// An expression that [`Expr::Jump`] can leave with a value.
    Labelled(Target, Box<Expr>),
    Jump(Target, Option<Box<Expr>>),
    /// `println!` or one of its kin. The slot knows the text.
    Print {
        format: Slot,
        values: Vec<Expr>,
    },
    /// A panic. The message has one more piece than there are values.
    Fail {
        pieces: Vec<String>,
        values: Vec<Expr>,
    },
}

impl Expr {
    /// Whether this names a place, where any other expression gives a temporary.
    pub fn is_place(&self) -> bool {
        matches!(self, Self::Local(_) | Self::Field(..) | Self::Index(..) | Self::Deref(_))
    }
}
