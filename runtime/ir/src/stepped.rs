//! Makes a kernel's index go up in steps, though the range of a launch always goes up by 1.

use crate::rewrite::Writer;
use crate::{Binary, Closure, Expr, Kernel, Pattern, Stmt, Var};

impl Kernel {
    /// Appends two parameters of the index's type for each dimension: `first`, and then `step`. Where the launch gives the
    /// coordinate `k`, the closures get `first + step * (k - first)`. The kernel runs over a range.
    #[doc(hidden)]
    pub fn step_index(&mut self) {
        let ty = self.index_type();
        let mut writer = Writer { vars: &mut self.vars, block: std::mem::take(&mut self.setup) };
        let mut param = || {
            self.params.push(ty);
            writer.define(ty, Expr::Param(self.params.len() as u32 - 1))
        };
        let dimensions = Vec::from_iter((0..self.domain.rank()).map(|_| (param(), param())));
        let mut step = |closure: &mut Closure| writer.step(closure, &dimensions);
        match &mut self.pattern {
            Pattern::For(map) | Pattern::Reduce { map, .. } | Pattern::OrderedReduce { map, .. } => step(map),
            Pattern::Scan { map, apply, .. } => [map, apply].into_iter().for_each(step),
        }
        self.setup = writer.block;
    }
}

impl Writer<'_> {
    /// The closure gets new parameters, and its old ones are computed from them.
    fn step(&mut self, closure: &mut Closure, dimensions: &[(Var, Var)]) {
        let head = self.inner(|writer| {
            for (param, &(first, step)) in closure.params.iter_mut().zip(dimensions) {
                let ty = writer.ty(*param);
                let index = std::mem::replace(param, writer.var(ty));
                let taken = writer.define(ty, Expr::Binary(Binary::Sub, *param, first));
                let distance = writer.define(ty, Expr::Binary(Binary::Mul, taken, step));
                writer.block.push(Stmt::Let(index, Expr::Binary(Binary::Add, first, distance)));
            }
        });
        closure.body.splice(0..0, head);
    }
}
