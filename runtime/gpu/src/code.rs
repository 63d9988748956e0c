//! Work-group code: what the lowering makes and the printers print.
//!
//! Variables and expressions have only the types `Bool`, `I32`, `U32`, `I64`, `U64`, `F32` and `F64`. The 8- and 16-bit
//! integers appear only as the `cell` of an [`Address`], and never on a target with typed memory. Groups and the grid
//! have one dimension. Every variable and array belongs to the whole function.

pub use einkorn_ir::{AtomicOp, Binary, Math, Scalar, Unary};
use std::rc::Rc;

/// One entry point, with all it declares.
#[derive(Debug)]
pub struct Program {
    /// An identifier made from the kernel's label: ASCII letters, digits and single underscores, starting with `ek_`.
    pub name: String,
    pub group_size: u32,
    /// A hint to leave registers for this many groups on each compute unit.
    pub least_groups: Option<u32>,
    /// The number of 64-bit parameter words, at least 1.
    pub params: u32,
    /// Buffers are bound in the order in which the [`Storage::Buffer`] entries stand here. Each entry is used.
    pub memories: Vec<Memory>,
    pub vars: Vec<Scalar>,
    /// The item type and length of each private array.
    pub arrays: Vec<(Scalar, u32)>,
    /// Whether floats may be fused and reordered. If not, each operation must round on its own.
    pub fast_math: bool,
    pub body: Block,
}

/// Memory that loads, stores and atomics reach.
#[derive(Clone, Debug)]
pub struct Memory {
    pub storage: Storage,
    /// On a target with typed memory, the cell of every access. Elsewhere accesses may differ.
    pub cell: Scalar,
    pub written: bool,
    /// Whether an atomic reaches it. With typed memory its loads and stores must then be atomic too.
    pub atomic: bool,
    /// Whether accesses may move past barriers and past accesses to other memories.
    pub unshared: bool,
}

/// Where a [`Memory`] lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A whole device buffer.
    Buffer,
    /// The group's on-chip memory, of this many bytes: a multiple of 8, above 0. It need not be zeroed.
    Shared(u32),
}

impl Program {
    /// The on-chip bytes of one group.
    pub fn shared_bytes(&self) -> u32 {
        self.memories.iter().map(|memory| if let Storage::Shared(bytes) = memory.storage { bytes } else { 0 }).sum()
    }
}

/// A position in [`Program::vars`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Var(pub u32);

/// A typed computation with no effect. Unless the operation is on floats, its operands are not all constants.
#[derive(Clone, Debug)]
pub struct Expr {
    pub ty: Scalar,
    pub node: Rc<Node>,
}

/// What an [`Expr`] computes.
#[derive(Debug)]
pub enum Node {
    /// Bits, zero-extended. A float may be infinite or NaN.
    Const(u64),
    Var(Var),
    /// The low bits of a parameter word, as a `U32` or `U64`.
    Param(u32),
    /// The work-item's number in its group, a `U32`.
    LocalId,
    /// Its number among those that shuffle together, a `U32`. Only on a target with shuffles and no warps.
    Lane,
    /// The group's number, a `U32`.
    GroupId,
    /// An item of a private array, at a `U32` index in bounds.
    Item(u32, Expr),
    /// `Neg` takes a float; `Not` a `Bool` or an integer; the rest an unsigned integer, with Rust's results for 0.
    Unary(Unary, Expr),
    /// As in the kernel IR: signed integers wrap, `Rem` has the dividend's sign, and float `Min` and `Max` skip NaN.
    /// A shift's count is a `U32` below the width. `Bool`s take only `And`, `Or`, `Eq` and `Ne`.
    Binary(Binary, Expr, Expr),
    Math(Math, Vec<Expr>),
    /// A numeric conversion, never from or to `Bool`. Integers wrap or extend by the source's sign. A float that
    /// becomes an integer is in range.
    Convert(Expr),
    /// The same bits, between a float and the unsigned integer of its size.
    Bitcast(Expr),
    /// The condition, the value if it holds, and the value if not. Both may be computed.
    Select(Expr, Expr, Expr),
}

/// One cell of a memory.
#[derive(Clone, Debug)]
pub struct Address {
    /// A position in [`Program::memories`].
    pub memory: u32,
    /// A cell of 8 or 16 bits is unsigned, and loads as, or stores from, a `U32`.
    pub cell: Scalar,
    /// Counts cells, and is in bounds. A `U32`, or without typed memory perhaps a `U64`.
    pub index: Expr,
    /// Whether another work-item may write here at the same time, so that the access must happen exactly once.
    pub volatile: bool,
}

/// Statements that run in order.
pub type Block = Vec<Stmt>;

/// One step of a work-item.
#[derive(Clone, Debug)]
pub enum Stmt {
    Assign(Var, Expr),
    /// The array, the index and the value.
    AssignItem(u32, Expr, Expr),
    Load(Var, Address),
    Store(Address, Expr),
    /// A relaxed instruction that the target's table calls native, on a cell of 32 or 64 bits. Never `Load`, `Store`
    /// or `CompareExchange`. A float cell takes only `Add`.
    Atomic {
        old: Var,
        op: AtomicOp,
        at: Address,
        value: Expr,
    },
    /// Strong and relaxed, on an integer cell of 32 or 64 bits.
    CompareExchange {
        old: Var,
        at: Address,
        expected: Expr,
        new: Expr,
    },
    If(Expr, Block, Block),
    /// Repeats until an [`Stmt::Exit`] leaves it.
    Loop(Block),
    /// A block with a label that is unique in the program.
    Block(u32, Block),
    /// Goes on after the enclosing block of that label.
    Exit(u32),
    /// Waits for the whole group, and orders its accesses to shared memory, and if asked to buffers.
    Barrier {
        buffers: bool,
    },
    /// Gives a [mask](crate::Target::mask_type) of the lanes that run this together. Only on a target with shuffles, as are the next two.
    RunningLanes(Var),
    /// Gives a mask of the lanes in which the condition holds. All lanes of `mask` take part, and no others count.
    Ballot {
        into: Var,
        condition: Expr,
        mask: Expr,
    },
    /// Reads the `U32` value of the lane `from`. All lanes of `mask` take part.
    Shuffle {
        into: Var,
        value: Expr,
        from: Expr,
        mask: Expr,
    },
    /// Waits for the lanes of a mask, and orders their accesses. Only on a target with warps.
    WarpBarrier(Expr),
    /// Orders this work-item's accesses as the whole device sees them, or also the host. Only on a target with warps.
    Fence {
        host: bool,
    },
}

impl Stmt {
    /// The blocks directly inside this.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (first, second) = match self {
            Self::If(_, then, otherwise) => (Some(then), Some(otherwise)),
            Self::Loop(body) | Self::Block(_, body) => (Some(body), None),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// Whether `test` holds for this statement or one inside it.
    pub fn contains(&self, test: &impl Fn(&Stmt) -> bool) -> bool {
        test(self) || self.blocks().flatten().any(|inner| inner.contains(test))
    }
}
