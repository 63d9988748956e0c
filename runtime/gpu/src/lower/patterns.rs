//! The patterns at the top of a kernel. A group works through tiles of the range, a whole grid apart.

use super::collective::{Tuple, tuple_from, words_of};
use super::faults::padded_words;
use super::scan::Scan;
use super::{Binding, Lowering};
use crate::code::{AtomicOp, Expr, Scalar, Stmt};
use crate::control::{FINISHED_GROUPS, RESULT, SEQUENCE};
use crate::plan::Word;
use einkorn_ir::{Closure, Domain, Pattern, Reducer};

impl Lowering<'_> {
    pub(super) fn kernel(&mut self) {
        let kernel = self.kernel;
        self.prepare_faults();
        self.statements(&kernel.setup, false);
        match &kernel.pattern {
            Pattern::For(body) => self.with_private_copies(|this| this.each_index(body, &mut |_, _| ())),
            Pattern::Reduce { map, reducer } => return self.reduce(map, reducer),
            Pattern::Scan { map, reducer, apply } => self.scan(Scan { map, reducer, apply }),
            other => crate::unknown(other),
        }
        self.report_fault();
    }

    pub(super) fn position_type(&self) -> Scalar {
        if self.variant.narrow { Scalar::U32 } else { Scalar::U64 }
    }

    pub(super) fn position_argument(&mut self, word: Word) -> Expr {
        self.argument(word, self.position_type())
    }

    /// The index that is `steps` along each dimension, from the fastest.
    pub(super) fn index_at(&mut self, closure: &Closure, steps: &[Expr]) -> Tuple {
        let holder = self.holder(self.kernel.ty(closure.params[0]));
        let mut index = steps.to_vec();
        for (dimension, step) in steps.iter().enumerate() {
            let coordinate = (self.position_argument(Word::Start(dimension)) + step).to(holder);
            index[usize::from(self.variant.axes[dimension])] = self.held(coordinate);
        }
        index
    }

    /// Runs `closure` for this work-item's share of the range, and hands each result to `then`.
    fn each_index(&mut self, closure: &Closure, then: &mut dyn FnMut(&mut Self, Tuple)) {
        let (ty, size, unroll) = (self.position_type(), self.variant.group_size, self.variant.unroll);
        let (positions, groups) = (self.position_argument(Word::Positions), self.position_argument(Word::Groups));
        let (group, id, rank) = (Expr::group_id().to(ty), Expr::local_id().to(ty), self.kernel.domain.rank());
        if self.kernel.domain == Domain::Teams {
            self.prepare_teams();
            return self.guarded(|this| {
                this.count(&group, &positions, &groups, |this, team| {
                    let index = this.index_at(closure, std::slice::from_ref(team));
                    let result = this.run_team(closure, &index);
                    then(this, result);
                });
            });
        }
        // In one dimension a work-item's items are a group apart. In several it marches along the slowest, so that
        // the compiler can reuse what neighbouring items load.
        let (tile, stride) = if rank == 1 { (size * unroll, size) } else { (size, 1) };
        self.guarded(|this| {
            this.count(&(group * tile + id), &positions, &(groups * tile), |this, position| {
                let (mut steps, mut rest) = (Vec::new(), position.clone());
                for dimension in 0..rank - 1 {
                    let len = this.position_argument(Word::Len(dimension));
                    let outer = this.held(&rest / &len);
                    steps.push(this.held(rest - &outer * len));
                    rest = outer;
                }
                let first = if rank == 1 { rest } else { this.held(rest * unroll) };
                let mut visit = |this: &mut Self, last_steps: &[Expr]| {
                    let index =
                        |step: &Expr| this.index_at(closure, &[&steps[..], std::slice::from_ref(step)].concat());
                    let indices = last_steps.iter().map(index).collect();
                    this.call_for_each(closure, indices, then);
                };
                if unroll == 1 {
                    return visit(this, &[first]);
                }
                let (len, step) = (this.position_argument(Word::Len(rank - 1)), Expr::constant(ty, stride.into()));
                let whole =
                    this.inner(|this| visit(this, &Vec::from_iter((0..unroll).map(|item| &first + item * stride))));
                let part = this
                    .inner(|this| this.count(&first, &len, &step, |this, one| visit(this, std::slice::from_ref(one))));
                this.push(Stmt::If((&first + (unroll - 1) * stride).below(&len), whole, part));
            });
        });
    }

    pub(super) fn save_partial(&mut self, total: &[Expr]) {
        let words = words_of(total);
        for (position, word) in (0_u32..).zip(&words) {
            let at = self.control_word(Binding::Partials, Expr::group_id() * words.len() as u32 + position);
            self.push(Stmt::Store(at, word.clone()));
        }
    }

    pub(super) fn add_partials(&mut self, reducer: &Reducer, total: &[Expr], first: &Expr, end: &Expr, step: u32) {
        let count = words_of(total).len() as u32;
        self.count(first, end, &Expr::u32(step), |this, group| {
            let load = |word| {
                let at = this.control_word(Binding::Partials, group * count + word);
                this.read(at)
            };
            let partial = tuple_from(total, (0..count).map(load).collect());
            this.accumulate(reducer, total, &partial);
        });
    }

    /// Hands the result to the host, or to the kernel's sink. One work-item runs this.
    pub(super) fn publish(&mut self, total: &[Expr]) {
        if let Some(sink) = &self.kernel.sink {
            return self.guarded(|this| _ = this.call(sink, total));
        }
        for (position, word) in (RESULT..).zip(total.iter().flat_map(padded_words)) {
            let at = self.control_word(Binding::Mailbox, Expr::u32(position));
            self.push(Stmt::Store(at, word));
        }
        if self.target.warps {
            let (at, sequence) =
                (self.control_word(Binding::Mailbox, Expr::u32(SEQUENCE)), self.argument(Word::Sequence, Scalar::U32));
            self.block.extend([Stmt::Fence { host: true }, Stmt::Store(at, sequence)]);
        }
    }

    /// The group's total. Every fault so far is in the record before any work-item goes on.
    fn group_total(&mut self, reducer: &Reducer, own: &[Expr]) -> Tuple {
        let (_, total) = self.group_combine(reducer, own, 1, false);
        if self.has_faulted().word().is_none() {
            self.report_fault();
            self.barrier();
        }
        total
    }

    /// Each group leaves a partial result. With warps the last group to finish joins them; without, a second pass does.
    fn reduce(&mut self, map: &Closure, reducer: &Reducer) {
        let (id, size, own) = (Expr::local_id(), self.variant.group_size, self.accumulator(reducer));
        let (groups, partials) = (self.argument(Word::Groups, Scalar::U32), self.argument(Word::Partials, Scalar::U32));
        if !self.target.warps {
            // The second pass has no positions, so that no barrier is under a condition.
            self.add_partials(reducer, &own, &id, &partials, size);
        }
        let teams = self.kernel.domain == Domain::Teams;
        let share = self.accumulator(reducer);
        self.each_index(map, &mut |this, value| this.accumulate(reducer, &share, &value));
        // Every work-item of a team has the team's value.
        self.when(if teams { id.equals(0) } else { Expr::constant(Scalar::Bool, 1) }, |this| {
            this.accumulate(reducer, &own, &share)
        });
        let total = self.group_total(reducer, &own);
        self.when(id.equals(0), |this| {
            this.branch(groups.equals(1), |this| this.publish(&total), |this| this.save_partial(&total))
        });
        if !self.target.warps {
            return;
        }
        self.when(groups.differs(1), |this| {
            let (counter, finished) =
                (this.control_word(Binding::Records, Expr::u32(FINISHED_GROUPS)), this.variable(&Expr::u32(0)));
            this.when(id.equals(0), |this| {
                this.push(Stmt::Fence { host: false });
                let before = this.produce(Scalar::U32, |old| Stmt::Atomic {
                    old,
                    op: AtomicOp::Add,
                    at: counter.clone(),
                    value: Expr::u32(1),
                });
                this.assign(&finished, before + 1);
            });
            let finished = this.broadcast(&[finished]).remove(0);
            this.when(finished.equals(&groups), |this| {
                this.push(Stmt::Fence { host: false });
                let own = this.accumulator(reducer);
                this.add_partials(reducer, &own, &id, &groups, size);
                let total = this.group_total(reducer, &own);
                this.when(id.equals(0), |this| {
                    this.push(Stmt::Store(counter, Expr::u32(0)));
                    this.publish(&total);
                });
            });
        });
    }
}
