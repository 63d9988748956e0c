//! Reductions in the tree of `docs/reductions.md`.
//!
//! A subgroup is the workers that can trade values without a barrier: those of one warp, or without warps just one. Each
//! subgroup takes one subtree, a round at a time. The tree is the same however many subgroups there are and whatever their width.

use super::Lowering;
use super::collective::{Tuple, choose, powers_of_two};
use super::teams::Cooperation;
use crate::analysis::Joins;
use crate::code::{Binary, Expr, Node, Scalar, Unary};
use crate::plan::subgroup_size;

/// After a fault, the most rounds that the other workers of a subgroup go on for.
const ROUNDS_BETWEEN_CHECKS: u32 = 64;

/// The subgroups that share a range.
#[derive(Clone)]
pub(super) struct Subgroups {
    /// This work-item's, from 0.
    pub number: Expr,
    pub count: u32,
    /// The workers in a subgroup, and the work-items in a worker.
    pub width: u32,
    pub lanes: u32,
}

/// One worker's part of a round. Its positions are `step` apart.
#[derive(Clone)]
pub(super) struct Round {
    pub first: Expr,
    pub end: Expr,
    pub step: Expr,
    /// Whether every position is known to lie before the end.
    pub is_whole: bool,
    /// For each position, variables that start as the identity.
    pub leaves: Vec<Tuple>,
}

impl Round {
    pub fn position(&self, row: usize) -> Expr {
        &self.first + &self.step * row as u32
    }
}

