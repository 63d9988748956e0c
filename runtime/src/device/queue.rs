//! Puts work on a device's queue, after whatever its views wait for.
//!
//! One queue needs no help to keep its order. Work that conflicts with another queue's use of an allocation follows an
//! event of that queue's. Without events, or if the outcome of a write is open, the host waits. No thread ever holds two ledgers.

use super::Device;
use super::ledger::{WhichFaults, Work};
use super::marks::{Marks, Obstacle, Usage, Use};
use super::nesting::{self, LockedLedger};
use super::thread::Thread;
use crate::{Error, ErrorKind, Result};
use einkorn_abi::{Buffer, Dependency, ExecutionSpace, FAULT_TICKETS, MAX_DEPENDENCIES};
use std::time::Duration;

/// How long a process that is failing anyway waits for a queue that another thread is using. That thread may be the
/// reason for the exit, as when a watchdog ends a kernel that hangs.
const PATIENCE: Duration = Duration::from_secs(5);

/// The allocations that some work uses.
pub(crate) trait Uses<'a>: Iterator<Item = Usage<'a>> + Clone {}

impl<'a, I: Iterator<Item = Usage<'a>> + Clone> Uses<'a> for I {}

fn spoilt(fault: Error, usage: Usage) -> Error {
    fault.during(format_args!("view `{}` is spoilt", usage.label))
}

