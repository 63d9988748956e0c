//! What a kernel runs over, and the index it gets.

mod bounds;
mod index;
mod ranges;
mod teams;

pub use bounds::{AnySteps, Bounds, Stepping, UnitSteps};
pub(crate) use index::MAX_DIMENSIONS;
pub use index::{Coordinate, Index, Team};
pub use teams::Teams;

/// What a kernel with the index `I` runs over: `a..b`, `a..=b`, either with `.step_by(s)`, an array of 1 to 6 ranges of
/// one such kind, or [`Teams`].
///
/// A reversed range is empty. Several dimensions are visited in the order that suits the kernel's views.
#[diagnostic::on_unimplemented(
    message = "a kernel whose index is `{I}` cannot run over `{Self}`",
    note = "`|i|` takes a range of `usize`, `|[i, j]|` an array of two, `|i: i64|` a range of `i64`, and `|team: Team|` takes `Teams`"
)]
pub trait Policy<I> {
    #[doc(hidden)]
    type Stepping: Stepping;

    #[doc(hidden)]
    fn bounds(&self) -> Bounds;
}

/// A policy's numbers, and what its host loop needs of them.
#[inline(always)]
pub(crate) fn resolve<I, P: Policy<I>>(policy: &P) -> (Bounds, P::Stepping) {
    let mut bounds = policy.bounds();
    let stepping = P::Stepping::new(&mut bounds);
    (bounds, stepping)
}
