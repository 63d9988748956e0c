//! Reductions, scans and broadcasts across the lanes of a thread and the threads of a group.
//!
//! A thread is `lanes` neighbouring work-items. Their values are joined in the tree of `docs/reductions.md`.

use super::{Lowering, Purpose};
use crate::analysis::Joins;
use crate::code::{Address, Binary, Expr, Memory, Scalar, Stmt, Storage};
use einkorn_ir::Reducer;

/// The scalars of one of a reducer's values.
pub(super) type Tuple = Vec<Expr>;

pub(super) fn words_of(tuple: &[Expr]) -> Vec<Expr> {
    tuple.iter().flat_map(Expr::words).collect()
}

pub(super) fn tuple_from(like: &[Expr], words: Vec<Expr>) -> Tuple {
    let mut words = words.into_iter();
    like.iter().map(|value| Expr::from_words(value.ty, &mut words)).collect()
}

pub(super) fn choose(condition: &Expr, then: &[Expr], otherwise: &[Expr]) -> Tuple {
    then.iter().zip(otherwise).map(|(a, b)| condition.select(a, b)).collect()
}

pub(super) fn powers_of_two(from: u32, below: u32) -> impl Iterator<Item = u32> {
    (from.ilog2()..below.ilog2()).map(|exponent| 1 << exponent)
}

