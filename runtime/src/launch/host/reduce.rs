//! `parallel_reduce`, where a unit is a block that leaves one partial result.

use super::execute;
use super::frame::{Captures, Frame};
use crate::launch::arena::{Arena, PARTIALS};
use crate::launch::call::Call;
use crate::launch::dispatch::faulted;
use crate::launch::private::PrivateCopy;
use crate::launch::variants::Job;
use crate::native::fault;
use crate::{Index, Kernel, Reducer, Result, Value};
use einkorn_ir::Domain;

/// Floats cannot be reordered, so a reduction gets this many accumulators to vectorise over.
const LANES: usize = 16;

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

pub fn run_reduce<K: Kernel<I>, I: Index, R: Reducer<K::Output, I::Location>>(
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
