//! Finds the view whose layout should order a range's dimensions.

use crate::policy::MAX_DIMENSIONS;
use einkorn_ir::{Access, Kernel, Stmt};

/// Picks the access that uses the most dimensions of the range, and among those one to a written view.
pub(super) fn guide(kernel: &Kernel) -> Option<(usize, [Option<usize>; MAX_DIMENSIONS])> {
    let rank = Some(kernel.domain.rank()).filter(|&rank| rank > 1)?;
    let mut feeds = vec![0_u8; kernel.vars.len()];
    for closure in kernel.pattern.indexed_closures() {
        (0..rank).for_each(|axis| feeds[closure.params[axis].index()] = 1 << axis);
    }
    let mut accesses = Vec::new();
    for stmt in kernel.statements() {
        match stmt {
            Stmt::Let(var, _) | Stmt::Set { target: var, .. } => {
                feeds[var.index()] |= stmt.operands().iter().fold(0, |axes, operand| axes | feeds[operand.index()]);
            }
            Stmt::Locate { view, indices, .. } => {
                let positions =
                    std::array::from_fn(|axis| indices.iter().position(|index| feeds[index.index()] == 1 << axis));
                accesses.push((view.index(), positions));
            }
            _ => {}
        }
    }
    let merit = |(view, positions): &(usize, [Option<usize>; MAX_DIMENSIONS])| {
        (positions.iter().flatten().count(), kernel.views[*view].access != Access::Read)
    };
    accesses.into_iter().rev().max_by_key(merit)
}
