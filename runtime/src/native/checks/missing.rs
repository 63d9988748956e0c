//! Methods that users expect and kernels lack. Each has a bound that nothing meets, whose error says what to write.

use crate::slots::{Called, Plain};
use crate::types::Primitive;
use crate::{Element, Team, ViewRef};

macro_rules! missing {
    ($name:ident [$($implementor:tt)*], $bound:ident, $message:literal, $note:literal,
       $($method:ident $(<$G:ident>)? ($($param:ty),*) -> $R:ty $(, $probe:ident)?;)*) => {
        #[diagnostic::on_unimplemented(message = $message, label = "kernels do not have this method", note = $note)]
        pub trait $bound {}

        #[doc(hidden)]
        pub trait $name {
            $(fn $method $(<$G>)? (&self, $(_: $param),*) -> Called<Plain, $R> where Self: $bound {
                unreachable!("nothing meets the bound")
            })*

            $($(fn $probe(&self) -> &Self {
                self
            })?)*
        }

        $($implementor)* {}
    };
}

missing! {
    Barriers [impl Barriers for Team], NeedsBarriers,
    "a team has no barrier to call", "remove the call; a barrier is placed wherever two accesses could conflict",
    barrier_marked_kernel_fn() -> ();
    team_barrier_marked_kernel_fn() -> ();
}

missing! {
    Ranks [impl Ranks for Team], HasRanks,
    "a team has only `index()` and `count()`",
    "they are Kokkos's `league_rank` and `league_size`; a team's threads have no numbers, and share `team.for_each(range, ..)`",
    league_rank_marked_kernel_fn() -> usize;
    league_size_marked_kernel_fn() -> usize;
    team_rank_marked_kernel_fn() -> usize;
    team_size_marked_kernel_fn() -> usize;
}

missing! {
    Patterns [impl Patterns for Team], TakesNamedClosures,
    "a team's closure must be written in the call", "write it out, as in `team.for_each(0..n, |k| y[k] = x[k])`",
    for_each_marked_kernel_fn(impl Sized, impl Sized) -> ();
    reduce_marked_kernel_fn<R>(impl Sized, impl Sized, impl Sized) -> R;
    scan_marked_kernel_fn<R>(impl Sized, impl Sized, impl Sized, impl Sized) -> R;
}

missing! {
    Fetches [impl<T: Primitive> Fetches for T], IsAtomic,
    "atomic methods are those of a view, not of its element", "write `view.fetch_add(i, value)`, on a view from `as_atomic()`",
    fetch_add_marked_kernel_fn<R>(impl Sized) -> R;
    fetch_sub_marked_kernel_fn<R>(impl Sized) -> R;
    fetch_min_marked_kernel_fn<R>(impl Sized) -> R;
    fetch_max_marked_kernel_fn<R>(impl Sized) -> R;
    compare_exchange_marked_kernel_fn<R>(impl Sized, impl Sized) -> R;
}

missing! {
    Subviews [impl<T: Element, const N: usize> Subviews for ViewRef<T, N>], MakesViews,
    "a kernel cannot make a view", "take a part with `slice` or `slice_mut`, or put the view in a variable before the launch",
    subview_marked_kernel_fn<R>(impl Sized) -> R, subview_marked_kernel_fn_;
    subview_mut_marked_kernel_fn<R>(impl Sized) -> R, subview_mut_marked_kernel_fn_;
    as_atomic_marked_kernel_fn<R>() -> R, as_atomic_marked_kernel_fn_;
    as_disjoint_marked_kernel_fn<R>() -> R, as_disjoint_marked_kernel_fn_;
}

missing! {
    Windows [impl<T, const N: usize> Windows for [T; N] {} impl<T: Element> Windows for ViewRef<T, 1>], HasWindows,
    "a kernel has no `windows` or `chunks`", "loop over the positions, as in `for k in 1..items.len()`",
    windows_marked_kernel_fn<R>(usize) -> R, windows_marked_kernel_fn_;
    chunks_marked_kernel_fn<R>(usize) -> R, chunks_marked_kernel_fn_;
    chunks_exact_marked_kernel_fn<R>(usize) -> R, chunks_exact_marked_kernel_fn_;
}

// A view of rank 1 has a method of its own by this name, which comes first.
missing! {
    Lines [impl<T: Element, const N: usize> Lines for ViewRef<T, N>], HasRankOne,
    "a kernel can loop only over a view of rank 1", "loop over its indices, or take a line with `slice`, as in `v.slice((i, ..))`",
    iter_marked_kernel_fn<R>() -> R;
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot call a plain function",
    label = "this function is not marked `#[kernel_fn]`",
    note = "put `#[kernel_fn]` on it, or compute its result before the launch",
    note = "name one of std's with its module, as in `mem::swap`; call a captured `KernelFn` as `f.call(..)`"
)]
pub trait Marked {}
