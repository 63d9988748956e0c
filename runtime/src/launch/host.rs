//! The three patterns as loops over the native body, cut into units for a host backend.
//!
//! A reduction or a scan is cut by the length of its range alone, and its parts are joined in order. So its bits depend
//! neither on the threads nor on the instruction set.

use super::arena::{Arena, PARTIALS};
use super::call::Call;
use super::dispatch::faulted;
use super::kernel::Compiled;
use super::private::{self, PrivateCopy};
use super::scratch::{HostScratch, Loan};
use super::variants::{self, GENERAL, Job, PROVED_LEFT, Variant};
use super::{Index, Kernel, MAX_DIMENSIONS, ScanKernel};
use crate::native::fault;
use crate::types::Berth;
use crate::{Capture, Reducer, Result, Value};
use einkorn_abi::Dimension;
use einkorn_ir::Domain;
use parking_lot::Mutex;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Floats cannot be reordered, so a reduction gets this many accumulators to vectorise over.
const LANES: usize = 16;

/// What every pattern's loop needs.
struct Frame<'a, K, I> {
    kernel: &'a K,
    range: &'a [Dimension],
    items: u64,
    scratch: &'a HostScratch,
    fallbacks: u16,
    index: PhantomData<fn(I)>,
}

/// A run of indices along the fastest dimension.
#[derive(Clone, Copy)]
struct Row {
    first: [u64; MAX_DIMENSIONS],
    axis: usize,
    len: u64,
    items: u64,
}

impl Row {
    #[inline(always)]
    fn at<I: Index>(&self, step: u64) -> I {
        I::at(
            #[inline(always)]
            |axis| self.first[axis].wrapping_add(if axis == self.axis { step } else { 0 }),
            self.items,
        )
    }
}

/// The row that starts at a position in the range's order, and goes no further than `end`.
fn row_at(range: &[Dimension], position: u64, end: u64) -> ([u64; MAX_DIMENSIONS], u64) {
    let (mut first, mut rest) = ([0; MAX_DIMENSIONS], position);
    for dimension in range {
        first[dimension.axis as usize] = dimension.start.wrapping_add(rest % dimension.len);
        rest /= dimension.len;
    }
    (first, (range[0].len - position % range[0].len).min(end - position))
}

impl<'a, K: Compiled, I: Index> Frame<'a, K, I> {
    const RANK: usize = I::DOMAIN.rank();

    fn new(call: &'a Call, kernel: &'a K) -> Self {
        let (items, scratch, fallbacks) = (call.items, &call.scratch, call.prepared.fallbacks);
        Self { kernel, range: call.range(), items, scratch, fallbacks, index: PhantomData }
    }

    /// Calls `work` with a source of localised captures.
    ///
    /// # Safety
    ///
    /// `FACTS` hold, `private` is this thread's, and `work` uses one copy of the captures at a time.
    #[inline(always)]
    unsafe fn localized<const FACTS: u8>(&self, private: PrivateCopy, work: impl FnOnce(Captures<K::Captures>)) {
        let has_teams = const { matches!(I::DOMAIN, Domain::Teams) };
        let mut loan = if has_teams { Some(self.scratch.lend()) } else { None };
        let scratch = loan.as_mut().map(Loan::start);
        let mut outer = MaybeUninit::<Berth<<K::Captures as Capture>::Room>>::uninit();
        let mut middle = MaybeUninit::<Berth<<K::Captures as Capture>::Room>>::uninit();
        let mut inner = MaybeUninit::<Berth<<K::Captures as Capture>::Room>>::uninit();
        let levels = [outer.as_mut_ptr().cast(), middle.as_mut_ptr().cast(), inner.as_mut_ptr().cast()];
        let mut mode = variants::mode::<FACTS>(self.fallbacks, scratch, private, levels);
        let mut room = MaybeUninit::uninit();
        // SAFETY: the room, the levels and the scratch outlive `work`, and nothing drops the copy.
        let captures = MaybeUninit::new(unsafe { self.kernel.captures().localize(room.as_mut_ptr(), &mut mode) });
        work(Captures(&captures));
    }

    #[inline(always)]
    fn rows<const FACTS: u8>(&self, first: u64, end: u64, mut each: impl FnMut(Row)) {
        let axis = match FACTS {
            _ if Self::RANK == 1 => 0,
            GENERAL => self.range[0].axis as usize,
            PROVED_LEFT => 0,
            _ => Self::RANK - 1,
        };
        let (mut position, mut row) = (first, Row { first: [0; MAX_DIMENSIONS], axis, len: 0, items: self.items });
        let mut next = if Self::RANK == 1 {
            ([self.range[0].start.wrapping_add(first); MAX_DIMENSIONS], end - first)
        } else {
            row_at(self.range, first, end)
        };
        while position < end {
            (row.first, row.len) = next;
            each(row);
            if Self::RANK == 1 {
                break;
            }
            position += row.len;
            next.1 = self.range[0].len.min(end - position);
            next.0[axis] = self.range[0].start;
            for dimension in &self.range[1..Self::RANK] {
                let coordinate = &mut next.0[dimension.axis as usize];
                *coordinate = coordinate.wrapping_add(1);
                if coordinate.wrapping_sub(dimension.start) < dimension.len {
                    break;
                }
                *coordinate = dimension.start;
            }
        }
    }
}

