//! Compare-and-swap for an element of any type, a scalar at a time.

use crate::{Number, Value};

/// Replaces each scalar of `old` at `at` with that of `new`, apart from the first `done`. At one that another thread has
/// changed it stops, and gives `old` with that change and the number of scalars that are now done.
///
/// # Safety
///
/// `at` is a valid element, and any concurrent access to it is atomic and of the same scalars.
#[inline(never)]
pub(super) unsafe fn exchange<T: Value>(at: *mut T, mut old: T, new: T, mut done: usize) -> Option<(T, usize)> {
    let (mut position, expected) = (0, &raw mut old);
    new.each_scalar(&mut |scalar, size| {
        let offset = scalar.addr() - (&raw const new).addr();
        let (at, expected) = (at.wrapping_byte_add(offset).cast::<u8>(), expected.wrapping_byte_add(offset).cast());
        // SAFETY: all three values have a scalar of this size at this offset, and any mix of valid elements is valid.
        let exchanged = || unsafe {
            match size {
                1 => exchange_bits::<u8>(at, expected, scalar),
                2 => exchange_bits::<u16>(at, expected, scalar),
                4 => exchange_bits::<u32>(at, expected, scalar),
                _ => exchange_bits::<u64>(at, expected, scalar),
            }
        };
        done += usize::from(position == done && exchanged());
        position += 1;
    });
    (done < position).then_some((old, done))
}

/// Returns whether `at` had the expected bits. If not, `expected` gets those that it had.
///
/// # Safety
///
/// Each pointer is to a scalar of the size of `B`, and any concurrent access to `at` is atomic.
#[inline(always)]
unsafe fn exchange_bits<B: Number>(at: *mut u8, expected: *mut u8, new: *const u8) -> bool {
    // SAFETY: as the caller promises.
    unsafe {
        let (old, new) = (expected.cast::<B>().read(), new.cast::<B>().read());
        let found = if old == new { old } else { B::exchange_if(at.cast(), old, new) };
        expected.cast::<B>().write(found);
        found == old
    }
}
