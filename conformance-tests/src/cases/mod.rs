//! The cases, one file for each feature.

mod accumulation;
mod algorithms;
mod applications;
mod atomics;
mod branches;
mod closures;
mod compilation;
mod configuration;
mod dependencies;
mod enums;
mod extremes;
mod fault_positions;
mod faults;
#[cfg(target_os = "linux")]
mod forks;
mod gathers;
mod generic_code;
mod graphs;
mod instances;
mod integers;
mod iterators;
mod language;
mod layouts;
mod lifetimes;
mod lists;
mod literals;
mod maths;
mod neighbours;
mod nested_ranges;
mod nested_steps;
mod nested_sums;
mod new_views;
mod ordered_joins;
mod orderings;
mod own_impls;
mod packs;
mod pinned;
mod printing;
mod races;
mod random;
mod ranges;
mod reductions;
mod references;
mod scans;
mod scratch;
mod scratch_labels;
mod sharing;
mod shortcuts;
mod signed_zeros;
mod sizes;
mod standard_methods;
mod steps;
mod teams;
mod tree;
mod unused_views;
mod updates;
mod user_types;
mod views;

use crate::case::Case;

/// In the order in which a new backend needs them.
pub fn all() -> Vec<Case> {
    let features = [
        ("configuration", configuration::cases()),
        ("views", views::cases()),
        ("layouts", layouts::cases()),
        ("ranges", ranges::cases()),
        ("language", language::cases()),
        ("branches", branches::cases()),
        ("integers", integers::cases()),
        ("literals", literals::cases()),
        ("maths", maths::cases()),
        ("signed_zeros", signed_zeros::cases()),
        ("reductions", reductions::cases()),
        ("scans", scans::cases()),
        ("teams", teams::cases()),
        ("nested_sums", nested_sums::cases()),
        ("nested_ranges", nested_ranges::cases()),
        ("extremes", extremes::cases()),
        ("ordered_joins", ordered_joins::cases()),
        ("tree", tree::cases()),
        ("gathers", gathers::cases()),
        ("shortcuts", shortcuts::cases()),
        ("scratch", scratch::cases()),
        ("atomics", atomics::cases()),
        ("accumulation", accumulation::cases()),
        ("updates", updates::cases()),
        ("races", races::cases()),
        ("nested_steps", nested_steps::cases()),
        ("references", references::cases()),
        ("generic_code", generic_code::cases()),
        ("standard_methods", standard_methods::cases()),
        ("enums", enums::cases()),
        ("orderings", orderings::cases()),
        ("faults", faults::cases()),
        ("user_types", user_types::cases()),
        ("own_impls", own_impls::cases()),
        ("lists", lists::cases()),
        ("closures", closures::cases()),
        ("iterators", iterators::cases()),
        ("packs", packs::cases()),
        ("fault_positions", fault_positions::cases()),
        ("scratch_labels", scratch_labels::cases()),
        ("steps", steps::cases()),
        ("dependencies", dependencies::cases()),
        ("unused_views", unused_views::cases()),
        ("neighbours", neighbours::cases()),
        ("new_views", new_views::cases()),
        ("pinned", pinned::cases()),
        ("graphs", graphs::cases()),
        ("printing", printing::cases()),
        ("sizes", sizes::cases()),
        ("lifetimes", lifetimes::cases()),
        #[cfg(target_os = "linux")]
        ("forks", forks::cases()),
        ("instances", instances::cases()),
        ("sharing", sharing::cases()),
        ("compilation", compilation::cases()),
        ("random", random::cases()),
        ("algorithms", algorithms::cases()),
        ("applications", applications::cases()),
    ];
    features.into_iter().flat_map(|(name, cases)| cases.into_iter().map(move |case| case.of_feature(name))).collect()
}
