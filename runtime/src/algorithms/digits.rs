//! A key as 8-bit digits, whose order is the key's.

use crate::{BitOr, Number, Result, Space, ViewRef, kernel, kernel_fn};

/// The values that a digit can have.
pub(super) const RADIX: usize = 256;

/// If every digit varies among this many keys, the others need no look.
const SAMPLE: usize = 512;
/// Fewer keys are read in about the time that one more launch takes.
const SAMPLED_FROM: usize = 1 << 22;

/// The low and high words of an unsigned number that orders as the key does. Only 64-bit keys need 64-bit integers.
#[kernel_fn]
fn ordered_words<K: Number>(key: K) -> (u32, u32) {
    // Flipping the sign puts negative keys first. A negative float's other bits count the wrong way, so they flip too.
    if const { size_of::<K>() == 8 } {
        let bits = if K::HAS_FLOAT { f64::cast(key).to_bits() } else { u64::cast(key) };
        let (low, high) = (bits as u32, (bits >> 32) as u32);
        let reversed = if K::HAS_FLOAT { (high as i32 >> 31) as u32 } else { 0 };
        let sign = if K::HAS_FLOAT || const { K::SCALAR.is_signed() } { 1 << 31 } else { 0 };
        (low ^ reversed, high ^ (reversed | sign))
    } else if K::HAS_FLOAT {
        let bits = f32::cast(key).to_bits();
        (bits ^ ((bits as i32 >> 31) as u32 | 1 << 31), 0)
    } else {
        (u32::cast(key) - u32::cast(K::MIN), 0)
    }
}

/// The digit whose lowest bit is `shift`.
#[kernel_fn]
pub(super) fn digit<K: Number>(key: K, shift: u32) -> u32 {
    let (low, high) = ordered_words(key);
    let word = if const { size_of::<K>() == 8 } && shift >= 32 { high } else { low };
    word >> (shift % 32) & 0xff
}

/// The low and high words of the digits below `shift`.
#[kernel_fn]
pub(super) fn lower_digits<K: Number>(key: K, shift: u32) -> (u32, u32) {
    let ((low, high), mask) = (ordered_words(key), (1 << (shift % 32)) - 1);
    if const { size_of::<K>() == 8 } && shift >= 32 { (low, high & mask) } else { (low & mask, 0) }
}

/// The key that sorts last. Of floats it is a NaN.
pub(super) fn greatest<K: Number>() -> K {
    if K::HAS_FLOAT { K::from_word(u64::MAX >> (65 - 8 * size_of::<K>())) } else { K::MAX }
}

/// The shifts of the digits in which any two keys differ, from the lowest. The other digits need no pass.
pub(super) fn varying_shifts<K: Number>(space: &Space, keys: &ViewRef<K, 1>) -> Result<Vec<u32>> {
    let differences = kernel!(|i| {
        let (first, own) = (ordered_words(keys[0]), ordered_words(keys[i]));
        (first.0 ^ own.0, first.1 ^ own.1)
    });
    let survey = |len: usize| -> Result<Vec<u32>> {
        let (low, high) = space.parallel_reduce("sort: survey", 0..len, BitOr, &differences)?;
        let varying = u64::from(high) << 32 | u64::from(low);
        Ok((0..64).step_by(8).filter(|shift| varying >> shift & 0xff != 0).collect())
    };
    let sampled = if keys.len() < SAMPLED_FROM { Vec::new() } else { survey(SAMPLE)? };
    if sampled.len() == size_of::<K>() { Ok(sampled) } else { survey(keys.len()) }
}
