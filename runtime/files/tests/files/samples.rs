//! What the cases share, above all random views with their twins in ndarray.

use einkorn::{Error, ErrorKind, Layout, Result, Space, View};
use fastrand::Rng;
use ndarray::{Array3, ArrayRef, Dimension};
use std::ops::Range;

/// A device compiles its copies for each new shape, so it gets fewer.
pub fn seeds(space: &Space) -> impl Iterator<Item = Rng> + use<> {
    (0..if space.limits().host_memory { 300 } else { 6 }).map(Rng::with_seed)
}

pub fn permutation(rng: &mut Rng) -> [usize; 3] {
    let mut axes = [0, 1, 2];
    rng.shuffle(&mut axes);
    axes
}

pub fn extents(rng: &mut Rng) -> [usize; 3] {
    [(); 3].map(|()| if rng.u8(..40) == 0 { 0 } else { rng.usize(1..=6) })
}

pub fn ranges(rng: &mut Rng, extents: [usize; 3]) -> [Range<usize>; 3] {
    extents.map(|extent| {
        let start = rng.usize(..=extent / 2);
        start..extent - rng.usize(..=(extent - start) / 2)
    })
}

/// Distinct numbers in a random order of dimensions, at times with gaps.
pub fn twins(space: &Space, rng: &mut Rng, extents: [usize; 3]) -> Result<(View<i32, 3>, Array3<i32>)> {
    let padded = extents.map(|extent| extent + usize::from(rng.u8(..5) == 0));
    let layout = Layout::strided(extents, Layout::ordered(padded, permutation(rng))?.strides())?;
    let numbers = Vec::from_iter(1..=layout.len() as i32);
    Ok((View::from_slice(space, "sample", layout, &numbers)?, Array3::from_shape_vec(extents, numbers).unwrap()))
}

pub fn flat<D: Dimension>(array: &ArrayRef<i32, D>) -> Vec<i32> {
    array.iter().copied().collect()
}

pub fn folder() -> tempfile::TempDir {
    tempfile::tempdir().expect("there is a temporary folder")
}

#[track_caller]
pub fn assert_refused(error: Option<Error>, kind: ErrorKind, cause: &str) {
    let error = error.unwrap_or_else(|| panic!("there is no error that says: {cause}"));
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?} does not say: {cause}");
}
