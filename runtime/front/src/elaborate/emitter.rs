//! Appends IR, folding constants and sharing repeated computations, which also lets a condition bound a later index.

use super::flow::{Flow, Stop};
use crate::Formula;
use crate::site::{Check, Site, Source};
use einkorn_ir::{self as ir, Access, Address, Binary, Block, ElementId, Expr, Label, LocalArray, Scalar, Stmt, Unary};
use einkorn_ir::{Var, ViewId, ViewParam};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// Something that has one value wherever it is in scope.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Known {
    Computed(Expr),
    /// From a view that nothing writes: the indices, and the fixed and the varying offset.
    Loaded(ViewId, Vec<Var>, u32, Option<Var>),
}

/// Code that the host's code may run more often than the IR does, so that it may change only its own variables.
#[derive(Clone, Copy)]
pub(super) struct Repeated {
    /// What an error calls it.
    pub name: &'static str,
    /// The numbers of variables and of arrays that were there before it.
    pub vars: usize,
    pub arrays: usize,
}

#[derive(Default)]
pub(super) struct Emitter {
    pub vars: Vec<Scalar>,
    pub arrays: Vec<LocalArray>,
    pub params: Vec<Scalar>,
    pub views: Vec<ViewParam>,
    /// For each atomic view, the offset and the size of each scalar of an element.
    pub atomic_scalars: Vec<Vec<(u32, u32)>>,
    pub sites: Vec<Site>,
    /// Where each operation on floats was written.
    pub origins: Vec<(Var, Source)>,
    /// Holds the constants and the parameters.
    pub setup: Block,
    /// The variables and arrays that are only stored copies of values, so that a write to them would be lost.
    pub frozen_vars: Vec<Range<usize>>,
    pub frozen_arrays: Vec<Range<usize>>,
    /// The innermost such code around the present statement.
    pub repeated: Option<Repeated>,
    /// The numbers of variables and of arrays that were there before the innermost nested pattern.
    pub outside_pattern: (usize, usize),
    /// The view and the indices of each element.
    pub elements: HashMap<ElementId, (ViewId, Vec<Var>)>,
    /// How many writes to each view there are so far.
    pub stores: HashMap<ViewId, u32>,
    /// For each draw of a random number, a variable that marks its place, and those that choose its stream.
    pub draws: Vec<(Var, Vec<Var>)>,
    /// The views whose elements the host's code refers to, where otherwise it copies them.
    pub lent: HashSet<ViewId>,
    /// Whether `&` of an element of a plain view refers to it, where otherwise it is a copy.
    pub refers_to_elements: bool,
    /// The labels that something leaves.
    pub exits: HashSet<Label>,
    pub source: Option<Source>,
    /// What the launch has said of each index into a list, with that list's length.
    pub answers: Vec<(Formula, usize, usize)>,
    /// How many loops have begun. That numbers them.
    pub loops: usize,
    pub unrolled: Vec<usize>,
    pub may_unroll: bool,
    /// The index and the number of each loop that could be unrolled.
    pub constant_loops: HashMap<Var, usize>,
    /// The end of each loop over `start..end`, by its index.
    pub loop_ends: HashMap<Var, Var>,
    /// The indices that have picked from an array by comparisons.
    pub pickers: HashSet<Var>,
    block: Block,
    definitions: HashMap<Var, Expr>,
    known: HashMap<(Known, Scalar), Var>,
    /// The entries of `known` that end with their block.
    scoped: Vec<(Known, Scalar)>,
    handles: u32,
}

/// Statements that are not yet part of a block.
pub(super) struct Pending {
    pub stmts: Block,
    scope: usize,
}

impl Emitter {
    pub fn var(&mut self, ty: Scalar) -> Var {
        self.vars.push(ty);
        Var(self.vars.len() as u32 - 1)
    }

    pub fn ty(&self, var: Var) -> Scalar {
        self.vars[var.index()]
    }

    /// A number for a label or an element.
    pub fn handle(&mut self) -> u32 {
        self.handles += 1;
        self.handles
    }

