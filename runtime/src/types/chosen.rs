//! What a branch can give.

use super::Capture;

/// What the IR can carry out of a branch: plain data, a reference to it, or a view's number.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot choose a `{Self}` at run time",
    note = "a branch or an array can give values, and references to values and to whole views",
    note = "for anything else, choose an index or a value first; a generic type needs a bound such as `Element`"
)]
pub trait Chosen: Capture {}

#[diagnostic::do_not_recommend]
impl<T: Capture> Chosen for &T {}

#[diagnostic::do_not_recommend]
impl<T: Capture> Chosen for &[T] {}
