//! Steps, permutations, reshapes and copies of views.

use crate::samples::{assert_refused, extents, flat, permutation, ranges, seeds, twins};
use einkorn::prelude::*;
use einkorn::{ErrorKind::InvalidArgument, Result};
use ndarray::Slice;
use std::array::from_fn;

pub fn steps_and_permutations_match_ndarray(space: &Space) -> Result<()> {
    for mut rng in seeds(space) {
        let extents = extents(&mut rng);
        let (mut view, mut array) = twins(space, &mut rng, extents)?;
        let (ranges, axes) = (ranges(&mut rng, extents), permutation(&mut rng));
        let steps = [(); 3].map(|()| rng.usize(1..=3));
        let slice = |axis: usize| Slice::from(ranges[axis].clone()).step_by(steps[axis] as isize);
        let mut expected = array.slice_each_axis_mut(|axis| slice(axis.axis.0)).permuted_axes(axes);

        let part = view.stepped(ranges.clone(), steps)?.permuted_axes(axes)?;
        assert_eq!((&part.extents()[..], part.to_vec()?), (expected.shape(), flat(&expected)));
        let copy = part.try_clone()?;
        assert!(copy.layout().is_contiguous());

        let negated = Vec::from_iter(expected.iter().map(|number| -number));
        view.stepped_mut(ranges.clone(), steps)?.permuted_axes_mut(axes)?.copy_from_slice(&negated)?;
        assert_eq!(copy.to_vec()?, flat(&expected));
        expected.mapv_inplace(|number| -number);
        assert_eq!(view.to_vec()?, flat(&array));
    }
    Ok(())
}

pub fn reshapes_match_ndarray(space: &Space) -> Result<()> {
    for mut rng in seeds(space) {
        let extents = extents(&mut rng);
        let (mut view, array) = twins(space, &mut rng, extents)?;
        let (mut left, mut shape) = (view.len(), [0; 4]);
        for extent in &mut shape[..3] {
            let divisors = Vec::from_iter((1..=left.max(1)).filter(|&divisor| left.is_multiple_of(divisor)));
            *extent = divisors[rng.usize(..divisors.len())];
            left /= *extent;
        }
        shape[3] = left;
        let reshaped = view.reshape(shape)?;
        assert_eq!((reshaped.extents(), reshaped.to_vec()?), (shape, flat(&array)));
        drop(reshaped);

        // It can be done in place exactly if the offsets, in row-major order, are linear in the new indices.
        let strides = view.layout().strides();
        let offset = |(i, j, k)| (i * strides[0] + j * strides[1] + k * strides[2]) as isize;
        let offsets = ndarray::Array3::from_shape_fn(extents, offset).into_shape_with_order(shape).unwrap();
        let step =
            |axis: usize| offsets.get(from_fn::<_, 4, _>(|other| usize::from(other == axis))).map_or(0, |&at| at);
        let is_linear = offsets.indexed_iter().all(|((a, b, c, d), &at)| {
            at == [a, b, c, d].into_iter().enumerate().map(|(axis, index)| index as isize * step(axis)).sum::<isize>()
        });
        let negated = flat(&-array);
        match view.reshape_mut(shape) {
            Ok(mut reshaped) => reshaped.copy_from_slice(&negated)?,
            Err(error) => assert!(!is_linear, "{error}"),
        }
        assert_eq!(view.to_vec()? == negated, is_linear);
    }
    Ok(())
}

pub fn copies_within_match_ndarray(space: &Space) -> Result<()> {
    for mut rng in seeds(space) {
        let extents = extents(&mut rng);
        let (mut view, mut array) = twins(space, &mut rng, extents)?;
        let from = ranges(&mut rng, extents);
        let to: [usize; 3] = from_fn(|axis| rng.usize(..=extents[axis] - from[axis].len()));
        view.copy_within(from.clone(), to)?;
        let part = array.slice_each_axis(|axis| from[axis.axis.0].clone().into()).to_owned();
        let target = |axis: usize| Slice::from(to[axis]..to[axis] + from[axis].len());
        array.slice_each_axis_mut(|axis| target(axis.axis.0)).assign(&part);
        assert_eq!(view.to_vec()?, flat(&array));
    }

    // Long enough for many threads, both with overlap and without.
    let mut numbers = Vec::from_iter(0..300_000);
    let mut line = View::<i32, 1>::from_slice(space, "line", [numbers.len()], &numbers)?;
    for (from, to) in [(0..299_999, 1), (7..300_000, 0), (0..150_000, 150_000)] {
        line.copy_within([from.clone()], to)?;
        numbers.copy_within(from, to);
    }
    assert!(line.to_vec()? == numbers);
    Ok(())
}

