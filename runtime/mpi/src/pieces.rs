//! Cuts a view into boxes, one for each MPI message. That bounds the memory in use, and keeps counts within an `int`.

use std::ops::Range;

const PIECE_BYTES: usize = 4 << 20;

/// The boxes depend only on the extents and the element type, so two ranks cut alike. There is always at least one.
pub(crate) fn pieces<T, const N: usize>(extents: [usize; N]) -> impl ExactSizeIterator<Item = [Range<usize>; N]> {
    const { assert!(size_of::<T>() <= 1 << 30, "an element that passes between ranks can have at most 1 GiB") };
    cut(extents, (PIECE_BYTES / size_of::<T>()).max(1))
}

/// Into boxes of at most `room` elements.
fn cut<const N: usize>(extents: [usize; N], mut room: usize) -> impl ExactSizeIterator<Item = [Range<usize>; N]> {
    let (mut sizes, mut counts) = (extents, [1; N]);
    if !extents.contains(&0) {
        for axis in (0..N).rev() {
            sizes[axis] = extents[axis].min(room);
            counts[axis] = extents[axis].div_ceil(sizes[axis]);
            room /= sizes[axis];
        }
    }
    (0..counts.iter().product()).map(move |number| {
        let position = unravel(number, counts);
        std::array::from_fn(|axis| position[axis] * sizes[axis]..extents[axis].min((position[axis] + 1) * sizes[axis]))
    })
}

/// The index that comes at `number` in row-major order.
pub(crate) fn unravel<const N: usize>(mut number: usize, extents: [usize; N]) -> [usize; N] {
    let mut index = [0; N];
    for axis in (0..N).rev() {
        (index[axis], number) = (number % extents[axis], number / extents[axis]);
    }
    index
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn each_index_is_in_one_small_piece(extents in prop::array::uniform3(0_usize..6), room in 1_usize..140) {
            let pieces = Vec::from_iter(cut(extents, room));
            let sizes = Vec::from_iter(pieces.iter().map(|piece| piece.iter().map(Range::len).product::<usize>()));
            prop_assert!(!sizes.is_empty() && sizes.iter().all(|&size| size <= room));
            prop_assert_eq!(sizes.iter().sum::<usize>(), extents.iter().product::<usize>());
            for index in (0..extents.iter().product()).map(|number| unravel(number, extents)) {
                prop_assert!(pieces.iter().any(|piece| (0..3).all(|axis| piece[axis].contains(&index[axis]))));
            }
        }
    }
}
