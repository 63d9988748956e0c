//! What a `for` loop runs over.

use crate::fault;
use crate::{Integer, Value};
use std::ops::{Range, RangeInclusive};

#[diagnostic::on_unimplemented(
    message = "a kernel cannot loop over `{Self}`",
    note = "loop over a range of integers or an array, as in `for k in 0..items.len()`"
)]
pub trait Steps {
    type Iterator;

    fn steps(&self) -> Self::Iterator;
}

impl<T: Integer> Steps for Range<T> {
    type Iterator = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn steps(&self) -> Self {
        self.start..self.end
    }
}

impl<T: Integer> Steps for RangeInclusive<T> {
    type Iterator = Self;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn steps(&self) -> Self {
        *self.start()..=*self.end()
    }
}

impl<T: Value, const LEN: usize> Steps for [T; LEN] {
    type Iterator = std::array::IntoIter<T, LEN>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn steps(&self) -> Self::Iterator {
        (*self).into_iter()
    }
}

impl<S: Steps> Steps for &S {
    type Iterator = S::Iterator;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn steps(&self) -> S::Iterator {
        S::steps(self)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn iterate<S: Steps>(source: &S) -> S::Iterator {
    source.steps()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn step_by<I: Iterator>(steps: I, step: usize) -> std::iter::StepBy<I> {
    if step == 0 { fault::fail(&[fault::ZERO_STEP], &[]) } else { steps.step_by(step) }
}
