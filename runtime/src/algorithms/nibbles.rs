//! A stable counting sort of a tile in scratch, by 4 bits. Each thread counts its own run of items, so there is no atomic.

use crate::{Element, Sum, Team, ViewRef, kernel_fn};

/// The items of one thread. Their count must fit 4 bits, and an odd stride keeps threads in different banks.
pub(super) const RUN: usize = 15;

/// The counters of one thread. Row `r` counts nibble `r` in its low half and `r + 8` in its high half. The last row
/// stays empty, and makes the stride of the scan odd.
pub(super) const ROWS: usize = 9;

/// Copies the items in the order of the lowest 4 bits of `bits`.
#[kernel_fn]
pub(super) fn order_by_nibble<T: Element>(
    team: Team,
    threads: usize,
    from: &ViewRef<T, 1>,
    to: &mut ViewRef<T, 1>,
    counters: &mut ViewRef<u32, 1>,
    bits: impl Fn(T) -> u32,
) {
    team.for_each(0..threads, |thread| {
        // Each of these has 4 bits for each row.
        let (mut both, mut high) = (0_u32, 0_u32);
        for k in 0..RUN {
            let nibble = bits(from[thread * RUN + k]);
            let one = 1 << (4 * (nibble & 7));
            both += one;
            high += if nibble & 8 == 0 { 0 } else { one };
        }
        for row in 0..ROWS - 1 {
            counters[row * threads + thread] = ((both - high) >> (4 * row) & 15) | (high >> (4 * row) & 15) << 16;
        }
        counters[(ROWS - 1) * threads + thread] = 0;
    });
    let totals = team.scan(
        0..threads,
        Sum,
        |thread| {
            let mut sum = 0;
            for k in 0..ROWS {
                sum += counters[thread * ROWS + k];
            }
            sum
        },
        |thread, before| {
            let mut sum = before;
            for k in 0..ROWS {
                let count = counters[thread * ROWS + k];
                counters[thread * ROWS + k] = sum;
                sum += count;
            }
        },
    );
    team.for_each(0..threads, |thread| {
        let mut own = [from[thread * RUN]; RUN];
        for k in 1..RUN {
            own[k] = from[thread * RUN + k];
        }
        for k in 0..RUN {
            let nibble = bits(own[k]);
            let (counter, half) = ((nibble & 7) as usize * threads + thread, 2 * (nibble & 8));
            let places = counters[counter];
            counters[counter] = places + (1 << half);
            // The high nibbles come after all the low ones.
            let place = (places + (totals << 16)) >> half & 0xffff;
            to[place.min((threads * RUN - 1) as u32) as usize] = own[k];
        }
    });
}
