//! Finds the atomic views whose updates may be gathered in private copies and merged later.

use crate::{AtomicOp, Kernel, Scalar, Stmt};

/// The one commutative operation that a kernel applies to a view, without ever looking at what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Accumulation {
    /// `Add` (which stands for subtraction too), `Min`, `Max`, `And`, `Or` or `Xor`.
    pub op: AtomicOp,
    /// The type of every updated scalar.
    pub ty: Scalar,
}

impl Accumulation {
    /// The word that a private copy starts from. Merging it changes no bit, so that of a float sum is -0.
    pub fn identity(self) -> u64 {
        let ty = self.ty;
        match self.op {
            AtomicOp::Add if ty.is_float() => ty.float(-0.0),
            _ if ty.is_float() => ty.float(f64::NAN),
            AtomicOp::Min => ty.wrap(ty.bounds().1),
            AtomicOp::Max => ty.wrap(ty.bounds().0),
            AtomicOp::And => ty.wrap(-1),
            _ => 0,
        }
    }
}

impl Kernel {
    /// For each variable, whether a statement or a closure's result reads it.
    pub fn read_vars(&self) -> Vec<bool> {
        let mut read = vec![false; self.vars.len()];
        let mut closures: Vec<_> = self.closures().collect();
        for stmt in self.statements() {
            stmt.operands().into_iter().for_each(|var| read[var.index()] = true);
            if let Stmt::Nested { pattern, .. } = stmt {
                closures.extend(pattern.closures());
            }
        }
        closures.iter().flat_map(|closure| &closure.results).for_each(|var| read[var.index()] = true);
        read
    }

    /// For each view, its accumulation if it has one. That allows private copies only in a launch where no other
    /// atomic view shares its buffer.
    pub fn accumulations(&self) -> Vec<Option<Accumulation>> {
        use AtomicOp::{Add, And, Max, Min, Or, Sub, Xor};
        let (read, views) = (self.read_vars(), self.element_views());
        let mut found = vec![None; self.views.len()];
        for stmt in self.statements() {
            if let Stmt::Atomic { old, op, at, .. } = *stmt {
                let commutes = matches!(op, Add | Sub | Min | Max | And | Or | Xor) && !read[old.index()];
                let this = commutes.then(|| Accumulation { op: if op == Sub { Add } else { op }, ty: self.ty(old) });
                found[views[&at.element].index()].get_or_insert(this).take_if(|earlier| Some(*earlier) != this);
            }
        }
        found.into_iter().map(Option::flatten).collect()
    }
}
