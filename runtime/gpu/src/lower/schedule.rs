//! Puts a run of loads ahead of the arithmetic on what they give.
//!
//! A device's compiler does so itself, but not past a bounds check. A sum of checked loads would wait for each in turn.

use einkorn_ir::{Expr, Kernel, Stmt};
use std::collections::HashSet;

/// More values than this would not stay in registers.
const MAX_LOADS: usize = 32;

/// The positions of a block's statements, in the order in which to lower them.
pub fn loads_first(kernel: &Kernel, block: &[Stmt]) -> Vec<usize> {
    let (mut order, mut delayed, mut loaded, mut unready) = (Vec::new(), Vec::new(), HashSet::new(), HashSet::new());
    for (position, stmt) in block.iter().enumerate() {
        let is_unready = stmt.contains(|inner| inner.operands().iter().any(|var| unready.contains(var)));
        if let Stmt::Let(var, expr) = stmt
            && kernel.ty(*var).is_float()
            && !matches!(expr, Expr::Get(_) | Expr::Item(..))
            && (is_unready || expr.operands().iter().any(|var| loaded.contains(var)))
        {
            unready.insert(*var);
            delayed.push(position);
            continue;
        }
        let only_reads = !stmt.contains(|inner| {
            !matches!(
                inner,
                Stmt::Let(..)
                    | Stmt::Locate { .. }
                    | Stmt::Load { .. }
                    | Stmt::If { .. }
                    | Stmt::Fail { .. }
                    | Stmt::Declare(_)
                    | Stmt::Set { .. }
            )
        });
        if is_unready || !only_reads || loaded.len() >= MAX_LOADS {
            order.append(&mut delayed);
            _ = (loaded.clear(), unready.clear());
        }
        loaded.extend(if let Stmt::Load { into, .. } = *stmt { Some(into) } else { None });
        order.push(position);
    }
    order.append(&mut delayed);
    order
}
