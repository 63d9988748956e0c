//! Writes the statements by which an access records itself in the shadow, and looks there for another iteration.
//!
//! A word holds an iteration's ticket and a record's number. The launch's tickets count from 1, and each run of a nested
//! pattern draws new ones from its team's count, so what an earlier run has left is out of range. An access records before
//! it looks, so two that meet miss each other only if they do so at one moment, on a device that reorders atomics.

use super::conflicts::{Plan, Probe};
use super::{HEADER_PAIRS, Rules};
use crate::Binary::{Add, And, Div, Eq, Lt, Max, Min, Mul, Ne, Or, Shl, Shr, Sub};
use crate::Scalar::{Bool, U32, Usize};
use crate::rewrite::Writer;
use crate::{Address, AtomicOp, Block, ElementId, Expr, Kernel, Pattern, Scalar, Stmt, Unary, Var, ViewId};
use std::collections::HashMap;

pub(super) fn record_bits(records: usize) -> u32 {
    records.next_power_of_two().ilog2()
}

/// The most tickets that one run of a pattern gets. It leaves room for a team's threads to draw at once.
pub(super) fn countable(word: Scalar, records: usize) -> u64 {
    1 << (word.bits() - 2).saturating_sub(record_bits(records))
}

/// A pattern that is running, with numbers of the shadow's word.
#[derive(Clone, Copy)]
struct Running {
    first_ticket: Var,
    tickets: Var,
    start: Var,
    position: Var,
    /// Whether the present iteration has a ticket.
    is_watched: Var,
}

struct Pass<'a> {
    plan: &'a Plan,
    rules: &'a Rules<'a>,
    elements: HashMap<ElementId, (ViewId, Vec<Var>)>,
    /// For each view, the pair at which its shadow starts, from the start of the window.
    bases: Vec<Var>,
    /// The launch's and the team's.
    window_lens: [Var; 2],
    running: Vec<Running>,
    accesses: usize,
    next_element: u32,
}

/// The kernel has the shadows as its last views already.
pub(super) fn add_records(kernel: &mut Kernel, plan: &Plan, rules: &Rules) {
    let located = kernel.statements().into_iter().filter_map(|stmt| match stmt {
        Stmt::Locate { element, view, indices, .. } => Some((*element, (*view, indices.clone()))),
        _ => None,
    });
    let (elements, next_element, index) = (located.collect(), kernel.free_element(), kernel.index_type());
    let Kernel { vars, params, views, domain, setup, pattern, .. } = kernel;
    let writer = &mut Writer { vars, block: std::mem::take(setup) };
    let mut pair_of_params = |first: Scalar| {
        params.extend([first, Usize]);
        [(first, 2), (Usize, 1)].map(|(ty, back)| writer.define(ty, Expr::Param(params.len() as u32 - back)))
    };
    let windows = [pair_of_params(Usize), pair_of_params(Usize)];
    let range = Vec::from_iter((0..domain.rank()).map(|_| pair_of_params(index)));

    let zero = writer.constant(Usize, 0);
    let (mut ends, mut bases) = (windows.map(|[start, _]| writer.binary(Sub, zero, start)), Vec::new());
    for ((view, watch), pairs) in (0..).zip(rules.views).zip(plan.pairs()) {
        let end = &mut ends[usize::from(watch.is_scratch)];
        bases.push(*end);
        let pairs = writer.constant(Usize, pairs);
        let all = (0..views[view as usize].rank).fold(pairs, |all, axis| {
            let extent = writer.define(Usize, Expr::Extent(ViewId(view), axis));
            writer.binary(Mul, all, extent)
        });
        *end = writer.binary(Add, *end, all);
    }
    let (window_lens, running) = (windows.map(|[_, len]| len), Vec::new());
    let mut pass = Pass { plan, rules, elements, bases, window_lens, running, accesses: 0, next_element };
    let tickets = [writer.constant(rules.word, 1), pass.tickets(writer, &range)];
    pass.pattern(writer, pattern, &range, tickets);
    *setup = std::mem::take(&mut writer.block);
}

/// How far `index` is past `start`.
fn distance(writer: &mut Writer, start: Var, index: Var) -> Var {
    let distance = writer.binary(Sub, index, start);
    let unsigned = writer.cast(distance, writer.ty(distance).unsigned());
    writer.cast(unsigned, Usize)
}

