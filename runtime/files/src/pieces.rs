//! Moves a view's bytes in row-major order, a piece at a time, so that the host never needs a second copy of it.

use crate::storable::Storable;
use einkorn::{Layout, Result, ViewRef};
use std::ops::Range;

const PIECE_BYTES: usize = 4 << 20;

/// Boxes of at most `room` elements, or of one, which follow each other in row-major order.
fn pieces<const N: usize>(extents: [usize; N], mut room: usize) -> impl Iterator<Item = [Range<usize>; N]> {
    let (mut sides, mut counts) = ([1; N], [1; N]);
    for axis in (0..N).rev() {
        sides[axis] = extents[axis].min(room).max(1);
        counts[axis] = extents[axis].div_ceil(sides[axis]);
        room /= sides[axis];
    }
    let grid = Layout::right(counts);
    (0..grid.len()).map(move |position| {
        std::array::from_fn(|axis| {
            let start = position / grid.strides()[axis] % counts[axis] * sides[axis];
            start..extents[axis].min(start + sides[axis])
        })
    })
}

/// Gives `take` the bytes of each piece. A row that fits in a piece is never cut.
pub fn encode<T: Storable, const N: usize>(
    view: &ViewRef<T, N>,
    take: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut bytes = Vec::new();
    for ranges in pieces(view.extents(), PIECE_BYTES / size_of::<T>()) {
        let elements = view.subview(ranges)?.to_vec()?;
        bytes.resize(size_of_val(&elements[..]), 0);
        elements.iter().zip(bytes.chunks_exact_mut(size_of::<T>())).for_each(|(element, bytes)| element.encode(bytes));
        take(&bytes)?;
    }
    Ok(())
}

/// Has `give` fill in the bytes of each piece.
pub fn decode<T: Storable, const N: usize>(
    view: &mut ViewRef<T, N>,
    give: &mut dyn FnMut(&mut [u8]) -> Result<()>,
) -> Result<()> {
    let mut bytes = Vec::new();
    for ranges in pieces(view.extents(), PIECE_BYTES / size_of::<T>()) {
        let mut piece = view.subview_mut(ranges)?;
        bytes.resize(piece.len() * size_of::<T>(), 0);
        give(&mut bytes)?;
        piece.copy_from_slice(&Vec::from_iter(bytes.chunks_exact(size_of::<T>()).map(T::decode)))?;
    }
    Ok(())
}

/// The order of axes that makes the first `count` of them column-major.
pub fn reversing<const N: usize>(count: usize) -> [usize; N] {
    std::array::from_fn(|axis| if axis < count { count - 1 - axis } else { axis })
}
