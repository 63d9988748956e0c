//! Gathers a group's atomic updates of a small view on the chip, and applies them to the view once.

use super::Lowering;
use super::memory::ScalarPlace;
use crate::code::{Expr, Scalar};
use crate::plan::Word;
use einkorn_abi::Memory;
use einkorn_ir::Accumulation;

impl Lowering<'_> {
    pub(super) fn with_private_copies(&mut self, body: impl FnOnce(&mut Self)) {
        let private = (0..self.views.len()).filter(|&view| self.views[view].private);
        let private: Vec<_> = private.filter_map(|view| Some((view, self.analysis.accumulations[view]?))).collect();
        if private.is_empty() {
            return body(self);
        }
        for &(view, accumulation @ Accumulation { ty, .. }) in &private {
            self.views[view].memory = Memory::Scratch;
            self.each_scalar(view, ty, |this, place| {
                this.store(&place, ty, &this.literal(ty, accumulation.identity()))
            });
        }
        self.barrier();
        body(self);
        self.barrier();
        for &(view, accumulation @ Accumulation { op, ty, .. }) in &private {
            self.each_scalar(view, ty, |this, place| {
                let gathered = this.load(&place, ty, false);
                this.views[view].memory = Memory::Global;
                // This also skips the gaps of the layout, and the other fields of a struct.
                this.when(gathered.bits().differs(this.literal(ty, accumulation.identity()).bits()), |this| {
                    let offset = this.argument(Word::Offset(view), this.index_type(view));
                    let (element, bytes) = (place.element.to(offset.ty) + &offset, place.bytes.to(offset.ty));
                    this.atomic(op, &ScalarPlace { view, element, bytes }, ty, &[gathered]);
                });
            });
        }
    }

    /// Shares out among the group each place in the view's span that could hold a `ty`.
    fn each_scalar(&mut self, view: usize, ty: Scalar, visit: impl FnOnce(&mut Self, ScalarPlace)) {
        let per_element = self.kernel.views[view].element_size / ty.size();
        let end = self.argument(Word::Span(view), Scalar::U32) * per_element;
        self.count(&Expr::local_id(), &end, &Expr::u32(self.variant.group_size), |this, scalar| {
            visit(this, ScalarPlace { view, element: scalar / per_element, bytes: scalar % per_element * ty.size() });
        });
    }
}
