//! Variables, branches, jumps and loops.

use super::Generator;
use einkorn_ir::Binary::*;
use einkorn_ir::{Domain, Label, Scalar, Steps, Stmt, Var};

/// The depth of blocks at which no statement opens another.
const DEEPEST: usize = 4;

impl Generator {
    pub fn statements(&mut self) {
        for _ in 0..=self.random.below(self.bulk.div_ceil(self.scope.depth.div_ceil(2))) {
            self.statement();
        }
    }

    pub fn statement(&mut self) {
        let (nests, has_views) = (self.scope.depth < DEEPEST, !self.scope.no_views);
        let has_counter = self.scope.counters.len() < self.sizes.len();
        if self.kernel.domain == Domain::Teams
            && nests
            && has_views
            && has_counter
            && self.random.one_in(1 + self.scope.depth)
        {
            return self.nested();
        }
        match self.random.below(32) {
            0..4 if nests => self.branch(),
            4..7 if nests => self.for_loop(),
            7 if nests => self.counted_loop(),
            8 if nests => self.labelled(Self::statements),
            9..12 if !self.scope.labels.is_empty() || self.random.one_in(4) => self.jump(),
            9..12 if nests && has_views => {
                return self.labelled(|this| {
                    this.jump();
                    this.access();
                });
            }
            12 | 13 if nests => {
                let target = self.declare();
                self.change(target);
            }
            14 => match self.random.recent(&self.scope.declared[self.scope.frozen..]) {
                Some(target) => self.assign(target),
                None => self.keep_value(),
            },
            15 => self.set_item(),
            16 | 17 => self.keep_value(),
            _ if has_views => return self.access(),
            _ => self.keep_value(),
        }
        // Something should show the effect.
        if has_views && self.random.one_in(2) {
            self.access();
        }
    }

    pub fn declare(&mut self) -> Var {
        let is_any = self.random.one_in(8);
        let ty = self.scalar(|ty| is_any || ty.is_integer());
        let target = self.fresh(ty);
        self.block.push(Stmt::Declare(target));
        self.scope.declared.push(target);
        if !self.random.one_in(4) {
            self.assign(target);
        }
        target
    }

    fn assign(&mut self, target: Var) {
        let ty = self.kernel.ty(target);
        let value = if ty.is_integer() && self.random.one_in(2) {
            let old = self.get(target);
            self.operation(old, 0)
        } else {
            self.value(ty, 1)
        };
        self.block.push(Stmt::Set { target, value });
    }

    /// Sets a variable in a branch or a loop, and reads it there and afterwards.
    fn change(&mut self, target: Var) {
        let read = move |this: &mut Self| {
            if this.kernel.ty(target).is_integer() {
                let value = this.get(target);
                this.scope.values.push(value);
            }
        };
        let body = |this: &mut Self| {
            read(this);
            if this.random.one_in(2) {
                this.statement();
            }
            this.assign(target);
        };
        if self.random.one_in(2) {
            let condition = self.condition(1);
            self.when(condition, body);
        } else {
            self.counting(body);
        }
        read(self);
    }

    pub fn labelled(&mut self, generate: impl FnOnce(&mut Self)) {
        let label = Label(self.handle());
        let (body, ()) = self.inner(|this| {
            this.scope.labels.push(label);
            generate(this);
        });
        self.block.push(Stmt::Block(label, body));
    }

    fn leave(&mut self) {
        match self.random.recent(&self.scope.labels) {
            Some(label) => self.block.push(Stmt::Exit(label)),
            None if self.scope.no_faults => {}
            None => {
                let site = self.site();
                self.block.push(Stmt::Fail { site, values: Vec::new() });
            }
        }
    }

    /// An early exit, or an assertion.
    pub fn jump(&mut self) {
        let condition = self.condition(1);
        if !self.scope.no_faults && self.random.one_in(6) {
            return self.fail_if(condition);
        }
        let (then, otherwise) = (self.inner(Self::leave).0, Vec::new());
        let (then, otherwise) = if self.random.one_in(4) { (otherwise, then) } else { (then, otherwise) };
        self.block.push(Stmt::If { condition, then, otherwise });
    }