impl Lowering<'_> {
    /// The subgroups of a group whose threads have `lanes` work-items each.
    pub(super) fn subgroups_of_group(&self, lanes: u32) -> Subgroups {
        let size = subgroup_size(self.target);
        Subgroups { number: Expr::local_id() / size, count: self.variant.group_size / size, width: size / lanes, lanes }
    }

    /// The greatest power of two that is at most `number`, which is above 0.
    pub(super) fn highest_bit(&mut self, number: &Expr) -> Expr {
        if let Some(word) = number.word() {
            return Expr::constant(number.ty, 1 << word.ilog2());
        }
        let zeros = Expr::new(Scalar::U32, Node::Unary(Unary::LeadingZeros, self.variable(number)));
        self.variable(&(Expr::constant(number.ty, 1) << (Expr::u32(number.ty.bits() - 1) - zeros)))
    }

    /// The first position and the end of this subgroup's subtree, among `len` positions.
    pub(super) fn subtree(&mut self, subgroups: &Subgroups, len: &Expr) -> (Expr, Expr) {
        if subgroups.count == 1 {
            return (Expr::constant(len.ty, 0), len.clone());
        }
        let each = ((len + (subgroups.count - 1)) / subgroups.count).binary(Binary::Max, subgroups.width);
        let each = self.highest_bit(&(each * 2 - 1));
        let first = self.held(subgroups.number.to(len.ty) * &each);
        let end = self.held((&first + each).binary(Binary::Min, len));
        (first, end)
    }

    /// Gives each worker of a subgroup the total of one subtree. `fill` joins a round's values into its leaves.
    pub(super) fn reduce_subtree(
        &mut self,
        joins: Joins,
        subgroups: &Subgroups,
        (first, end): (Expr, Expr),
        rows: u32,
        fill: impl FnOnce(&mut Self, &Round),
    ) -> Tuple {
        let (step, span) =
            (Expr::constant(first.ty, (subgroups.width * rows).into()), subgroups.width * subgroups.lanes);
        self.with_subtotals(joins, |this, subtotals| {
            let number = this.variable(&Expr::u32(0));
            this.guarded(|this| {
                this.count(&first, &end, &step, |this, corner| {
                    let total = this.reduce_round(joins, subgroups, (corner, &end), rows, fill);
                    this.add_subtotal(subtotals, &total, &number);
                    this.assign(&number, &number + 1);
                    if subgroups.width > 1 && this.has_faulted().word().is_none() {
                        this.when((&number % ROUNDS_BETWEEN_CHECKS).equals(0), |this| {
                            let halted = this.across_lanes(Binary::Or, this.has_faulted(), span);
                            this.exit_if(halted, this.faults.exit);
                        });
                    }
                })
            });
        })
    }

    /// As `reduce_subtree`, for at most `rows` positions for each worker.
    pub(super) fn reduce_round(
        &mut self,
        joins: Joins,
        subgroups: &Subgroups,
        (corner, end): (&Expr, &Expr),
        rows: u32,
        fill: impl FnOnce(&mut Self, &Round),
    ) -> Tuple {
        // A thread's few lanes share cache lines anyway, so each takes a run, which it joins with no shuffle.
        let in_runs = self.team.cooperation == Cooperation::Lanes;
        let (spacing, step) = if in_runs { (rows, 1) } else { (1, subgroups.width) };
        let first = self.held(corner + (Expr::local_id() / subgroups.lanes % subgroups.width * spacing).to(corner.ty));
        let leaves = (0..rows).map(|_| self.accumulator(&joins)).collect();
        let round =
            Round { first, end: end.clone(), step: Expr::constant(end.ty, step.into()), is_whole: false, leaves };
        // A worker that faults must still trade with the others.
        if subgroups.width > 1 {
            self.guarded(|this| fill(this, &round));
        } else {
            fill(self, &round);
        }
        if in_runs {
            let own = self.join_all(joins, &round.leaves, &[]);
            return self.warp_combine(joins, &own, subgroups.lanes, subgroups.width * subgroups.lanes, &[]);
        }
        self.join_round(joins, subgroups, round.leaves)
    }

    /// Fills the leaves whose positions lie in the range, with one copy of the code of `value`.
    pub(super) fn fill_in_loop(&mut self, joins: Joins, round: &Round, value: impl FnOnce(&mut Self, &Expr) -> Tuple) {
        let end = self.held(round.position(round.leaves.len()).binary(Binary::Min, &round.end));
        self.count(&round.first, &end, &round.step, |this, position| {
            let (value, identity) = (value(this, position), this.identity(&joins));
            let leaf = this.join(&joins, &identity, &value);
            for (row, place) in round.leaves.iter().enumerate() {
                this.assign_all(place, &choose(&position.equals(round.position(row)), &leaf, place));
            }
        });
    }

    /// Joins the leaves of a round: those of each row, and then the rows.
    ///
    /// While there are several rows, two workers that meet each keep half of them, which saves shuffles. The bits of a
    /// worker's number that chose its rows are then met a second time, to join those rows.
    fn join_round(&mut self, joins: Joins, subgroups: &Subgroups, mut rows: Vec<Tuple>) -> Tuple {
        let (span, mut halvings) = (subgroups.width * subgroups.lanes, Vec::new());
        for distance in powers_of_two(subgroups.lanes, span) {
            if let [row] = &mut rows[..] {
                *row = self.join_across(joins, row, distance, span, &[]);
                continue;
            }
            let is_first = (Expr::local_id() & distance).equals(0);
            let halve = |pair: &[Tuple]| {
                let kept = self.variables(&choose(&is_first, &pair[0], &pair[1]));
                let given = self.variables(&choose(&is_first, &pair[1], &pair[0]));
                let other = self.shuffle_across(&given, distance, span);
                self.join_sides(joins, &kept, &other, distance)
            };
            rows = rows.chunks(2).map(halve).collect();
            halvings.push(distance);
        }
        for distance in halvings {
            rows = rows.iter().map(|row| self.join_across(joins, row, distance, span, &[])).collect();
        }
        self.join_all(joins, &rows, &[])
    }

    /// The total of a power of two of subtrees. Each of `prefixes`, if there are any, gets the subtrees before its own.
    pub(super) fn join_all(&mut self, joins: Joins, totals: &[Tuple], prefixes: &[Tuple]) -> Tuple {
        if let [total] = totals {
            return total.clone();
        }
        let (halves, prefixes) = (totals.split_at(totals.len() / 2), prefixes.split_at(prefixes.len() / 2));
        let (earlier, later) = (self.join_all(joins, halves.0, prefixes.0), self.join_all(joins, halves.1, prefixes.1));
        self.prepend(&joins, &earlier, prefixes.1);
        self.join(&joins, &earlier, &later)
    }
}
