//! Runs each case on each backend.

mod axis;
mod compensated;
mod dual;
mod halves;

use einkorn_testing::{cases, run};

fn main() -> std::process::ExitCode {
    run(cases![
        axis::sums_follow_the_tree_in_any_shape_and_layout,
        axis::a_middle_axis_gives_locations,
        axis::a_kernel_is_joined_in_order,
        axis::mistakes_are_refused,
        compensated::a_sum_keeps_what_cancels,
        dual::derivatives_match_their_formulas,
        dual::newton_solves_a_system,
        halves::of_f16::operations_match_half,
        halves::of_f16::rounding_matches_half,
        halves::of_bf16::operations_match_half,
        halves::of_bf16::rounding_matches_half,
        halves::fields_and_updates_work,
    ])
}
