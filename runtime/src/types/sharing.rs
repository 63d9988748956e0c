//! How the host's threads share the parts of an element.
//!
//! A scalar is one atomic. An enum with fields is behind a lock: its variants overlap with scalars of different sizes, and
//! each has padding where another has data, so no set of atomics fits them all.

use super::{Number, Value, gathered_words};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The [`Exchange`](super::Exchange) of a number, a `bool` or an enum without fields.
///
/// # Safety
///
/// As that type says.
#[inline(always)]
pub unsafe fn exchange_scalar<S>(at: *mut u8, expected: *mut u8, new: *const u8) -> bool {
    // SAFETY: the integer has the scalar's size.
    unsafe {
        match size_of::<S>() {
            1 => exchange_bits::<u8>(at, expected, new),
            2 => exchange_bits::<u16>(at, expected, new),
            4 => exchange_bits::<u32>(at, expected, new),
            _ => exchange_bits::<u64>(at, expected, new),
        }
    }
}

#[inline(always)]
unsafe fn exchange_bits<B: Number>(at: *mut u8, expected: *mut u8, new: *const u8) -> bool {
    // SAFETY: each pointer is to a scalar of the size of `B`, and any concurrent access to `at` is atomic.
    unsafe {
        let (old, new) = (expected.cast::<B>().read(), new.cast::<B>().read());
        let found = if old == new { old } else { B::exchange_if(at.cast(), old, new) };
        expected.cast::<B>().write(found);
        found == old
    }
}

/// Locks the enum at an address, and any others that share its lock.
pub fn lock_enum(at: *const u8) -> MutexGuard<'static, ()> {
    #[repr(align(64))]
    struct Line(Mutex<()>);
    // A prime number of them, so that no stride favours one.
    static LOCKS: [Line; 251] = [const { Line(Mutex::new(())) }; _];
    LOCKS[at.addr() % LOCKS.len()].0.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The [`Exchange`](super::Exchange) of an enum with fields.
///
/// # Safety
///
/// As that type says.
pub unsafe fn exchange_enum<E: Value>(at: *mut u8, expected: *mut u8, new: *const u8) -> bool {
    // SAFETY: each pointer is to an `E`, and other threads reach `at` only under its lock.
    unsafe {
        let (old, new) = (gathered_words(&*expected.cast::<E>()), *new.cast::<E>());
        if old == gathered_words(&new) {
            return true;
        }
        let _lock = lock_enum(at);
        let found = *at.cast::<E>();
        expected.cast::<E>().write(found);
        let is_expected = gathered_words(&found) == old;
        if is_expected {
            at.cast::<E>().write(new);
        }
        is_expected
    }
}
