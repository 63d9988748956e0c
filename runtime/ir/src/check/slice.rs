//! Takes out of a trial whatever does not decide an index, a branch or a fault. Most trials then need few of the views.

use crate::{Access, AtomicOp, Binary, Closure, Expr, Kernel, Pattern, Scalar, Stmt};
use std::collections::HashSet;

impl Kernel {
    /// Removes the atomic views from `first` on. Each of their operations finds 0.
    pub(super) fn drop_views_from(&mut self, first: usize) {
        let views = self.element_views();
        self.rewrite(|writer, stmt| match stmt {
            Stmt::Locate { view, .. } if view.index() >= first => {}
            Stmt::Let(var, Expr::Extent(view, _)) if view.index() >= first => {
                writer.block.push(Stmt::Let(var, Expr::Const(0)))
            }
            Stmt::Atomic { old, at, .. } if views[&at.element].index() >= first => {
                writer.block.push(Stmt::Let(old, Expr::Const(0)))
            }
            other => writer.block.push(other),
        });
        self.views.truncate(first);
    }

    /// The views from `first_shadow` on keep their writes. Another does only if something that stays reads it.
    pub(super) fn slice(&mut self, first_shadow: usize, keeps_reducer: bool) {
        if self.pattern.is_reduction() && !keeps_reducer {
            self.pattern = Pattern::For(Closure { results: Vec::new(), ..self.pattern.map().clone() });
        }
        let views = self.element_views();
        let written = |stmt: &Stmt| match stmt {
            Stmt::Atomic { op: AtomicOp::Load, .. } => None,
            Stmt::Store { at, .. } | Stmt::Atomic { at, .. } => Some(views[&at.element].index()),
            _ => None,
        };
        let mut is_needed = Vec::from_iter((0..self.views.len()).map(|view| view >= first_shadow));
        let live = loop {
            let (live, before) =
                (self.needed_by(|stmt| written(stmt).is_none_or(|view| is_needed[view])), is_needed.clone());
            for stmt in self.statements() {
                if let Stmt::Load { into: var, at } | Stmt::Atomic { old: var, at, .. } = stmt {
                    is_needed[views[&at.element].index()] |= live[var.index()];
                }
            }
            // Atomic views may overlap.
            let atomic = Vec::from_iter((0..first_shadow).filter(|&view| self.views[view].access == Access::Atomic));
            if atomic.iter().any(|&view| is_needed[view]) {
                atomic.into_iter().for_each(|view| is_needed[view] = true);
            }
            if is_needed == before {
                break live;
            }
        };
        self.rewrite(|writer, stmt| {
            let is_dead = matches!(stmt, Stmt::Atomic { op: AtomicOp::Load, old, .. } if !live[old.index()]);
            writer.block.extend((!is_dead && written(&stmt).is_none_or(|view| is_needed[view])).then_some(stmt));
        });
        self.prune();
        self.drop_unused_elements();
    }

    /// Their bounds checks stay, as one may be all that ends a loop.
    fn drop_unused_elements(&mut self) {
        let used = HashSet::<_>::from_iter(self.statements().into_iter().filter_map(|stmt| match stmt {
            Stmt::Load { at, .. } | Stmt::Store { at, .. } | Stmt::Atomic { at, .. } => Some(at.element),
            _ => None,
        }));
        self.rewrite(|writer, stmt| match stmt {
            Stmt::Locate { element, view, indices, site } if !used.contains(&element) => {
                for (axis, &index) in (0..).zip(&indices) {
                    let extent = writer.define(Scalar::Usize, Expr::Extent(view, axis));
                    let is_outside = writer.binary(Binary::Le, extent, index);
                    writer.when(is_outside, |writer| writer.block.push(Stmt::Fail { site, values: indices.clone() }));
                }
            }
            other => writer.block.push(other),
        });
    }
}
