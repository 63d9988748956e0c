//! `parallel_scan`, in one pass over the range.

use super::execute;
use super::frame::{Captures, Frame, Row};
use super::total::total_of;
use crate::fault;
use crate::launch::blocks::{AbandonOnFault, BlockOrder, scan_block_len};
use crate::launch::call::Call;
use crate::launch::dispatch::faulted;
use crate::launch::kernel::Private;
use crate::launch::variants::Job;
use crate::native::pairwise::{Subtotals, prefixes};
use crate::policy::Stepping;
use crate::reducers::joining;
use crate::types::PrivateCopy;
use crate::{Index, Reducer, Result, ScanKernel};
use parking_lot::Mutex;

/// Each block is added up, waits for the total before it, and is then written while it is still in the cache.
struct ScanJob<'a, 'b, K: ScanKernel<I>, I, R, S> {
    frame: Frame<'a, K, I, S>,
    reducer: R,
    /// A power of two.
    block_len: u64,
    order: BlockOrder,
    /// Of the blocks that have had their turn.
    subtotals: Mutex<Subtotals<'b, K::Output>>,
}

impl<K: ScanKernel<I>, I: Index, R: Reducer<K::Output, I::Location, Output = K::Output>, S: Stepping>
    ScanJob<'_, '_, K, I, R, S>
{
    /// Gives false if another block has faulted. `earlier` is room for the subtotals before this block.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn block<const FORM: u8>(&self, captures: &Captures<K::Captures>, earlier: &mut Subtotals<K::Output>) -> bool {
        let (frame, reducer, block) = (&self.frame, self.reducer, self.order.take_block());
        let (start, end) = (block * self.block_len, frame.items.min((block + 1) * self.block_len));
        let total = total_of::<FORM, _, _, _, _, _>(
            frame,
            start..end,
            reducer,
            1,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |index| frame.kernel.read(Private, captures.get(), index),
        );
        if !self.order.await_turn(block) {
            return false;
        }
        {
            let mut subtotals = self.subtotals.lock();
            earlier.copy_from(&subtotals);
            subtotals.push(total, self.block_len, joining(reducer));
        }
        self.order.end_turn(block);
        frame.rows::<FORM>(
            start,
            end,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |row| {
                if const { !R::ROUNDS } {
                    self.write_in_any_grouping(captures, row, earlier.total(reducer.identity(), joining(reducer)));
                } else if const { size_of::<K::Output>() <= 32 } {
                    self.write_in_runs::<16>(captures, row, earlier);
                } else {
                    self.write_in_runs::<1>(captures, row, earlier);
                }
            },
        );
        true
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_in_any_grouping(&self, captures: &Captures<K::Captures>, row: Row<S>, mut before: K::Output) {
        for step in 0..row.len {
            let value = self.frame.kernel.read(Private, captures.get(), row.at(step));
            self.frame.kernel.write(Private, captures.get(), row.at(step), before, value);
            before = self.reducer.join(before, value);
        }
    }

    /// The subtotals are joined to a whole run's prefixes at once, which vectorises.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_in_runs<const RUN: usize>(
        &self,
        captures: &Captures<K::Captures>,
        row: Row<S>,
        earlier: &mut Subtotals<K::Output>,
    ) {
        let (kernel, reducer, join) = (self.frame.kernel, self.reducer, joining(self.reducer));
        for first in (0..row.len).step_by(RUN) {
            let (mut values, steps) = ([reducer.identity(); RUN], first..row.len);
            for (value, step) in values.iter_mut().zip(steps.clone()) {
                *value = kernel.read(Private, captures.get(), row.at(step));
            }
            let mut leaves = values;
            for leaf in &mut leaves {
                *leaf = reducer.lead(*leaf);
            }
            let (mut before, total) = prefixes(leaves, reducer.identity(), join);
            earlier.each(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |subtotal| {
                    for before in &mut before {
                        *before = join(subtotal, *before);
                    }
                },
            );
            for ((before, value), step) in before.iter().zip(&values).zip(steps) {
                kernel.write(Private, captures.get(), row.at(step), *before, *value);
            }
            earlier.push(total, RUN as u64, join);
        }
    }
}

impl<K: ScanKernel<I>, I: Index, R: Reducer<K::Output, I::Location, Output = K::Output>, S: Stepping> Job
    for ScanJob<'_, '_, K, I, R, S>
{
    #[inline(always)]
    unsafe fn run<const FORM: u8>(&self, first: u64, end: u64, private: PrivateCopy) {
        let abandon = AbandonOnFault(&self.order);
        // SAFETY: the caller vouches for the form.
        unsafe {
            self.frame.localized::<FORM>(
                private,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |captures| {
                    Subtotals::with(
                        #[cfg_attr(not(debug_assertions), inline(always))]
                        |mut earlier| {
                            for _ in first..end {
                                if !self.block::<FORM>(&captures, &mut earlier) {
                                    return;
                                }
                            }
                        },
                    );
                },
            );
        }
        std::mem::forget(abandon);
    }
}

pub fn run_scan<K: ScanKernel<I>, I: Index, R>(
    call: &Call,
    stepping: impl Stepping,
    kernel: &K,
    reducer: R,
) -> Result<K::Output>
where
    R: Reducer<K::Output, I::Location, Output = K::Output>,
{
    let block_len = scan_block_len(call.items);
    Subtotals::with(|subtotals| {
        let (order, subtotals) = (BlockOrder::default(), Mutex::new(subtotals));
        let job = ScanJob { frame: Frame::new(call, stepping, kernel), reducer, block_len, order, subtotals };
        execute(call, &job, call.items.div_ceil(block_len))?;
        fault::contain(|| job.subtotals.lock().total(reducer.identity(), joining(reducer)))
            .map_err(|message| faulted(call.label, message))
    })
}