pub fn kernels_use_rearranged_views(space: &Space) -> Result<()> {
    let table = View::from_slice(space, "table", Layout::left([2, 3]), &[1, 2, 3, 4, 5, 6])?;
    let mut grid = View::<i32, 2>::zeros(space, "grid", [3, 5])?;
    let tall = table.reshape([3, 2])?;
    let mut corners = grid.stepped_mut((.., ..), [2, 2])?;
    let mut turned = corners.permuted_axes_mut([1, 0])?;
    space.parallel_for("add", [0..3, 0..2], kernel!(|[i, j]| turned[[i, j]] += tall[[i, j]]))?;
    assert_eq!(grid.to_vec()?, [1, 0, 3, 0, 5, 0, 0, 0, 0, 0, 2, 0, 4, 0, 6]);
    Ok(())
}

/// A GPU leaves out a large view's zeros if all of it is written first, and these steps reach both of its ends.
pub fn a_stepped_write_leaves_zeros_between(space: &Space) -> Result<()> {
    const LEN: usize = 40_001;
    drop(View::<i32, 1>::from_slice(space, "earlier", [LEN], &vec![-1; LEN])?);
    let mut line = View::<i32, 1>::zeros(space, "line", [LEN])?;
    line.stepped_mut([..], [2])?.fill(1)?;
    assert!(line.to_vec()?.into_iter().eq([1, 0].into_iter().cycle().take(LEN)));
    Ok(())
}

pub fn bad_shapes_are_refused(space: &Space) -> Result<()> {
    let mut table = View::from_slice(space, "table", Layout::left([2, 3]), &[1, 2, 3, 4, 5, 6])?;
    let refusals = [
        (table.reshape([4]).err(), "has 6 elements, so it cannot take the extents [4]"),
        (table.reshape([usize::MAX, usize::MAX, 6]).err(), "has 6 elements"),
        (table.reshape_mut([6]).err(), "allocate it with `Layout::right`"),
        (table.permuted_axes([1, 1]).err(), "list each of its 2 dimensions once"),
        (table.permuted_axes([0, 2]).err(), "has no order [0, 2]"),
        (table.stepped((.., ..), [1, 0]).err(), "step of 0 in dimension 1"),
        (table.stepped((..3, ..), [1, 1]).err(), "range 0..3 in dimension 0"),
        (table.copy_within((.., 1..), [0, 2]).err(), "range 2..4 in dimension 1"),
        (table.copy_within((.., 1..), [usize::MAX, 0]).err(), "in dimension 0"),
        (table.read([2, 0]).err(), "view `table` with extents [2, 3] has no element [2, 0]"),
        (table.write([0, 3], 9).err(), "has no element [0, 3]"),
        (Scratch::<i32, 2>::new([2, 2]).read([0, 0]).err(), "only inside a team's kernel"),
        (Scratch::<i32, 2>::new([2, 2]).try_clone().err(), "only inside a team's kernel"),
    ];
    refusals.into_iter().for_each(|(error, cause)| assert_refused(error, InvalidArgument, cause));
    assert_eq!(table.stepped((1.., ..), [usize::MAX; 2])?.to_vec()?, [4]);
    assert_eq!(table.to_vec()?, [1, 2, 3, 4, 5, 6]);
    Ok(())
}

pub fn a_view_remembers_its_handle(space: &Space) -> Result<()> {
    let side = space.instance(1)?;
    let mut view = View::<f32, 1>::zeros(&side.reproducible(), "view", [4])?;
    view.resize([2])?;
    let found = view.subview([..1])?.try_clone()?.space();
    assert_eq!((found.backend(), found.native_queue().ok()), (space.backend(), side.native_queue().ok()));

    // Only a reproducible handle refuses to add floats atomically.
    let mut add = |space: &Space| space.parallel_for("add", 0..4, kernel!(|i| view[i % 2] += 1.0));
    assert!(add(&found).is_err_and(|error| error.to_string().contains("reproducible")));
    add(&View::<f32, 1>::zeros(space, "other", [1])?.space())?;
    assert_eq!(view.to_vec()?, [2.0; 2]);
    Ok(())
}
