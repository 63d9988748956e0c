//! Runs a host launch as vector code, from its IR alone.
//!
//! Reductions and scans follow the same tree as the native loops do, so both give the same bits.

mod worker;

use super::blocks::{AbandonOnFault, BlockOrder, scan_block_len, strip_and_block_len};
use super::call::Call;
use super::dispatch::faulted;
use super::partials::Partials;
use super::units::run_units;
use crate::native::pairwise::Subtotals;
use crate::types::PrivateCopy;
use crate::{Result, fault};
use einkorn_cpu::{Code, STRIPS, Total};
use einkorn_ir::Pattern;
use parking_lot::Mutex;
use smallvec::SmallVec;
use worker::Shared;

/// Gives the words of the result, if it has one.
pub(super) fn run<'a>(call: &'a mut Call, code: &Code) -> Result<&'a [u64]> {
    let kernel = &call.form.kernel;
    let total = match kernel.pattern {
        Pattern::For(_) => for_each(call, code).map(|()| Total::default()),
        Pattern::Scan { .. } => scan(call, code),
        _ => reduce(call, code),
    }?;
    let results = &mut call.workspace.results;
    results.clear();
    results.extend(&total[..kernel.result_types().count()]);
    Ok(results)
}

fn for_each(call: &Call, code: &Code) -> Result<()> {
    let shared = Shared::new(call, code, 1);
    run_units(call, call.items, &|first, end, private| _ = shared.worker(private).run(first..end))
}

fn reduce(call: &Call, code: &Code) -> Result<Total> {
    let ((strip_len, block_len), items) = (strip_and_block_len(call.items, call.has_strips()), call.items);
    let (shared, blocks) = (Shared::new(call, code, strip_len), items.div_ceil(block_len));
    Partials::with(blocks, call.label, |partials| {
        run_units(call, blocks, &|mut first, end, private| {
            let worker = shared.worker(private);
            while first < end {
                // Neighbouring blocks share the cost of a tree.
                let blocks = 1 << first.trailing_zeros().min((end - first).ilog2());
                let total = worker.run(first * block_len..items.min((first + blocks) * block_len));
                // SAFETY: each unit runs once.
                unsafe { partials.set(first, blocks, total) };
                first += blocks;
            }
        })?;
        let join_partials = |mut subtotals: Subtotals<Total>| {
            let worker = shared.worker(PrivateCopy::NONE);
            // SAFETY: with no fault, every block has run.
            unsafe { partials.push_all(&mut subtotals, worker.joining()) };
            worker.finish(&subtotals)
        };
        fault::contain(|| Subtotals::with(join_partials)).map_err(|message| faulted(call.label, message))
    })
}

fn scan(call: &Call, code: &Code) -> Result<Total> {
    let (block_len, items) = (scan_block_len(call.items).max(STRIPS.into()), call.items);
    let (shared, order) = (Shared::new(call, code, 1), BlockOrder::default());
    Subtotals::with(|subtotals| {
        let subtotals = Mutex::new(subtotals);
        run_units(call, items.div_ceil(block_len), &|first, end, private| {
            let (abandon, worker, mut earlier) =
                (AbandonOnFault(&order), shared.worker(private), SmallVec::<[_; 16]>::new());
            for block in (first..end).map(|_| order.take_block()) {
                let positions = block * block_len..items.min((block + 1) * block_len);
                let total = worker.run(positions.clone());
                if !order.await_turn(block) {
                    return;
                }
                {
                    let mut subtotals = subtotals.lock();
                    earlier.clear();
                    subtotals.each(|subtotal| earlier.push(subtotal));
                    subtotals.push(total, block_len, worker.joining());
                }
                order.end_turn(block);
                worker.apply(positions, &earlier);
            }
            std::mem::forget(abandon);
        })?;
        let finish = || shared.worker(PrivateCopy::NONE).finish(&subtotals.lock());
        fault::contain(finish).map_err(|message| faulted(call.label, message))
    })
}
