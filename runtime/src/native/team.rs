//! A team's nested patterns on the host, where a team is one worker running plain loops.

use super::pairwise::Subtotals;
use crate::fault;
use crate::policy::MAX_DIMENSIONS;
use crate::reducers::{Reduces, joining};
use crate::slots::Called;
use crate::{Coordinate, Index, Number, Reducer, Team, Value};
use einkorn_front::{MAX_INDICES_LOG2, site};

/// A range that a team can share out.
#[diagnostic::on_unimplemented(message = "a team cannot run over `{Self}` with an index of type `{I}`")]
pub trait NestedRange<I>: Sized {
    fn each(self, body: impl FnMut(I));

    /// Joins the values of all indices in the tree of `super::pairwise`.
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pairwise<V: Value>(self, identity: V, mut leaf: impl FnMut(I) -> V, join: impl Fn(V, V) -> V + Copy) -> V {
        Subtotals::with(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |mut earlier| {
                self.each(
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |index| earlier.push(leaf(index), 1, join),
                );
                earlier.total(identity, join)
            },
        )
    }

    /// As [`Self::pairwise`], with more code and more speed.
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn unrolled<V: Value>(self, identity: V, leaf: impl FnMut(I) -> V, join: impl Fn(V, V) -> V + Copy) -> V {
        self.pairwise(identity, leaf, join)
    }
}

/// One dimension of a nested range, as its start and its end.
pub trait Interval<C> {
    fn ends(&self) -> (C, C);
}

impl<C: Coordinate> Interval<C> for std::ops::Range<C> {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ends(&self) -> (C, C) {
        (self.start, self.end)
    }
}

impl<C: Coordinate> Interval<C> for std::ops::RangeInclusive<C> {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ends(&self) -> (C, C) {
        if *self.end() == C::MAX {
            fault::fail(&[site::ENDLESS_RANGE], &[])
        } else {
            (*self.start(), *self.end() + C::ONE)
        }
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn each_of<C: Coordinate>((mut next, end): (C, C), mut body: impl FnMut(C)) {
    while next < end {
        body(next);
        next += C::ONE;
    }
}

/// The ends of each dimension. It faults if the range has too many indices.
#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn counted<C: Coordinate, const N: usize>(ends: [(C, C); N]) -> [(C, C); N] {
    let wide = |end: C| if const { C::SCALAR.is_signed() } { i64::cast(end) as u64 } else { u64::cast(end) };
    let mut count = 1_u64;
    for (start, end) in ends {
        count = count.saturating_mul(if start < end { wide(end).wrapping_sub(wide(start)) } else { 0 });
    }
    if count >= 1 << MAX_INDICES_LOG2 {
        fault::fail(&[site::UNCOUNTABLE_RANGE], &[]);
    }
    ends
}

/// The values come in fours, and the subtotals of up to 32 stay in registers, as most nested ranges are short.
#[cfg_attr(not(debug_assertions), inline(always))]
fn pairwise_in_fours<C: Coordinate, V: Value>(
    (mut next, end): (C, C),
    identity: V,
    mut leaf: impl FnMut(C) -> V,
    join: impl Fn(V, V) -> V + Copy,
) -> V {
    Subtotals::with(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |mut earlier| {
            let (stop, mut fours) = (end.saturating_sub(C::cast(3)), 0_u32);
            let [mut of_4, mut of_8, mut of_16] = [identity; 3];
            while next < stop {
                let mut four = [identity; 4];
                // From the last to the first, as its bounds checks then imply those of the others.
                let mut lane = four.len();
                while lane > 0 {
                    lane -= 1;
                    // SAFETY: the sum is below `end`.
                    four[lane] = leaf(unsafe { next.checked_add(&C::cast(lane)).unwrap_unchecked() });
                }
                let total = join(join(four[0], four[1]), join(four[2], four[3]));
                if fours & 1 == 0 {
                    of_4 = total;
                } else if fours & 2 == 0 {
                    of_8 = join(of_4, total);
                } else if fours & 4 == 0 {
                    of_16 = join(of_8, join(of_4, total));
                } else {
                    earlier.push(join(of_16, join(of_8, join(of_4, total))), 1, join);
                }
                (next, fours) = (next + C::cast(4), fours.wrapping_add(1));
            }
            let mut rest = identity;
            each_of(
                (next, end),
                #[cfg_attr(not(debug_assertions), inline(always))]
                |index| rest = join(rest, leaf(index)),
            );
            for (bit, subtotal) in [(1, of_4), (2, of_8), (4, of_16)] {
                if fours & bit != 0 {
                    rest = join(subtotal, rest);
                }
            }
            earlier.total(rest, join)
        },
    )
}

macro_rules! ranges {
    ($($range:ident)*) => {$(
        impl<C: Coordinate> NestedRange<C> for std::ops::$range<C> {
            #[track_caller]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn each(self, body: impl FnMut(C)) {
                each_of(counted([self.ends()])[0], body);
            }

            #[track_caller]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn unrolled<V: Value>(self, identity: V, leaf: impl FnMut(C) -> V, join: impl Fn(V, V) -> V + Copy) -> V {
                pairwise_in_fours(counted([self.ends()])[0], identity, leaf, join)
            }
        }

        impl<C: Coordinate, const N: usize> NestedRange<[C; N]> for [std::ops::$range<C>; N] {
            #[track_caller]
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn each(self, body: impl FnMut([C; N])) {
                each_in_box(counted(std::array::from_fn(|d| self[d].ends())), body);
            }
        }
    )*};
}
ranges!(Range RangeInclusive);

