//! The keys of a hash map.

use einkorn::prelude::*;

/// What a [`HashMap`](super::HashMap) is keyed by: an integer, an array of keys, or a pair or a triple of them.
///
/// Two keys are equal if all their 32-bit parts are, and every value is a valid key. To implement this for a type of your
/// own, mark the `impl` with `#[kernel_fn]`.
#[kernel_fn]
pub trait Key: Element {
    /// The number of parts, which is at most 31.
    const PARTS: usize;

    /// The part with this number, which is below [`Self::PARTS`].
    fn part(self, number: usize) -> u32;
}

macro_rules! integers {
    (narrow: $($Narrow:ident)*; wide: $($Wide:ident)*) => {
        $(#[kernel_fn]
        impl Key for $Narrow {
            const PARTS: usize = 1;

            fn part(self, _: usize) -> u32 {
                u32::cast(self)
            }
        })*

        $(#[kernel_fn]
        impl Key for $Wide {
            const PARTS: usize = 2;

            fn part(self, number: usize) -> u32 {
                // In two steps, as a `usize` has only 32 bits on some devices.
                u32::cast(if number == 0 { self } else { self >> 16 >> 16 })
            }
        })*
    };
}
integers!(narrow: u8 i8 u16 i16 u32 i32; wide: u64 i64 usize isize);

#[kernel_fn]
impl<K: Key, const N: usize> Key for [K; N] {
    const PARTS: usize = N * K::PARTS;

    fn part(self, number: usize) -> u32 {
        self[number / K::PARTS].part(number % K::PARTS)
    }
}

#[kernel_fn]
impl<A: Key, B: Key> Key for (A, B) {
    const PARTS: usize = A::PARTS + B::PARTS;

    fn part(self, number: usize) -> u32 {
        if number < A::PARTS { self.0.part(number) } else { self.1.part(number - A::PARTS) }
    }
}

#[kernel_fn]
impl<A: Key, B: Key, C: Key> Key for (A, B, C) {
    const PARTS: usize = A::PARTS + B::PARTS + C::PARTS;

    fn part(self, number: usize) -> u32 {
        if number < A::PARTS { self.0.part(number) } else { (self.1, self.2).part(number - A::PARTS) }
    }
}
