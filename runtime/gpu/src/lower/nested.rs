//! Patterns nested in a team, shared out among its threads or a thread's lanes.

use super::Lowering;
use super::collective::Tuple;
use super::teams::Cooperation;
use crate::analysis::{Joins, Row, is_short};
use crate::code::{Expr, Scalar, Stmt};
use einkorn_ir::{Closure, Pattern, Var};

/// A nested range, and this work-item's place among those that share it.
#[derive(Clone)]
pub(super) struct Share<'a> {
    pub ranges: &'a [(Var, Var)],
    /// The number of indices in each dimension, and in all.
    pub lens: Vec<Expr>,
    pub count: Expr,
    pub worker: Expr,
    pub workers: u32,
    /// Whether the indices are known to fit 32 bits, although their type is wider.
    pub narrow: bool,
    /// Who runs each index together.
    pub inner: Cooperation,
}

impl Share<'_> {
    pub fn stride(&self) -> Expr {
        Expr::constant(self.count.ty, self.workers.into())
    }

    /// The steps along the first dimension between a worker's positions, if they differ in no other.
    fn rows_apart(&self) -> Option<u32> {
        let row = u32::try_from(self.lens[1..].iter().map(Expr::word).product::<Option<u64>>()?).ok()?;
        self.workers.is_multiple_of(row).then(|| self.workers / row)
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
        inner: Cooperation,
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
        Share { ranges, lens, count, worker: worker.to(ty), workers, narrow: false, inner }
    }

    /// The index at a position in row-major order.
    pub(super) fn nested_index(&mut self, share: &Share, position: &Expr) -> Tuple {
        let (mut index, mut rest) = (Vec::new(), position.clone());
        for (axis, (&(start, _), len)) in share.ranges.iter().zip(&share.lens).enumerate().rev() {
            let start = self.get(start);
            let outer = if axis == 0 { Expr::constant(len.ty, 0) } else { self.held(&rest / len) };
            let (ty, step) = (if share.narrow { Scalar::U32 } else { start.ty }, rest - &outer * len);
            index.insert(0, self.held((start.to(ty) + step.to(ty)).to(start.ty)));
            rest = outer;
        }
        index
    }

    pub(super) fn call_at(&mut self, share: &Share, closure: &Closure, position: &Expr, more: &[Expr]) -> Tuple {
        let args = [&self.nested_index(share, position)[..], more].concat();
        let outer = std::mem::replace(&mut self.team.cooperation, share.inner);
        let result = self.call(closure, &args);
        self.team.cooperation = outer;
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
    pub(super) fn positions(&mut self, share: &Share, body: impl FnOnce(&mut Self, &Expr)) {
        self.guarded(|this| match share.count.word() {
            // The compiler can unroll a constant number of rounds.
            Some(_) => this.rounds(share, |this, position| this.when(share.has(position), |this| body(this, position))),
            None => this.count(&share.worker, &share.count, &share.stride(), body),
        });
    }

    /// Where each worker has a few indices of a short body, they run together, so that they can share their loads.
    fn nested_for(&mut self, share: &Share, body: &Closure) {
        let fits = |&together: &u32| {
            share.count.word().is_some_and(|count| count.is_multiple_of((together * share.workers).into()))
        };
        let is_suitable = share.inner == Cooperation::Alone && is_short([body], 400);
        let Some(together) = [4, 2].into_iter().find(fits).filter(|_| is_suitable) else {
            return self.positions(share, |this, position| _ = this.call_at(share, body, position, &[]));
        };
        self.rounds(&Share { workers: together * share.workers, ..share.clone() }, |this, first| {
            let (index, rows) = (this.nested_index(share, first), share.rows_apart());
            let later = |round: u32| match rows {
                Some(rows) => [vec![&index[0] + round * rows], index[1..].to_vec()].concat(),
                None => this.nested_index(share, &(first + round * share.workers)),
            };
            let indices = (0..together).map(later).collect();
            let outer = std::mem::replace(&mut this.team.cooperation, share.inner);
            this.call_for_each(body, indices, &mut |_, _| ());
            this.team.cooperation = outer;
        });
    }

    /// Shares a pattern out among those who run together, and gives each of them its total.
    pub(super) fn nested(&mut self, ranges: &[(Var, Var)], pattern: &Pattern) -> Tuple {
        let (outer, size, lanes, id) =
            (self.team.cooperation, self.variant.group_size, self.variant.lanes, Expr::local_id());
        if let Some(row) = Row::of(pattern).filter(|row| outer == Cooperation::Group && self.can_split(row)) {
            self.rows(ranges, &row);
            return Vec::new();
        }
        let share = match outer {
            Cooperation::Group => self.share(
                ranges,
                id / lanes,
                size / lanes,
                if lanes > 1 { Cooperation::Lanes } else { Cooperation::Alone },
            ),
            Cooperation::Lanes => self.share(ranges, id % lanes, lanes, Cooperation::Alone),
            Cooperation::Alone => self.share(ranges, Expr::u32(0), 1, Cooperation::Alone),
        };
        let shares_writes =
            pattern.closures().flat_map(|closure| &closure.body).any(|stmt| !self.touches(stmt).is_empty());
        let lane_barrier =
            (outer == Cooperation::Lanes && shares_writes).then(|| Stmt::WarpBarrier(self.lane_mask(lanes)));
        self.block.extend(lane_barrier.clone());
        let total = match (pattern, Joins::of(self.kernel, pattern)) {
            (Pattern::For(body), _) => {
                self.nested_for(&share, body);
                Vec::new()
            }
            (Pattern::Scan { map, apply, .. }, Some(joins)) => self.nested_scan(&share, map, joins, apply),
            (_, Some(joins)) if pattern.is_reduction() => self.nested_reduce(&share, pattern.map(), joins),
            (other, _) => crate::unknown(other),
        };
        self.block.extend(lane_barrier);
        total
    }
}
