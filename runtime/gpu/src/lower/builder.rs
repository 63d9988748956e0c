//! Appends statements. An expression reads its variables where it is used, so one that must last is first `held`.

use super::Lowering;
use crate::code::{Block, Expr, Node, Scalar, Stmt, Var};
use crate::plan::Word;

impl Lowering<'_> {
    pub(super) fn push(&mut self, stmt: Stmt) {
        self.block.push(stmt);
    }

    /// A new variable, which `define` gives its value.
    pub(super) fn produce(&mut self, ty: Scalar, define: impl FnOnce(Var) -> Stmt) -> Expr {
        self.vars.push(ty);
        let var = Var(self.vars.len() as u32 - 1);
        self.push(define(var));
        Expr::new(ty, Node::Var(var))
    }

    pub(super) fn variable(&mut self, initial: &Expr) -> Expr {
        self.produce(initial.ty, |var| Stmt::Assign(var, initial.clone()))
    }

    pub(super) fn variables(&mut self, initial: &[Expr]) -> Vec<Expr> {
        initial.iter().map(|value| self.variable(value)).collect()
    }

    /// The present value of an expression.
    pub(super) fn held(&mut self, value: Expr) -> Expr {
        if value.word().is_some() { value } else { self.variable(&value) }
    }

    pub(super) fn assign(&mut self, variable: &Expr, value: Expr) {
        let Node::Var(var) = *variable.node else { unreachable!("only a variable is assigned to") };
        self.push(Stmt::Assign(var, value));
    }

    /// The values must not read the variables, except each its own.
    pub(super) fn assign_all(&mut self, variables: &[Expr], values: &[Expr]) {
        variables.iter().zip(values).for_each(|(variable, value)| self.assign(variable, value.clone()));
    }

    /// A launch's argument, as a `U32` or a `U64`.
    pub(super) fn argument(&mut self, word: Word, ty: Scalar) -> Expr {
        let position = word.position(self.kernel);
        if let Some(&(_, value)) = self.variant.baked.iter().find(|(baked, _)| *baked == position) {
            return Expr::constant(ty, value);
        }
        Expr::new(ty, Node::Param(intern(&mut self.words, position)))
    }

    pub(super) fn inner(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.block);
        build(self);
        std::mem::replace(&mut self.block, outer)
    }

    pub(super) fn branch(&mut self, condition: Expr, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        match condition.word() {
            Some(0) => otherwise(self),
            Some(_) => then(self),
            None => {
                let (then, otherwise) = (self.inner(then), self.inner(otherwise));
                if !then.is_empty() || !otherwise.is_empty() {
                    self.push(Stmt::If(condition, then, otherwise));
                }
            }
        }
    }

    pub(super) fn when(&mut self, condition: Expr, then: impl FnOnce(&mut Self)) {
        self.branch(condition, then, |_| ());
    }

    pub(super) fn exit_if(&mut self, condition: Expr, label: u32) {
        self.when(condition, |this| this.push(Stmt::Exit(label)));
    }

    /// `build` gets the label that leaves it.
    pub(super) fn labelled(&mut self, build: impl FnOnce(&mut Self, u32)) {
        let label = self.next_label;
        self.next_label += 1;
        let body = self.inner(|this| build(this, label));
        if body.iter().any(|stmt| stmt.contains(&|stmt| matches!(stmt, Stmt::Exit(to) if *to == label))) {
            self.push(Stmt::Block(label, body));
        } else {
            self.block.extend(body);
        }
    }

    pub(super) fn repeat(&mut self, body: impl FnOnce(&mut Self, u32)) {
        self.labelled(|this, done| {
            let body = this.inner(|this| body(this, done));
            this.push(Stmt::Loop(body));
        });
    }

    /// A loop over `start..end`. Adding `step` must not overflow.
    pub(super) fn count(&mut self, start: &Expr, end: &Expr, step: &Expr, body: impl FnOnce(&mut Self, &Expr)) {
        let index = self.variable(start);
        self.repeat(|this, done| {
            this.exit_if(end.at_most(&index), done);
            body(this, &index);
            this.assign(&index, &index + step);
        });
    }
}

/// The position of `item`, which is added if it is new.
pub(super) fn intern<T: PartialEq>(items: &mut Vec<T>, item: T) -> u32 {
    items.iter().position(|other| *other == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    }) as u32
}