impl Pass<'_> {
    fn limit(&self) -> u64 {
        countable(self.rules.word, self.plan.records.len())
    }

    /// `range` has the start and the length of each dimension.
    fn tickets(&self, writer: &mut Writer, range: &[[Var; 2]]) -> Var {
        let count = range[1..].iter().fold(range[0][1], |count, &[_, len]| writer.binary(Mul, count, len));
        let limit = writer.constant(Usize, self.limit());
        let count = writer.binary(Min, count, limit);
        writer.cast(count, self.rules.word)
    }

    fn pattern(
        &mut self,
        writer: &mut Writer,
        pattern: &mut Pattern,
        range: &[[Var; 2]],
        [first_ticket, tickets]: [Var; 2],
    ) {
        let (Pattern::For(closure)
        | Pattern::Reduce { map: closure, .. }
        | Pattern::OrderedReduce { map: closure, .. }
        | Pattern::Scan { apply: closure, .. }) = pattern;
        closure.body = writer.inner(|writer| {
            let zero = writer.constant(Usize, 0);
            let position = range.iter().zip(&closure.params).fold(zero, |position, (&[start, len], &index)| {
                let (outer, inner) = (writer.binary(Mul, position, len), distance(writer, start, index));
                writer.binary(Add, outer, inner)
            });
            let count = writer.cast(tickets, Usize);
            let is_watched = writer.binary(Lt, position, count);
            let [start, position] = [range[0][0], position].map(|number| writer.cast(number, self.rules.word));
            self.running.push(Running { first_ticket, tickets, start, position, is_watched });
            self.statements(writer, std::mem::take(&mut closure.body));
            self.running.pop();
        });
    }

    fn statements(&mut self, writer: &mut Writer, block: Block) {
        // Nothing may come between an update's load and its store, or it would have no atomic form.
        let stores = block.iter().enumerate().filter_map(|(position, stmt)| match stmt {
            Stmt::Store { at, .. } => Some((at.element, position)),
            _ => None,
        });
        let (last_stores, mut update_end, mut due) = (HashMap::<_, _>::from_iter(stores), 0, Vec::new());
        for (position, mut stmt) in block.into_iter().enumerate() {
            match &mut stmt {
                Stmt::Load { at, .. } | Stmt::Store { at, .. } => {
                    update_end = update_end.max(last_stores.get(&at.element).copied().unwrap_or(0));
                    due.push((*at, &self.plan.probes[self.accesses]));
                    self.accesses += 1;
                }
                Stmt::Nested { ranges, pattern, .. } => self.nested(writer, ranges, pattern),
                other => other.blocks_mut().into_iter().for_each(|inner| {
                    *inner = writer.inner(|writer| self.statements(writer, std::mem::take(inner)));
                }),
            }
            writer.block.push(stmt);
            if position >= update_end {
                due.drain(..).for_each(|(at, probes)| self.access(writer, at, probes));
            }
        }
    }

    fn nested(&mut self, writer: &mut Writer, ranges: &[(Var, Var)], pattern: &mut Pattern) {
        let range = Vec::from_iter(ranges.iter().map(|&(start, end)| {
            let last = writer.binary(Max, start, end);
            [start, distance(writer, start, last)]
        }));
        let [first_ticket, tickets] = [(); 2].map(|()| writer.var(self.rules.word));
        let (place, accesses, level) = (writer.block.len(), self.accesses, self.running.len());
        self.pattern(writer, pattern, &range, [first_ticket, tickets]);
        let mut probes = self.plan.probes[accesses..self.accesses].iter().flatten();
        let is_watched = probes.any(|probe| self.plan.records[probe.record].level == level);
        let drawing = writer.inner(|writer| {
            let [zero, one, limit] = [0, 1, self.limit()].map(|word| writer.constant(self.rules.word, word));
            let (mut drawn, mut wanted) = (zero, zero);
            if is_watched {
                let count = self.header(writer, true, 0);
                let earlier = self.atomic(writer, AtomicOp::Load, count, 0, &[]);
                let (all, has_room) = (self.tickets(writer, &range), writer.binary(Lt, earlier, limit));
                wanted = writer.select(has_room, all, zero);
                drawn = self.atomic(writer, AtomicOp::Add, count, 0, &[wanted]);
            }
            let has_room = writer.binary(Lt, drawn, limit);
            writer.block.push(Stmt::Let(first_ticket, Expr::Binary(Add, drawn, one)));
            writer.block.push(Stmt::Let(tickets, Expr::Select(has_room, wanted, zero)));
        });
        writer.block.splice(place..place, drawing);
    }

    fn locate(&mut self, writer: &mut Writer, in_team: bool, index: Var) -> ElementId {
        let (element, view) =
            (ElementId(self.next_element), ViewId(self.rules.views.len() as u32 + u32::from(in_team)));
        self.next_element += 1;
        writer.block.push(Stmt::Locate { element, view, indices: vec![index], site: self.rules.free_site });
        element
    }

    fn header(&mut self, writer: &mut Writer, in_team: bool, pair: u64) -> ElementId {
        let index = writer.constant(Usize, pair);
        self.locate(writer, in_team, index)
    }

    fn atomic(&self, writer: &mut Writer, op: AtomicOp, pair: ElementId, half: u32, operands: &[Var]) -> Var {
        let (old, at) = (
            writer.var(self.rules.word),
            Address { element: pair, offset: half * self.rules.word.size(), dynamic: None },
        );
        writer.block.push(Stmt::Atomic { old, op, at, operands: operands.to_vec() });
        old
    }

    fn access(&mut self, writer: &mut Writer, at: Address, probes: &[Probe]) {
        if probes.is_empty() {
            return;
        }
        let (view, indices) = self.elements[&at.element].clone();
        let (layout, in_team) = (&self.plan.layouts[view.index()], self.rules.views[view.index()].is_scratch);
        let zero = writer.constant(Usize, 0);
        let element = (0..).zip(indices).fold(zero, |element, (axis, index)| {
            let extent = writer.define(Usize, Expr::Extent(view, axis));
            let outer = writer.binary(Mul, element, extent);
            writer.binary(Add, outer, index)
        });
        let slot = match layout.granule {
            Some(granule) => {
                let [offset, granule] = [at.offset, granule].map(|bytes| writer.constant(Usize, bytes.into()));
                let bytes = writer.binary(Add, offset, at.dynamic.unwrap_or(zero));
                writer.binary(Div, bytes, granule)
            }
            None => {
                writer.constant(Usize, layout.offsets.iter().take_while(|&&offset| offset != at.offset).count() as u64)
            }
        };
        let [per_element, per_slot] =
            [layout.per_element(), layout.pairs.len() as u64].map(|pairs| writer.constant(Usize, pairs));
        let (before, within) = (writer.binary(Mul, element, per_element), writer.binary(Mul, slot, per_slot));
        let first = writer.binary(Add, self.bases[view.index()], before);
        let is_in_window = writer.binary(Lt, first, self.window_lens[usize::from(in_team)]);
        let first = writer.binary(Add, first, within);
        for probe in probes {
            let running = self.running[self.plan.records[probe.record].level];
            let is_watched = writer.binary(And, is_in_window, running.is_watched);
            writer.when(is_watched, |writer| self.probe(writer, probe, running, (in_team, first), element));
        }
    }

    fn probe(
        &mut self,
        writer: &mut Writer,
        probe: &Probe,
        running: Running,
        (in_team, first): (bool, Var),
        element: Var,
    ) {
        let word = self.rules.word;
        let bits = writer.constant(U32, record_bits(self.plan.records.len()).into());
        let (record, ticket) =
            (writer.constant(word, probe.record as u64), writer.binary(Add, running.first_ticket, running.position));
        let shifted = writer.binary(Shl, ticket, bits);
        let own_word = writer.binary(Or, shifted, record);
        // Whether a word is of this run of the pattern, and whether it is also of another iteration.
        let examine = |writer: &mut Writer, found: Var| {
            let theirs = writer.binary(Shr, found, bits);
            let position = writer.binary(Sub, theirs, running.first_ticket);
            let (is_current, differs) =
                (writer.binary(Lt, position, running.tickets), writer.binary(Ne, theirs, ticket));
            (is_current, writer.binary(And, is_current, differs))
        };
        let pair = |pass: &mut Self, writer: &mut Writer, pair: u64| {
            let offset = writer.constant(Usize, HEADER_PAIRS + pair);
            let index = writer.binary(Add, first, offset);
            pass.locate(writer, in_team, index)
        };

        // Of two iterations, one differs from any that looks. So a pair that has two is left alone.
        let own = pair(self, writer, probe.own);
        let second = self.atomic(writer, AtomicOp::Load, own, 1, &[]);
        let has_two = examine(writer, second).0;
        let has_room = writer.define(Bool, Expr::Unary(Unary::Not, has_two));
        writer.when(has_room, |writer| {
            let earlier = self.atomic(writer, AtomicOp::Swap, own, 0, &[own_word]);
            let is_another = examine(writer, earlier).1;
            writer.when(is_another, |writer| _ = self.atomic(writer, AtomicOp::Swap, own, 1, &[earlier]));
        });

        let zero = writer.constant(word, 0);
        let mut other_word = zero;
        for &other in &probe.others {
            let other = pair(self, writer, other);
            for half in 0..2 {
                let found = self.atomic(writer, AtomicOp::Load, other, half, &[]);
                let is_another = examine(writer, found).1;
                other_word = writer.select(is_another, found, other_word);
            }
        }
        let has_met = writer.binary(Ne, other_word, zero);
        writer.when(has_met, |writer| {
            // The report counts each ticket from 1.
            let one = writer.constant(word, 1);
            let unused = writer.binary(Sub, running.first_ticket, one);
            let unused = writer.binary(Shl, unused, bits);
            let [own_word, other_word] = [own_word, other_word].map(|found| writer.binary(Sub, found, unused));
            let parties = self.header(writer, false, 0);
            let earlier = self.atomic(writer, AtomicOp::CompareExchange, parties, 0, &[zero, own_word]);
            let is_first = writer.binary(Eq, earlier, zero);
            writer.when(is_first, |writer| {
                let (element, places, start) =
                    (writer.cast(element, word), self.header(writer, false, 1), self.header(writer, false, 2));
                let rest = [
                    (parties, 1, other_word),
                    (places, 0, element),
                    (places, 1, self.running[0].position),
                    (start, 0, running.start),
                ];
                rest.into_iter()
                    .for_each(|(pair, half, value)| _ = self.atomic(writer, AtomicOp::Store, pair, half, &[value]));
            });
            writer.block.push(Stmt::Fail { site: self.rules.free_site, values: Vec::new() });
        });
    }
}
