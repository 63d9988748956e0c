//! Reductions, scans and broadcasts across the lanes of a thread and the threads of a group.
//!
//! A thread is `lanes` neighbouring work-items. Every order of joins here is fixed by the work-items' numbers.

use super::{Lowering, Purpose};
use crate::code::{Address, Binary, Expr, Memory, Scalar, Stmt, Storage};
use crate::plan::{SEGMENT, WARP};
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

fn warp_lane() -> Expr {
    Expr::local_id() % WARP
}

/// The mask of the `width` aligned lanes that include this one.
pub(super) fn lane_mask(width: u32) -> Expr {
    Expr::u32(u32::MAX >> (WARP - width)) << (Expr::local_id() & (WARP - width))
}

fn powers_of_two(from: u32, below: u32) -> impl Iterator<Item = u32> {
    (from.ilog2()..below.ilog2()).map(|exponent| 1 << exponent)
}

impl Lowering<'_> {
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

    pub(super) fn accumulator(&mut self, reducer: &Reducer) -> Tuple {
        let identity = self.identity(reducer);
        self.variables(&identity)
    }

    /// The value of another lane among the `width` aligned ones around this one.
    pub(super) fn shuffle(&mut self, tuple: &[Expr], from: &Expr, width: u32) -> Tuple {
        let fetch = |value: Expr| {
            self.produce(Scalar::U32, |into| Stmt::Shuffle { into, value, from: from.clone(), mask: lane_mask(width) })
        };
        let words = words_of(tuple).into_iter().map(fetch).collect();
        self.variables(&tuple_from(tuple, words))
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
            let other = self.shuffle(std::slice::from_ref(&own), &warp_lane().binary(Binary::Xor, distance), width);
            self.held(own.binary(op, &other[0]))
        })
    }

    /// Joins the threads of `lanes` lanes within each `width` aligned lanes. All get the same bits.
    pub(super) fn warp_reduce(&mut self, reducer: &Reducer, value: &[Expr], lanes: u32, width: u32) -> Tuple {
        powers_of_two(lanes, width).fold(value.to_vec(), |own, distance| {
            let other = self.shuffle(&own, &warp_lane().binary(Binary::Xor, distance), width);
            if reducer.commutative {
                return self.join(reducer, &own, &other);
            }
            let is_first = (Expr::local_id() & distance).equals(0);
            self.join(reducer, &choose(&is_first, &own, &other), &choose(&is_first, &other, &own))
        })
    }

    /// As `warp_reduce`, but gives the join of the threads before this one, and then the total.
    pub(super) fn warp_scan(&mut self, reducer: &Reducer, value: &[Expr], lanes: u32, width: u32) -> (Tuple, Tuple) {
        let (identity, place) = (self.identity(reducer), Expr::local_id() % width);
        if lanes == width {
            return (identity, value.to_vec());
        }
        let behind = |this: &mut Self, tuple: &[Expr], distance: u32| {
            let exists = Expr::u32(distance).at_most(&place);
            let other = this.shuffle(tuple, &exists.select(&(warp_lane() - distance), warp_lane()), width);
            choose(&exists, &other, &identity)
        };
        let through = powers_of_two(lanes, width).fold(value.to_vec(), |own, distance| {
            let earlier = behind(self, &own, distance);
            self.join(reducer, &earlier, &own)
        });
        let before = behind(self, &through, lanes);
        (self.variables(&before), self.shuffle(&through, &(warp_lane() | (width - 1)), width))
    }

    /// Joins one value from each thread of the group, in order. Gives the join of the threads before this one if
    /// `scan` is set, and the total.
    pub(super) fn group_combine(
        &mut self,
        reducer: &Reducer,
        value: &[Expr],
        lanes: u32,
        scan: bool,
    ) -> (Tuple, Tuple) {
        let (size, id) = (self.variant.group_size, Expr::local_id());
        let width = if self.target.warps { WARP } else { SEGMENT.min(size) };
        let segments = size / width;
        // Without warps each value has a slot, before those of the segments' totals.
        let first_total = if self.target.warps { 0 } else { size };
        let slots = first_total + segments;
        let within = if self.target.warps {
            let (before, total) = if scan {
                self.warp_scan(reducer, value, lanes, WARP)
            } else {
                (Vec::new(), self.warp_reduce(reducer, value, lanes, WARP))
            };
            if segments == 1 {
                return (before, total);
            }
            self.when(warp_lane().equals(0), |this| this.put(&total, &(&id / WARP), slots));
            self.barrier();
            before
        } else {
            self.put(value, &id, slots);
            self.barrier();
            self.when(id.below(segments), |this| {
                let total = this.accumulator(reducer);
                this.times(width, |this, step| {
                    let slot = &id * width + step;
                    let next = this.take(value, &slot, slots);
                    if scan {
                        this.put(&total, &slot, slots);
                    }
                    this.accumulate(reducer, &total, &next);
                });
                this.put(&total, &(&id + first_total), slots);
            });
            self.barrier();
            if scan { self.take(value, &id, slots) } else { Vec::new() }
        };
        let (before, total) = (self.accumulator(reducer), self.accumulator(reducer));
        self.times(segments, |this, segment| {
            if scan {
                this.when(segment.equals(&id / width), |this| this.assign_all(&before, &total));
            }
            let next = this.take(value, &(segment + first_total), slots);
            this.accumulate(reducer, &total, &next);
        });
        self.barrier();
        (if scan { self.join(reducer, &before, &within) } else { before }, total)
    }
}
