//! Accesses to views and to local arrays.

use super::Generator;
use einkorn_ir::Binary::*;
use einkorn_ir::{Access, Address, ArrayId, AtomicOp, ElementId, Expr, LocalArray, Scalar, Steps, Stmt, Var, ViewId};

impl Generator {
    pub fn locate(&mut self, view: usize, indices: Vec<Var>) -> ElementId {
        let (element, site) = (ElementId(self.handle()), self.site());
        self.block.push(Stmt::Locate { element, view: ViewId(view as u32), indices, site });
        self.scope.elements.push((element, view));
        element
    }

    pub fn fields(&self, view: usize) -> u32 {
        self.kernel.views[view].element_size / self.views[view].field.size()
    }

    /// A field of an element, which now and then is one that was located earlier.
    fn address(&mut self, view: usize) -> Address {
        let earlier = self.scope.elements.iter().rev().find(|(_, other)| *other == view).map(|&(element, _)| element);
        let element = earlier.filter(|_| self.random.one_in(6)).unwrap_or_else(|| {
            let indices = self.indices(view);
            self.locate(view, indices)
        });
        let (fields, size) = (self.fields(view), self.views[view].field.size());
        let field = self.random.below(fields as usize) as u32;
        let dynamic = (fields > 1 && self.random.one_in(4)).then(|| {
            let further = self.bounded((fields - field).into());
            self.with_constant(Mul, further, size.into())
        });
        Address { element, offset: field * size, dynamic }
    }

    fn atomic(&mut self, op: AtomicOp, at: Address, ty: Scalar, operands: Vec<Var>) -> Var {
        let old = self.fresh(ty);
        self.block.push(Stmt::Atomic { old, op, at, operands });
        old
    }

    /// That of the view's fields, or after a slip a part of one.
    pub fn accessed_type(&mut self, view: usize) -> Scalar {
        let field = self.views[view].field;
        if field.size() > 1 && self.slips() && self.random.one_in(3) { Scalar::U8 } else { field }
    }

    pub fn load(&mut self, view: usize, at: Address, ty: Scalar) -> Var {
        if self.kernel.views[view].access == Access::Atomic {
            return self.atomic(AtomicOp::Load, at, ty, Vec::new());
        }
        let into = self.fresh(ty);
        self.block.push(Stmt::Load { into, at });
        into
    }

    pub fn store(&mut self, view: usize, at: Address, value: Var) {
        if self.kernel.views[view].access == Access::Atomic {
            self.atomic(AtomicOp::Store, at, self.kernel.ty(value), vec![value]);
        } else {
            self.block.push(Stmt::Store { at, value });
        }
    }

    /// A value from any view, whose index loads nothing itself.
    pub fn loaded_value(&mut self) -> Option<Var> {
        if self.scope.no_views || self.is_arithmetic {
            return None;
        }
        let view = self.random.below(self.views.len());
        self.scope.no_views = true;
        let at = self.address(view);
        self.scope.no_views = false;
        Some(self.load(view, at, self.views[view].field))
    }

    /// The first element of a view, which is the same for all iterations unless they count it down.
    pub fn shared_value(&mut self, ty: Scalar) -> Var {
        let view = self.random.below(self.views.len());
        let indices = vec![self.constant(Scalar::Usize, 0); self.kernel.views[view].rank.into()];
        let (at, field) =
            (Address { element: self.locate(view, indices), offset: 0, dynamic: None }, self.views[view].field);
        let value = self.load(view, at, field);
        if field.is_integer() && !self.scope.no_writes && self.kernel.views[view].access != Access::Read {
            let next = self.plus(value, -1);
            self.store(view, at, next);
        }
        self.convert(value, ty)
    }

    fn keep(&mut self, var: Var) {
        let var = if self.kernel.ty(var).is_integer() { var } else { self.convert(var, Scalar::I32) };
        self.scope.values.push(var);
    }

