//! Compare-and-swap for an element of any type, a scalar or an enum at a time.

use crate::Value;

/// Replaces each scalar of `old` at `at` with that of `new`, apart from the first `done`. At one that another thread has
/// changed it stops, and gives `old` with that change and the number of scalars that are now done.
///
/// # Safety
///
/// `at` is a valid element, and any concurrent access to it is atomic and of the same scalars.
#[inline(never)]
pub(super) unsafe fn exchange<T: Value>(at: *mut T, mut old: T, new: T, mut done: usize) -> Option<(T, usize)> {
    let (mut position, expected) = (0, &raw mut old);
    new.each_part(&mut |scalar, exchange| {
        let offset = scalar.addr() - (&raw const new).addr();
        let (at, expected) = (at.wrapping_byte_add(offset).cast::<u8>(), expected.wrapping_byte_add(offset).cast());
        // SAFETY: all three values have this part at this offset, and any mix of the parts of valid elements is valid.
        done += usize::from(position == done && unsafe { exchange(at, expected, scalar) });
        position += 1;
    });
    (done < position).then_some((old, done))
}
