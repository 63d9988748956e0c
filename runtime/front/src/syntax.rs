//! The syntax tree of a kernel or a helper. It never crosses the ABI.
//!
//! Names are resolved to numbers. For each constant, each callee, and each type that cannot be had from the operands,
//! a node names a slot, whose [`Fact`](crate::Fact) comes beside the tree.

use serde::{Deserialize, Serialize};
use std::hash::{Hash, Hasher};

pub type Slot = u32;
pub type Local = u32;
/// A loop, a labelled block or a function, as the target of a jump.
pub type Target = u32;

/// The closures of a kernel, or the single one of a helper.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Unit {
    /// The local that holds each capture.
    pub captures: Vec<Local>,
    pub functions: Vec<Function>,
    pub receiver: Receiver,
    /// The source files that positions name.
    pub files: Vec<String>,
}

/// Where a node was written.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// A position in [`Unit::files`].
    pub file: u32,
    /// From 1.
    pub line: u32,
}

/// How a method takes `self`. Any other body counts as `Value`.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Serialize, Deserialize)]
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

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Function {
    pub params: Vec<Pat>,
    pub body: Expr,
    pub target: Target,
    /// The type that a pattern's closure returns. Other functions have none, as they are inlined.
    pub result: Option<Slot>,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Pat {
    Wild,
    Bind {
        local: Local,
        mutable: bool,
        inner: Option<Box<Pat>>,
    },
    /// The fields of a tuple, a struct or an enum's variant. The name matters only to a variant.
    Fields {
        name: Option<String>,
        fields: Vec<(Member, Pat)>,
    },
    /// The items of an array. Without a `..` it has no others.
    Items {
        items: Vec<(Member, Pat)>,
        has_rest: bool,
    },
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
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Limit {
    /// It takes the type of the value that it is matched with.
    Literal(Literal),
    Constant(Slot),
}

/// A number or a `bool`, in each type that it could have.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Literal {
    pub integer: i128,
    pub single: f32,
    pub double: f64,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Member {
    Named(String),
    At(u32),
    /// Counted from the end, where the last is 1.
    FromEnd(u32),
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "most statements are the large one")]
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

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Adaptor {
    Rev,
    StepBy(Expr),
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Arm {
    pub pat: Pat,
    pub guard: Option<Expr>,
    pub body: Expr,
}

/// An expression. One without a position has that of the expression around it, or of its function's caller.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expr {
    pub at: Option<Position>,
    pub node: Node,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Node {
    /// The slot has its type.
    Literal(Literal, Slot),
    Constant(Slot),
    Local(Local),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>, Slot),
    /// A struct, or the variant of this name.
    Struct {
        ty: Slot,
        name: String,
        fields: Vec<(Member, Expr)>,
        rest: Option<Box<Expr>>,
    },
    Some(Box<Expr>),
    None(Slot),
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        inclusive: bool,
    },
    Field(Box<Expr>, Member),
    /// The callee is an intrinsic, or a helper that gives a reference.
    Index {
        callee: Slot,
        base: Box<Expr>,
        index: Box<Expr>,
    },
    Borrow {
        place: Box<Expr>,
        mutable: bool,
    },
    Deref(Box<Expr>),
    /// `==` or `!=`. The callee is an intrinsic, or a helper for `==`.
    Equal {
        callee: Slot,
        negated: bool,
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
    /// An assigning operator has a callee, which changes its receiver or gives the new value.
    Assign {
        place: Box<Expr>,
        callee: Option<Slot>,
        value: Box<Expr>,
    },
    /// `place = formula`, where the `operands` have read `old` from a place that is spelt alike.
    Update {
        operands: Vec<Stmt>,
        place: Box<Expr>,
        /// The indices of that place and of this one.
        indices: Vec<(Local, Local)>,
        old: Local,
        formula: Box<Expr>,
    },
    /// A call of a helper, an intrinsic or an operator. A method's receiver is its first argument.
    Call {
        callee: Slot,
        method: bool,
        args: Vec<Expr>,
    },
    Closure {
        function: Box<Function>,
        /// The locals from around it that it names.
        uses: Vec<Local>,
        moves: bool,
    },
    /// A call of a closure.
    Apply(Box<Expr>, Vec<Expr>),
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
    /// A loop over a range.
    For {
        pat: Box<Pat>,
        range: Box<Expr>,
        adaptors: Vec<Adaptor>,
        body: Box<Expr>,
    },
    /// An expression that [`Node::Jump`] can leave with a value.
    Labelled(Target, Box<Expr>),
    Jump(Target, Option<Box<Expr>>),
    /// `?` on an option or a result. `ty` is the function's result, which an option of anything but plain data may leave out.
    Try {
        tried: Box<Expr>,
        function: Target,
        ty: Option<Slot>,
    },
    /// An option's value. For `None` it leaves a target that takes no value.
    Require(Box<Expr>, Target),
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
        matches!(self.node, Node::Local(_) | Node::Field(..) | Node::Index { .. } | Node::Deref(_))
    }
}

/// The same code hashes alike wherever it stands.
impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.node.hash(state);
    }
}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.integer, self.double.to_bits()).hash(state);
    }
}

impl From<Node> for Expr {
    fn from(node: Node) -> Self {
        Self { at: None, node }
    }
}

impl From<Node> for Box<Expr> {
    fn from(node: Node) -> Self {
        Box::new(node.into())
    }
}

impl Stmt {
    /// `let local = value;`
    pub fn binding(local: Local, value: Expr) -> Self {
        Self::Let { pat: Pat::Bind { local, mutable: false, inner: None }, value, otherwise: None }
    }
}
