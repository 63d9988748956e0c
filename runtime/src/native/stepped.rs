//! A team's nested range with `step_by`. It runs over the numbers of its indices.

use super::team::{Interval, NestedRange, counted, each_in_box};
use crate::{Coordinate, Number, fault};
use einkorn_front::site;

/// One dimension: a range and its step.
pub struct Stepped<R>(pub R, pub usize);

impl<C: Coordinate, R: Interval<C>> NestedRange<C> for Stepped<R> {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each(self, mut body: impl FnMut(C)) {
        [self].each(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |[index]| body(index),
        );
    }
}

impl<C: Coordinate, R: Interval<C>, const N: usize> NestedRange<[C; N]> for [Stepped<R>; N] {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each(self, mut body: impl FnMut([C; N])) {
        let (mut ends, steps) = ([(C::ZERO, C::ZERO); N], self.each_ref().map(|dimension| dimension.1));
        for (ends, dimension) in ends.iter_mut().zip(&self) {
            *ends = dimension.0.ends();
        }
        let ends = counted(ends).map(|(start, end)| (usize::cast(start), usize::cast(start.max(end))));
        if steps.contains(&0) {
            fault::fail(&[site::ZERO_STEP], &[]);
        }
        each_in_box(
            std::array::from_fn::<_, N, _>(|d| (0, ends[d].1.wrapping_sub(ends[d].0).div_ceil(steps[d]))),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |numbers| body(std::array::from_fn(|d| C::cast(ends[d].0.wrapping_add(numbers[d] * steps[d])))),
        );
    }
}
