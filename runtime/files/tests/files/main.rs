//! Views and their files, on each backend.

mod npy;
mod python;
mod samples;
mod saving;
mod shapes;
mod single_elements;

use einkorn_testing::cases;
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut cases = cases![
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
        npy::any_layout_comes_back,
        npy::a_large_view_goes_in_pieces,
        npy::arrays_are_gathered_from_fortran_order,
        npy::other_writers_headers_are_read,
        npy::a_wrong_file_names_its_cause,
        npy::a_damaged_header_never_panics,
        saving::a_failed_save_leaves_the_old_file,
        saving::fields_that_do_not_fit_are_refused,
    ];
    #[cfg(unix)]
    cases.extend(cases![saving::a_save_keeps_links_and_permissions]);
    einkorn_testing::run_with_ignored(cases, cases![python::numpy_agrees, python::vtk_agrees])
}
