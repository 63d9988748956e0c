//! What the passes that add statements to a kernel share.

use crate::{Binary, Block, Expr, Kernel, Scalar, Stmt, Var};

impl Kernel {
    /// The setup, and the body of each closure at the top level.
    pub(crate) fn bodies_mut(&mut self) -> (Vec<&mut Block>, &mut Vec<Scalar>) {
        let sink = self.sink.as_mut().map(|sink| &mut sink.body);
        (self.pattern.bodies_mut().into_iter().chain(sink).chain([&mut self.setup]).collect(), &mut self.vars)
    }

    /// As [`Writer::rewrite`], for the whole kernel.
    pub(crate) fn rewrite(&mut self, mut replace: impl FnMut(&mut Writer, Stmt)) {
        let (bodies, vars) = self.bodies_mut();
        let mut writer = Writer { vars, block: Vec::new() };
        bodies.into_iter().for_each(|body| writer.rewrite(body, &mut |writer, stmt| replace(writer, stmt)));
    }

    /// A number that no element has, nor any after it.
    pub(crate) fn free_element(&self) -> u32 {
        self.element_views().keys().map(|element| element.0 + 1).max().unwrap_or(0)
    }
}

/// Visits each statement, and then those that are inside it by then.
pub(crate) fn each_statement(block: &mut Block, visit: &mut impl FnMut(&mut Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks_mut().into_iter().for_each(|inner| each_statement(inner, visit));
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

    pub fn constant(&mut self, ty: Scalar, word: u64) -> Var {
        self.define(ty, Expr::Const(word))
    }

    pub fn binary(&mut self, op: Binary, a: Var, b: Var) -> Var {
        self.define(if op.compares() { Scalar::Bool } else { self.ty(a) }, Expr::Binary(op, a, b))
    }

    pub fn cast(&mut self, value: Var, to: Scalar) -> Var {
        if self.ty(value) == to { value } else { self.define(to, Expr::Cast(value)) }
    }

    pub fn select(&mut self, condition: Var, then: Var, otherwise: Var) -> Var {
        self.define(self.ty(then), Expr::Select(condition, then, otherwise))
    }

    pub fn when(&mut self, condition: Var, write: impl FnOnce(&mut Self)) {
        let then = self.inner(write);
        self.block.push(Stmt::If { condition, then, otherwise: Vec::new() });
    }

    /// Has `replace` write what stands for each statement of a block, at every depth. Inner blocks come first.
    pub fn rewrite(&mut self, block: &mut Block, replace: &mut impl FnMut(&mut Self, Stmt)) {
        *block = self.inner(|writer| {
            for mut stmt in std::mem::take(block) {
                stmt.blocks_mut().into_iter().for_each(|inner| writer.rewrite(inner, replace));
                replace(writer, stmt);
            }
        });
    }

    /// Gives the statements that `write` adds as a block of their own.
    pub fn inner(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        write(self);
        std::mem::replace(&mut self.block, outer)
    }
}
