//! Writes the functions of `einkorn-maths` into a kernel, as its own arithmetic.

use crate::{Binary, Block, Expr, Kernel, Math, Scalar, Steps, Stmt, Unary, Var};
use einkorn_maths::{FloatOp, Machine, Real, WordOp};
use std::cell::RefCell;

/// What becomes of a function's rare operands, such as a subnormal or a huge angle.
#[derive(Clone, Copy, PartialEq)]
#[doc(hidden)]
pub enum RareOperands {
    Expanded,
    /// They go to the function itself, which the backend has with the same bits.
    Called,
}

impl Math {
    /// Whether `einkorn-maths` has it. The others are exact.
    #[doc(hidden)]
    pub fn is_in_library(self) -> bool {
        macro_rules! listed {
            ($($one:ident $_unary:ident)*; $($two:ident $_binary:ident)*) => { matches!(self, $(Self::$one)|* | $(Self::$two)|*) };
        }
        einkorn_maths::with_functions!(listed)
    }
}

impl Kernel {
    /// Expands the chosen functions of the library, and says whether there were any.
    #[doc(hidden)]
    pub fn expand_maths(&mut self, is_chosen: impl Fn(Math) -> bool, rare: RareOperands) -> bool {
        let (bodies, vars) = self.bodies_mut();
        let count = vars.len();
        NOTES.with_borrow_mut(|notes| std::mem::swap(&mut notes.vars, vars));
        bodies.into_iter().for_each(|block| expand_block(block, &is_chosen, rare));
        NOTES.with_borrow_mut(|notes| std::mem::swap(&mut notes.vars, vars));
        vars.len() > count
    }
}

fn expand_block(block: &mut Block, is_chosen: &impl Fn(Math) -> bool, rare: RareOperands) {
    for mut stmt in std::mem::take(block) {
        match &stmt {
            Stmt::Let(var, call @ Expr::Math(function, operands))
                if function.is_in_library() && is_chosen(*function) =>
            {
                NOTES.with_borrow_mut(|notes| notes.rare_call = (rare == RareOperands::Called).then(|| call.clone()));
                let apply = if type_of(*var) == Scalar::F64 { apply::<true> } else { apply::<false> };
                block.extend(noted(|| push(Stmt::Let(*var, Expr::Cast(apply(*function, operands))))));
            }
            _ => {
                stmt.blocks_mut().into_iter().for_each(|inner| expand_block(inner, is_chosen, rare));
                block.push(stmt);
            }
        }
    }
}

fn apply<const IS_DOUBLE: bool>(function: Math, operands: &[Var]) -> Var {
    let operand = |position: usize| Real::<Notation<IS_DOUBLE>>(operands[position]);
    macro_rules! call {
        ($($one:ident $unary:ident)*; $($two:ident $binary:ident)*) => {
            match function {
                $(Math::$one => operand(0).$unary().0,)*
                $(Math::$two => operand(0).$binary(operand(1)).0,)*
                _ => unreachable!("the function is in the library"),
            }
        };
    }
    einkorn_maths::with_functions!(call)
}

#[derive(Default)]
struct Notes {
    vars: Vec<Scalar>,
    block: Block,
    /// What stands for the rare path of the function that is being expanded.
    rare_call: Option<Expr>,
}

thread_local! {
    /// The library's operators take no context.
    static NOTES: RefCell<Notes> = RefCell::default();
}

fn type_of(var: Var) -> Scalar {
    NOTES.with_borrow(|notes| notes.vars[var.index()])
}

fn push(stmt: Stmt) {
    NOTES.with_borrow_mut(|notes| notes.block.push(stmt));
}

fn fresh(ty: Scalar) -> Var {
    NOTES.with_borrow_mut(|notes| {
        notes.vars.push(ty);
        Var(notes.vars.len() as u32 - 1)
    })
}

fn define(ty: Scalar, expr: Expr) -> Var {
    let var = fresh(ty);
    push(Stmt::Let(var, expr));
    var
}

fn variable(value: Var) -> Var {
    let target = fresh(type_of(value));
    push(Stmt::Declare(target));
    push(Stmt::Set { target, value });
    target
}

/// The statements that `write` adds, as a block of their own.
fn noted(write: impl FnOnce()) -> Block {
    let outer = NOTES.with_borrow_mut(|notes| std::mem::take(&mut notes.block));
    write();
    NOTES.with_borrow_mut(|notes| std::mem::replace(&mut notes.block, outer))
}

/// The machine that notes each operation as a statement.
#[derive(Clone, Copy)]
struct Notation<const IS_DOUBLE: bool>;

