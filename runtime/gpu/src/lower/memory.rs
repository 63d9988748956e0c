//! Views as memories, and loads and stores as accesses to their cells.

use super::{Binding, Lowering, Purpose};
use crate::code::{Address, AtomicOp, Expr, Memory, Scalar, Stmt, Storage};
use crate::plan::Word;
use einkorn_abi::Memory as Home;
use einkorn_ir::{self as ir, Access, Domain, Site};

/// A scalar in a view.
pub(super) struct ScalarPlace {
    pub view: usize,
    pub element: Expr,
    /// From the start of the element.
    pub bytes: Expr,
}

/// A value that is smaller than its cell.
pub(super) struct Field {
    pub shift: Expr,
    /// Of the value's bits, before the shift.
    pub mask: Expr,
}

impl Field {
    pub fn extract(&self, cell: &Expr) -> Expr {
        (cell >> &self.shift) & &self.mask
    }

    pub fn hole(&self) -> Expr {
        (&self.mask << &self.shift).inverted()
    }

    pub fn place(&self, bits: &Expr) -> Expr {
        bits.to(self.mask.ty) << &self.shift
    }
}

impl Lowering<'_> {
    pub(super) fn memory(&mut self, purpose: Purpose, describe: impl FnOnce(&Self) -> Memory) -> u32 {
        self.memories.iter().position(|(other, _)| *other == purpose).unwrap_or_else(|| {
            self.memories.push((purpose, describe(self)));
            self.memories.len() - 1
        }) as u32
    }

    /// A word of one of the lowering's own buffers.
    pub(super) fn control_word(&mut self, binding: Binding, index: Expr) -> Address {
        let (cell, atomic) = (Scalar::U32, binding == Binding::Records);
        let memory = self.memory(Purpose::Bound(binding), |_| Memory {
            storage: Storage::Buffer,
            cell,
            written: true,
            atomic,
            unshared: false,
        });
        Address { memory, cell, index, volatile: self.target.warps }
    }

    pub(super) fn read(&mut self, at: Address) -> Expr {
        self.produce(self.holder(at.cell), |var| Stmt::Load(var, at))
    }

    /// Whether another work-item might write an element while this one reads it.
    pub(super) fn may_race(&self, view: usize) -> bool {
        let is_own = self.analysis.usage[view].exclusive && self.kernel.domain != Domain::Teams;
        self.kernel.views[view].access != Access::Read && !is_own
    }

    pub(super) fn index_type(&self, view: usize) -> Scalar {
        if self.views[view].narrow { Scalar::U32 } else { self.holder(Scalar::Usize) }
    }

    pub(super) fn extent(&mut self, view: usize, axis: usize) -> Expr {
        self.argument(Word::Extent(view, axis), self.index_type(view)).to(self.holder(Scalar::Usize))
    }

    /// Checks the indices unless they are proved, and gives the element's position in its memory.
    pub(super) fn locate(&mut self, view: usize, indices: &[Expr], site: Site) -> Expr {
        let (facts, mut ty, mut indices) = (self.views[view], self.index_type(view), indices.to_vec());
        let outside = indices.iter().enumerate().filter(|_| !facts.in_bounds);
        let outside = outside.map(|(axis, index)| self.extent(view, axis).at_most(index));
        match (outside.reduce(|any, outside| any | outside), self.faults.missed.clone()) {
            (None, _) => {}
            (Some(outside), None) => self.when(outside, |this| this.fail(site, &indices)),
            (Some(outside), Some(missed)) => {
                let outside = self.held(outside);
                self.assign(&missed, &missed | &outside);
                indices.iter_mut().for_each(|index| *index = outside.inverted().select(index, 0));
            }
        }
        // Narrowing an index of stride 1 would hide from the compiler how a loop steps through it, and that a stencil's
        // neighbours lie at constant offsets. It still pays for a lone access with several indices.
        let is_stencil = facts.memory == Home::Global && self.analysis.usage[view].is_stencil();
        let keeps_width = !self.target.typed_memory && (indices.len() == 1 || is_stencil);
        let wide = (0..indices.len())
            .find(|&axis| keeps_width && self.argument(Word::Stride(view, axis), ty).word() == Some(1));
        if let (Some(_), [index]) = (wide, &indices[..]) {
            ty = index.ty;
        }
        let mut position = match facts.memory {
            Home::Global => self.argument(Word::Offset(view), ty),
            Home::Scratch => Expr::constant(ty, 0),
            Home::LargeScratch => Expr::group_id().to(ty) * self.argument(Word::Span(view), ty),
        };
        for (axis, index) in indices.iter().enumerate().filter(|&(axis, _)| Some(axis) != wide) {
            position = position + index.to(ty) * self.argument(Word::Stride(view, axis), ty);
        }
        self.held(wide.map_or(position.clone(), |axis| position.to(indices[axis].ty) + &indices[axis]))
    }

    pub(super) fn place(&self, at: &ir::Address) -> ScalarPlace {
        let element = self.elements[&at.element].clone();
        let dynamic = at.dynamic.map_or(Expr::constant(element.ty, 0), |bytes| self.get(bytes).to(element.ty));
        ScalarPlace { view: self.analysis.element_views[&at.element].index(), bytes: dynamic + at.offset, element }
    }

    pub(super) fn is_empty(&self, place: &ScalarPlace) -> bool {
        self.views[place.view].empty
    }

    fn describe_view(&self, binding: usize) -> Memory {
        let sharing = || (0..self.kernel.views.len()).filter(|&view| self.views[view].binding == binding);
        let types: Vec<_> = sharing().flat_map(|view| self.analysis.usage[view].types.clone()).collect();
        let atomics: Vec<_> = sharing().flat_map(|view| self.analysis.usage[view].atomics.clone()).collect();
        let written = sharing().any(|view| self.kernel.views[view].access != Access::Read);
        let adds_natively = |&(op, ty): &(AtomicOp, Scalar)| match op {
            AtomicOp::Add | AtomicOp::Sub => self.is_native(op, ty, binding),
            AtomicOp::Load | AtomicOp::Store => {
                atomics.iter().any(|(op, _)| matches!(op, AtomicOp::Add | AtomicOp::Sub))
            }
            _ => false,
        };
        let first = self.holder(types[0]);
        let cell = if types.iter().all(|&ty| ty.size() >= 4 && self.holder(ty) == first) {
            // A float cell has no compare-and-swap, and cannot be loaded as an atomic unless it is added to.
            let bits_needed = if atomics.is_empty() {
                sharing().any(|view| self.may_race(view))
            } else {
                !atomics.iter().all(adds_natively)
            };
            if first.is_float() && bits_needed { first.unsigned() } else { first }
        } else if types.iter().all(|ty| ty.size() == 8) || atomics.iter().any(|(_, ty)| ty.size() == 8) {
            Scalar::U64
        } else {
            Scalar::U32
        };
        let facts = self.views[binding];
        let storage = if facts.memory == Home::Scratch { Storage::Shared(facts.capacity) } else { Storage::Buffer };
        // Across a barrier, a team's work-items do share what they write.
        let unshared = atomics.is_empty() && !(written && self.kernel.domain == Domain::Teams);
        Memory { storage, cell, written, atomic: false, unshared }
    }

    fn view_memory(&mut self, view: usize) -> u32 {
        let facts = self.views[view];
        let purpose = match facts.memory {
            Home::Global => Purpose::Bound(Binding::View(facts.binding)),
            Home::Scratch => Purpose::Scratch(view),
            Home::LargeScratch => Purpose::Bound(Binding::LargeScratch(view)),
        };
        self.memory(purpose, |this| this.describe_view(facts.binding))
    }

    /// The first cell that holds a `ty`, and where in the cell it is if it does not fill it. `free` is the cell to
    /// use where the target leaves the choice.
    pub(super) fn cell_of(&mut self, place: &ScalarPlace, ty: Scalar, free: Scalar) -> (Address, Option<Field>) {
        let memory = self.view_memory(place.view);
        let cell = if self.target.typed_memory { self.memories[memory as usize].1.cell } else { free };
        let unit = ty.size().min(cell.size());
        let index = &place.element * (self.kernel.views[place.view].element_size / unit) + &place.bytes / unit;
        let parts = cell.size() / unit;
        if parts == 1 {
            return (Address { memory, cell, index, volatile: false }, None);
        }
        let index = self.held(index);
        let shift = self.held((&index % parts).to(Scalar::U32) * ty.bits());
        let field = Field { shift, mask: Expr::constant(cell, ty.unsigned().wrap(-1)) };
        (Address { memory, cell, index: index / parts, volatile: false }, Some(field))
    }

    pub(super) fn mark_atomic(&mut self, at: &Address) {
        self.memories[at.memory as usize].1.atomic = true;
    }

    fn plain_cell(&self, ty: Scalar) -> Scalar {
        if ty.size() < 4 { ty.unsigned() } else { self.holder(ty) }
    }

    pub(super) fn load(&mut self, place: &ScalarPlace, ty: Scalar, volatile: bool) -> Expr {
        if self.is_empty(place) {
            return self.literal(ty, 0);
        }
        let (at, field) = self.cell_of(place, ty, self.plain_cell(ty));
        let cells = (0..ty.size().div_ceil(at.cell.size()))
            .map(|part| self.read(Address { index: &at.index + part, volatile, ..at.clone() }));
        let value = match (&cells.collect::<Vec<_>>()[..], field) {
            ([cell], Some(field)) => self.decoded(ty, &field.extract(cell)),
            ([cell], None) if ty.size() < 4 => self.decoded(ty, cell),
            ([cell], None) => cell.reinterpreted(self.holder(ty)),
            (words, _) => Expr::from_words(self.holder(ty), &mut words.iter().cloned()),
        };
        self.held(value)
    }

    pub(super) fn store(&mut self, place: &ScalarPlace, ty: Scalar, value: &Expr) {
        if self.is_empty(place) {
            return;
        }
        match self.cell_of(place, ty, self.plain_cell(ty)) {
            // Two stores in two steps each could leave the union of their bits, which may be no variant of an enum.
            (_, Some(_)) if ty != Scalar::Bool && self.may_race(place.view) => {
                self.atomic(AtomicOp::Store, place, ty, std::slice::from_ref(value));
            }
            // Other work-items may be writing the rest of the cell.
            (at, Some(field)) => {
                self.mark_atomic(&at);
                for (op, value) in
                    [(AtomicOp::And, field.hole()), (AtomicOp::Or, field.place(&self.encoded(ty, value)))]
                {
                    self.produce(at.cell, |old| Stmt::Atomic { old, op, at: at.clone(), value });
                }
            }
            (at, None) if at.cell.size() < ty.size() => {
                (0..).zip(value.words()).for_each(|(part, word): (u32, _)| {
                    self.push(Stmt::Store(Address { index: &at.index + part, ..at.clone() }, word))
                });
            }
            (at, None) => self.push(Stmt::Store(at.clone(), value.reinterpreted(self.holder(at.cell)))),
        }
    }
}
