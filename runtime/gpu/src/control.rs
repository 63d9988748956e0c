//! The layout of the two buffers through which kernels report to the host, in 32-bit words.

use einkorn_abi::{FAULT_TICKETS, Fault};
use einkorn_ir::MAX_FAULT_VALUES;

/// In the mailbox: set once any record is in use.
pub const FAULTED: u32 = 0;
/// In the mailbox: the launch's sequence number, written after its result.
pub const SEQUENCE: u32 = 1;
/// In the mailbox: two words for each scalar of the result.
pub const RESULT: u32 = 2;
pub const MAILBOX_BYTES: u64 = 64 << 10;

/// A record is its site plus 1, which claims it, a word of padding, and two words for each value.
pub const RECORD_WORDS: u32 = 2 + 2 * MAX_FAULT_VALUES as u32;
/// In place of a site: the work did not run, as something that it depends on had failed.
pub const SKIPPED: u32 = u32::MAX;
/// After one record for each ticket: the number of groups that have finished a reduction.
pub const FINISHED_GROUPS: u32 = FAULT_TICKETS * RECORD_WORDS;
/// After that: set once any record is in use. Unlike the mailbox's flag, it is cheap for a kernel to read.
pub const ANY_RECORD: u32 = FINISHED_GROUPS + 1;
pub const RECORDS_BYTES: u64 = 4 * (FINISHED_GROUPS as u64 + 2);

/// Sequence numbers run from 1 to below this, so that one fits a tile's tag beside its state.
pub const SEQUENCES: u32 = 1 << 31;

pub fn wide(words: &[u32], position: usize) -> u64 {
    u64::from(words[2 * position]) | u64::from(words[2 * position + 1]) << 32
}

pub fn faults(records: &[u32]) -> Vec<Fault> {
    let used = (0..FAULT_TICKETS)
        .zip(records.chunks_exact(RECORD_WORDS as usize))
        .filter(|(_, record)| !matches!(record[0], 0 | SKIPPED));
    used.map(|(ticket, record)| Fault {
        ticket,
        site: record[0] - 1,
        values: std::array::from_fn(|at| wide(record, 1 + at)),
    })
    .collect()
}
