//! A team's nested patterns on the host, where a team is one worker running plain loops.

use super::fault;
use crate::launch::MAX_DIMENSIONS;
use crate::{Coordinate, Index, Policy, Reducer, Team, Value};

/// A range that a team can share out.
#[diagnostic::on_unimplemented(message = "a team cannot run over `{Self}` with an index of type `{I}`")]
pub trait NestedRange<I>: Policy<I> + Sized {
    fn each(self, body: impl FnMut(I));

    /// Joins the values of all indices to `total`, in their order but in any grouping.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn fold<V: Value>(
        self,
        mut total: V,
        mut value: impl FnMut(I) -> V,
        _lead: impl Fn(V) -> V,
        join: impl Fn(V, V) -> V,
    ) -> V {
        self.each(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index| total = join(total, value(index)),
        );
        total
    }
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

/// The compiler cannot regroup floats, so they are joined in fours, which shortens the chain of dependent joins.
#[cfg_attr(not(debug_assertions), inline(always))]
fn fold_of<C: Coordinate, V: Value>(
    (mut next, end): (C, C),
    mut total: V,
    mut value: impl FnMut(C) -> V,
    lead: impl Fn(V) -> V,
    join: impl Fn(V, V) -> V,
) -> V {
    if const { V::HAS_FLOAT && size_of::<V>() <= 16 } {
        let stop = end.saturating_sub(C::cast(3));
        while next < stop {
            let mut four = [total; 4];
            // From the last to the first, as its bounds checks then imply those of the others.
            let mut lane = four.len();
            while lane > 0 {
                lane -= 1;
                // SAFETY: the sum is below `end`.
                four[lane] = value(unsafe { next.checked_add(&C::cast(lane)).unwrap_unchecked() });
            }
            total = join(total, join(join(lead(four[0]), four[1]), join(lead(four[2]), four[3])));
            next += C::cast(4);
        }
    }
    each_of(
        (next, end),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |index| total = join(total, value(index)),
    );
    total
}

macro_rules! ranges {
    ($($range:ident)*) => {$(
        impl<C: Coordinate> NestedRange<C> for std::ops::$range<C> {
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn each(self, body: impl FnMut(C)) {
                each_of(self.ends(), body);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn fold<V: Value>(self, total: V, value: impl FnMut(C) -> V, lead: impl Fn(V) -> V, join: impl Fn(V, V) -> V) -> V {
                fold_of(self.ends(), total, value, lead, join)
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
    range.fold(
        reducer.identity(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |index| reducer.lift(map(index), index.location()),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |lifted| reducer.lead(lifted),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |left, right| reducer.join(left, right),
    )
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
