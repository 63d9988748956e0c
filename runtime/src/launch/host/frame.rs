//! What every pattern's loop shares: its own copy of the captures, and the walk through the range's rows.

use crate::Capture;
use crate::launch::call::Call;
use crate::launch::kernel::Compiled;
use crate::launch::kernel::Private;
use crate::launch::scratch::{ChunkScratch, HostScratch};
use crate::launch::variants::{GENERAL, PROVED};
use crate::policy::{Index, MAX_DIMENSIONS, Stepping};
use crate::types::{Aligned, Heap, Mode, PrivateCopy, Treatment};
use einkorn_abi::Dimension;
use einkorn_ir::Domain;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// A kernel and the range that it runs over.
pub(super) struct Frame<'a, K, I, S> {
    pub kernel: &'a K,
    stepping: S,
    range: &'a [Dimension],
    pub items: u64,
    scratch: &'a HostScratch,
    fallbacks: u16,
    treatments: &'a [Treatment],
    index: PhantomData<fn(I)>,
}

/// A run of indices along the fastest dimension.
#[derive(Clone, Copy)]
pub(super) struct Row<S> {
    stepping: S,
    first: [u64; MAX_DIMENSIONS],
    axis: usize,
    pub len: u64,
    items: u64,
}

impl<S: Stepping> Row<S> {
    #[inline(always)]
    pub fn at<I: Index>(&self, step: u64) -> I {
        I::at(
            #[inline(always)]
            |axis| self.stepping.index(axis, self.first[axis].wrapping_add(if axis == self.axis { step } else { 0 })),
            self.items,
        )
    }
}

/// The rows between two positions in the order of a range of several dimensions.
struct Walk<'a> {
    range: &'a [Dimension],
    first: [u64; MAX_DIMENSIONS],
    /// The present row's, which is 0 after the last.
    len: u64,
    left: u64,
}

// These are compiled once, not for each kernel.
impl<'a> Walk<'a> {
    #[inline(never)]
    fn new(range: &'a [Dimension], position: u64, end: u64) -> Self {
        let (mut first, mut rest) = ([0; MAX_DIMENSIONS], position);
        for dimension in range {
            first[dimension.axis as usize] = dimension.start.wrapping_add(rest % dimension.len);
            rest /= dimension.len;
        }
        Self { range, first, len: (range[0].len - position % range[0].len).min(end - position), left: end - position }
    }

    #[inline(never)]
    fn advance(&mut self) {
        let Some((fastest, others)) = self.range.split_first() else { return };
        self.left -= self.len;
        self.len = fastest.len.min(self.left);
        self.first[fastest.axis as usize] = fastest.start;
        for dimension in others {
            let coordinate = &mut self.first[dimension.axis as usize];
            *coordinate = coordinate.wrapping_add(1);
            if coordinate.wrapping_sub(dimension.start) < dimension.len {
                break;
            }
            *coordinate = dimension.start;
        }
    }
}

impl<'a, K: Compiled, I: Index, S: Stepping> Frame<'a, K, I, S> {
    pub const RANK: usize = I::DOMAIN.rank();

    pub fn new(call: &'a Call, stepping: S, kernel: &'a K) -> Self {
        let (items, scratch, fallbacks) = (call.items, &call.scratch, call.prepared.fallbacks);
        Self {
            kernel,
            stepping,
            range: call.range(),
            items,
            scratch,
            fallbacks,
            treatments: &call.workspace.treatments,
            index: PhantomData,
        }
    }

    /// Calls `work` with a source of localised captures.
    ///
    /// # Safety
    ///
    /// The form suits the launch, `private` is this thread's, and `work` uses one copy of the captures at a time.
    #[inline(always)]
    pub unsafe fn localized<const FORM: u8>(&self, private: PrivateCopy, work: impl FnOnce(Captures<K::Captures>)) {
        if const { matches!(I::DOMAIN, Domain::Teams) } {
            let chunk_scratch = self.scratch.lend();
            // SAFETY: the contracts are the same.
            unsafe { self.with_scratch::<FORM>(private, Some(&chunk_scratch), work) }
        } else {
            // SAFETY: as above.
            unsafe { self.with_scratch::<FORM>(private, None, work) }
        }
    }

    /// # Safety
    ///
    /// As for `localized`.
    #[inline(always)]
    unsafe fn with_scratch<const FORM: u8>(
        &self,
        private: PrivateCopy,
        chunk_scratch: Option<&ChunkScratch>,
        work: impl FnOnce(Captures<K::Captures>),
    ) {
        let mut outer = MaybeUninit::<Aligned<<K::Captures as Capture>::Storage>>::uninit();
        let mut middle = MaybeUninit::<Aligned<<K::Captures as Capture>::Storage>>::uninit();
        let mut inner = MaybeUninit::<Aligned<<K::Captures as Capture>::Storage>>::uninit();
        let levels = [outer.as_mut_ptr().cast(), middle.as_mut_ptr().cast(), inner.as_mut_ptr().cast()];
        let mut heap = Heap::default();
        let mut mode = Mode {
            is_contiguous: FORM != GENERAL,
            is_proved: FORM == PROVED,
            treatments: self.treatments,
            views_seen: 0,
            writable: true,
            fallbacks: if FORM != GENERAL { 0 } else { self.fallbacks },
            scratch: chunk_scratch.map(ChunkScratch::start),
            private,
            levels,
            is_in_list: false,
            heap: &raw mut heap,
        };
        let mut storage = MaybeUninit::uninit();
        // SAFETY: the storage, the levels, the heap and the scratch outlive `work`, and nothing drops the copy.
        let captures =
            MaybeUninit::new(unsafe { self.kernel.captures(Private).localize(storage.as_mut_ptr(), &mut mode) });
        work(Captures(&captures, chunk_scratch));
    }

    #[inline(always)]
    pub fn rows<const FORM: u8>(&self, first: u64, end: u64, mut each: impl FnMut(Row<S>)) {
        let (stepping, items) = (self.stepping, self.items);
        if const { Self::RANK == 1 } {
            let start = [self.range[0].start.wrapping_add(first); MAX_DIMENSIONS];
            return each(Row { stepping, first: start, axis: 0, len: end - first, items });
        }
        let axis = if const { FORM != GENERAL } { Self::RANK - 1 } else { self.range[0].axis as usize };
        let mut walk = Walk::new(self.range, first, end);
        while walk.len > 0 {
            each(Row { stepping, first: walk.first, axis, len: walk.len, items });
            walk.advance();
        }
    }
}

/// A chunk's captures, which each call of the body takes by value.
pub(super) struct Captures<'a, C>(&'a MaybeUninit<C>, Option<&'a ChunkScratch<'a>>);

impl<C> Captures<'_, C> {
    /// Readies the scratch too, so it is called once for each team.
    #[inline(always)]
    pub fn get(&self) -> C {
        if let Some(chunk_scratch) = self.1 {
            chunk_scratch.begin_team();
        }
        // SAFETY: captures are references and `Copy` values, and one call of the body ends before the next begins.
        unsafe { self.0.assume_init_read() }
    }
}
