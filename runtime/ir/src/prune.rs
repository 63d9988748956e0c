//! Removes computations and loads whose values nothing needs.

use crate::{Expr, Kernel, Stmt};

impl Kernel {
    /// Drops dead statements. Bounds checks stay, even where the load after one goes.
    #[doc(hidden)]
    pub fn prune(&mut self) {
        let live = self.needed_by(|_| true);
        let mut live_arrays = vec![false; self.arrays.len()];
        for stmt in self.statements() {
            if let Stmt::Let(var, Expr::Item(array, _)) = stmt {
                live_arrays[array.index()] |= live[var.index()];
            }
        }
        let keep = |stmt: &Stmt| match stmt {
            Stmt::Let(var, _) | Stmt::Declare(var) | Stmt::Set { target: var, .. } | Stmt::Load { into: var, .. } => {
                live[var.index()]
            }
            Stmt::SetItem { array, .. } => live_arrays[array.index()],
            _ => true,
        };
        self.rewrite(|writer, stmt| writer.block.extend(keep(&stmt).then_some(stmt)));
    }

    /// Marks the variables that flow into a result, or into a statement with an effect that `counts`.
    pub(crate) fn needed_by(&self, counts: impl Fn(&Stmt) -> bool) -> Vec<bool> {
        let mut roots: Vec<_> = self.closures().flat_map(|closure| closure.results.clone()).collect();
        for stmt in self.statements().into_iter().filter(|stmt| counts(stmt)) {
            match stmt {
                Stmt::Let(..) | Stmt::Set { .. } | Stmt::SetItem { .. } => {}
                Stmt::Nested { pattern, .. } => {
                    roots.extend(pattern.closures().flat_map(|closure| &closure.results));
                    roots.extend(stmt.operands());
                }
                _ => roots.extend(stmt.operands()),
            }
        }
        self.sources_of(roots)
    }
}