/// A chunk's captures, which each call of the body takes by value.
struct Captures<'a, C>(&'a MaybeUninit<C>);

impl<C> Captures<'_, C> {
    #[inline(always)]
    fn get(&self) -> C {
        // SAFETY: captures are references and `Copy` values, and one call of the body ends before the next begins.
        unsafe { self.0.assume_init_read() }
    }
}

/// Runs a job in the best form that the call allows.
fn execute<J: Job>(call: &Call, job: &J, units: u64) -> Result<()> {
    let variant: Variant<J> = variants::choose(call);
    // SAFETY: the variant's facts hold for this call, and each unit runs once, with its thread's own copy.
    private::accumulate(call, units, &|first, end, private| unsafe { variant(job, first, end, private) })
}

struct ForJob<'a, K, I>(Frame<'a, K, I>);

impl<K: Kernel<I>, I: Index> Job for ForJob<'_, K, I> {
    const IS_BOX: bool = Frame::<K, I>::RANK > 1;

    #[inline(always)]
    unsafe fn run<const FACTS: u8>(&self, first: u64, end: u64, private: PrivateCopy) {
        let frame = &self.0;
        // SAFETY: the caller vouches for the facts.
        unsafe {
            frame.localized::<FACTS>(
                private,
                #[inline(always)]
                |captures| {
                    frame.rows::<FACTS>(
                        first,
                        end,
                        #[inline(always)]
                        |row| {
                            for step in 0..row.len {
                                frame.kernel.call(captures.get(), row.at(step));
                            }
                        },
                    );
                },
            );
        }
    }
}

pub(super) fn run_for<K: Kernel<I>, I: Index>(call: &Call, kernel: &K) -> Result<()> {
    execute(call, &ForJob(Frame::new(call, kernel)), call.items)
}

struct ReduceJob<'a, K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>> {
    frame: Frame<'a, K, I>,
    reducer: R,
    block_len: u64,
    /// One for each block.
    partials: *mut R::Output,
}

// SAFETY: each block writes only its own partial result.
unsafe impl<K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>> Sync for ReduceJob<'_, K, I, R> {}

impl<K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>> ReduceJob<'_, K, I, R> {
    const USES_LANES: bool =
        R::Output::HAS_FLOAT && size_of::<R::Output>() <= 16 && !matches!(I::DOMAIN, Domain::Teams);

    #[inline(always)]
    fn block<const FACTS: u8, const L: usize>(
        &self,
        captures: &Captures<K::Captures>,
        first: u64,
        end: u64,
    ) -> R::Output {
        let (frame, reducer) = (&self.frame, self.reducer);
        let (mut lanes, mut rest) = ([reducer.identity(); L], reducer.identity());
        frame.rows::<FACTS>(
            first,
            end,
            #[inline(always)]
            |row| {
                let mut step = 0;
                if const { Self::USES_LANES } {
                    while step + LANES as u64 <= row.len {
                        for (lane, total) in lanes.iter_mut().enumerate() {
                            let index: I = row.at(step + lane as u64);
                            *total = reducer
                                .join(*total, reducer.lift(frame.kernel.call(captures.get(), index), index.location()));
                        }
                        step += LANES as u64;
                    }
                }
                for step in step..row.len {
                    let index: I = row.at(step);
                    rest = reducer.join(rest, reducer.lift(frame.kernel.call(captures.get(), index), index.location()));
                }
            },
        );
        if const { Self::USES_LANES } { reducer.join(rest, fold_lanes(&reducer, lanes)) } else { rest }
    }
}

/// Out of line, so that the order of this tree does not shape the vectors of the loop that fills the lanes.
#[inline(never)]
fn fold_lanes<V, L, R: Reducer<V, L>, const N: usize>(reducer: &R, mut lanes: [R::Output; N]) -> R::Output {
    for half in [8, 4, 2, 1] {
        (0..half).for_each(|lane| lanes[lane] = reducer.join(lanes[lane], lanes[lane + half]));
    }
    lanes[0]
}

impl<K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>> Job for ReduceJob<'_, K, I, R> {
    const IS_BOX: bool = Frame::<K, I>::RANK > 1;

    #[inline(always)]
    unsafe fn run<const FACTS: u8>(&self, first: u64, end: u64, private: PrivateCopy) {
        // SAFETY: the caller vouches for the facts, and each block has a place among the partials.
        unsafe {
            self.frame.localized::<FACTS>(
                private,
                #[inline(always)]
                |captures| {
                    for block in first..end {
                        let start = block * self.block_len;
                        let end = self.frame.items.min(start + self.block_len);
                        // Unused lanes would still take stack, which a large value can exhaust.
                        let total = if const { Self::USES_LANES } {
                            self.block::<FACTS, LANES>(&captures, start, end)
                        } else {
                            self.block::<FACTS, 0>(&captures, start, end)
                        };
                        self.partials.add(block as usize).write_unaligned(total);
                    }
                },
            );
        }
    }
}

