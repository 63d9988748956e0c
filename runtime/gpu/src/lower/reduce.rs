//! Reductions over a whole launch. Each group leaves a partial result. With warps the last group to finish joins
//! them; without, a second pass does.

use super::collective::{Tuple, tuple_from, words_of};
use super::tree::{Round, Subgroups};
use super::{Binding, Lowering};
use crate::analysis::Joins;
use crate::code::{AtomicOp, Binary, Expr, Scalar, Stmt};
use crate::control::FINISHED_GROUPS;
use crate::plan::{STRIP, Word, rows_of};
use einkorn_ir::{Closure, Domain};

impl Lowering<'_> {
    pub(super) fn reduce(&mut self, map: &Closure, joins: Joins) {
        let (id, own) = (Expr::local_id(), self.accumulator(&joins));
        let (groups, partials) = (self.argument(Word::Groups, Scalar::U32), self.argument(Word::Partials, Scalar::U32));
        let share = if joins.is_free {
            let share = self.accumulator(&joins);
            self.each_index(map, &mut |this, value| this.accumulate(&joins, &share, &value));
            share
        } else if self.kernel.domain == Domain::Teams {
            self.subtree_of_teams(map, joins)
        } else {
            self.subtree_of_range(map, joins)
        };
        // Every work-item of a team has the team's value, and in a tree every worker of a subgroup has the subgroup's.
        let lanes = if joins.is_free { 1 } else { self.subgroups_of_group(1).width };
        let counts =
            if self.kernel.domain == Domain::Teams { id.below(lanes) } else { Expr::constant(Scalar::Bool, 1) };
        self.when(counts, |this| this.assign_all(&own, &share));
        if !self.target.warps {
            // The second pass has no positions, so that no barrier is under a condition.
            self.when(partials.differs(0), |this| {
                let total = this.reduce_partials(joins, &Expr::u32(0), &partials);
                this.assign_all(&own, &total);
            });
        }
        let total = self.group_total(joins, &own, lanes);
        self.when(id.equals(0), |this| {
            this.branch(groups.equals(1), |this| this.publish(&total), |this| this.save_partial(&total))
        });
        if self.target.warps {
            self.when(groups.differs(1), |this| this.finish_in_last_group(joins, &groups));
        }
    }

    fn finish_in_last_group(&mut self, joins: Joins, groups: &Expr) {
        let (counter, finished) =
            (self.control_word(Binding::Records, Expr::u32(FINISHED_GROUPS)), self.variable(&Expr::u32(0)));
        self.when(Expr::local_id().equals(0), |this| {
            this.push(Stmt::Fence { host: false });
            let count = |old| Stmt::Atomic { old, op: AtomicOp::Add, at: counter.clone(), value: Expr::u32(1) };
            let before = this.produce(Scalar::U32, count);
            this.assign(&finished, before + 1);
        });
        let finished = self.broadcast(&[finished]).remove(0);
        self.when(finished.equals(groups), |this| {
            this.push(Stmt::Fence { host: false });
            let own = this.reduce_partials(joins, &Expr::u32(0), groups);
            let total = this.group_total(joins, &own, this.subgroups_of_group(1).width);
            this.when(Expr::local_id().equals(0), |this| {
                this.push(Stmt::Store(counter, Expr::u32(0)));
                this.publish(&total);
            });
        });
    }

    /// The group's total. Every fault so far is in the record before any work-item goes on.
    fn group_total(&mut self, joins: Joins, own: &[Expr], lanes: u32) -> Tuple {
        let total = self.group_combine(joins, own, lanes, &[]);
        if self.has_faulted().word().is_none() {
            self.report_fault();
            self.barrier();
        }
        total
    }

    /// The first position and the end of the subtree that the plan gives a subgroup, by its number in the grid.
    fn planned_subtree(&mut self, subgroups: &Subgroups) -> (Expr, Expr) {
        let (each, positions) = (self.position_argument(Word::Chunk), self.position_argument(Word::Positions));
        let first = self.held((Expr::group_id().to(each.ty) * subgroups.count + subgroups.number.to(each.ty)) * &each);
        let end = self.held((&first + each).binary(Binary::Min, positions));
        (first, end)
    }

    fn subtree_of_teams(&mut self, map: &Closure, joins: Joins) -> Tuple {
        let group = Subgroups { number: Expr::u32(0), count: 1, width: 1, lanes: 1 };
        self.prepare_teams();
        let subtree = self.planned_subtree(&group);
        self.reduce_subtree(joins, &group, subtree, 1, |this, round| {
            let index = this.index_at(map, std::slice::from_ref(&round.first));
            let value = this.run_team(map, &index);
            this.accumulate(&joins, &round.leaves[0], &value);
        })
    }

    fn subtree_of_range(&mut self, map: &Closure, joins: Joins) -> Tuple {
        let subgroups = self.subgroups_of_group(1);
        let subtree = self.planned_subtree(&subgroups);
        if self.variant.has_strips {
            return self.reduce_subtree(joins, &subgroups, subtree, 1, |this, round| {
                this.when(round.first.below(&round.end), |this| this.fill_strip(map, joins, round))
            });
        }
        self.reduce_subtree(joins, &subgroups, subtree, rows_of(joins.words), |this, round| {
            let positions = Vec::from_iter((0..round.leaves.len()).map(|row| round.position(row)));
            let is_whole = match this.variant.unroll {
                1 => Expr::constant(Scalar::Bool, 0),
                _ => positions[positions.len() - 1].below(&round.end),
            };
            this.branch(
                is_whole,
                |this| this.join_into(map, joins, &positions, &round.leaves),
                |this| this.fill_in_loop(joins, round, |this, position| this.value_at(map, position)),
            );
        })
    }

    /// The leaf is the total of one column, in a square of values.
    fn fill_strip(&mut self, map: &Closure, joins: Joins, round: &Round) {
        let (items, unroll, leaf) = (self.position_argument(Word::Items), self.variant.unroll, &round.leaves[0]);
        let first = self.held(&round.first / STRIP * (STRIP * STRIP) + &round.first % STRIP);
        let (end, step) = (self.held(&first + STRIP * STRIP), Expr::constant(first.ty, STRIP.into()));
        let whole = |this: &mut Self| {
            this.count(&first, &end, &(&step * unroll), |this, first| {
                let positions = Vec::from_iter((0..unroll).map(|row| first + row * STRIP));
                this.join_into(map, joins, &positions, &vec![leaf.clone(); positions.len()]);
            })
        };
        let part = |this: &mut Self| {
            this.count(&first, &items, &step, |this, position| {
                let value = this.value_at(map, position);
                this.accumulate(&joins, leaf, &value);
            })
        };
        self.branch((&end - STRIP).below(&items), whole, part);
    }

    /// Joins the value at each position into its own total, with all their loads in flight together.
    fn join_into(&mut self, map: &Closure, joins: Joins, positions: &[Expr], totals: &[Tuple]) {
        let indices = positions.iter().map(|position| self.index_at_position(map, position)).collect();
        let mut totals = totals.iter();
        self.call_for_each(map, indices, &mut |this, value| {
            this.accumulate(&joins, totals.next().expect("each position has a total"), &value)
        });
    }

    fn value_at(&mut self, map: &Closure, position: &Expr) -> Tuple {
        let index = self.index_at_position(map, position);
        self.call(map, &index)
    }

    fn index_at_position(&mut self, map: &Closure, position: &Expr) -> Tuple {
        let (mut steps, rest) = self.steps_at(position);
        steps.push(rest);
        self.index_at(map, &steps)
    }

    pub(super) fn save_partial(&mut self, total: &[Expr]) {
        let words = words_of(total);
        for (position, word) in (0_u32..).zip(&words) {
            let at = self.control_word(Binding::Partials, Expr::group_id() * words.len() as u32 + position);
            self.push(Stmt::Store(at, word.clone()));
        }
    }

    /// Gives each subgroup of the group the total of its share of `len` partial results.
    pub(super) fn reduce_partials(&mut self, joins: Joins, first: &Expr, len: &Expr) -> Tuple {
        let subgroups = self.subgroups_of_group(1);
        let subtree = self.subtree(&subgroups, len);
        self.reduce_subtree(joins, &subgroups, subtree, self.variant.partial_rows, |this, round| {
            for (row, leaf) in round.leaves.iter().enumerate() {
                this.when(round.position(row).below(&round.end), |this| {
                    // Without 64-bit integers, a `usize` has fewer words here than in the IR.
                    let words = words_of(leaf).len() as u32;
                    let load = |word| {
                        let at = this.control_word(Binding::Partials, (first + round.position(row)) * words + word);
                        this.read(at)
                    };
                    let partial = tuple_from(leaf, (0..words).map(load).collect());
                    this.assign_all(leaf, &partial);
                });
            }
        })
    }
}
