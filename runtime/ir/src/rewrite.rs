//! What the passes that add statements to a kernel share.

use crate::{Block, Expr, Kernel, Scalar, Stmt, Var};

impl Kernel {
    /// The setup, and the body of each closure at the top level.
    pub(crate) fn bodies_mut(&mut self) -> (Vec<&mut Block>, &mut Vec<Scalar>) {
        let sink = self.sink.as_mut().map(|sink| &mut sink.body);
        (self.pattern.bodies_mut().into_iter().chain(sink).chain([&mut self.setup]).collect(), &mut self.vars)
    }
}

/// New statements, and the kernel's table of variables.
pub(crate) struct Writer<'a> {
    pub vars: &'a mut Vec<Scalar>,
    pub block: Block,
}

impl Writer<'_> {
    pub fn ty(&self, var: Var) -> Scalar {
        self.vars[var.index()]
    }

    pub fn var(&mut self, ty: Scalar) -> Var {
        self.vars.push(ty);
        Var(self.vars.len() as u32 - 1)
    }

    pub fn define(&mut self, ty: Scalar, expr: Expr) -> Var {
        let var = self.var(ty);
        self.block.push(Stmt::Let(var, expr));
        var
    }

    /// Gives the statements that `write` adds as a block of their own.
    pub fn inner(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        write(self);
        std::mem::replace(&mut self.block, outer)
    }
}
