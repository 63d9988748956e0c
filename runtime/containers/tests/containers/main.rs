//! The containers and algorithms on each backend, held against std's on seeded random inputs.

mod algorithms;
mod bit_set;
mod dual_view;
mod map;

use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

fn main() -> std::process::ExitCode {
    einkorn_testing::run(einkorn_testing::cases![
        algorithms::sorts_stably,
        algorithms::drops_repeats,
        algorithms::partitions_stably,
        algorithms::searches_as_std_does,
        algorithms::reduces_runs_in_the_documented_tree,
        bit_set::agrees_with_std,
        dual_view::is_never_stale,
        map::keeps_one_whole_value_for_each_key,
        map::counts_failures_and_grows,
        map::combines_the_values_of_equal_keys,
    ])
}

fn vector<T: Element>(space: &Space, label: &str, items: &[T]) -> Result<View<T, 1>> {
    View::from_slice(space, label, [items.len()], items)
}

/// A length that makes a device use its code for large launches, where that is quick.
fn long(space: &Space, usual: usize) -> usize {
    if space.backend() == "cuda" { 3_000_017 } else { usual }
}

/// Each shape of input can cost a device another compile, and that takes seconds on PoCL. So `opencl` and `wgpu` get the
/// rarer ones only if `ALL_SHAPES` is set.
fn shapes<T>(space: &Space, rare: impl IntoIterator<Item = T>, usual: impl IntoIterator<Item = T>) -> Vec<T> {
    let has_all = !matches!(space.backend(), "opencl" | "wgpu") || std::env::var_os("ALL_SHAPES").is_some();
    rare.into_iter().filter(|_| has_all).chain(usual).collect()
}

#[track_caller]
fn fails<T>(outcome: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let Err(error) = outcome else { panic!("there is no error of kind {kind:?}") };
    assert!(error.kind() == kind && parts.iter().all(|part| error.to_string().contains(part)), "{error:?}");
}