impl Lowering<'_> {
    fn warp_lane(&self) -> Expr {
        Expr::local_id() % self.target.warp_size
    }

    /// The mask of the `width` aligned lanes that include this one.
    pub(super) fn lane_mask(&self, width: u32) -> Expr {
        Expr::constant(self.target.mask_type(), u64::MAX >> (64 - width))
            << (Expr::local_id() & (self.target.warp_size - width))
    }

    pub(super) fn identity(&mut self, reducer: &Reducer) -> Tuple {
        self.call(&reducer.identity, &[])
    }

    /// The result is in variables of its own.
    pub(super) fn join(&mut self, reducer: &Reducer, earlier: &[Expr], later: &[Expr]) -> Tuple {
        let (joined, later) = (self.variables(earlier), self.variables(later));
        // Work-items join different values, so no barrier may be placed in here.
        let team = std::mem::take(&mut self.team);
        self.guarded(|this| {
            let args = [this.variables(&joined), later].concat();
            let results = this.call(&reducer.join, &args);
            this.assign_all(&joined, &results);
        });
        self.team = team;
        joined
    }

    pub(super) fn accumulate(&mut self, reducer: &Reducer, total: &[Expr], value: &[Expr]) {
        let joined = self.join(reducer, total, value);
        self.assign_all(total, &joined);
    }

    /// Joins `earlier` to the front of each of some variables' values.
    pub(super) fn prepend(&mut self, reducer: &Reducer, earlier: &[Expr], prefixes: &[Tuple]) {
        for prefix in prefixes {
            let joined = self.join(reducer, earlier, prefix);
            self.assign_all(prefix, &joined);
        }
    }

    pub(super) fn accumulator(&mut self, reducer: &Reducer) -> Tuple {
        let identity = self.identity(reducer);
        self.variables(&identity)
    }

    /// The value of another lane among the `width` aligned ones around this one.
    pub(super) fn shuffle(&mut self, tuple: &[Expr], from: &Expr, width: u32) -> Tuple {
        self.shuffle_among(&self.lane_mask(width), tuple, from)
    }

    pub(super) fn shuffle_among(&mut self, mask: &Expr, tuple: &[Expr], from: &Expr) -> Tuple {
        let fetch = |value: Expr| {
            self.produce(Scalar::U32, |into| Stmt::Shuffle { into, value, from: from.clone(), mask: mask.clone() })
        };
        let words = words_of(tuple).into_iter().map(fetch).collect();
        self.variables(&tuple_from(tuple, words))
    }

    /// The value of the lane whose number differs from this one's in the bit `distance`.
    pub(super) fn shuffle_across(&mut self, tuple: &[Expr], distance: u32, width: u32) -> Tuple {
        self.shuffle(tuple, &self.warp_lane().binary(Binary::Xor, distance), width)
    }

    /// The addresses of a slot's words, in an exchange area of `slots` slots.
    fn exchange(&mut self, like: &[Expr], slot: &Expr, slots: u32) -> Vec<Address> {
        let (cell, words) = (Scalar::U32, words_of(like).len() as u32);
        let memory = self.memory(Purpose::Exchange, |_| Memory {
            storage: Storage::Shared(8),
            cell,
            written: true,
            atomic: false,
            unshared: false,
        });
        if let Storage::Shared(bytes) = &mut self.memories[memory as usize].1.storage {
            *bytes = (4 * words * slots).next_multiple_of(8).max(*bytes);
        }
        (0..words).map(|word| Address { memory, cell, index: slot + word * slots, volatile: false }).collect()
    }

    pub(super) fn put(&mut self, tuple: &[Expr], slot: &Expr, slots: u32) {
        let addresses = self.exchange(tuple, slot, slots);
        addresses.into_iter().zip(words_of(tuple)).for_each(|(at, word)| self.push(Stmt::Store(at, word)));
    }

    pub(super) fn take(&mut self, like: &[Expr], slot: &Expr, slots: u32) -> Tuple {
        let words = self.exchange(like, slot, slots).into_iter().map(|at| self.read(at)).collect();
        tuple_from(like, words)
    }

    /// Gives the whole group the value that its first work-item has.
    pub(super) fn broadcast(&mut self, tuple: &[Expr]) -> Tuple {
        let slot = Expr::u32(0);
        self.when(Expr::local_id().equals(0), |this| this.put(tuple, &slot, 1));
        self.barrier();
        let shared = self.take(tuple, &slot, 1);
        self.barrier();
        shared
    }

    /// Applies an operation on scalars across the `width` aligned lanes around this one.
    pub(super) fn across_lanes(&mut self, op: Binary, value: Expr, width: u32) -> Expr {
        powers_of_two(1, width).fold(value, |own, distance| {
            let other = self.shuffle_across(std::slice::from_ref(&own), distance, width);
            self.held(own.binary(op, &other[0]))
        })
    }

    /// Joins this lane's value with one from across the bit `distance`, the lower lane's first.
    pub(super) fn join_sides(&mut self, joins: Joins, own: &[Expr], other: &[Expr], distance: u32) -> Tuple {
        if joins.swaps {
            return self.join(&joins, own, other);
        }
        let is_first = (Expr::local_id() & distance).equals(0);
        self.join(&joins, &choose(&is_first, own, other), &choose(&is_first, other, own))
    }

    /// One level of `warp_combine`.
    pub(super) fn join_across(
        &mut self,
        joins: Joins,
        own: &[Expr],
        distance: u32,
        width: u32,
        prefixes: &[Tuple],
    ) -> Tuple {
        let other = self.shuffle_across(own, distance, width);
        self.when((Expr::local_id() & distance).differs(0), |this| this.prepend(&joins, &other, prefixes));
        self.join_sides(joins, own, &other, distance)
    }

    /// Joins the threads of `lanes` lanes within each `width` aligned lanes. All get the same total, and each of
    /// `prefixes` gets the values of the threads before this one.
    pub(super) fn warp_combine(
        &mut self,
        joins: Joins,
        value: &[Expr],
        lanes: u32,
        width: u32,
        prefixes: &[Tuple],
    ) -> Tuple {
        powers_of_two(lanes, width)
            .fold(value.to_vec(), |own, distance| self.join_across(joins, &own, distance, width, prefixes))
    }

    /// As `warp_combine`, for the whole group.
    pub(super) fn group_combine(&mut self, joins: Joins, value: &[Expr], lanes: u32, prefixes: &[Tuple]) -> Tuple {
        if !self.target.warps {
            return self.combine_without_warps(joins, value, prefixes);
        }
        let width = self.target.warp_size;
        let (warps, warp) = (self.variant.group_size / width, Expr::local_id() / width);
        let total = self.warp_combine(joins, value, lanes, width, prefixes);
        if warps == 1 {
            return total;
        }
        self.when(self.warp_lane().equals(0), |this| this.put(&total, &warp, warps));
        self.barrier();
        // Every warp joins the warps' totals, with a lane for each.
        let own = self.take(value, &(Expr::local_id() % warps), warps);
        self.barrier();
        powers_of_two(1, warps).fold(own, |own, distance| {
            if !prefixes.is_empty() {
                let other = self.shuffle(&own, &warp.binary(Binary::Xor, distance), width);
                self.when((&warp & distance).differs(0), |this| this.prepend(&joins, &other, prefixes));
            }
            self.join_across(joins, &own, distance, width, &[])
        })
    }

    /// Each work-item's slot comes to hold the total of the largest subtree that ends with its value.
    fn combine_without_warps(&mut self, joins: Joins, value: &[Expr], prefixes: &[Tuple]) -> Tuple {
        let (size, id) = (self.variant.group_size, Expr::local_id());
        self.put(value, &id, size);
        self.barrier();
        let distance = self.variable(&Expr::u32(1));
        self.repeat(|this, done| {
            this.exit_if(Expr::u32(size).at_most(&distance), done);
            this.when(((&id + 1) & (&distance * 2 - 1)).equals(0), |this| {
                let (earlier, later) = (this.take(value, &(&id - &distance), size), this.take(value, &id, size));
                let total = this.join(&joins, &earlier, &later);
                this.put(&total, &id, size);
            });
            this.barrier();
            this.assign(&distance, &distance * 2);
        });
        if !prefixes.is_empty() {
            let end = self.variable(&id);
            self.repeat(|this, done| {
                this.exit_if(end.equals(0), done);
                let earlier = this.take(value, &(&end - 1), size);
                this.prepend(&joins, &earlier, prefixes);
                this.assign(&end, &end & (&end - 1));
            });
        }
        let total = self.take(value, &Expr::u32(size - 1), size);
        self.barrier();
        self.variables(&total)
    }
}
