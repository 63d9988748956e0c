//! Removes computations and loads whose values nothing needs.

use crate::{Block, Expr, Kernel, Stmt};

impl Kernel {
    /// Drops dead statements. Bounds checks stay, even where the load after one goes.
    #[doc(hidden)]
    pub fn prune(&mut self) {
        let mut roots: Vec<_> = self.closures().flat_map(|closure| closure.results.clone()).collect();
        for stmt in self.statements() {
            match stmt {
                Stmt::Let(..) | Stmt::Set { .. } | Stmt::SetItem { .. } => {}
                Stmt::Nested { pattern, .. } => {
                    roots.extend(pattern.closures().flat_map(|closure| &closure.results));
                    roots.extend(stmt.operands());
                }
                _ => roots.extend(stmt.operands()),
            }
        }
        let live = self.sources_of(roots);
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
        self.bodies_mut().0.into_iter().for_each(|block| retain(block, &keep));
    }
}

fn retain(block: &mut Block, keep: &impl Fn(&Stmt) -> bool) {
    block.retain(keep);
    block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| retain(inner, keep));
}
