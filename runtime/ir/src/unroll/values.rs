//! The variables of a kernel that is being written. Constants are computed, and a value in scope is never defined twice.

use crate::interpreter::arithmetic;
use crate::{Binary, Block, ElementId, Expr, Scalar, Stmt, Var, ViewId};
use std::collections::HashMap;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Value(Scalar, Expr),
    Element(ViewId, Vec<Var>),
    Load(Scalar, ElementId, u32, Option<Var>),
}

/// The block around the present one, and the number of keys that it had.
pub struct Scope(Block, usize);

#[derive(Default)]
pub struct Values {
    pub types: Vec<Scalar>,
    pub block: Block,
    constants: HashMap<Var, u64>,
    /// The integers that are another one plus a constant.
    offsets: HashMap<Var, (Var, i128)>,
    /// The number of the variable or the element for each key in scope, and those keys in order.
    known: HashMap<Key, u32>,
    keys: Vec<Key>,
}

impl Values {
    pub fn fresh(&mut self, ty: Scalar) -> Var {
        self.types.push(ty);
        Var(self.types.len() as u32 - 1)
    }

    /// A `usize` has 32 bits on some devices, so a larger one does not count.
    pub fn constant(&self, var: Var) -> Option<u64> {
        self.constants.get(&var).copied().filter(|&word| is_portable(self.types[var.index()], word))
    }

    pub fn open(&mut self) -> Scope {
        Scope(std::mem::take(&mut self.block), self.keys.len())
    }

    pub fn close(&mut self, Scope(outer, keys): Scope) -> Block {
        self.keys.drain(keys..).for_each(|key| _ = self.known.remove(&key));
        std::mem::replace(&mut self.block, outer)
    }

    /// Ends a scope by making it part of the one around it.
    pub fn dissolve(&mut self, Scope(outer, _): Scope) {
        let inner = std::mem::replace(&mut self.block, outer);
        self.block.extend(inner);
    }

    /// The number that a key has. If it has none, it gets `new`.
    pub fn recall_or_note(&mut self, key: Key, new: u32) -> Option<u32> {
        let earlier = self.known.get(&key).copied();
        if earlier.is_none() {
            self.known.insert(key.clone(), new);
            self.keys.push(key);
        }
        earlier
    }

    pub fn of(&mut self, ty: Scalar, expr: Expr) -> Var {
        if let Some(word) = self.fold(ty, &expr) {
            return self.define(ty, Expr::Const(word));
        }
        match expr {
            Expr::Cast(a) if self.types[a.index()] == ty => a,
            Expr::Select(condition, a, b) if let Some(holds) = self.constant(condition) => [b, a][holds as usize],
            _ if let Some((base, offset)) = self.as_offset(ty, &expr) => self.offset(ty, base, offset),
            _ => self.define(ty, expr),
        }
    }

    fn define(&mut self, ty: Scalar, expr: Expr) -> Var {
        let is_pure = !matches!(expr, Expr::Get(_) | Expr::Item(..));
        let new = self.types.len() as u32;
        if let Some(earlier) = is_pure.then(|| self.recall_or_note(Key::Value(ty, expr.clone()), new)).flatten() {
            return Var(earlier);
        }
        let var = self.fresh(ty);
        if let Expr::Const(word) = expr {
            self.constants.insert(var, word);
        }
        self.block.push(Stmt::Let(var, expr));
        var
    }

    fn fold(&self, ty: Scalar, expr: &Expr) -> Option<u64> {
        let from = self.types[expr.operands().first()?.index()];
        let word = match *expr {
            Expr::Cast(a) => arithmetic::cast(from, ty, self.constant(a)?),
            Expr::Bitcast(a) => self.constant(a)?,
            // These depend on the width of a `usize`.
            Expr::Unary(..) | Expr::Binary(Binary::Shl | Binary::Shr, ..) if is_size(from) => return None,
            Expr::Unary(op, a) => arithmetic::unary(op, from, self.constant(a)?).ok()?,
            // Which of two zeros is less is left to the backend.
            Expr::Binary(Binary::Min | Binary::Max, ..) if from.is_float() => return None,
            Expr::Binary(op, a, b) => arithmetic::binary(op, from, self.constant(a)?, self.constant(b)?).ok()?,
            _ => return None,
        };
        is_portable(ty, word).then_some(word)
    }

    fn as_offset(&self, ty: Scalar, expr: &Expr) -> Option<(Var, i128)> {
        let of = |var| self.constant(var).map(|word| ty.integer(word)).filter(|_| ty.is_integer());
        let (var, added) = match *expr {
            Expr::Binary(Binary::Add, a, b) => of(b).map(|b| (a, b)).or(of(a).map(|a| (b, a)))?,
            Expr::Binary(Binary::Sub, a, b) => (a, -of(b)?),
            _ => return None,
        };
        let (base, offset) = self.offsets.get(&var).copied().unwrap_or((var, 0));
        Some((base, offset + added)).filter(|(_, offset)| offset.abs() <= ty.bounds().1.min(i32::MAX.into()))
    }

    fn offset(&mut self, ty: Scalar, base: Var, offset: i128) -> Var {
        if offset == 0 {
            return base;
        }
        let distance = self.define(ty, Expr::Const(offset.unsigned_abs() as u64));
        let var = self.define(ty, Expr::Binary(if offset < 0 { Binary::Sub } else { Binary::Add }, base, distance));
        self.offsets.insert(var, (base, offset));
        var
    }
}

fn is_size(ty: Scalar) -> bool {
    matches!(ty, Scalar::Usize | Scalar::Isize)
}

fn is_portable(ty: Scalar, word: u64) -> bool {
    let (least, greatest) = if ty.is_signed() { Scalar::I32 } else { Scalar::U32 }.bounds();
    !is_size(ty) || (least..=greatest).contains(&ty.integer(word))
}
