//! A team's nested patterns on the host, where a team is one worker running plain loops.

use super::fault;
use crate::launch::MAX_DIMENSIONS;
use crate::{Coordinate, Index, Policy, Reducer, Team, Value};

/// A range that a team can share out.
#[diagnostic::on_unimplemented(message = "a team cannot run over `{Self}` with an index of type `{I}`")]
pub trait NestedRange<I>: Policy<I> {
    fn each(self, body: impl FnMut(I));
}

/// One dimension of a nested range, as its start and its end.
pub trait Interval<C> {
    fn ends(&self) -> (C, C);
}

impl<C: Coordinate> Interval<C> for std::ops::Range<C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ends(&self) -> (C, C) {
        (self.start, self.end)
    }
}

impl<C: Coordinate> Interval<C> for std::ops::RangeInclusive<C> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ends(&self) -> (C, C) {
        if *self.end() == C::MAX {
            fault::fail(&[fault::ENDLESS_RANGE], &[])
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

macro_rules! ranges {
    ($($range:ident)*) => {$(
        impl<C: Coordinate> NestedRange<C> for std::ops::$range<C> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn each(self, body: impl FnMut(C)) {
                each_of(self.ends(), body);
            }
        }

        impl<C: Coordinate, const N: usize> NestedRange<[C; N]> for [std::ops::$range<C>; N] {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn each(self, body: impl FnMut([C; N])) {
                each_in_box(std::array::from_fn(|d| self[d].ends()), body);
            }
        }
    )*};
}
ranges!(Range RangeInclusive);

/// Rows along the last dimension, with an odometer for the others.
#[cfg_attr(not(debug_assertions), inline(always))]
fn each_in_box<C: Coordinate, const N: usize>(ends: [(C, C); N], mut body: impl FnMut([C; N])) {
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

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn for_each<I>(_: &Team, range: impl NestedRange<I>, body: impl FnMut(I)) {
    range.each(body);
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn reduce<I: Index, V, R: Reducer<V, I::Location>>(
    _: &Team,
    range: impl NestedRange<I>,
    reducer: R,
    mut map: impl FnMut(I) -> V,
) -> R::Output {
    let mut total = reducer.identity();
    range.each(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |index| total = reducer.join(total, reducer.lift(map(index), index.location())),
    );
    total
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

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn scan<I: Index, V: Value, R: Reducer<V, I::Location, Output = V>>(
    _: &Team,
    range: impl NestedRange<I>,
    reducer: R,
    mut both: impl FnMut(Step<I, V>) -> Step<I, V>,
) -> V {
    let mut total = reducer.identity();
    range.each(
        #[cfg_attr(not(debug_assertions), inline(always))]
        |index| total = reducer.join(total, both(Step { index, before: total, value: total }).value),
    );
    total
}
