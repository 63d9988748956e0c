//! Views and their files, on each backend.

mod samples;
mod shapes;
mod single_elements;

use einkorn_testing::cases;
use std::process::ExitCode;

fn main() -> ExitCode {
    einkorn_testing::run(cases![
        shapes::steps_and_permutations_match_ndarray,
        shapes::reshapes_match_ndarray,
        shapes::copies_within_match_ndarray,
        shapes::kernels_use_rearranged_views,
        shapes::a_stepped_write_leaves_zeros_between,
        shapes::bad_shapes_are_refused,
        shapes::a_view_remembers_its_handle,
        single_elements::reads_and_writes_match_ndarray,
        single_elements::iterators_are_row_major,
        single_elements::text_matches_ndarray,
        single_elements::printing_does_not_swallow_a_fault,
    ])
}
