//! Methods that users expect and kernels lack. Each has a bound that nothing meets, whose error says what to write.

use crate::Team;
use crate::slots::{Called, Plain};
use crate::types::Primitive;

macro_rules! missing {
    ($name:ident [$($implementor:tt)*], $bound:ident, $message:literal, $note:literal,
       $($method:ident($($param:ty),*) -> $R:ty;)*) => {
        #[diagnostic::on_unimplemented(message = $message, label = "kernels do not have this method", note = $note)]
        pub trait $bound {}

        #[doc(hidden)]
        pub trait $name: Sized {
            $(fn $method(&self, $(_: $param),*) -> Called<Plain, $R> where Self: $bound {
                unreachable!("nothing meets the bound")
            })*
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
    Fetches [impl<T: Primitive> Fetches for T], IsAtomic,
    "atomic methods are those of a view, not of its element", "write `view.fetch_add(i, value)`, on a view from `as_atomic()`",
    fetch_add_marked_kernel_fn(Self) -> Self;
    fetch_sub_marked_kernel_fn(Self) -> Self;
    fetch_min_marked_kernel_fn(Self) -> Self;
    fetch_max_marked_kernel_fn(Self) -> Self;
    compare_exchange_marked_kernel_fn(Self, Self) -> Self;
}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot call a plain function",
    label = "this function is not marked `#[kernel_fn]`",
    note = "put `#[kernel_fn]` on it, or compute its result before the launch",
    note = "name one of std's with its module, as in `mem::swap`; call a captured `KernelFn` as `f.call(..)`"
)]
pub trait Marked {}
