//! The patterns at the top of a kernel. A group works through tiles of the range, a whole grid apart.

use super::collective::Tuple;
use super::faults::padded_words;
use super::scan::Scan;
use super::{Binding, Lowering};
use crate::analysis::Joins;
use crate::code::{Binary, Expr, Scalar, Stmt};
use crate::control::{RESULT, SEQUENCE};
use crate::plan::Word;
use einkorn_ir::{Closure, Domain, Pattern};

/// Runs a closure at some places together. A place is its steps along each dimension.
type Visit<'a, L> = dyn FnMut(&mut L, &[Vec<Expr>]) + 'a;

impl Lowering<'_> {
    pub(super) fn kernel(&mut self) {
        let kernel = self.kernel;
        self.prepare_faults();
        self.statements(&kernel.setup, false);
        match (&kernel.pattern, Joins::of(kernel, &kernel.pattern)) {
            (Pattern::For(body), _) => self.with_private_copies(|this| this.each_index(body, &mut |_, _| ())),
            (Pattern::Scan { map, apply, .. }, Some(joins)) => self.scan(Scan { map, joins, apply }),
            (pattern, Some(joins)) if pattern.is_reduction() => return self.reduce(pattern.map(), joins),
            (other, _) => crate::unknown(other),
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

    /// The steps of a position along each dimension but the slowest, and what is left for that one.
    pub(super) fn steps_at(&mut self, position: &Expr) -> (Vec<Expr>, Expr) {
        let (mut steps, mut rest) = (Vec::new(), position.clone());
        for dimension in 0..self.kernel.domain.rank() - 1 {
            let abreast = if dimension + 2 == self.kernel.domain.rank() { self.variant.abreast } else { 1 };
            let len = (self.position_argument(Word::Len(dimension)) + (abreast - 1)) / abreast;
            let outer = self.held(&rest / &len);
            steps.push(self.held((rest - &outer * len) * abreast));
            rest = outer;
        }
        (steps, rest)
    }

    /// Runs `closure` for this work-item's share of the range, and hands each result to `then`.
    pub(super) fn each_index(&mut self, closure: &Closure, then: &mut dyn FnMut(&mut Self, Tuple)) {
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
                let (steps, rest) = this.steps_at(position);
                let first = if rank == 1 { rest } else { this.held(rest * unroll) };
                let mut visit = |this: &mut Self, places: &[Vec<Expr>]| {
                    let indices = places.iter().map(|steps| this.index_at(closure, steps)).collect();
                    this.call_for_each(closure, indices, then);
                };
                let corner = [steps, vec![first]].concat();
                if unroll == 1 {
                    return visit(this, &[corner]);
                }
                let sides = [(rank - 1, unroll), (rank.saturating_sub(2), this.variant.abreast)];
                let sides = Vec::from_iter(sides.into_iter().filter(|&(_, items)| items > 1));
                this.visit_block(corner, &sides, stride, &mut visit);
            });
        });
    }

    /// Visits the items from `corner` on, `stride` apart, where each of `sides` is a dimension and the items along it.
    /// They run together if the range has them all, and otherwise one by one.
    fn visit_block(&mut self, corner: Vec<Expr>, sides: &[(usize, u32)], stride: u32, visit: &mut Visit<Self>) {
        let (mut places, mut is_whole) = (vec![corner.clone()], Expr::constant(Scalar::Bool, 1));
        for &(dimension, items) in sides {
            let moved = |mut place: Vec<Expr>, item: u32| {
                place[dimension] = &place[dimension] + item * stride;
                place
            };
            places = places.iter().flat_map(|place| (0..items).map(|item| moved(place.clone(), item))).collect();
            let last = &corner[dimension] + (items - 1) * stride;
            is_whole = is_whole & last.below(self.position_argument(Word::Len(dimension)));
        }
        let whole = self.inner(|this| visit(this, &places));
        let part = self.inner(|this| this.visit_singly(corner, sides, stride, visit));
        self.push(Stmt::If(is_whole, whole, part));
    }

    fn visit_singly(&mut self, mut place: Vec<Expr>, sides: &[(usize, u32)], stride: u32, visit: &mut Visit<Self>) {
        let Some((&(dimension, items), others)) = sides.split_first() else { return visit(self, &[place]) };
        let (first, len) = (place[dimension].clone(), self.position_argument(Word::Len(dimension)));
        let end = self.held(len.binary(Binary::Min, &first + items * stride));
        self.count(&first, &end, &Expr::constant(first.ty, stride.into()), |this, step| {
            place[dimension] = step.clone();
            this.visit_singly(place, others, stride, visit);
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
}
