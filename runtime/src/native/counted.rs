//! Loops over a range that is written in the `for` itself.

use crate::{Integer, fault};
use einkorn_front::site;
use std::ops::{Range, RangeInclusive};

#[diagnostic::on_unimplemented(
    message = "a kernel cannot loop over `{Self}`",
    note = "a range in a `for` needs integers"
)]
pub trait Counted {}

#[diagnostic::do_not_recommend]
impl<T: Integer> Counted for Range<T> {}
#[diagnostic::do_not_recommend]
impl<T: Integer> Counted for RangeInclusive<T> {}

#[inline(always)]
pub fn counted<R: Counted>(range: R) -> R {
    range
}

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn step_by<I: Iterator>(steps: I, step: usize) -> std::iter::StepBy<I> {
    if step == 0 { fault::fail(&[site::ZERO_STEP], &[]) } else { steps.step_by(step) }
}
