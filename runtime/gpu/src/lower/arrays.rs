//! Local arrays, in a work-item's private memory or in its share of a buffer.

use super::builder::intern;
use super::{Array, Binding, Lowering, Purpose};
use crate::code::{Address, Expr, Memory, Node, Scalar, Stmt, Storage};
use einkorn_ir::ArrayId;

impl Lowering<'_> {
    pub(super) fn item(&mut self, array: ArrayId, index: &Expr) -> Expr {
        let (holder, index) = (self.holder(self.kernel.arrays[array.index()].item), index.to(Scalar::U32));
        let Some(words) = self.spilled_words(array, &index, holder) else {
            return Expr::new(holder, Node::Item(intern(&mut self.arrays, Array::Local(array)), index));
        };
        Expr::from_words(holder, &mut words.into_iter().map(|at| self.read(at)))
    }

    pub(super) fn set_item(&mut self, array: ArrayId, index: &Expr, value: Expr) {
        let index = index.to(Scalar::U32);
        let Some(words) = self.spilled_words(array, &index, value.ty) else {
            let array = intern(&mut self.arrays, Array::Local(array));
            return self.push(Stmt::AssignItem(array, index, value));
        };
        words.into_iter().zip(value.words()).for_each(|(at, word)| self.push(Stmt::Store(at, word)));
    }

    /// The work-items of a group have each word side by side, so that their accesses coalesce.
    fn spilled_words(&mut self, array: ArrayId, index: &Expr, holder: Scalar) -> Option<Vec<Address>> {
        let (spill, size, cell) = (&self.analysis.spill, self.variant.group_size, Scalar::U32);
        let words = holder.size().div_ceil(4);
        let first = Expr::group_id() * spill.words + *spill.offsets.get(&array)? + index * words;
        let describe =
            |_: &Self| Memory { storage: Storage::Buffer, cell, written: true, atomic: false, unshared: true };
        let memory = self.memory(Purpose::Bound(Binding::Arrays), describe);
        let address =
            |word| Address { memory, cell, index: (&first + word) * size + Expr::local_id(), volatile: false };
        Some((0..words).map(address).collect())
    }
}