/// Rows along the last dimension, with an odometer for the others.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn each_in_box<C: Coordinate, const N: usize>(ends: [(C, C); N], mut body: impl FnMut([C; N])) {
    const { assert!(N >= 1 && N <= MAX_DIMENSIONS, "a range has 1 to 6 dimensions") };
    if ends.iter().any(|(start, end)| start >= end) {
        return;
    }
    let mut index = ends.map(|(start, _)| start);
    'rows: loop {
        each_of(
            ends[N - 1],
            #[cfg_attr(not(debug_assertions), inline(always))]
            |last| {
                index[N - 1] = last;
                body(index);
            },
        );
        for d in (0..N - 1).rev() {
            index[d] += C::ONE;
            if index[d] < ends[d].1 {
                continue 'rows;
            }
            index[d] = ends[d].0;
        }
        return;
    }
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn for_each<I>(_: &Team, range: impl NestedRange<I>, body: impl FnMut(I)) {
    range.each(body);
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn reduce<I: Index, V, R: Reducer<V, I::Location>>(
    _: &Team,
    range: impl NestedRange<I>,
    reducer: R,
    map: impl FnMut(I) -> V,
) -> Called<Reduces<R, V, I::Location>, R::Output> {
    Called::marked(total_of(range, reducer, map))
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
fn total_of<I: Index, V, R: Reducer<V, I::Location>>(
    range: impl NestedRange<I>,
    reducer: R,
    mut map: impl FnMut(I) -> V,
) -> R::Output {
    let join = joining(reducer);
    if const { R::ROUNDS || (R::Output::HAS_FLOAT && size_of::<R::Output>() <= 16) } {
        let leaf = inlined(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index: I| reducer.lead(reducer.lift(map(index), index.location())),
        );
        return if const { size_of::<R::Output>() <= 64 } {
            range.unrolled(reducer.identity(), leaf, join)
        } else {
            range.pairwise(reducer.identity(), leaf, join)
        };
    }
    let mut total = reducer.identity();
    range.each(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |index| total = join(total, reducer.lift(map(index), index.location())),
    );
    total
}

/// A closure can have attributes only where it is an argument.
#[inline(always)]
fn inlined<F>(closure: F) -> F {
    closure
}

/// One index of a scan, which is handed to each of the two closures in turn.
pub struct Step<I, V> {
    index: I,
    before: V,
    value: V,
}

impl<I: Copy, V: Copy> Step<I, V> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read(&mut self, map: impl FnOnce(I) -> V) {
        self.value = map(self.index);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write(&mut self, apply: impl FnOnce(I, V, V)) {
        apply(self.index, self.before, self.value);
    }
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn scan<I: Index, V: Value, R: Reducer<V, I::Location, Output = V>>(
    _: &Team,
    range: impl NestedRange<I>,
    reducer: R,
    mut both: impl FnMut(Step<I, V>) -> Step<I, V>,
) -> Called<Reduces<R, V, I::Location>, V> {
    let (mut total, identity, join) = (reducer.identity(), reducer.identity(), joining(reducer));
    if const { R::ROUNDS } {
        Subtotals::with(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |mut earlier| {
                range.each(
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |index| {
                        earlier.push(reducer.lead(both(Step { index, before: total, value: total }).value), 1, join);
                        total = earlier.total(identity, join);
                    },
                );
            },
        );
    } else {
        range.each(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index| total = join(total, both(Step { index, before: total, value: total }).value),
        );
    }
    Called::marked(total)
}