    pub fn label(&mut self) -> Label {
        Label(self.handle())
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.block.push(stmt);
    }

    /// Starts a new block, and returns the one it interrupts.
    pub fn open(&mut self) -> Pending {
        Pending { stmts: std::mem::take(&mut self.block), scope: self.scoped.len() }
    }

    /// Returns to the interrupted block. What the new one defined stays known until `seal` or `splice`.
    pub fn close(&mut self, outer: Pending) -> Pending {
        Pending { stmts: std::mem::replace(&mut self.block, outer.stmts), scope: outer.scope }
    }

    pub fn seal(&mut self, inner: Pending) -> Block {
        self.scoped.drain(inner.scope..).for_each(|key| _ = self.known.remove(&key));
        inner.stmts
    }

    pub fn splice(&mut self, inner: Pending) {
        self.block.extend(inner.stmts);
    }

    pub fn define(&mut self, ty: Scalar, expr: Expr) -> Var {
        let key = (Known::Computed(expr.clone()), ty);
        if let Some(&var) = self.known.get(&key) {
            return var;
        }
        let var = self.var(ty);
        self.definitions.insert(var, expr.clone());
        if ty.is_float() && matches!(expr, Expr::Binary(..) | Expr::Math(..)) {
            self.origins.extend(self.source.clone().map(|source| (var, source)));
        }
        match expr {
            Expr::Get(_) | Expr::Item(..) => self.push(Stmt::Let(var, expr)),
            Expr::Const(_) | Expr::Param(_) | Expr::Extent(..) | Expr::TeamCount => {
                self.setup.push(Stmt::Let(var, expr));
                self.known.insert(key, var);
            }
            _ => {
                self.push(Stmt::Let(var, expr));
                self.scoped.push(key.clone());
                self.known.insert(key, var);
            }
        }
        var
    }

    pub fn read(&mut self, at: Address, ty: Scalar) -> Var {
        let (view, indices) = self.elements[&at.element].clone();
        let key = (Known::Loaded(view, indices, at.offset, at.dynamic), ty);
        if let Some(&var) = self.known.get(&key) {
            return var;
        }
        let into = self.var(ty);
        self.push(Stmt::Load { into, at });
        if self.views[view.index()].access == Access::Read {
            self.scoped.push(key.clone());
            self.known.insert(key, into);
        }
        into
    }

    pub fn constant(&mut self, ty: Scalar, word: u64) -> Var {
        self.define(ty, Expr::Const(word))
    }

    pub fn integer(&mut self, ty: Scalar, value: i128) -> Var {
        self.constant(ty, ty.wrap(value))
    }

    pub fn size(&mut self, value: usize) -> Var {
        self.constant(Scalar::Usize, value as u64)
    }

    pub fn truth(&mut self, value: bool) -> Var {
        self.constant(Scalar::Bool, value.into())
    }

    pub fn word_of(&self, var: Var) -> Option<u64> {
        if let Some(&Expr::Const(word)) = self.definition(var) { Some(word) } else { None }
    }

    pub fn definition(&self, var: Var) -> Option<&Expr> {
        self.definitions.get(&var)
    }

    pub fn not(&mut self, value: Var) -> Var {
        match (self.ty(value), self.word_of(value)) {
            (Scalar::Bool, Some(word)) => self.truth(word == 0),
            (ty, Some(word)) => self.integer(ty, !ty.integer(word)),
            (ty, None) => self.define(ty, Expr::Unary(Unary::Not, value)),
        }
    }

