//! The types that a user may write for a variable or a parameter.
//!
//! Rust coerces a value to a written type, and the IR does not. As a slice, an array could fail to match a pattern, and
//! as a trait object, a value could run the user's own `Deref`.

use crate::{Capture, Number, Team};
use std::ops::RangeInclusive;

#[diagnostic::on_unimplemented(
    message = "a kernel cannot use the type `{Self}`",
    note = "kernels have numbers, arrays, tuples, ranges, `Option`, views, structs that derive `Element` or `Capture`, and references to these",
    note = "for a slice take an array or a view, and bound a generic type by `Number` or `Element`"
)]
pub trait Annotation {}

#[diagnostic::do_not_recommend]
impl<T: Capture> Annotation for T {}
#[diagnostic::do_not_recommend]
impl Annotation for Team {}
#[diagnostic::do_not_recommend]
impl Annotation for &Team {}
#[diagnostic::do_not_recommend]
impl<T: Number> Annotation for RangeInclusive<T> {}
#[diagnostic::do_not_recommend]
impl<T: Number> Annotation for &RangeInclusive<T> {}
#[diagnostic::do_not_recommend]
impl<T: Number> Annotation for &mut RangeInclusive<T> {}

#[inline(always)]
pub fn annotated<T: Annotation>(value: T) -> T {
    value
}

/// A value of the written type, for code under `if false`.
pub fn stand_in<T: Annotation>() -> T {
    unreachable!("only inference looks at this call")
}
