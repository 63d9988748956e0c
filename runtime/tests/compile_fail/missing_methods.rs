//! What users of Kokkos and of std's atomics write first.
use einkorn::prelude::*;

fn a_rank() {
    _ = kernel!(|team: Team| team.league_rank());
}

fn an_atomic_method_of_an_element(tally: AtomicView<u32, 1>) {
    _ = kernel!(|i| tally[i].fetch_add(1));
}

fn main() {}
