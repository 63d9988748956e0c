//! Which slot of a hash map belongs to which key.
//!
//! A slot is a row of words that spell its key. Each word is written once, from 0, by a compare-and-swap. An insertion goes
//! along the row, and writes each word that is still 0. If one differs from its own, it tries the next slot. So it never
//! waits, and a half-written row is finished by whoever agrees with it so far. As no word changes twice, all insertions of
//! one key make the same choices, with no order between words, and just one of them writes the last word.

use super::key::Key;
use einkorn::prelude::*;

/// The last word of a row has a bit for each part, and one more.
pub(super) const MAX_PARTS: usize = 31;

/// The most slots that are tried for a key, so that a full map fails quickly. A map within its capacity is at most half
/// full, and then the chance of meeting so many other keys is about 2^-128.
const PROBES: usize = 128;

/// One word of a key's row. None is 0: a part that is 0 is spelt as 1, and the last word tells the two apart.
#[kernel_fn]
fn word<K: Key>(key: K, column: usize) -> u32 {
    if column < K::PARTS {
        return key.part(column).max(1);
    }
    let mut zeros = 1_u32 << MAX_PARTS;
    for number in 0..K::PARTS {
        zeros |= u32::from(key.part(number) == 0) << number;
    }
    zeros
}

/// Mixes in each part by MurmurHash3's finaliser.
#[kernel_fn]
fn hash<K: Key>(key: K) -> usize {
    let mut state = 0x9e37_79b9_u32;
    for number in 0..K::PARTS {
        state ^= key.part(number);
        state = (state ^ state >> 16).wrapping_mul(0x85eb_ca6b);
        state = (state ^ state >> 13).wrapping_mul(0xc2b2_ae35);
        state ^= state >> 16;
    }
    state as usize
}

/// Steps that grow by one reach every slot, as their number is a power of two.
#[kernel_fn]
fn probe(hash: usize, attempt: usize, slots: usize) -> usize {
    (hash + attempt * (attempt + 1) / 2) & (slots - 1)
}

/// The slot that a key has or now gets, and whether this call has given it. There is none if the map is full.
#[kernel_fn]
pub(super) fn claim<K: Key>(rows: AtomicView<'_, u32, 2>, key: K) -> Option<(usize, bool)> {
    let home = hash(key);
    for attempt in 0..PROBES {
        let slot = probe(home, attempt, rows.extent(0));
        let (mut agrees, mut found) = (true, 0);
        for column in 0..K::PARTS + 1 {
            if agrees {
                let own = word(key, column);
                // A load spares a frequent key the contention.
                found = rows.load([slot, column]);
                if found == 0 {
                    found = rows.compare_exchange([slot, column], 0, own);
                }
                agrees = found == 0 || found == own;
            }
        }
        if agrees {
            return Some((slot, found == 0));
        }
    }
    None
}

/// The slot of a key, when no insertion is running.
#[kernel_fn]
pub(super) fn find<K: Key>(rows: &ViewRef<u32, 2>, key: K) -> Option<usize> {
    let home = hash(key);
    for attempt in 0..PROBES {
        let slot = probe(home, attempt, rows.extent(0));
        if !is_taken(rows, slot) {
            return None;
        }
        let mut agrees = true;
        for column in 0..K::PARTS + 1 {
            agrees &= rows[[slot, column]] == word(key, column);
        }
        if agrees {
            return Some(slot);
        }
    }
    None
}

#[kernel_fn]
pub(super) fn is_taken(rows: &ViewRef<u32, 2>, slot: usize) -> bool {
    rows[[slot, 0]] != 0
}