    fn branch(&mut self) {
        let depth = self.random.below(3);
        let condition = self.condition(depth);
        let [then, otherwise] = [8, 2].map(|odds| {
            let arm = |this: &mut Self| {
                if !this.random.one_in(odds) {
                    this.statements();
                }
                if !this.scope.labels.is_empty() && this.random.one_in(6) {
                    this.leave();
                }
            };
            self.inner(arm).0
        });
        self.block.push(Stmt::If { condition, then, otherwise });
    }

    /// The start and the end of the next counter.
    pub fn counter_range(&mut self, ahead: usize, ty: Scalar) -> (Var, Var) {
        let counter = (self.scope.counters.len() + ahead).min(self.sizes.len() - 1);
        let (low, high) = (if ty.is_signed() { self.slack() } else { self.slack().abs() }, self.slack());
        let (start, size) = (self.constant(ty, low), self.size(counter, ty));
        let end = self.plus(size, high);
        match self.random.below(12) {
            // A triangle, and a window that moves with another value.
            0 => (start, self.small(ty)),
            1 => (self.small(ty), end),
            2 => {
                let start = self.integer(ty, 1);
                (start, self.binary(Add, start, end))
            }
            3 if self.slips() => {
                let edge = self.edge(ty);
                (self.constant(ty, edge - 2), self.constant(ty, edge))
            }
            _ => (start, end),
        }
    }

    fn small(&mut self, ty: Scalar) -> Var {
        let any = match self.random.recent(&self.scope.counters) {
            Some(counter) if self.random.one_in(2) => counter,
            _ => self.bounded(5),
        };
        self.convert(any, ty)
    }

    pub fn start_counter(&mut self, counter: Var) {
        self.scope.counters.push(counter);
        self.scope.values.push(counter);
    }

    fn for_loop(&mut self) {
        if self.random.one_in(4) {
            self.labelled(|this| this.counting(Self::statements));
        } else {
            self.counting(Self::statements);
        }
    }

    /// A loop over the next counter.
    fn counting(&mut self, body: impl FnOnce(&mut Self)) {
        let ty = if self.random.one_in(3) { self.scalar(Scalar::is_integer) } else { Scalar::Usize };
        let (start, end) = self.counter_range(0, ty);
        if !self.random.one_in(3) {
            return self.repeat(ty, Steps::Below { start, end }, body);
        }
        let is_inclusive = self.slips();
        let has_values = self.binary(if is_inclusive { Le } else { Lt }, start, end);
        self.when(has_values, |this| {
            let (top, descending) = (this.plus(end, i128::from(is_inclusive) - 1), this.random.one_in(2));
            let (first, last) = if descending { (top, start) } else { (start, top) };
            let step = this.random.pick(&[1, 1, 2, 3, 256, -1]);
            let step = this.uniform(Scalar::Usize, step);
            let step = this.define(Scalar::Usize, step);
            this.repeat(ty, Steps::Through { first, last, step, descending }, body);
        });
    }

    pub fn repeat(&mut self, ty: Scalar, steps: Steps, body: impl FnOnce(&mut Self)) {
        let index = self.fresh(ty);
        let (body, ()) = self.inner(|this| {
            this.start_counter(index);
            body(this);
        });
        self.block.push(Stmt::For { index, steps, body });
    }

    /// `while count < end { count += 1; .. }`
    fn counted_loop(&mut self) {
        let ty = self.scalar(Scalar::is_integer);
        let ((start, end), target) = (self.counter_range(0, ty), self.fresh(ty));
        self.block.extend([Stmt::Declare(target), Stmt::Set { target, value: start }]);
        self.labelled(|this| {
            let (body, ()) = this.inner(|this| {
                let count = this.get(target);
                let (is_done, exit) = (this.binary(Le, end, count), this.scope.labels.last().copied().map(Stmt::Exit));
                this.when(is_done, |this| this.block.extend(exit));
                let value = this.plus(count, 1);
                this.block.push(Stmt::Set { target, value });
                this.start_counter(count);
                this.statements();
            });
            this.block.push(Stmt::Loop(body));
        });
    }
}
