//! Empties a queue's buffer of prints after a wait, and writes their text.

use super::Device;
use super::thread::Thread;
use crate::Result;
use crate::print::{Stream, join, replay};
use einkorn_abi::Buffer;
use einkorn_front::records::{CAPACITY, CURSOR, HEADER, LOST};
use parking_lot::{Mutex, ReentrantMutex};
use std::collections::VecDeque;
use std::sync::OnceLock;

/// One queue's buffer, which is allocated for its first kernel that prints.
#[derive(Default)]
pub(crate) struct Records {
    /// It is never freed.
    pub buffer: OnceLock<Buffer>,
    /// The threads whose kernels may have printed since the buffer was cleared. It changes only under the queue's ledger.
    launchers: Mutex<Vec<Thread>>,
    /// What has been taken from the buffer under the ledger, and waits to be written.
    unwritten: Mutex<VecDeque<Batch>>,
    /// LockedLedger while batches are written, so that no wait returns before its prints are out.
    writing: ReentrantMutex<()>,
}

/// The prints between two waits.
struct Batch {
    launchers: Vec<Thread>,
    /// The words of the records, and the number of prints that did not fit.
    contents: Result<(Vec<u32>, u64)>,
}

impl Records {
    /// For a printing kernel that is being queued.
    pub fn mark_used(&self) {
        let (mut launchers, thread) = (self.launchers.lock(), Thread::current());
        if !launchers.contains(&thread) {
            launchers.push(thread);
        }
    }

    pub fn is_allocated(&self) -> bool {
        self.buffer.get().is_some()
    }

    /// Moves what the buffer holds to the unwritten batches.
    fn collect(&self, device: &Device) {
        let launchers = std::mem::take(&mut *self.launchers.lock());
        let Some(&buffer) = self.buffer.get().filter(|_| !launchers.is_empty()) else { return };
        let contents = Self::take(buffer, device);
        if !contents.as_ref().is_ok_and(|(words, _)| words.is_empty()) {
            self.unwritten.lock().push_back(Batch { launchers, contents });
        }
    }

    /// Waits for the queue and empties the buffer.
    fn take(buffer: Buffer, device: &Device) -> Result<(Vec<u32>, u64)> {
        let download = |len: usize| {
            let mut words = vec![0_u32; len];
            // SAFETY: the buffer has this many words, and is never freed.
            device
                .ask(|space| unsafe { space.download(buffer, 0, words.as_mut_ptr().cast(), 4 * len as u64) })
                .map(|()| words)
        };
        let claimed = (download(HEADER)?[CURSOR] as usize).min(CAPACITY);
        if claimed == 0 {
            return Ok(Default::default());
        }
        let mut words = download(HEADER + claimed)?;
        let zeros = vec![0_u32; words.len()];
        // SAFETY: as for the download.
        device.ask(|space| unsafe { space.upload(buffer, 0, zeros.as_ptr().cast(), 4 * zeros.len() as u64) })?;
        let lost = join(&words[LOST..LOST + 2]);
        Ok((words.split_off(HEADER), lost))
    }
}

impl Device {
    /// Writes what this queue's kernels have printed, and adds a failure for what is lost. The caller holds no ledger, as
    /// formatting runs the user's code.
    #[inline]
    pub fn write_prints(&self) {
        if self.records.is_allocated() {
            self.write_records();
        }
    }

    #[cold]
    fn write_records(&self) {
        let Records { unwritten, writing, .. } = &self.records;
        if self.alone(|| self.records.collect(self)).is_err() {
            return;
        }
        let _writing = writing.lock();
        for Batch { launchers, contents } in std::iter::from_fn(|| unwritten.lock().pop_front()) {
            let written = contents.map_err(|error| format!("their buffer cannot be read: {error}")).and_then(|(words, lost)| {
                if lost > 0 {
                    let mebibytes = (4 * CAPACITY) >> 20;
                    let message = format!(
                        "{lost} prints were lost, as they overflowed the {mebibytes} MiB buffer of {self}; print less, or fence more often"
                    );
                    self.add_failure(&launchers, &message);
                }
                replay(&words, Stream::write)
            });
            if let Err(reason) = written {
                self.add_failure(&launchers, &format!("prints of {self} were lost, as {reason}"));
            }
        }
    }
}
