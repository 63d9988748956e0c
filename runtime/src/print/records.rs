//! The buffer in which a device's kernels leave their prints. To a backend it is one more atomic view of `u32`.
//!
//! After a header come the records, each a tag and then its numbers. A tag names a format, and is never 0. A print that
//! does not fit is counted as lost, and leaves zeros at most.

use super::stream::flush_program_output;
use super::{Format, Stream, append};
use crate::Result;
use crate::space::{Device, Thread};
use crate::types::Arguments;
use crate::view::Origin;
use einkorn_abi::{Buffer, Memory, ViewArg};
use einkorn_ir::{MAX_RANK, Scalar};
use parking_lot::{Mutex, ReentrantMutex};
use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

/// The header's word that counts the words claimed for records.
pub(crate) const CURSOR: usize = 0;
/// The header's two words that count lost prints, the low one first.
pub(crate) const LOST: usize = 1;
pub(crate) const HEADER: usize = 4;
/// The words for records.
pub(crate) const CAPACITY: usize = 1 << 20;

/// Text is written in pieces of about this many bytes.
const PIECE: usize = 64 << 10;

/// One print of one kernel, with the types of its numbers.
pub(crate) type Print = (Format, Vec<Scalar>);

/// The print of each tag from 1 on.
static PRINTS: Mutex<Vec<Arc<Print>>> = Mutex::new(Vec::new());

/// Gives a kernel's prints their tags, and returns the first.
pub(crate) fn register(prints: Vec<Print>) -> u32 {
    let mut all = PRINTS.lock();
    let first = all.len() as u32 + 1;
    all.extend(prints.into_iter().map(Arc::new));
    first
}

/// The words that a number takes in a record.
pub(crate) fn words_of(ty: Scalar) -> usize {
    ty.size().div_ceil(4) as usize
}

/// One queue's buffer, which is allocated for its first kernel that prints.
#[derive(Default)]
pub(crate) struct Records {
    buffer: OnceLock<Origin>,
    /// The threads whose kernels may have printed since the buffer was cleared. It changes only under the queue's ledger.
    launchers: Mutex<Vec<Thread>>,
    /// What has been taken from the buffer under the ledger, and waits to be written.
    unwritten: Mutex<VecDeque<Batch>>,
    /// Held while batches are written, so that no wait returns before its prints are out.
    writing: ReentrantMutex<()>,
}

/// The prints between two waits.
struct Batch {
    launchers: Vec<Thread>,
    /// The words of the records, and the number of prints that did not fit.
    contents: Result<(Vec<u32>, u64)>,
}

impl Records {
    /// Appends a printing kernel's last view and last parameter. The host needs them only for its proofs.
    pub fn gather(device: &'static Device, first_tag: u32, into: &mut Arguments) -> Result<()> {
        const WORDS: u64 = (HEADER + CAPACITY) as u64;
        flush_program_output();
        let buffer = match device.records.buffer.get() {
            _ if device.capabilities.host_memory => Buffer::default(),
            Some(origin) => origin.buffer,
            None => {
                let origin = Origin::allocate(device, "prints", 4 * WORDS)
                    .map_err(|error| error.during("cannot allocate the buffer for its prints"))?;
                device.records.buffer.get_or_init(|| origin).buffer
            }
        };
        let (mut extents, mut strides) = ([1; MAX_RANK], [0; MAX_RANK]);
        (extents[0], strides[0]) = (WORDS, 1);
        let memory = Memory::Global;
        into.views.push(ViewArg { memory, in_bounds: false, buffer, offset: 0, span: WORDS, extents, strides });
        into.words.push(first_tag.into());
        Ok(())
    }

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
        let Some(origin) = self.buffer.get().filter(|_| !launchers.is_empty()) else { return };
        let contents = Self::take(origin, device);
        if !contents.as_ref().is_ok_and(|(words, _)| words.is_empty()) {
            self.unwritten.lock().push_back(Batch { launchers, contents });
        }
    }

    /// Waits for the queue and empties the buffer.
    fn take(origin: &Origin, device: &Device) -> Result<(Vec<u32>, u64)> {
        let download = |len: usize| {
            let mut words = vec![0_u32; len];
            // SAFETY: the buffer has this many words, and is never freed.
            device
                .ask(|space| unsafe { space.download(origin.buffer, 0, words.as_mut_ptr().cast(), 4 * len as u64) })
                .map(|()| words)
        };
        let claimed = (download(HEADER)?[CURSOR] as usize).min(CAPACITY);
        if claimed == 0 {
            return Ok(Default::default());
        }
        let mut words = download(HEADER + claimed)?;
        let zeros = vec![0_u32; words.len()];
        // SAFETY: as for the download.
        device.ask(|space| unsafe { space.upload(origin.buffer, 0, zeros.as_ptr().cast(), 4 * zeros.len() as u64) })?;
        let lost = join(&words[LOST..LOST + 2]);
        Ok((words.split_off(HEADER), lost))
    }
}

fn join(words: &[u32]) -> u64 {
    words.iter().rev().fold(0, |high, &low| high << 32 | u64::from(low))
}

/// Writes the text of each record in order. Fails with the first reason why one was lost.
fn replay(mut words: &[u32], mut write: impl FnMut(Stream, &str) -> Result<(), String>) -> Result<(), String> {
    let (mut text, mut stream, mut loss) = (String::new(), Stream::Out, None);
    let mut note = |outcome: Result<(), String>| loss = loss.take().or(outcome.err());
    let mut all = || {
        while let Some(&tag @ 1..) = words.split_off_first() {
            let entry = PRINTS.lock().get(tag as usize - 1)?.clone();
            let (format, types) = &*entry;
            let numbers = types.iter().map(|&ty| Some(ty.wrap(join(words.split_off(..words_of(ty))?).into())));
            let numbers = numbers.collect::<Option<Vec<_>>>()?;
            if format.stream != stream || text.len() >= PIECE {
                note(write(std::mem::replace(&mut stream, format.stream), &std::mem::take(&mut text)));
            }
            note(append(&mut text, |to| (format.write)(&numbers, to)));
        }
        Some(())
    };
    let whole = all();
    note(write(stream, &text));
    note(whole.ok_or_else(|| "their buffer is corrupt".to_owned()));
    loss.map_or(Ok(()), Err)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_are_replayed_up_to_a_gap_or_to_damage() {
        let format = |stream| Format { stream, write: Arc::new(|numbers, to| write!(to, "{numbers:?}")) };
        let types = vec![Scalar::I8, Scalar::U64];
        let tag = register(vec![(format(Stream::Out), types), (format(Stream::Error), Vec::new())]);
        let replayed = |words: &[u32]| {
            let mut shown = String::new();
            let whole = replay(words, |stream, text| {
                shown += &format!("{}{text} ", stream as u8);
                Ok(())
            });
            (shown, whole.is_ok())
        };
        let records = [tag, u32::MAX, 2, 1, tag + 1, tag + 1];
        assert_eq!(replayed(&records), ("0[255, 4294967298] 1[][] ".into(), true));
        assert_eq!(replayed(&[tag + 1, 0, tag + 1]), ("0 1[] ".into(), true));
        assert_eq!(replayed(&[tag + 1, u32::MAX]), ("0 1[] ".into(), false));
        assert_eq!(replayed(&records[..3]), ("0 ".into(), false));
    }
}
