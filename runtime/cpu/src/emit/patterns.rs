//! Loops, reductions and scans, at the top of a kernel and nested in a team.

use super::function::Function;
use super::tree::Tuple;
use super::value::{Value, WORD, word};
use super::walk::{Dimension, Walk};
use super::writer::{Slot, Writer};
use crate::{MAX_REDUCED, STRIPS};
use einkorn_ir::{Binary, Closure, Pattern, Reducer, Scalar, Var};

/// A nested range that is known to be no longer than this is not worth a vector.
const SHORT: i128 = 3;

/// The subtotals before some positions of a scan, from the last to the first.
pub struct Earlier {
    pub words: &'static str,
    pub count: Value,
}

impl Function<'_> {
    pub fn lanes_for(&self, pattern: &Pattern, is_nested: bool) -> u32 {
        if !self.plan.runs_side_by_side(pattern, is_nested) {
            return 1;
        }
        self.plan.preferred_lanes(pattern).min(self.plan.room(pattern))
    }

    pub fn nested(&mut self, ranges: &[(Var, Var)], pattern: &Pattern, results: &[Var]) {
        let (mut dimensions, mut count) = (Vec::new(), word(1));
        for (axis, &(start, end)) in ranges.iter().enumerate().rev() {
            let (start, end) = (self.value(start), self.value(end));
            let end = self.binary(Binary::Max, &start, &end);
            let [start, end] = [start, end].map(|end| self.cast(&end, Scalar::U64));
            let len = self.binary(Binary::Sub, &end, &start);
            count = self.binary(Binary::Mul, &count, &len);
            dimensions.push(Dimension { axis, start, len });
        }
        let lanes = match dimensions[0].len.constant {
            _ if matches!(pattern, Pattern::Scan { .. }) && ranges.len() > 1 => 1,
            Some(..=SHORT) => 1,
            Some(len @ ..=16) => self.lanes_for(pattern, true).min((len as u32).next_power_of_two()),
            _ => self.lanes_for(pattern, true),
        };
        let (index, is_aligned) = (self.plan.kernel.ty(ranges[0].0), pattern.reducer().is_some());
        let walk = Walk {
            dimensions: &dimensions,
            index,
            first: word(0),
            end: count,
            lanes,
            is_aligned,
            has_scalar_tail: false,
        };
        let total = match pattern {
            Pattern::Scan { map, reducer, apply } => self.scan(&walk, [map, apply], reducer, None),
            _ if let Some(reducer) = pattern.reducer() => self.reduce(&walk, pattern.map(), reducer, None),
            _ => self.for_each(&walk, pattern.map()),
        };
        self.values.extend(results.iter().copied().zip(total));
    }

    pub fn for_each(&mut self, walk: &Walk, body: &Closure) -> Tuple {
        self.walk(walk, |this, mut visit| _ = this.closure(body, &visit.index, &mut visit.group));
        Vec::new()
    }

    fn has_floats(&self, reducer: &Reducer) -> bool {
        reducer.identity.results.iter().any(|&var| self.plan.kernel.ty(var).is_float())
    }

    fn check_size(&mut self, reducer: &Reducer) {
        if reducer.identity.results.len() > MAX_REDUCED {
            self.refuse("its reducer's value is too large", WORD);
        }
    }

    /// With `strip_len`, the leaves of the tree are strips. The walk then has their number of lanes, or one.
    pub fn reduce(&mut self, walk: &Walk, map: &Closure, reducer: &Reducer, strip_len: Option<Value>) -> Tuple {
        self.check_size(reducer);
        let lanes = if strip_len.is_some() { STRIPS } else { walk.lanes };
        let tree = self.tree(reducer, lanes);
        let strips = self.variables_for(&tree.identity);
        let block_len = self.binary(Binary::Mul, &strip_len.unwrap_or(word(1)), &word(lanes));
        let last = self.binary(Binary::Sub, &block_len, &word(1));
        let is_exact = !self.has_floats(reducer) && (reducer.commutative || lanes == 1);
        self.walk(walk, |this, mut visit| {
            let (values, old) = (this.closure(map, &visit.index, &mut visit.group), this.get_tuple(&strips));
            let new = if walk.lanes == lanes {
                this.join(reducer, &old, &values, visit.group.mask.as_ref())
            } else {
                let lane = this.out.op("and", &visit.position, &word(lanes - 1));
                let own = Vec::from_iter(old.iter().map(|strips| this.out.lane(strips, &lane)));
                let joined = this.join(reducer, &own, &values, None);
                old.iter().zip(&joined).map(|(strips, one)| this.out.with_lane(strips, &lane, one)).collect()
            };
            this.set_tuple(&strips, &new);
            if !is_exact {
                let ([open], inside) = (this.out.blocks(), this.out.op("and", &visit.next, &last));
                let is_open = this.out.compare("ne", &inside, &word(0));
                this.out.jump_if(&is_open, true, open);
                this.push(&tree, &new);
                this.set_tuple(&strips, &tree.identity);
                this.out.enter(open);
            }
        });
        let rest = self.get_tuple(&strips);
        self.total(&tree, &rest)
    }

    /// The walk starts at a multiple of its lanes, and has one row unless it has one lane.
    pub fn scan(
        &mut self,
        walk: &Walk,
        [map, apply]: [&Closure; 2],
        reducer: &Reducer,
        earlier: Option<Earlier>,
    ) -> Tuple {
        self.check_size(reducer);
        let (tree, is_exact) = (self.tree(reducer, 1), !self.has_floats(reducer));
        // Without floats one running total serves.
        let running = self.variables_for(&tree.identity);
        if let Some(earlier) = earlier.as_ref().filter(|_| is_exact) {
            self.prepend_all(reducer, earlier, &running);
        }
        self.walk(walk, |this, mut visit| {
            let values = this.closure(map, &visit.index, &mut visit.group);
            let leaves = match &visit.group.mask {
                // A user's join may skip NaN, by a comparison that only its second operand can win.
                mask if !is_exact => {
                    let identity = this.spread_tuple(&tree.identity, walk.lanes);
                    this.join(reducer, &identity, &values, mask.as_ref())
                }
                Some(mask) => this.select_tuple(mask, &values, &tree.identity),
                None => values.clone(),
            };
            let (mut before, total) = this.prefixes(reducer, &leaves, &tree.identity);
            if is_exact {
                let so_far = this.get_tuple(&running);
                let (in_front, sum) =
                    (this.spread_tuple(&so_far, walk.lanes), this.join(reducer, &so_far, &total, None));
                before = this.join(reducer, &in_front, &before, None);
                this.closure(apply, &[visit.index, before, values].concat(), &mut visit.group);
                return this.set_tuple(&running, &sum);
            }
            before = this.after_subtotals(&tree, &before);
            if let Some(earlier) = &earlier {
                let all = this.variables_for(&before);
                this.prepend_all(reducer, earlier, &all);
                before = this.get_tuple(&all);
            }
            this.closure(apply, &[visit.index, before, values].concat(), &mut visit.group);
            this.push(&tree, &total);
        });
        let rest = self.get_tuple(&running);
        self.total(&tree, &rest)
    }

    fn prepend_all(&mut self, reducer: &Reducer, earlier: &Earlier, total: &[Slot]) {
        let past = self.out.op("shl", &word(1), &earlier.count);
        let all = self.out.op("sub", &past, &word(1));
        Writer::each_bit(
            self,
            |this| &mut this.out,
            &all,
            |this, position| {
                let first = this.out.op("mul", position, &word(total.len() as u64));
                let words = this.out.at(&Slot { ty: WORD, address: earlier.words.to_owned() }, &first).address;
                let subtotal = this.load_tuple(&words, reducer);
                this.prepend(reducer, &subtotal, total);
            },
        );
    }

    pub fn load_tuple(&mut self, words: &str, reducer: &Reducer) -> Tuple {
        let each = reducer.identity.results.iter().enumerate().map(|(position, &var)| {
            let bits = self.load_word(words, position);
            self.out.number_in(&bits, self.plan.kernel.ty(var))
        });
        each.collect()
    }
}