impl Device {
    /// Locks the ledger, and marks the uses at its present time. Refuses views that a fault has spoilt, and waits to
    /// learn whether one has if the work would have too many dependencies.
    pub(super) fn enter<'a>(
        &'static self,
        uses: impl Uses<'a>,
        most_dependencies: usize,
        exported: bool,
    ) -> Result<LockedLedger<'static>> {
        let mut ledger = self.hold_ledger()?;
        loop {
            let time = ledger.begin(self)?;
            let record = |usage: Usage<'a>| {
                let ticket = usage.marks.record(self, time, usage.kind, exported);
                ticket
                    .map(|ticket| ticket.map_or((), |serial| ledger.depend_on(serial)))
                    .map_err(|obstacle| (obstacle, usage))
            };
            match uses.clone().try_for_each(record) {
                Ok(()) if ledger.dependencies.len() <= most_dependencies => {
                    ledger.recording.iter_mut().for_each(|recording| recording.note(uses.clone(), exported));
                    return Ok(ledger);
                }
                Ok(()) => ledger.settle(self)?,
                Err((Obstacle::Fault(fault), usage)) => {
                    drop(ledger);
                    // Prints come before their fault.
                    self.write_prints();
                    return Err(spoilt(fault, usage));
                }
                Err((Obstacle::Queue(other), usage)) => {
                    drop(ledger);
                    other.hand_over(usage, self)?;
                    ledger = self.hold_ledger()?;
                }
            }
        }
    }

    /// Puts another queue's use of an allocation after this one's.
    fn hand_over(&self, Usage { marks, kind, .. }: Usage, to: &'static Self) -> Result<()> {
        let mut ledger = self.hold_ledger()?;
        let Some(mark) = marks.of(self) else { return Ok(()) };
        if mark.exported || !ledger.has_finished(mark.obstructs_until(kind)) {
            // Only this queue could skip work after that write has failed.
            let is_sure = mark.ticket.is_none_or(|serial| !ledger.is_open(serial));
            if let Some((ours, theirs)) = self.space.events().zip(to.space.events()).filter(|_| is_sure) {
                let event = self.ask(|_| ours.signal())?;
                drop(ledger);
                let mut ledger = to.hold_ledger()?;
                // SAFETY: an allocation's queues are of one device, and the event is new.
                to.ask(|_| unsafe { theirs.follow(event) })?;
                return ledger.begin(to).map(|time| marks.pass_on(mark, to, time, kind));
            }
            ledger.settle(self)?;
        }
        marks.clear_for(self, kind);
        Ok(())
    }

    /// Lets the host use pinned memory that no other queue uses, unless a fault has spoilt it.
    pub fn yield_to_host(&self, usage: Usage) -> Result<()> {
        let mut ledger = self.hold_ledger()?;
        if usage.marks.of(self).is_some_and(|mark| !ledger.has_finished(mark.obstructs_until(usage.kind))) {
            ledger.settle(self)?;
            self.end_wait(ledger, WhichFaults::Own)?;
        }
        usage.marks.check(usage.kind).map_err(|fault| spoilt(fault, usage))
    }

    /// Gives the buffer that `make` allocates or adopts, with its first marks.
    pub fn new_buffer(
        &'static self,
        make: impl FnOnce(&dyn ExecutionSpace) -> einkorn_abi::Result<Buffer>,
    ) -> Result<(Buffer, Marks)> {
        if self.capabilities.host_memory {
            return Ok((self.ask(make)?, Marks::default()));
        }
        let mut ledger = self.hold_ledger()?;
        let time = ledger.begin(self)?;
        Ok((self.ask(make)?, Marks::zeroed(self, time)))
    }

    /// # Safety
    ///
    /// The buffer came from this queue with this size and these marks, and every view of it has ended.
    pub unsafe fn free(&self, buffer: Buffer, bytes: u64, marks: &Marks) -> Result<()> {
        Self::await_users(marks, Some(self))?;
        let mut ledger = if self.capabilities.host_memory { None } else { Some(self.hold_ledger()?) };
        ledger.iter_mut().for_each(|ledger| ledger.hold(bytes));
        self.ask(|space| {
            // SAFETY: as the caller promises, and no other queue still uses the buffer.
            unsafe { space.free(buffer, bytes) };
            Ok(())
        })
    }

    /// Waits until no queue uses an allocation, apart from one that keeps it alive by itself. Faults stay in the ledgers.
    pub fn await_users(marks: &Marks, except: Option<&Self>) -> Result<()> {
        let mut outcome = Ok(());
        for mark in marks.take().iter().filter(|mark| except.is_none_or(|queue| !std::ptr::eq(queue, mark.queue))) {
            let mut ledger = mark.queue.hold_ledger()?;
            if mark.exported || !ledger.has_finished(mark.used) {
                outcome = outcome.and(ledger.settle(mark.queue));
            }
        }
        outcome
    }

    /// Lets foreign code use an allocation on this queue. The device could not skip that code after a fault.
    pub fn export(&'static self, usage: Usage) -> Result<()> {
        self.enter(std::iter::once(usage), 0, true).map(drop)
    }

    /// Queues a fill, or an upload of some bytes. It reads no view, so it may run after a fault.
    pub fn write<'a>(
        &'static self,
        uses: impl Uses<'a>,
        uploaded_bytes: u64,
        work: impl FnOnce(&dyn ExecutionSpace) -> einkorn_abi::Result,
    ) -> Result<()> {
        self.check_usable()?;
        let mut ledger =
            if self.capabilities.host_memory { None } else { Some(self.enter(uses, usize::MAX, false)?) };
        ledger.iter_mut().for_each(|ledger| ledger.hold(uploaded_bytes));
        self.ask(work)
    }

    /// Runs work that brings data to the host, unless a fault has spoilt that data, and reports this thread's faults.
    pub fn read<'a>(
        &'static self,
        uses: impl Uses<'a>,
        work: impl FnOnce(&dyn ExecutionSpace) -> einkorn_abi::Result,
    ) -> Result<()> {
        let mut ledger = self.enter(uses.clone(), usize::MAX, false)?;
        // Nothing could mark the host's memory as spoilt, so the wait comes before the work.
        if !ledger.dependencies.is_empty() {
            ledger.settle(self)?;
            self.end_wait(ledger, WhichFaults::Own)?;
            ledger = self.enter(uses, 0, false)?;
        }
        self.ask(work)?;
        if ledger.has_open_tickets() {
            ledger.settle(self)?;
        } else {
            ledger.found_idle();
        }
        self.end_wait(ledger, WhichFaults::Own)
    }

    /// Queues a launch or a copy within the device, which `start` does with the launch's ticket. Work that `waits` is a
    /// read, and returns whether the device has faults.
    pub fn run<'a>(
        &'static self,
        uses: impl Uses<'a>,
        work: Work,
        waits: bool,
        mut start: impl FnMut(u32, Option<&Dependency>) -> Result<bool>,
    ) -> Result<()> {
        let mut most_dependencies = MAX_DEPENDENCIES;
        let (mut ledger, has_faults) = loop {
            let mut ledger = self.enter(uses.clone(), most_dependencies, false)?;
            let depends = !ledger.dependencies.is_empty();
            if !depends && work.checks.is_none() {
                break (ledger, start(FAULT_TICKETS, None)?);
            }
            let ticket = ledger.open_ticket(work);
            let dependency = depends.then_some(Dependency { ticket, on: &ledger.dependencies });
            match start(work.checks.map_or(FAULT_TICKETS, |_| ticket), dependency.as_ref()) {
                // The backend cannot skip this work, so the host waits to learn whether it may run.
                Err(error) if depends && error.kind() == ErrorKind::Unsupported => most_dependencies = 0,
                outcome => {
                    let has_faults = outcome?;
                    let written = uses.clone().filter(|usage| usage.kind == Use::Write);
                    ledger.accept(ticket, written.map(|usage| usage.marks));
                    break (ledger, has_faults);
                }
            }
        };
        match has_faults {
            true => ledger.settle(self)?,
            false if waits => ledger.found_idle(),
            false => return Ok(()),
        }
        self.end_wait(ledger, WhichFaults::Own)
    }

    /// Waits for the queue, and leaves its faults for the calls that are due to return them.
    pub fn wait(&self) -> Result<()> {
        self.hold_ledger()?.settle(self)
    }

    pub fn fence(&self) -> Result<()> {
        nesting::run_deferred();
        if self.capabilities.host_memory {
            return Ok(());
        }
        let mut ledger = self.hold_ledger()?;
        ledger.settle(self)?;
        self.end_wait(ledger, WhichFaults::Unreported)
    }

    /// Runs `work` while nothing else can be queued.
    pub(super) fn alone<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        self.hold_ledger().map(|_ledger| work())
    }

    /// Adds a failure of these threads' work, which is then returned as a kernel's fault is.
    pub(super) fn add_failure(&self, launchers: &[Thread], message: &str) {
        let mut ledger = self.ledger.lock();
        launchers.iter().for_each(|launcher| ledger.add_failure(launcher, message));
    }

    /// Writes the prints, which may fail too, and then reports.
    fn end_wait(&self, mut ledger: LockedLedger, which: WhichFaults) -> Result<()> {
        if self.records.is_allocated() {
            drop(ledger);
            self.write_prints();
            return self.hold_ledger()?.report(which);
        }
        ledger.report(which)
    }

    /// Waits for the queue, and gives what has gone wrong that no call has returned.
    pub fn last_error(&self, is_failing: bool) -> Option<Error> {
        if let Some(unheard) = self.unheard_loss() {
            return unheard;
        }
        // A thread that exits from inside a call may hold the lock itself.
        let ledger = match is_failing || nesting::is_inside() {
            true => self.ledger.try_lock_for(PATIENCE),
            false => Some(self.ledger.lock()),
        };
        let Some(settled) = ledger.map(|mut ledger| ledger.settle(self)) else {
            return Some(Error::new(ErrorKind::Device, format_args!("{self} is still busy, and any fault is unknown")));
        };
        self.write_prints();
        // An earlier fault is not hidden by a wait that fails.
        self.ledger.lock().report_last().and(settled).err()
    }

    /// As `last_error`, once the driver's threads are gone and nothing can be awaited.
    #[cfg(windows)]
    pub fn last_known_error(&self) -> Option<Error> {
        if let Some(unheard) = self.unheard_loss() {
            return unheard;
        }
        let unknown = || Error::new(ErrorKind::Device, format_args!("{self} is still busy, and any fault is unknown"));
        let Some(mut ledger) = self.ledger.try_lock() else { return Some(unknown()) };
        ledger.report_last().err().or_else(|| ledger.may_yet_fault().then(unknown))
    }
}
