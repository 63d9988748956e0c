//! Where a kernel takes only plain data, with no reference or view in it.
//!
//! Each place has a trait of its own, for the sake of its error.

use crate::{Number, Value};
use std::ops::{Range, RangeInclusive};

/// What a variable can be set to, and a branch can give.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot choose or assign a `{Self}` at run time",
    note = "references and views are fixed when a kernel is compiled; choose an index or a value instead"
)]
pub trait Data {}

#[diagnostic::do_not_recommend]
impl<T: Value> Data for T {}
#[diagnostic::do_not_recommend]
impl<T: Number> Data for Range<T> {}
#[diagnostic::do_not_recommend]
impl<T: Number> Data for RangeInclusive<T> {}

#[inline(always)]
pub fn data<T: Data>(value: T) -> T {
    value
}

#[diagnostic::on_unimplemented(
    message = "in a kernel, a `{Self}` cannot be `mut` or be borrowed mutably",
    note = "only numbers, and arrays, tuples, options and `Element` structs of them, can change",
    note = "to write through a reference or to a view, remove the `mut` from its name"
)]
pub trait Variable {}

#[diagnostic::do_not_recommend]
impl<T: Data> Variable for T {}

#[inline(always)]
pub fn variable<T: Variable>(value: T) -> T {
    value
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot have an array of `{Self}`",
    note = "references and views are fixed when a kernel is compiled; use a tuple, or one view of a higher rank"
)]
pub trait Item {}

#[diagnostic::do_not_recommend]
impl<T: Data> Item for T {}

#[inline(always)]
pub fn item<T: Item>(value: T) -> T {
    value
}
