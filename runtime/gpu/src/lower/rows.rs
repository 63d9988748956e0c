//! Vector lanes for a [`Row`] on a target without warps, so that neighbouring work-items load neighbouring elements.

use super::Lowering;
use super::teams::Cooperation;
use super::tree::Subgroups;
use crate::analysis::{Joins, Row};
use crate::code::{Expr, Scalar};
use einkorn_ir::{Stmt, Var};

impl Lowering<'_> {
    /// The lanes must agree on what the head computes, so it may read only what nothing writes.
    pub(super) fn can_split(&self, row: &Row) -> bool {
        self.variant.row_lanes > 1 && row.head.iter().all(|stmt| self.touches(stmt).is_empty())
    }

    /// In each round a thread's lanes leave their partial results in shared memory, and its first lane finishes.
    pub(super) fn rows(&mut self, ranges: &[(Var, Var)], row: &Row) {
        let Stmt::Nested { ranges: entries, pattern, results } = row.reduction else {
            unreachable!("a row has a reduction")
        };
        let joins = Joins::of(self.kernel, pattern).expect("a reduction has a reducer");
        let (size, lanes, id) = (self.variant.group_size, self.variant.row_lanes, Expr::local_id());
        let threads = self.share(ranges, &id / lanes, size / lanes, Cooperation::Alone);
        let team = std::mem::take(&mut self.team);
        self.rounds(&threads, |this, position| {
            let zeros = joins.identity.results.iter().map(|&var| this.literal(this.kernel.ty(var), 0));
            let (own, begun) =
                (this.variables(&zeros.collect::<Vec<_>>()), this.variable(&Expr::constant(Scalar::Bool, 0)));
            this.when(threads.has(position), |this| {
                this.guarded(|this| {
                    let index = this.nested_index(&threads, position);
                    this.bind(row.closure, &index);
                    this.statements(row.head, false);
                    let share = this.share(entries, &id % lanes, lanes, Cooperation::Alone);
                    let subgroups = Subgroups { number: &id % lanes, count: lanes, width: 1, lanes: 1 };
                    // Only now, as the identity may use what the head computes.
                    let total = this.reduce_share(&share, &subgroups, pattern.map(), joins);
                    this.assign_all(&own, &total);
                    this.assign(&begun, Expr::constant(Scalar::Bool, 1));
                });
            });
            // Before the tail can fault on a total that lacks a value.
            this.report_fault();
            this.put(&own, &id, size);
            let halted = this.group_has_faulted(|this| {
                this.when(begun & (&id % lanes).equals(0), |this| {
                    let others = Vec::from_iter((1..lanes).map(|lane| this.take(&own, &(&id + lane), size)));
                    let total = this.join_all(joins, &[vec![own], others].concat(), &[]);
                    results.iter().zip(total).for_each(|(&result, total)| this.set(result, total));
                    this.guarded(|this| this.statements(row.tail, false));
                })
            });
            this.exit_if(halted, this.faults.exit);
        });
        self.team = team;
    }
}