impl<const IS_DOUBLE: bool> Notation<IS_DOUBLE> {
    const FLOAT: Scalar = if IS_DOUBLE { Scalar::F64 } else { Scalar::F32 };
    const WORD: Scalar = Self::FLOAT.unsigned();
}

impl<const IS_DOUBLE: bool> Machine for Notation<IS_DOUBLE> {
    type Float = Var;
    type Word = Var;
    type Truth = Var;

    const IS_DOUBLE: bool = IS_DOUBLE;

    fn float(value: f64) -> Var {
        define(Self::FLOAT, Expr::Const(Self::FLOAT.float(value)))
    }

    fn word(value: u64) -> Var {
        define(Self::WORD, Expr::Const(value))
    }

    fn float_op(op: FloatOp, a: Var, b: Var) -> Var {
        let op = match op {
            FloatOp::Add => Binary::Add,
            FloatOp::Sub => Binary::Sub,
            FloatOp::Mul => Binary::Mul,
            FloatOp::Div => Binary::Div,
        };
        define(Self::FLOAT, Expr::Binary(op, a, b))
    }

    fn mul_add(a: Var, b: Var, c: Var) -> Var {
        define(Self::FLOAT, Expr::Math(Math::MulAdd, vec![a, b, c]))
    }

    fn negate(a: Var) -> Var {
        define(Self::FLOAT, Expr::Unary(Unary::Neg, a))
    }

    fn abs(a: Var) -> Var {
        define(Self::FLOAT, Expr::Math(Math::Abs, vec![a]))
    }

    fn sqrt(a: Var) -> Var {
        define(Self::FLOAT, Expr::Math(Math::Sqrt, vec![a]))
    }

    fn to_bits(a: Var) -> Var {
        define(Self::WORD, Expr::Bitcast(a))
    }

    fn from_bits(a: Var) -> Var {
        define(Self::FLOAT, Expr::Bitcast(a))
    }

    fn word_op(op: WordOp, a: Var, b: Var) -> Var {
        let op = match op {
            WordOp::Add => Binary::Add,
            WordOp::Sub => Binary::Sub,
            WordOp::Mul => Binary::Mul,
            WordOp::And => Binary::And,
            WordOp::Or => Binary::Or,
            WordOp::Xor => Binary::Xor,
            WordOp::Shl => Binary::Shl,
            WordOp::Shr => Binary::Shr,
        };
        define(Self::WORD, Expr::Binary(op, a, b))
    }

    fn float_less(a: Var, b: Var) -> Var {
        define(Scalar::Bool, Expr::Binary(Binary::Lt, a, b))
    }

    fn word_less(a: Var, b: Var) -> Var {
        Self::float_less(a, b)
    }

    fn and(a: Var, b: Var) -> Var {
        define(Scalar::Bool, Expr::Binary(Binary::And, a, b))
    }

    fn or(a: Var, b: Var) -> Var {
        define(Scalar::Bool, Expr::Binary(Binary::Or, a, b))
    }

    fn not(a: Var) -> Var {
        define(Scalar::Bool, Expr::Unary(Unary::Not, a))
    }

    fn select(condition: Var, then: Var, otherwise: Var) -> Var {
        define(Self::FLOAT, Expr::Select(condition, then, otherwise))
    }

    /// A chain of choices, as each of a GPU's work-items would have to fill an array.
    fn look_up(table: &[u64], index: Var) -> Var {
        (1..).zip(&table[1..]).fold(Self::word(table[0]), |found, (position, &entry)| {
            let is_before = Self::word_less(index, Self::word(position));
            define(Self::WORD, Expr::Select(is_before, found, Self::word(entry)))
        })
    }

    fn repeat<const N: usize>(rounds: u32, state: [Var; N], step: impl Fn([Var; N]) -> [Var; N]) -> [Var; N] {
        let variables = state.map(variable);
        let read = || variables.map(|variable| define(Self::WORD, Expr::Get(variable)));
        let [start, end] = [0, rounds].map(|end| define(Scalar::U32, Expr::Const(end.into())));
        let body = noted(|| {
            variables.into_iter().zip(step(read())).for_each(|(target, value)| push(Stmt::Set { target, value }));
        });
        push(Stmt::For { index: fresh(Scalar::U32), steps: Steps::Below { start, end }, body });
        read()
    }

    fn unless(is_rare: Var, usual: Var, rare: impl FnOnce() -> Var) -> Var {
        let (target, call) = (variable(usual), NOTES.with_borrow_mut(|notes| notes.rare_call.take()));
        let then =
            noted(|| push(Stmt::Set { target, value: call.map_or_else(rare, |call| define(Self::FLOAT, call)) }));
        push(Stmt::If { condition: is_rare, then, otherwise: Vec::new() });
        define(Self::FLOAT, Expr::Get(target))
    }
}
