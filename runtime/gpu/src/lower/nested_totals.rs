//! Reductions and scans nested in a team.

use super::Lowering;
use super::collective::Tuple;
use super::nested::Share;
use super::teams::Cooperation;
use super::tree::{Round, Subgroups};
use crate::analysis::Joins;
use crate::code::{Expr, Scalar};
use crate::plan::rows_of;
use einkorn_ir::{Closure, Reducer};

/// The leaves of each worker in a round of a long range. With 16, too few groups fit in the registers.
const LONG_ROWS: u32 = 8;

impl Lowering<'_> {
    /// Gives each worker the total of its subgroup's subtree, or in a free reduction that of its own values.
    pub(super) fn reduce_share(&mut self, share: &Share, subgroups: &Subgroups, map: &Closure, joins: Joins) -> Tuple {
        if joins.is_free {
            let own = self.accumulator(&joins);
            self.reduce_freely(share, map, &joins, &own);
            return own;
        }
        let (subtree, rows) = (self.subtree(subgroups, &share.count), rows_of(joins.words));
        let fill = |this: &mut Self, round: &Round| this.fill_round(share, map, joins, round);
        let (own, (first, end)) = (self.accumulator(&joins), subtree.clone());
        let by_rounds_of = |rows| {
            let (own, subtree) = (&own, subtree.clone());
            move |this: &mut Self| {
                let total = this.reduce_subtree(joins, subgroups, subtree, rows, fill);
                this.assign_all(own, &total);
            }
        };
        let at_once = |this: &mut Self| {
            let total = this.reduce_round(joins, subgroups, (&first, &end), rows, fill);
            this.assign_all(&own, &total);
        };
        let (is_light, is_narrow) = (rows > 1 && self.can_speculate(map), joins.words <= 2);
        match self.team.cooperation {
            // Lanes mostly have one round. Longer ranges take fewer rows, as their loop must not raise the kernel's registers.
            Cooperation::Lanes if is_light => {
                self.branch(end.at_most(subgroups.width * rows), at_once, by_rounds_of(rows / 2))
            }
            // Joining a round across a warp costs more than its loads, so a long range takes fewer and larger rounds.
            Cooperation::Group if is_light && is_narrow && subgroups.width > 1 => {
                self.branch(share.count.below(share.workers * LONG_ROWS), by_rounds_of(rows), by_rounds_of(LONG_ROWS))
            }
            _ => by_rounds_of(rows)(self),
        }
        own
    }

    fn fill_round(&mut self, share: &Share, map: &Closure, joins: Joins, round: &Round) {
        let unfinished = self.variable(&Expr::constant(Scalar::Bool, 1));
        if self.can_speculate(map) {
            let (mut fits, share, mut round) = self.narrowed(share, round);
            // In a long range only the last round can lack a leaf, and it takes the loop.
            if round.leaves.len() == LONG_ROWS as usize {
                (fits, round.is_whole) = (fits & round.position(round.leaves.len() - 1).below(&round.end), true);
            }
            let run = |this: &mut Self, position: &Expr| this.call_at(&share, map, position, &[]);
            self.when(fits, |this| {
                let missed = this.fill_speculatively(&joins, &round, run);
                this.assign(&unfinished, missed);
            });
        }
        self.when(unfinished, |this| {
            this.fill_in_loop(joins, round, |this, position| this.call_at(share, map, position, &[]))
        });
    }

    /// The same range and round in 32-bit arithmetic, which halves the work of a short body, and whether they fit it.
    fn narrowed<'a>(&mut self, share: &Share<'a>, round: &Round) -> (Expr, Share<'a>, Round) {
        let end = self.get(share.ranges[0].1);
        if share.ranges.len() > 1 || end.ty != Scalar::U64 {
            return (Expr::constant(Scalar::Bool, 1), share.clone(), round.clone());
        }
        let [first, len, step] =
            [&round.first, &round.end, &round.step].map(|number| self.held(number.to(Scalar::U32)));
        let share = Share { lens: vec![share.lens[0].to(Scalar::U32)], narrow: true, ..share.clone() };
        (end.below(1 << 31), share, Round { first, end: len, step, ..round.clone() })
    }

    fn reduce_freely(&mut self, share: &Share, map: &Closure, reducer: &Reducer, own: &[Expr]) {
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

    /// The total of the workers' values. Each of `prefixes` gets those of the workers before this one.
    fn combine(&mut self, share: &Share, joins: Joins, value: &[Expr], prefixes: &[Tuple]) -> Tuple {
        match self.team.cooperation {
            Cooperation::Group => self.group_combine(joins, value, self.variant.lanes, prefixes),
            _ => self.warp_combine(joins, value, 1, share.workers, prefixes),
        }
    }

    pub(super) fn nested_reduce(&mut self, share: &Share, map: &Closure, joins: Joins) -> Tuple {
        let is_group = self.team.cooperation == Cooperation::Group;
        let subgroups = if is_group {
            self.subgroups_of_group(self.variant.lanes)
        } else {
            Subgroups { number: Expr::u32(0), count: 1, width: share.workers, lanes: 1 }
        };
        let own = self.reduce_share(share, &subgroups, map, joins);
        match (joins.is_free, is_group) {
            (true, _) => self.combine(share, joins, &own, &[]),
            (false, true) => self.group_combine(joins, &own, self.target.warp_size, &[]),
            (false, false) => own,
        }
    }

    pub(super) fn nested_scan(&mut self, share: &Share, map: &Closure, joins: Joins, apply: &Closure) -> Tuple {
        let (touched, number) = (self.team.touched.clone(), self.variable(&Expr::u32(0)));
        let total = self.with_subtotals(joins, |this, subtotals| {
            this.rounds(share, |this, position| {
                let (value, complete) = (this.accumulator(&joins), this.variable(&Expr::constant(Scalar::Bool, 0)));
                this.when(share.has(position), |this| {
                    this.guarded(|this| {
                        let result = this.call_at(share, map, position, &[]);
                        this.assign_all(&value, &result);
                        this.assign(&complete, Expr::constant(Scalar::Bool, 1));
                    });
                });
                // Before any second closure can fault on a prefix that lacks a value.
                this.report_fault();
                let before = [this.accumulator(&joins)];
                let leaf = this.join(&joins, &before[0], &value);
                let total = this.combine(share, joins, &leaf, &before);
                this.prepend_subtotals(subtotals, &before);
                let args = [&before[0][..], &value].concat();
                this.when(complete, |this| this.guarded(|this| _ = this.call_at(share, apply, position, &args)));
                this.add_subtotal(subtotals, &total, &number);
                this.assign(&number, &number + 1);
                this.halt_together();
            })
        });
        // The last writes come after the last barrier.
        self.team.touched = touched;
        total
    }
}