    pub fn access(&mut self) {
        let view = self.random.below(self.views.len());
        let (at, ty) = (self.address(view), self.accessed_type(view));
        match (self.kernel.views[view].access, self.random.below(8)) {
            (access, kind) if access == Access::Read || self.scope.no_writes || kind < 2 => {
                let value = self.load(view, at, ty);
                self.keep(value);
            }
            (Access::Atomic, _) => {
                let op = Some(self.random.pick(AtomicOp::ALL)).filter(|op| op.applies_to(ty)).unwrap_or(AtomicOp::Add);
                let mut operands: Vec<_> = (0..op.operands()).map(|_| self.value(ty, 1)).collect();
                if ty.is_integer() && matches!(op, AtomicOp::Div | AtomicOp::Rem) {
                    operands[0] = self.divisor(None, operands[0]);
                }
                let old = self.atomic(op, at, ty, operands);
                if self.random.one_in(2) {
                    self.keep(old);
                }
            }
            (_, 2..5) => self.update(view, at, ty),
            _ => {
                let depth = self.random.below(2);
                let value = self.value(ty, depth);
                self.store(view, at, value);
            }
        }
    }

    /// `y[k] += v` and its kin, and what only looks like them.
    fn update(&mut self, view: usize, at: Address, ty: Scalar) {
        let depth = self.random.below(2);
        let early = self.random.one_in(2).then(|| self.value(ty, depth));
        let old = self.load(view, at, ty);
        if self.slips() {
            self.keep(old);
            self.statement();
        }
        let operand = if self.slips() { old } else { early.unwrap_or_else(|| self.value(ty, depth)) };
        let op = self.random.pick(match ty {
            Scalar::Bool => &[And, Or, Xor],
            _ if ty.is_float() => &[Add, Add, Sub, Mul, Div, Rem, Min, Max],
            _ => &[Add, Add, Add, Sub, Sub, Mul, Div, Rem, Min, Max, And, Or, Xor, Shl, Shr],
        });
        let (a, b) = if self.random.one_in(4) { (operand, old) } else { (old, operand) };
        let b = match op {
            Div | Rem if ty.is_integer() => self.divisor(Some(a), b),
            Shl | Shr if self.random.one_in(2) => {
                let count = self.scalar(Scalar::is_integer);
                self.convert(b, count)
            }
            _ => b,
        };
        let new = self.binary(op, a, b);
        let at = if self.slips() { self.address(view) } else { at };
        match self.random.below(2 * self.care) {
            0 => {
                let condition = self.condition(0);
                self.when(condition, |this| this.store(view, at, new));
            }
            1 if ty.is_integer() => {
                let changed = self.operation(new, 0);
                self.store(view, at, changed);
            }
            2 => {
                self.keep(new);
                self.statement();
                self.store(view, at, new);
            }
            _ => self.store(view, at, new),
        }
        if self.fields(view) > 1 && self.random.one_in(2) {
            let offset = self.random.below(self.fields(view) as usize) as u32 * self.views[view].field.size();
            let other = Address { offset, dynamic: None, ..at };
            if self.random.one_in(2) { self.update(view, other, ty) } else { self.store(view, other, operand) }
        }
    }

    pub fn declare_array(&mut self) {
        let array = ArrayId(self.kernel.arrays.len() as u32);
        let (item, len) = (self.scalar(|_| true), self.random.pick(&[1, 3, 4, 9]));
        self.kernel.arrays.push(LocalArray { item, len });
        let (start, end) = (self.constant(Scalar::Usize, 0), self.constant(Scalar::Usize, len.into()));
        let index = self.fresh(Scalar::Usize);
        let (body, ()) = self.inner(|this| {
            this.scope.values.push(index);
            let value = this.value(item, 0);
            this.block.push(Stmt::SetItem { array, index, value });
        });
        self.block.push(Stmt::For { index, steps: Steps::Below { start, end }, body });
        self.scope.arrays.push((array, true));
    }

    pub fn item(&mut self) -> Option<Var> {
        let (array, _) = self.random.recent(&self.scope.arrays)?;
        let LocalArray { item, len } = self.kernel.arrays[array.index()];
        let index = self.bounded(len.into());
        Some(self.define(item, Expr::Item(array, index)))
    }

    pub fn set_item(&mut self) {
        let Some((array, true)) = self.random.recent(&self.scope.arrays) else { return self.declare_array() };
        let LocalArray { item, len } = self.kernel.arrays[array.index()];
        let (index, value) = (self.bounded(len.into()), self.value(item, 1));
        self.block.push(Stmt::SetItem { array, index, value });
    }
}