pub(super) fn run_reduce<K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>>(
    call: &Call,
    kernel: &K,
    reducer: R,
) -> Result<R::Output> {
    // Even a short range gets enough blocks to spread, as its iterations may be heavy.
    let block_len = call.items.div_ceil((call.items / 4096).clamp(64, 1024));
    let block_len = if block_len > LANES as u64 { block_len.next_multiple_of(LANES as u64) } else { block_len };
    let blocks = call.items.div_ceil(block_len);
    let mut arena =
        Arena::new(&PARTIALS, blocks as usize * size_of::<R::Output>()).map_err(|error| error.in_kernel(call.label))?;
    let partials = Arena::start(&mut arena).cast::<R::Output>();
    execute(call, &ReduceJob { frame: Frame::new(call, kernel), reducer, block_len, partials }, blocks)?;
    // SAFETY: with no fault, every block has written its partial result.
    let partials = (0..blocks as usize).map(|block| unsafe { partials.add(block).read_unaligned() });
    fault::contain(|| partials.fold(reducer.identity(), |total, partial| reducer.join(total, partial)))
        .map_err(|message| faulted(call, message))
}

/// Each block is added up, waits for the total before it, and is then written while it is still in the cache.
struct ScanJob<'a, K: ScanKernel<I>, I, R> {
    frame: Frame<'a, K, I>,
    reducer: R,
    block_len: u64,
    /// A unit takes the next block whatever its own number, so the block it waits for is always being worked on.
    next_block: AtomicU64,
    /// The block that may add itself to the total, or `ABANDONED`.
    turn: AtomicU64,
    total: Mutex<K::Output>,
}

const ABANDONED: u64 = u64::MAX;

/// Releases the waiting blocks if this one faults.
struct Abandon<'a>(&'a AtomicU64);

impl Drop for Abandon<'_> {
    fn drop(&mut self) {
        self.0.store(ABANDONED, Release);
    }
}

fn await_turn(turn: &AtomicU64, block: u64) -> bool {
    for spins in 0_u64.. {
        match turn.load(Acquire) {
            ABANDONED => break,
            now if now == block => return true,
            _ if spins % 1024 == 1023 => std::thread::yield_now(),
            _ => std::hint::spin_loop(),
        }
    }
    false
}

impl<K: ScanKernel<I>, I: Index, R: Reducer<K::Output, I::Location, Output = K::Output>> Job for ScanJob<'_, K, I, R> {
    const IS_BOX: bool = false;

    #[inline(always)]
    unsafe fn run<const FACTS: u8>(&self, first: u64, end: u64, private: PrivateCopy) {
        let (frame, reducer, abandon) = (&self.frame, self.reducer, Abandon(&self.turn));
        // SAFETY: the caller vouches for the facts.
        unsafe {
            frame.localized::<FACTS>(
                private,
                #[inline(always)]
                |captures| {
                    for _ in first..end {
                        let block = self.next_block.fetch_add(1, Relaxed);
                        let (start, end) = (block * self.block_len, frame.items.min((block + 1) * self.block_len));
                        let mut sum = reducer.identity();
                        frame.rows::<FACTS>(
                            start,
                            end,
                            #[inline(always)]
                            |row| {
                                for step in 0..row.len {
                                    sum = reducer.join(sum, frame.kernel.read(captures.get(), row.at(step)));
                                }
                            },
                        );
                        if !await_turn(&self.turn, block) {
                            return;
                        }
                        let mut before = {
                            let mut total = self.total.lock();
                            let after = reducer.join(*total, sum);
                            std::mem::replace(&mut *total, after)
                        };
                        self.turn.fetch_max(block + 1, Release);
                        frame.rows::<FACTS>(
                            start,
                            end,
                            #[inline(always)]
                            |row| {
                                for step in 0..row.len {
                                    let value = frame.kernel.read(captures.get(), row.at(step));
                                    frame.kernel.write(captures.get(), row.at(step), before, value);
                                    before = reducer.join(before, value);
                                }
                            },
                        );
                    }
                },
            );
        }
        std::mem::forget(abandon);
    }
}

pub(super) fn run_scan<K: ScanKernel<I>, I: Index, R>(call: &Call, kernel: &K, reducer: R) -> Result<K::Output>
where
    R: Reducer<K::Output, I::Location, Output = K::Output>,
{
    let block_len = call.items.div_ceil(64).min(16 << 10);
    let (next_block, turn, total) = (AtomicU64::new(0), AtomicU64::new(0), Mutex::new(reducer.identity()));
    let job = ScanJob { frame: Frame::new(call, kernel), reducer, block_len, next_block, turn, total };
    execute(call, &job, call.items.div_ceil(block_len))?;
    Ok(job.total.into_inner())
}
