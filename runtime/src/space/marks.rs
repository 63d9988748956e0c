//! What each queue has done with one allocation.
//!
//! An allocation has marks of several queues only while none of them has written it. Times are on the clock of the
//! queue's ledger, and a mark changes only under that ledger's lock.

use super::Device;
use super::thread::Thread;
use parking_lot::Mutex;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Read,
    Write,
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub queue: &'static Device,
    /// The time of the last use of any kind.
    pub used: u64,
    /// The time of the last write that another queue would have to wait for, or 0.
    pub written: u64,
    /// The number of the thread that wrote then, or 0.
    pub writer: u64,
    /// Whether the last use is by foreign code, which queues it at a time that the ledger cannot know.
    pub exported: bool,
}

/// Each mark comes with a claim, which keeps the faults of its writer in the ledger after that thread ends.
#[derive(Default)]
pub(crate) struct Marks(Mutex<Vec<(Mark, Option<Arc<()>>)>>);

impl Marks {
    /// Those of an allocation that `queue` has just been asked to zero.
    pub(super) fn zeroed(queue: &'static Device, time: u64) -> Self {
        Self(Mutex::new(vec![(Mark { queue, used: time, written: time, writer: 0, exported: false }, None)]))
    }

    pub(super) fn of(&self, queue: &Device) -> Option<Mark> {
        self.0.lock().iter().map(|&(mark, _)| mark).find(|mark| std::ptr::eq(mark.queue, queue))
    }

    /// Marks a use, unless another queue has to finish with the allocation first. The error is that queue.
    pub(super) fn record(
        &self,
        queue: &'static Device,
        time: u64,
        usage: Use,
        exported: bool,
    ) -> Result<(), &'static Device> {
        let mut marks = self.0.lock();
        let is_own = |mark: &Mark| std::ptr::eq(mark.queue, queue);
        if let Some((other, _)) =
            marks.iter().find(|(mark, _)| !is_own(mark) && (usage == Use::Write || mark.written > 0))
        {
            return Err(other.queue);
        }
        let position = marks.iter().position(|(mark, _)| is_own(mark)).unwrap_or_else(|| {
            marks.push((Mark { queue, used: 0, written: 0, writer: 0, exported }, None));
            marks.len() - 1
        });
        let (mark, claim) = &mut marks[position];
        mark.used = time;
        mark.exported |= exported;
        if usage == Use::Write {
            mark.written = time;
            if mark.writer != Thread::own_number() {
                (mark.writer, *claim) = Thread::with(|thread| (thread.number, thread.claims.upgrade()));
            }
        }
        Ok(())
    }

    /// Stops blaming a thread for the last write.
    pub(super) fn forget_writer(&self, queue: &Device) {
        for (mark, claim) in self.0.lock().iter_mut().filter(|(mark, _)| std::ptr::eq(mark.queue, queue)) {
            (mark.writer, *claim) = (0, None);
        }
    }

    /// Notes that `queue` has finished all that stood in the way of a use elsewhere.
    pub(super) fn clear_for(&self, queue: &Device, usage: Use) {
        self.0.lock().retain_mut(|(mark, claim)| {
            let is_own = std::ptr::eq(mark.queue, queue);
            if is_own {
                (mark.written, mark.writer, *claim) = (0, 0, None);
            }
            !is_own || usage == Use::Read
        });
    }

    pub(super) fn drain(&mut self) -> impl Iterator<Item = Mark> {
        self.0.get_mut().drain(..).map(|(mark, _)| mark)
    }
}
