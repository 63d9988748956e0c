//! What a `for` loop asks of an iterator.

use crate::slots::{Called, Callee};
use einkorn_macros::kernel_library;
use std::ops::Range;

#[kernel_library]
pub trait Steps: Sized {
    type Item;

    /// Whether a position may have no item.
    const HAS_GAPS: bool;
    /// Whether an item comes from a closure, which Rust runs even for an item that is skipped.
    const RUNS_CLOSURES: bool;
    /// Whether an item depends on those before it, so that the positions must be taken in order.
    const COUNTS: bool;

    fn __positions(&self) -> Range<usize>;

    /// It is asked at most once for each position.
    fn __item(&self, position: usize) -> Option<Self::Item>;

    /// Whether the positions that are left have no items.
    fn __is_done(&self) -> bool;

    /// The number of positions.
    fn __len(&self) -> usize {
        let positions = self.__positions();
        positions.end.max(positions.start) - positions.start
    }
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot loop over `{Self}`",
    note = "loop over a range of integers, an array, a view of rank 1, a `Vec` of views, or a chain of iterators over these",
    note = "kernels do not call an `impl Iterator` of your own; give the type a marked method that returns such a chain"
)]
#[kernel_library]
pub trait IntoSteps: Sized {
    type Steps: Steps;

    fn into_iter(self) -> Self::Steps;
}

#[diagnostic::do_not_recommend]
#[kernel_library]
impl<S: Steps> IntoSteps for S {
    type Steps = S;

    fn into_iter(self) -> S {
        self
    }
}

/// What a `for` loop runs over.
pub struct Source<I>(pub I);

impl<I: IntoSteps> Source<I> {
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn iterate<'call>(self) -> Called<impl Callee + use<'call, I>, I::Steps>
    where
        I: 'call,
    {
        self.0.into_iter_marked_kernel_fn()
    }
}

/// Reports any other source, and leaves its types open so that the loop gets no more errors.
pub trait NoSource<I> {
    fn iterate<C, S>(&self) -> Called<C, S>
    where
        I: IntoSteps,
    {
        unreachable!("the inherent method comes first")
    }
}

impl<I> NoSource<I> for Source<I> {}
