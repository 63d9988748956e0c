//! Atomic operations: the device's instruction where its table says so, else a compare-and-swap loop.

use super::Lowering;
use super::memory::ScalarPlace;
use crate::code::{Address, AtomicOp, Binary, Expr, Scalar, Stmt};
use einkorn_abi::{AddressSpace, Memory, RouteKind};

impl Lowering<'_> {
    fn address_space(&self, view: usize) -> AddressSpace {
        if self.views[view].memory == Memory::Scratch { AddressSpace::Scratch } else { AddressSpace::Global }
    }

    pub(super) fn is_native(&self, op: AtomicOp, ty: Scalar, view: usize) -> bool {
        self.target.atomics.kind(op, ty, self.address_space(view)) == RouteKind::Native
    }

    /// Gives the old value.
    pub(super) fn atomic(&mut self, op: AtomicOp, place: &ScalarPlace, ty: Scalar, operands: &[Expr]) -> Expr {
        if self.is_empty(place) {
            return self.literal(ty, 0);
        }
        let (holder, routed_natively) = (self.holder(ty), self.is_native(op, ty, place.view));
        // Only these depend on more than the bits.
        let numeric = matches!(op, AtomicOp::Min | AtomicOp::Max) || (ty.is_float() && op.binary().is_some());
        let (at, field) = self.cell_of(place, ty, if routed_natively && numeric { holder } else { holder.unsigned() });
        self.mark_atomic(&at);
        // Race checkers take a volatile access for a plain one, so it is used only where it is specified to be atomic.
        let volatile_is_atomic =
            self.target.typed_memory || (self.target.warps && self.address_space(place.view) == AddressSpace::Global);
        let native = (routed_natively || at.cell.is_float()) && field.is_none() && (!numeric || at.cell == holder);
        let as_cell = |value: &Expr| value.reinterpreted(at.cell);
        let instruction = |this: &mut Self, op, value: &Expr| {
            this.produce(at.cell, |old| Stmt::Atomic { old, op, at: at.clone(), value: as_cell(value) })
        };
        let old = match (op, operands) {
            (AtomicOp::Load, _) if volatile_is_atomic => self.read(Address { volatile: true, ..at.clone() }),
            (AtomicOp::Load, _) => self.compare_exchange(&at, Expr::constant(at.cell, 0), Expr::constant(at.cell, 0)),
            (AtomicOp::CompareExchange, [expected, new]) if field.is_none() => {
                self.compare_exchange(&at, as_cell(expected), as_cell(new))
            }
            (AtomicOp::Store, [value]) if native && volatile_is_atomic => {
                self.push(Stmt::Store(Address { volatile: true, ..at.clone() }, as_cell(value)));
                return value.clone();
            }
            (AtomicOp::Store, [value]) if native => instruction(self, AtomicOp::Swap, value),
            (AtomicOp::Sub, [value]) if native => instruction(self, AtomicOp::Add, &value.negated()),
            (_, [value]) if native => instruction(self, op, value),
            _ => {
                let guess = if volatile_is_atomic {
                    self.read(Address { volatile: true, ..at.clone() })
                } else {
                    Expr::constant(at.cell, 0)
                };
                let old = self.variable(&guess);
                self.repeat(|this, done| {
                    let current = this.decoded(ty, &field.as_ref().map_or(old.bits(), |field| field.extract(&old)));
                    let current = this.held(current);
                    let bits = this.encoded(ty, &this.updated(op, ty, &current, operands));
                    let new = field
                        .as_ref()
                        .map_or_else(|| as_cell(&bits), |field| (&old & field.hole()) | field.place(&bits));
                    let found = this.compare_exchange(&at, old.clone(), new);
                    this.exit_if(found.equals(&old), done);
                    this.assign(&old, found);
                });
                old
            }
        };
        let value = field.map_or_else(|| old.reinterpreted(holder), |field| self.decoded(ty, &field.extract(&old)));
        self.held(value)
    }

    pub(super) fn compare_exchange(&mut self, at: &Address, expected: Expr, new: Expr) -> Expr {
        self.produce(at.cell, |old| Stmt::CompareExchange { old, at: at.clone(), expected, new })
    }

    fn updated(&self, op: AtomicOp, ty: Scalar, current: &Expr, operands: &[Expr]) -> Expr {
        match (op.binary(), operands) {
            (_, [expected, new]) => current.bits().equals(expected.bits()).select(new, current),
            (Some(op @ (Binary::Div | Binary::Rem)), [divisor]) if ty.is_signed() => {
                // `MIN / -1` wraps here, and must not reach the device's division.
                let flips = divisor.equals(Expr::constant(divisor.ty, u64::MAX));
                let result = self.binary(op, ty, current, &flips.select(&self.literal(ty, 1), divisor));
                flips.select(&self.wrapped(ty, &result.negated()), &result)
            }
            (Some(op), _) => self.binary(op, ty, current, &operands[0]),
            (None, _) => operands[0].clone(),
        }
    }
}
