//! From a view to a file.

use super::header::Header;
use crate::error::cannot;
use crate::pieces::{encode, reversing};
use crate::replace::replace;
use crate::storable::Storable;
use einkorn::{Layout, Result, ViewRef};
use std::path::Path;

/// Writes a view of any space and layout as a little-endian file. After an error any old file is still whole.
///
/// As in NumPy, a view whose first index is the fastest is written in Fortran's order, and any other in C's.
pub fn save<T: Storable, const N: usize>(path: impl AsRef<Path>, view: &ViewRef<T, N>) -> Result<()> {
    let (path, inner) = (path.as_ref(), T::inner_extents());
    let is_column_major = inner.is_empty() && is_column_major(view.layout());
    let shape = [&view.extents()[..], &inner].concat();
    let header = Header { number: T::NUMBER, is_big_endian: false, is_column_major, shape };
    let in_order = view.permuted_axes(reversing(if is_column_major { N } else { 0 }))?;
    replace(path, |write| write(&header.bytes()).and_then(|()| encode(&in_order, write)))
        .map_err(|error| cannot("save", path, error))
}

fn is_column_major<const N: usize>(layout: Layout<N>) -> bool {
    let long_axes = (0..N).filter(|&axis| layout.extents()[axis] > 1);
    let strides = Vec::from_iter(long_axes.map(|axis| layout.strides()[axis]));
    strides.len() > 1 && strides.is_sorted()
}
