//! The tree of `docs/reductions.md`, on vectors.
//!
//! Two vectors of neighbouring subtrees give one of subtrees twice their size, by a join of their even lanes with their
//! odd ones. So a stack of vectors, one for each bit of their count, costs about one join for each vector of values.

use super::function::{Function, Group};
use super::value::{Type, Value, word};
use super::writer::{Slot, Writer};
use einkorn_ir::{Reducer, Scalar};

/// One for each bit of a count.
const LEVELS: u64 = 64;

/// A value of a reducer, as its numbers.
pub type Tuple = Vec<Value>;

pub struct Tree<'a> {
    reducer: &'a Reducer,
    pub identity: Tuple,
    levels: Vec<Slot>,
    count: Slot,
}

impl Function<'_> {
    pub fn identity(&mut self, reducer: &Reducer, lanes: u32) -> Tuple {
        let scalars = self.closure(&reducer.identity, &[], &mut Group { lanes: 1, ..Group::default() });
        self.spread_tuple(&scalars, lanes)
    }

    pub fn spread_tuple(&mut self, tuple: &[Value], lanes: u32) -> Tuple {
        tuple.iter().map(|value| self.out.spread(value, lanes)).collect()
    }

    /// Lanes outside the mask keep the earlier value.
    pub fn join(&mut self, reducer: &Reducer, earlier: &[Value], later: &[Value], mask: Option<&Value>) -> Tuple {
        let mut group = Group { lanes: earlier[0].ty.lanes, mask: mask.cloned(), ..Group::default() };
        let joined = self.closure(&reducer.join, &[earlier, later].concat(), &mut group);
        mask.map_or(joined.clone(), |mask| self.select_tuple(mask, &joined, earlier))
    }

    pub fn select_tuple(&mut self, condition: &Value, a: &[Value], b: &[Value]) -> Tuple {
        a.iter().zip(b).map(|(a, b)| self.out.select(condition, a, b)).collect()
    }

    pub fn first_lanes(&mut self, tuple: &[Value]) -> Tuple {
        tuple.iter().map(|value| self.out.lane(value, &word(0))).collect()
    }

    pub fn variables_for(&mut self, first: &[Value]) -> Vec<Slot> {
        first.iter().map(|value| self.out.variable(value)).collect()
    }

    pub fn get_tuple(&mut self, slots: &[Slot]) -> Tuple {
        slots.iter().map(|slot| self.out.get(slot)).collect()
    }

    pub fn set_tuple(&mut self, slots: &[Slot], tuple: &[Value]) {
        slots.iter().zip(tuple).for_each(|(slot, value)| self.out.set(slot, value));
    }

    /// Joins neighbouring lanes of `earlier` and then of `later`.
    fn join_pairs(&mut self, reducer: &Reducer, earlier: &[Value], later: &[Value]) -> Tuple {
        let lanes = earlier[0].ty.lanes;
        if lanes == 1 {
            return self.join(reducer, earlier, later, None);
        }
        let [even, odd] = [0, 1].map(|side| {
            Vec::from_iter(
                earlier.iter().zip(later).map(|(a, b)| self.out.shuffle([a, b], lanes, |lane| 2 * lane + side)),
            )
        });
        self.join(reducer, &even, &odd, None)
    }

    pub fn tree<'a>(&mut self, reducer: &'a Reducer, lanes: u32) -> Tree<'a> {
        let identity = self.identity(reducer, lanes);
        let levels = identity.iter().map(|value| self.out.slots(Type { lanes, ..value.ty }, LEVELS)).collect();
        Tree { reducer, identity, levels, count: self.out.variable(&word(0)) }
    }

    fn level(&mut self, tree: &Tree, level: &Value) -> Vec<Slot> {
        tree.levels.iter().map(|slots| self.out.at(slots, level)).collect()
    }

    /// Adds a vector of leaves.
    pub fn push(&mut self, tree: &Tree, leaves: &[Value]) {
        let (count, total) = (self.out.get(&tree.count), self.variables_for(leaves));
        let more = self.out.op("add", &count, &word(1));
        let cleared = self.out.not(&more);
        let carried = self.out.op("and", &count, &cleared);
        Writer::each_bit(
            self,
            |this| &mut this.out,
            &carried,
            |this, level| {
                let slots = this.level(tree, level);
                let (earlier, later) = (this.get_tuple(&slots), this.get_tuple(&total));
                let joined = this.join_pairs(tree.reducer, &earlier, &later);
                this.set_tuple(&total, &joined);
            },
        );
        let level = self.out.lowest(&more);
        let (slots, total) = (self.level(tree, &level), self.get_tuple(&total));
        self.set_tuple(&slots, &total);
        self.out.set(&tree.count, &more);
    }

    /// For a tree of one lane: joins each of its subtotals in front of every lane of `later`, from the last to the first.
    pub fn after_subtotals(&mut self, tree: &Tree, later: &[Value]) -> Tuple {
        let (count, total) = (self.out.get(&tree.count), self.variables_for(later));
        Writer::each_bit(
            self,
            |this| &mut this.out,
            &count,
            |this, level| {
                let slots = this.level(tree, level);
                let earlier = this.get_tuple(&slots);
                this.prepend(tree.reducer, &earlier, &total);
            },
        );
        self.get_tuple(&total)
    }

    /// Joins scalars in front of every lane of a variable.
    pub fn prepend(&mut self, reducer: &Reducer, earlier: &[Value], total: &[Slot]) {
        let (earlier, later) = (self.spread_tuple(earlier, total[0].ty.lanes), self.get_tuple(total));
        let joined = self.join(reducer, &earlier, &later, None);
        self.set_tuple(total, &joined);
    }

    /// The total of all leaves, and then of one more vector of them.
    pub fn total(&mut self, tree: &Tree, last: &[Value]) -> Tuple {
        let lanes = last[0].ty.lanes;
        if lanes == 1 {
            return self.after_subtotals(tree, last);
        }
        let (count, total) = (self.out.get(&tree.count), self.variables_for(last));
        // Above the highest level, the lanes of one vector are still to be joined.
        let idle = self.out.intrinsic("ctlz", &[count.clone(), Value::from_bits(count.ty.of(Scalar::Bool), 0)]);
        let rounds = self.out.op("sub", &word(64 + lanes.ilog2()), &idle);
        let all = self.out.op("sub", &word(64), &rounds);
        let all = self.out.op("lshr", &word(-1), &all);
        Writer::each_bit(
            self,
            |this| &mut this.out,
            &all,
            |this, level| {
                let bit = this.out.op("lshr", &count, level);
                let (is_full, slots) = (this.out.number_in(&bit, Scalar::Bool), this.level(tree, level));
                let (stored, rest) = (this.get_tuple(&slots), this.get_tuple(&total));
                let (earlier, later) =
                    (this.select_tuple(&is_full, &stored, &rest), this.select_tuple(&is_full, &rest, &tree.identity));
                let joined = this.join_pairs(tree.reducer, &earlier, &later);
                this.set_tuple(&total, &joined);
            },
        );
        let total = self.get_tuple(&total);
        self.first_lanes(&total)
    }

    /// For each lane, the tree of the lanes before it. Also gives the tree of them all.
    pub fn prefixes(&mut self, reducer: &Reducer, leaves: &[Value], identity: &[Value]) -> (Tuple, Tuple) {
        let lanes = leaves[0].ty.lanes;
        // Each lane of `totals` has that of the aligned run which it is in.
        let (mut before, mut totals) = (self.spread_tuple(identity, lanes), leaves.to_vec());
        for half in (0..lanes.ilog2()).map(|level| 1 << level) {
            let [earlier, later] = [0, half].map(|side| {
                let source = |lane: i64| (lane & !(2 * half - 1)) + side;
                Vec::from_iter(totals.iter().map(|total| self.out.shuffle([total, total], lanes, source)))
            });
            let is_later = Value::by_lane(Type { scalar: Scalar::Bool, lanes }, |lane| i64::from(lane & half != 0));
            // The other lanes would count values twice, and a join can fault.
            let moved = self.join(reducer, &earlier, &before, Some(&is_later));
            before = self.select_tuple(&is_later, &moved, &before);
            totals = self.join(reducer, &earlier, &later, None);
        }
        (before, self.first_lanes(&totals))
    }
}
