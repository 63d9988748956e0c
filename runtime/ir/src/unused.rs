//! Removes the views whose elements a kernel never reaches, so that a device need not bind them.

use crate::rewrite::each_statement;
use crate::{Expr, Kernel, Scalar, Stmt, ViewId};

impl Kernel {
    /// For each view, whether any statement locates an element of it.
    #[doc(hidden)]
    pub fn indexed_views(&self) -> Vec<bool> {
        let mut is_indexed = vec![false; self.views.len()];
        self.element_views().values().for_each(|view| is_indexed[view.index()] = true);
        is_indexed
    }

    /// Keeps only the [indexed](Self::indexed_views) views, in their order. Each extent that the kernel reads of another
    /// becomes a further parameter. Gives the old position and the axis behind each of those.
    #[doc(hidden)]
    pub fn drop_unindexed_views(&mut self) -> Vec<(ViewId, u8)> {
        let (mut kept, mut extents) = (Vec::new(), Vec::new());
        let renumber = |(&view, is_indexed): (_, bool)| {
            is_indexed.then(|| {
                kept.push(view);
                ViewId(kept.len() as u32 - 1)
            })
        };
        let positions = Vec::from_iter(self.views.iter().zip(self.indexed_views()).map(renumber));
        let first_param = self.params.len();
        let mut extent = |view: ViewId, axis| {
            if let Some(view) = positions[view.index()] {
                return Expr::Extent(view, axis);
            }
            let at = extents.iter().position(|&known| known == (view, axis)).unwrap_or(extents.len());
            extents.extend((at == extents.len()).then_some((view, axis)));
            Expr::Param((first_param + at) as u32)
        };
        for body in self.bodies_mut().0 {
            each_statement(body, &mut |stmt| match stmt {
                Stmt::Locate { view, .. } => *view = positions[view.index()].expect("it is indexed here"),
                &mut Stmt::Let(var, Expr::Extent(view, axis)) => *stmt = Stmt::Let(var, extent(view, axis)),
                _ => {}
            });
        }
        self.params.resize(first_param + extents.len(), Scalar::Usize);
        self.views = kept;
        extents
    }
}
