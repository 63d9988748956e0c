//! What each queue has done with one allocation, and the faults that have spoilt it.
//!
//! At most one of an allocation's marks has a write that the others must wait for. Times are on the clock of the queue's
//! ledger, and a mark gets later times only under that ledger's lock.

use super::Device;
use super::fault::Fault;
use super::thread::Thread;
use crate::Error;
use parking_lot::Mutex;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Read,
    Write,
}

/// One use of one allocation.
#[derive(Clone, Copy)]
pub(crate) struct Usage<'a> {
    pub label: &'a str,
    pub marks: &'a Marks,
    pub kind: Use,
}

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub queue: &'static Device,
    /// The time of the last use of any kind.
    pub used: u64,
    /// The time of the last write that another queue would have to wait for, or 0.
    pub written: u64,
    /// The serial number of the last ticket whose work writes it.
    pub ticket: Option<u64>,
    /// Whether this queue waits, by an event, for the write of another.
    follows: bool,
    /// Whether the last use is by foreign code, which queues it at a time that the ledger cannot know.
    pub exported: bool,
}

impl Mark {
    fn unused(queue: &'static Device) -> Self {
        Self { queue, used: 0, written: 0, ticket: None, follows: false, exported: false }
    }

    /// The time of the last work that a use elsewhere must wait for.
    pub fn obstructs_until(&self, usage: Use) -> u64 {
        if usage == Use::Write { self.used } else { self.written }
    }
}

/// Why an allocation cannot be used.
pub(super) enum Obstacle {
    /// That queue has to finish with it first.
    Queue(&'static Device),
    Fault(Error),
}

/// The tickets of the work that writes an allocation share these with it.
#[derive(Clone, Default)]
pub(crate) struct Marks(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    marks: Vec<Mark>,
    faults: Vec<Arc<Fault>>,
}

impl State {
    fn position(&self, queue: &Device) -> Option<usize> {
        self.marks.iter().position(|mark| std::ptr::eq(mark.queue, queue))
    }

    fn mark_of(&mut self, queue: &'static Device) -> &mut Mark {
        match self.position(queue) {
            Some(position) => &mut self.marks[position],
            None => self.marks.push_mut(Mark::unused(queue)),
        }
    }

    /// Tells this thread of a fault that it does not know. If there is none, a write makes the allocation good again.
    fn check(&mut self, usage: Use) -> Result<(), Error> {
        if self.faults.is_empty() {
            return Ok(());
        }
        let thread = Thread::current();
        self.faults.retain(|fault| fault.is_active());
        let unknown = self.faults.iter().filter(|fault| !fault.is_known_to(&thread));
        if let Some(error) = unknown.map(|fault| fault.tell(&thread)).reduce(super::fault::both) {
            return Err(error);
        }
        if usage == Use::Write {
            self.faults.drain(..).for_each(|fault| fault.release_view());
        }
        Ok(())
    }
}

impl Marks {
    /// Those of an allocation that `queue` has just been asked to zero.
    pub(super) fn zeroed(queue: &'static Device, time: u64) -> Self {
        let marks = vec![Mark { used: time, written: time, ..Mark::unused(queue) }];
        Self(Arc::new(Mutex::new(State { marks, faults: Vec::new() })))
    }

    pub(super) fn of(&self, queue: &Device) -> Option<Mark> {
        self.0.lock().marks.iter().copied().find(|mark| std::ptr::eq(mark.queue, queue))
    }

    /// Marks a use, and gives the serial number of the last ticket whose work writes the allocation.
    pub(super) fn record(
        &self,
        queue: &'static Device,
        time: u64,
        usage: Use,
        exported: bool,
    ) -> Result<Option<u64>, Obstacle> {
        let mut state = self.0.lock();
        let is_own = |mark: &Mark| std::ptr::eq(mark.queue, queue);
        let follows = state.marks.iter().any(|mark| is_own(mark) && mark.follows);
        let obstructs = |mark: &&Mark| !is_own(mark) && (usage == Use::Write || (mark.written > 0 && !follows));
        if let Some(other) = state.marks.iter().find(obstructs) {
            return Err(Obstacle::Queue(other.queue));
        }
        state.check(usage).map_err(Obstacle::Fault)?;
        let mark = state.mark_of(queue);
        mark.used = time;
        mark.exported |= exported;
        if usage == Use::Write {
            (mark.written, mark.follows) = (time, false);
        }
        Ok(mark.ticket)
    }

    /// For the work whose write has just been recorded, which leaves one mark.
    pub(super) fn set_ticket(&self, serial: u64) {
        self.0.lock().marks.iter_mut().for_each(|mark| mark.ticket = Some(serial));
    }

    /// The fault has counted this allocation among its views.
    pub(super) fn spoil(&self, fault: &Arc<Fault>) {
        let faults = &mut self.0.lock().faults;
        if faults.iter().any(|other| Arc::ptr_eq(other, fault)) {
            fault.release_view();
        } else {
            faults.push(fault.clone());
        }
    }

    /// Notes that `queue` has finished all that stood in the way of a use elsewhere.
    pub(super) fn clear_for(&self, queue: &Device, usage: Use) {
        self.0.lock().marks.retain_mut(|mark| {
            let is_own = std::ptr::eq(mark.queue, queue);
            if is_own {
                mark.written = 0;
            }
            !is_own || usage == Use::Read
        });
    }

    /// Notes that from `time` on, `to` waits for all that `seen` stood for. It does nothing if more has since come in the way.
    pub(super) fn pass_on(&self, seen: Mark, to: &'static Device, time: u64, usage: Use) {
        let mut state = self.0.lock();
        let is_covered =
            |&position: &usize| state.marks[position].obstructs_until(usage) == seen.obstructs_until(usage);
        let Some(position) = state.position(seen.queue).filter(is_covered) else { return };
        let inherits_write = usage == Use::Write && state.marks.swap_remove(position).written > 0;
        let mark = state.mark_of(to);
        (mark.used, mark.follows) = (time, mark.follows || usage == Use::Read);
        if inherits_write {
            mark.written = time;
        }
    }

    /// As [`Self::record`] does, for a use by the host.
    pub(super) fn check(&self, usage: Use) -> Result<(), Error> {
        self.0.lock().check(usage)
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// For the thread that drops the allocation.
    pub fn release_known_faults(&self) {
        let faults = &mut self.0.lock().faults;
        faults.drain(..).filter(|fault| fault.is_known_to(&Thread::current())).for_each(|fault| fault.release_view());
    }

    pub(super) fn take(&self) -> Vec<Mark> {
        std::mem::take(&mut self.0.lock().marks)
    }
}
