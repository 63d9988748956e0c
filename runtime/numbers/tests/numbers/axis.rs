use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use einkorn_numbers::{Dual, reduce_axis, reduce_each};

/// The tree of `docs/reductions.md`.
pub fn tree(leaves: &[f32]) -> f32 {
    match leaves {
        [] => 0.0,
        [leaf] => *leaf,
        _ => {
            let (earlier, later) = leaves.split_at(leaves.len().next_power_of_two() / 2);
            tree(earlier) + tree(later)
        }
    }
}

pub fn sums_follow_the_tree_in_any_shape_and_layout(space: &Space) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(5);
    for layout in [Layout::right([4099, 3]), Layout::left([17, 300]), Layout::right([0, 16])] {
        let [rows, columns] = layout.extents();
        let values = Vec::from_iter((0..rows * columns).map(|_| random.f32() - 0.3));
        let x = View::from_slice(space, "x", layout, &values)?;
        for (axis, steps) in [(0, [columns, 1]), (1, [1, columns])] {
            let (len, width) = (x.extent(axis), x.extent(1 - axis));
            let mut sums = View::from_slice(space, "sums", [width], &vec![7.0; width])?;
            reduce_axis(space, Sum, &mut sums, &x, axis)?;
            let line = |k: usize| Vec::from_iter((0..len).map(|i| values[i * steps[0] + k * steps[1]]));
            assert_eq!(sums.to_vec()?, Vec::from_iter((0..width).map(|k| tree(&line(k)))), "{layout:?}, axis {axis}");
        }
    }
    Ok(())
}

pub fn a_middle_axis_gives_locations(space: &Space) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(6);
    let values = Vec::from_iter((0..2 * 40 * 3).map(|_| random.i32(-9..9)));
    let x = View::from_slice(space, "x", [2, 40, 3], &values)?;
    let mut least = View::<(bool, (i32, usize)), 2>::zeros(space, "least", [2, 3])?;
    reduce_axis(space, MinLoc, &mut least, &x, 1)?;
    let expected = (0..6).map(|k| (0..40).map(|j| (values[k / 3 * 120 + 3 * j + k % 3], j)).min());
    assert!(least.to_vec()?.into_iter().map(|(is_found, found)| is_found.then_some(found)).eq(expected));
    Ok(())
}

pub fn a_kernel_is_joined_in_order(space: &Space) -> Result<()> {
    let append = reducer!((0_u32, 1_u32), |a, b| (a.0 * b.1 + b.0, a.1 * b.1));
    let mut hashes = View::<(u32, u32), 1>::zeros(space, "hashes", [5])?;
    reduce_each(space, "hash", 50, append, &mut hashes, kernel!(|[i, k]| ((i * i + k) as u32, 31)))?;
    let hash = |k: u32| (0..50).fold(0_u32, |hash, i| hash.wrapping_mul(31).wrapping_add(i * i + k));
    assert_eq!(hashes.to_vec()?, [0, 1, 2, 3, 4].map(|k| (hash(k), 31_u32.wrapping_pow(50))));
    Ok(())
}

pub fn mistakes_are_refused(space: &Space) -> Result<()> {
    let (x, mut sums) = (View::<f32, 2>::zeros(space, "x", [2, 3])?, View::from_slice(space, "sums", [2], &[7.0; 2])?);
    for (axis, reason) in [(0, "view `sums` has extents [2], and needs [3]"), (2, "no such axis")] {
        let error = reduce_axis(space, Sum, &mut sums, &x, axis).unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidArgument && error.to_string().contains(reason), "{error}");
    }
    assert_eq!(sums.to_vec()?, [7.0; 2]);
    let (duals, mut products) =
        (View::<Dual<f32>, 2>::zeros(space, "x", [2, 2])?, View::<Dual<f32>, 1>::zeros(space, "y", [2])?);
    assert!(reduce_axis(space, Prod, &mut products, &duals, 0).unwrap_err().to_string().contains("field by field"));
    Ok(())
}
