//! Patterns nested in a team, shared out among its threads or a thread's lanes.

use super::Lowering;
use super::collective::{Tuple, lane_mask};
use super::teams::Together;
use crate::analysis::Row;
use crate::code::{Expr, Scalar, Stmt};
use einkorn_ir::{Closure, Pattern, Reducer, Var};

/// A nested range, and this work-item's place among those that share it.
pub(super) struct Share<'a> {
    ranges: &'a [(Var, Var)],
    /// The number of indices in each dimension, and in all.
    lens: Vec<Expr>,
    count: Expr,
    worker: Expr,
    workers: u32,
    /// Who runs each index together.
    inner: Together,
}

impl Share<'_> {
    fn stride(&self) -> Expr {
        Expr::constant(self.count.ty, self.workers.into())
    }

    pub fn has(&self, position: &Expr) -> Expr {
        match self.count.word() {
            Some(count) if count.is_multiple_of(self.workers.into()) => Expr::constant(Scalar::Bool, 1),
            _ => position.below(&self.count),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn share<'a>(
        &mut self,
        ranges: &'a [(Var, Var)],
        worker: Expr,
        workers: u32,
        inner: Together,
    ) -> Share<'a> {
        let len = |&(start, end): &(Var, Var)| {
            let (start, end) = (self.get(start), self.get(end));
            start.below(&end).select(&(&end - &start).bits(), 0).to(self.holder(Scalar::Usize))
        };
        let lens: Vec<_> = ranges.iter().map(len).collect();
        // Constants let the positions be 32 bits wide.
        let constant = lens.iter().try_fold(1_u64, |count, len| count.checked_mul(len.word()?.max(1)));
        let ty = if constant.is_some_and(|count| count < 1 << 31) { Scalar::U32 } else { lens[0].ty };
        let lens: Vec<_> = lens.into_iter().map(|len| self.held(len.to(ty))).collect();
        let count = self.held(lens.iter().fold(Expr::constant(ty, 1), |count, len| count * len));
        Share { ranges, lens, count, worker: worker.to(ty), workers, inner }
    }

    /// The index at a position in row-major order.
    pub(super) fn nested_index(&mut self, share: &Share, position: &Expr) -> Tuple {
        let (mut index, mut rest) = (Vec::new(), position.clone());
        for (axis, (&(start, _), len)) in share.ranges.iter().zip(&share.lens).enumerate().rev() {
            let start = self.get(start);
            let outer = if axis == 0 { Expr::constant(len.ty, 0) } else { self.held(&rest / len) };
            index.insert(0, self.held(&start + (rest - &outer * len).to(start.ty)));
            rest = outer;
        }
        index
    }

    fn call_at(&mut self, share: &Share, closure: &Closure, position: &Expr, more: &[Expr]) -> Tuple {
        let args = [&self.nested_index(share, position)[..], more].concat();
        let outer = std::mem::replace(&mut self.team.together, share.inner);
        let result = self.call(closure, &args);
        self.team.together = outer;
        result
    }

    /// A loop that every worker goes round equally often, so that its last position may lie past the range. A halt
    /// ends it.
    pub(super) fn rounds(&mut self, share: &Share, body: impl FnOnce(&mut Self, &Expr)) {
        self.guarded(|this| {
            this.count(&Expr::constant(share.count.ty, 0), &share.count, &share.stride(), |this, first| {
                let position = this.held(first + &share.worker);
                body(this, &position);
            })
        });
    }

    /// A loop over this worker's positions, which a fault ends.
    fn positions(&mut self, share: &Share, body: impl FnOnce(&mut Self, &Expr)) {
        self.guarded(|this| match share.count.word() {
            // The compiler can unroll a constant number of rounds.
            Some(_) => this.rounds(share, |this, position| this.when(share.has(position), |this| body(this, position))),
            None => this.count(&share.worker, &share.count, &share.stride(), body),
        });
    }

    /// Joins this worker's values into `own`.
    pub(super) fn reduce_share(&mut self, share: &Share, map: &Closure, reducer: &Reducer, own: &[Expr]) {
        let mut unfinished = Expr::constant(Scalar::Bool, 1);
        if share.count.word().is_none() && self.can_speculate(map) {
            let steps = [&share.worker, &share.count, &share.stride()];
            unfinished = self
                .reduce_speculatively(reducer, own, steps, |this, position| this.call_at(share, map, position, &[]));
        }
        self.when(unfinished, |this| {
            this.positions(share, |this, position| {
                let value = this.call_at(share, map, position, &[]);
                this.accumulate(reducer, own, &value);
            });
        });
    }

    /// The join of the workers before this one if `scan` is set, and that of them all.
    fn combine(&mut self, share: &Share, reducer: &Reducer, value: &[Expr], scan: bool) -> (Tuple, Tuple) {
        match self.team.together {
            Together::Group => self.group_combine(reducer, value, self.variant.lanes, scan),
            _ if scan => self.warp_scan(reducer, value, 1, share.workers),
            _ => (Vec::new(), self.warp_reduce(reducer, value, 1, share.workers)),
        }
    }

    fn nested_scan(&mut self, share: &Share, map: &Closure, reducer: &Reducer, apply: &Closure) -> Tuple {
        let (carry, touched) = (self.accumulator(reducer), self.team.touched.clone());
        self.rounds(share, |this, position| {
            let (value, complete) = (this.accumulator(reducer), this.variable(&Expr::constant(Scalar::Bool, 0)));
            this.when(share.has(position), |this| {
                this.guarded(|this| {
                    let result = this.call_at(share, map, position, &[]);
                    this.assign_all(&value, &result);
                    this.assign(&complete, Expr::constant(Scalar::Bool, 1));
                });
            });
            // Before any second closure can fault on a prefix that lacks a value.
            this.report_fault();
            let (before, total) = this.combine(share, reducer, &value, true);
            let args = [this.join(reducer, &carry, &before), value].concat();
            this.when(complete, |this| this.guarded(|this| _ = this.call_at(share, apply, position, &args)));
            this.accumulate(reducer, &carry, &total);
            this.halt_together();
        });
        // The last writes come after the last barrier.
        self.team.touched = touched;
        carry
    }

    /// Shares a pattern out among those who run together, and gives each of them its total.
    pub(super) fn nested(&mut self, ranges: &[(Var, Var)], pattern: &Pattern) -> Tuple {
        let (outer, size, lanes, id) =
            (self.team.together, self.variant.group_size, self.variant.lanes, Expr::local_id());
        if let Some(row) = Row::of(pattern).filter(|row| outer == Together::Group && self.can_split(row)) {
            self.rows(ranges, &row);
            return Vec::new();
        }
        let share = match outer {
            Together::Group => {
                self.share(ranges, id / lanes, size / lanes, if lanes > 1 { Together::Lanes } else { Together::Alone })
            }
            Together::Lanes => self.share(ranges, id % lanes, lanes, Together::Alone),
            Together::Alone => self.share(ranges, Expr::u32(0), 1, Together::Alone),
        };
        let shares_writes =
            pattern.closures().flat_map(|closure| &closure.body).any(|stmt| !self.touches(stmt).is_empty());
        let lane_barrier = (outer == Together::Lanes && shares_writes).then(|| Stmt::WarpBarrier(lane_mask(lanes)));
        self.block.extend(lane_barrier.clone());
        let total = match pattern {
            Pattern::For(body) => {
                self.positions(&share, |this, position| _ = this.call_at(&share, body, position, &[]));
                Vec::new()
            }
            Pattern::Reduce { map, reducer } => {
                let own = self.accumulator(reducer);
                self.reduce_share(&share, map, reducer, &own);
                self.combine(&share, reducer, &own, false).1
            }
            Pattern::Scan { map, reducer, apply } => self.nested_scan(&share, map, reducer, apply),
            other => crate::unknown(other),
        };
        self.block.extend(lane_barrier);
        total
    }
}
