//! The tree of `docs/reductions.md` on the host: neighbours are joined in pairs, then those pairs in pairs, and so on.
//!
//! Any run of 2^k values that starts at a multiple of 2^k is a subtree. So a loop may take values in runs of any such
//! length, and the result has the same bits.

use std::mem::MaybeUninit;

/// One for each bit of a count.
const LEVELS: usize = 64;

/// The most bytes that one buffer takes from a thread's stack.
const STACK_BYTES: usize = 16 << 10;

/// The totals of the largest whole subtrees among the values so far: one for each bit of their number.
pub struct Subtotals<'a, V> {
    /// A slot is initialised if that bit of `count` is set.
    slots: &'a mut [MaybeUninit<V>; LEVELS],
    count: u64,
}

impl<V: Copy> Subtotals<'_, V> {
    /// Calls `work` with no values so far.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn with<T>(work: impl FnOnce(Subtotals<V>) -> T) -> T {
        with_copies(
            MaybeUninit::uninit(),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |slots| work(Subtotals { slots, count: 0 }),
        )
    }

    pub fn copy_from(&mut self, other: &Subtotals<V>) {
        let used = LEVELS - other.count.leading_zeros() as usize;
        self.slots[..used].copy_from_slice(&other.slots[..used]);
        self.count = other.count;
    }

    /// Takes the total of the next `len` values, a power of two that divides the number so far. The last run may be
    /// short of values.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, mut total: V, len: u64, join: impl Fn(V, V) -> V) {
        let first = len.trailing_zeros() as usize;
        let level = first + (self.count >> first).trailing_ones() as usize;
        for slot in &self.slots[first..level] {
            // SAFETY: the slot's bit is set.
            total = join(unsafe { slot.assume_init_read() }, total);
        }
        self.slots[level].write(total);
        self.count += 1 << first;
    }

    /// Visits the subtotals from the last and smallest to the first and largest.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn each(&self, mut visit: impl FnMut(V)) {
        let mut bits = self.count;
        while bits != 0 {
            // SAFETY: the slot's bit is set.
            visit(unsafe { self.slots[bits.trailing_zeros() as usize].assume_init_read() });
            bits &= bits - 1;
        }
    }

    /// The total of the values so far, followed by the subtree whose total is `rest`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn total(&self, mut rest: V, join: impl Fn(V, V) -> V) -> V {
        self.each(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |earlier| rest = join(earlier, rest),
        );
        rest
    }
}

/// Calls `work` with `N` copies of a value.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn with_copies<V: Copy, T, const N: usize>(value: V, work: impl FnOnce(&mut [V; N]) -> T) -> T {
    /// A function of its own, as a debug build would reserve the array even in a branch that is not taken.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn on_stack<V: Copy, T, const N: usize>(value: V, work: impl FnOnce(&mut [V; N]) -> T) -> T {
        work(&mut [value; N])
    }

    if const { N * size_of::<V>() <= STACK_BYTES } {
        on_stack(value, work)
    } else {
        work(vec![value; N].first_chunk_mut().expect("the vector has that length"))
    }
}

/// The total of `N` values, a power of two. It overwrites them.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn collapse<V: Copy, const N: usize>(values: &mut [V; N], join: impl Fn(V, V) -> V) -> V {
    for level in 0..N.ilog2() {
        for pair in 0..N >> (level + 1) {
            values[pair] = join(values[2 * pair], values[2 * pair + 1]);
        }
    }
    values[0]
}

/// For each value of a run, the total of those before it in the run. Also gives the total of them all.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn prefixes<V: Copy, const RUN: usize>(
    mut values: [V; RUN],
    identity: V,
    join: impl Fn(V, V) -> V,
) -> ([V; RUN], V) {
    let mut before = [identity; RUN];
    for level in 0..RUN.ilog2() {
        let half = 1 << level;
        for pair in 0..RUN >> (level + 1) {
            let (earlier, later) = (2 * pair * half, (2 * pair + 1) * half);
            for before in &mut before[later..later + half] {
                *before = join(values[earlier], *before);
            }
            values[earlier] = join(values[earlier], values[later]);
        }
    }
    (before, values[0])
}