    /// The bare operation, with no check on a divisor.
    pub fn binary(&mut self, op: Binary, a: Var, b: Var) -> Var {
        let from = self.ty(a);
        let ty = if op.compares() { Scalar::Bool } else { from };
        let words = (self.word_of(a), self.word_of(b));
        // A `usize` that overflows 32 bits is left to the device, whose own may be that narrow.
        let portable = |word: &u64| {
            !matches!(ty, Scalar::Usize | Scalar::Isize) || i32::try_from(*word as i64).is_ok_and(|small| small >= 0)
        };
        if let Some(word) = words.0.zip(words.1).and_then(|(a, b)| op.evaluate(from, a, b)).filter(portable) {
            return self.constant(ty, word);
        }
        match (op, from, words) {
            (Binary::Eq, ..) if a == b && !from.is_float() => self.truth(true),
            // A loop over an array or a slice checks its index against its own end.
            (Binary::Le, ..) if self.loop_ends.get(&b) == Some(&a) => self.truth(false),
            (Binary::Lt, Scalar::Usize, (_, Some(0))) => self.truth(false),
            // Slices and iterators add and subtract their starts, which would hide a plain index from the proofs.
            (Binary::Add | Binary::Sub, _, (_, Some(0))) if from.is_integer() => a,
            (Binary::Add, _, (Some(0), _)) if from.is_integer() => b,
            (Binary::Sub, ..)
                if from.is_integer()
                    && let Some(rest) = self.addend(a, b) =>
            {
                rest
            }
            (Binary::And, Scalar::Bool, (Some(1), _) | (_, Some(0)))
            | (Binary::Or, Scalar::Bool, (Some(0), _) | (_, Some(1))) => b,
            (Binary::And | Binary::Or, Scalar::Bool, (Some(_), _) | (_, Some(_))) => a,
            _ => self.define(ty, Expr::Binary(op, a, b)),
        }
    }

    /// What was added to `part` to make `sum`.
    fn addend(&self, sum: Var, part: Var) -> Option<Var> {
        let &Expr::Binary(Binary::Add, a, b) = self.definition(sum)? else { return None };
        [(a, b), (b, a)].into_iter().find_map(|(one, other)| (one == part).then_some(other))
    }

    pub fn cast(&mut self, value: Var, to: Scalar) -> Var {
        let from = self.ty(value);
        match self.word_of(value) {
            _ if from == to => value,
            Some(word) if from == Scalar::F64 && to == Scalar::F32 => self.constant(to, to.float(f64::from_bits(word))),
            Some(word) if !from.is_float() && to.is_integer() => self.integer(to, from.integer(word)),
            // Some plugins take a `bool` for the bits of the float.
            _ if from == Scalar::Bool && to.is_float() => {
                let number = self.cast(value, Scalar::U32);
                self.define(to, Expr::Cast(number))
            }
            _ => self.define(to, Expr::Cast(value)),
        }
    }

    pub fn select(&mut self, condition: Var, then: Var, otherwise: Var) -> Var {
        match self.word_of(condition) {
            Some(0) => otherwise,
            None if then != otherwise => self.define(self.ty(then), Expr::Select(condition, then, otherwise)),
            _ => then,
        }
    }

    pub fn exit<T>(&mut self, label: Label) -> Flow<T> {
        self.exits.insert(label);
        self.push(Stmt::Exit(label));
        Err(Stop::Diverged)
    }

    pub fn site(&mut self, check: Check) -> ir::Site {
        self.sites.push(Site { check, source: self.source.clone() });
        ir::Site(self.sites.len() as u32 - 1)
    }

    /// Faults with a message, if `condition` holds.
    pub fn fail_if(&mut self, condition: Var, pieces: &[impl ToString], values: &[Var]) -> Flow<()> {
        let types = values.iter().map(|&value| self.ty(value)).collect();
        self.check(
            condition,
            Check::Message { pieces: pieces.iter().map(ToString::to_string).collect(), types },
            values,
        )
    }

    /// Faults if `condition` holds.
    pub fn check(&mut self, condition: Var, check: Check, values: &[Var]) -> Flow<()> {
        let holds = self.word_of(condition);
        if holds == Some(0) {
            return Ok(());
        }
        let fail = Stmt::Fail { site: self.site(check), values: values.to_vec() };
        if holds.is_some() {
            self.push(fail);
            return Err(Stop::Diverged);
        }
        self.push(Stmt::If { condition, then: vec![fail], otherwise: Vec::new() });
        Ok(())
    }
}
