//! `parallel_reduce`, where a unit is a block of the range.

use super::execute;
use super::frame::Frame;
use super::total::total_of;
use crate::fault;
use crate::launch::arena::{Arena, PARTIALS};
use crate::launch::blocks::strip_and_block_len;
use crate::launch::call::Call;
use crate::launch::dispatch::faulted;
use crate::launch::kernel::Private;
use crate::launch::variants::Job;
use crate::native::pairwise::Subtotals;
use crate::policy::Stepping;
use crate::reducers::joining;
use crate::types::PrivateCopy;
use crate::{Index, Kernel, Reducer, Result, Value};
use einkorn_ir::Domain;

/// The total of some blocks that make up one subtree.
struct Partial<V> {
    total: V,
    blocks: u64,
}

struct ReduceJob<'a, K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>, S> {
    frame: Frame<'a, K, I, S>,
    reducer: R,
    /// Both are powers of two.
    block_len: u64,
    strip_len: u64,
    /// A place for each block. A partial result lies in that of its first.
    partials: *mut Partial<R::Output>,
}

// SAFETY: each unit writes only its own place among the partials.
unsafe impl<K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>, S: Stepping> Sync
    for ReduceJob<'_, K, I, R, S>
{
}

impl<K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>, S: Stepping> Job for ReduceJob<'_, K, I, R, S> {
    #[inline(always)]
    unsafe fn run<const IS_CONTIGUOUS: bool>(&self, mut first: u64, end: u64, private: PrivateCopy) {
        let (frame, reducer) = (&self.frame, self.reducer);
        // SAFETY: the caller vouches for the form, and each block has a place among the partials.
        unsafe {
            frame.localized::<IS_CONTIGUOUS>(
                private,
                #[inline(always)]
                |captures| {
                    while first < end {
                        // Neighbouring blocks share the cost of a tree. Without floats there is none.
                        let most = if R::Output::HAS_FLOAT { end - first } else { 1 };
                        let blocks = 1 << first.trailing_zeros().min(most.ilog2());
                        let total = total_of::<IS_CONTIGUOUS, _, _, _, _, _>(
                            frame,
                            first * self.block_len..frame.items.min((first + blocks) * self.block_len),
                            reducer,
                            self.strip_len,
                            #[inline(always)]
                            |index| reducer.lift(frame.kernel.run(Private, captures.get(), index), index.location()),
                        );
                        self.partials.add(first as usize).write_unaligned(Partial { total, blocks });
                        first += blocks;
                    }
                },
            );
        }
    }
}

pub fn run_reduce<K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>>(
    call: &Call,
    stepping: impl Stepping,
    kernel: &K,
    reducer: R,
) -> Result<R::Output> {
    let has_strips = R::COMMUTES && !matches!(I::DOMAIN, Domain::Teams);
    let (strip_len, block_len) = strip_and_block_len(call.items, has_strips);
    let blocks = call.items.div_ceil(block_len);
    let mut arena = Arena::new(&PARTIALS, blocks as usize * size_of::<Partial<R::Output>>())
        .map_err(|error| error.in_kernel(call.label))?;
    let partials = Arena::start(&mut arena).cast::<Partial<R::Output>>();
    execute(
        call,
        &ReduceJob { frame: Frame::new(call, stepping, kernel), reducer, block_len, strip_len, partials },
        blocks,
    )?;
    let join_partials = |mut subtotals: Subtotals<R::Output>| {
        let mut first = 0;
        while first < blocks {
            // SAFETY: with no fault every block is in a partial result, and each of those starts where another ends.
            let partial = unsafe { partials.add(first as usize).read_unaligned() };
            subtotals.push(partial.total, partial.blocks, joining(reducer));
            first += partial.blocks;
        }
        subtotals.total(reducer.identity(), joining(reducer))
    };
    fault::contain(|| Subtotals::with(join_partials)).map_err(|message| faulted(call, message))
}
