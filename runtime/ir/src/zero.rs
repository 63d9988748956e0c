//! Makes each team start by zeroing views, as scratch needs.

use crate::rewrite::Writer;
use crate::{Access, Address, AtomicOp, Closure, ElementId, Expr, Kernel, Pattern, Scalar, Site, Steps, Stmt, ViewId};

/// A scalar that the kernel reads: its type, and its offset unless that is chosen at run time.
type Read = (Scalar, Option<u32>);

impl Kernel {
    /// Has each team store zeros to whatever it could read of the chosen views. The kernel runs over teams.
    #[doc(hidden)]
    pub fn zero_first(&mut self, is_chosen: impl Fn(usize) -> bool) {
        let views = self.element_views();
        let mut next_element = self.free_element();
        let mut found: Vec<(Option<Site>, Vec<Read>)> = vec![(None, Vec::new()); self.views.len()];
        for stmt in self.statements() {
            match *stmt {
                // The new accesses are in bounds, so any site will do.
                Stmt::Locate { view, site, .. } => found[view.index()].0 = Some(site),
                Stmt::Atomic { op: AtomicOp::Store, .. } => {}
                Stmt::Load { into: var, at } | Stmt::Atomic { old: var, at, .. } => {
                    found[views[&at.element].index()].1.push((self.ty(var), at.dynamic.is_none().then_some(at.offset)));
                }
                _ => {}
            }
        }
        let mut writer = Writer { vars: &mut self.vars, block: Vec::new() };
        for (view, (param, (site, mut reads))) in self.views.iter_mut().zip(found).enumerate() {
            let Some(site) = site.filter(|_| is_chosen(view) && !reads.is_empty()) else { continue };
            if param.access == Access::Read {
                param.access = Access::Write;
            }
            reads.sort_by_key(|&(ty, offset)| (offset, ty as u8));
            reads.dedup();
            // One sweep of the whole element serves every read.
            reads.truncate(if reads[0].1.is_none() { 1 } else { reads.len() });
            let (view, element) = (ViewId(view as u32), ElementId(next_element));
            next_element += 1;
            let indices = Vec::from_iter((0..param.rank).map(|_| writer.var(Scalar::Usize)));
            let body = writer.inner(|writer| {
                writer.block.push(Stmt::Locate { element, view, indices: indices.clone(), site });
                reads.iter().for_each(|&read| writer.store_zero(element, param.element_size, read));
            });
            if indices.is_empty() {
                writer.block.extend(body);
                continue;
            }
            let start = writer.define(Scalar::Usize, Expr::Const(0));
            let ranges = (0..param.rank).map(|axis| (start, writer.define(Scalar::Usize, Expr::Extent(view, axis))));
            let (ranges, closure) = (ranges.collect(), Closure { params: indices, body, results: Vec::new() });
            writer.block.push(Stmt::Nested { ranges, pattern: Pattern::For(closure).into(), results: Vec::new() });
        }
        let zeroing = writer.block;
        self.pattern.bodies_mut()[0].splice(0..0, zeroing);
        self.make_atomic(|_| false);
    }
}

impl Writer<'_> {
    fn store_zero(&mut self, element: ElementId, element_size: u32, (ty, offset): Read) {
        let value = self.define(ty, Expr::Const(0));
        if let Some(offset) = offset {
            return self.block.push(Stmt::Store { at: Address { element, offset, dynamic: None }, value });
        }
        let [first, last, step] =
            [0, element_size - ty.size(), ty.size()].map(|bytes| self.define(Scalar::Usize, Expr::Const(bytes.into())));
        let index = self.var(Scalar::Usize);
        let body = vec![Stmt::Store { at: Address { element, offset: 0, dynamic: Some(index) }, value }];
        self.block.push(Stmt::For { index, steps: Steps::Through { first, last, step, descending: false }, body });
    }
}
