//! Views over memory that is the user's, and ndarray's arrays.

use einkorn::prelude::*;
use einkorn::{ErrorKind, Unmanaged, UnmanagedMut};

fn host() -> Space {
    Space::open("threads").unwrap()
}

#[track_caller]
fn refused<T>(outcome: einkorn::Result<T>, parts: &[&str]) {
    let error = outcome.err().expect("it should be refused");
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    assert!(parts.iter().all(|part| error.to_string().contains(part)), "{error}");
}

#[test]
fn a_kernel_writes_the_users_slice_and_leaves_its_gaps() -> einkorn::Result<()> {
    let (space, mut cells) = (host(), [9_u8; 9]);
    let mut view = UnmanagedMut::from_slice(&space, "cells", Layout::strided([2, 3], [4, 1])?, &mut cells[1..])?;
    space.parallel_for("mark", [0..2, 0..3], kernel!(|[i, j]| view[[i, j]] = (3 * i + j) as u8))?;
    drop(view);
    assert_eq!(cells, [9, 0, 1, 2, 9, 3, 4, 5, 9]);
    Ok(())
}

#[test]
fn a_slice_is_viewed_in_place() -> einkorn::Result<()> {
    let (space, cells) = (host(), [1, 2, 3, 4, 5, 6]);
    let view = Unmanaged::from_slice(&space, "cells", Layout::left([2, 3]), &cells)?;
    assert_eq!((view.as_ptr(&space)?, view.to_vec()?), (cells.as_ptr(), vec![1, 3, 5, 2, 4, 6]));
    assert!(Unmanaged::<f32, 2>::from_slice(&space, "none", [0, 3], &[])?.to_vec()?.is_empty());
    Ok(())
}

#[test]
fn a_slice_that_does_not_fit_its_layout_is_refused() -> einkorn::Result<()> {
    let space = host();
    refused(Unmanaged::from_slice(&space, "short", [2, 3], &[0; 5]), &["`short`", "6", "5"]);
    refused(Unmanaged::from_slice(&space, "long", [2, 3], &[0; 7]), &["`long`", "6", "7"]);
    refused(Unmanaged::from_slice(&space, "gaps", Layout::strided([2, 3], [4, 1])?, &[0; 6]), &["`gaps`", "7", "6"]);
    refused(Unmanaged::from_slice(&space, "huge", [usize::MAX, 2], &[0; 6]), &["`huge`"]);
    // SAFETY: a null pointer is refused before it is used.
    refused(unsafe { Unmanaged::<f32, 1>::from_ptr(&space, "null", Layout::right([1]), std::ptr::null()) }, &["null"]);
    Ok(())
}

#[cfg(feature = "ndarray")]
mod arrays {
    use super::*;
    use ndarray::{Array, array, s};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn a_reversed_or_broadcast_array_is_copied_and_never_borrowed() -> einkorn::Result<()> {
        let (space, row) = (host(), array![[1, 2, 3]]);
        for array in [row.slice(s![.., ..;-1]), row.broadcast([2, 3]).unwrap()] {
            refused(Unmanaged::from_ndarray(&space, "odd", &array), &["`odd`", "View::from_ndarray"]);
            assert_eq!(View::from_ndarray(&space, "copy", &array)?.to_ndarray()?, array);
        }
        Ok(())
    }

    #[test]
    fn rank_0_and_extents_that_ndarray_cannot_hold() -> einkorn::Result<()> {
        assert_eq!(View::from_ndarray(&host(), "one", &ndarray::arr0(7))?.as_ndarray()?.sum(), 7);
        let vast = View::<u8, 3>::zeros(&host(), "vast", [0, usize::MAX, 2])?;
        refused(vast.as_ndarray(), &["`vast`"]);
        Ok(())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_part_of_an_array_goes_there_and_back_in_place(
            extents in [0..5_usize, 0..5_usize, 0..5_usize],
            steps in [1..4_isize, 1..4_isize, 1..4_isize],
            order in Just([0_usize, 1, 2]).prop_shuffle(),
        ) {
            let space = host();
            let mut whole = Array::from_shape_fn(extents, |(i, j, k)| (100 * i + 10 * j + k) as i32);
            let mut expected = whole.clone();
            let part = s![..;steps[0], ..;steps[1], ..;steps[2]];
            expected.slice_mut(part).mapv_inplace(|value| -2 * value);

            let mut array = whole.slice_mut(part).permuted_axes(order);
            let before = array.to_owned();
            let mut view = UnmanagedMut::from_ndarray(&space, "part", &mut array)?;
            prop_assert_eq!(view.to_ndarray()?, &before);
            prop_assert_eq!(view.as_ndarray()?, &before);
            let range = view.extents().map(|extent| 0..extent);
            space.parallel_for("double", range, kernel!(|[i, j, k]| view[[i, j, k]] *= 2))?;
            view.as_ndarray_mut()?.mapv_inplace(|value| -value);
            drop(view);
            prop_assert_eq!(whole, expected);
        }
    }
}
