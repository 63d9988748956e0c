//! Puts work on a device's queue, after whatever its views wait for.
//!
//! One queue needs no help to keep its order. Work that conflicts with another queue's use of an allocation first waits
//! on the host for that queue. No thread ever holds two ledgers.

use super::Device;
use super::holding::Held;
use super::ledger::Suspect;
use super::marks::{Marks, Use};
use super::thread::Thread;
use crate::Result;
use crate::view::Origin;
use einkorn_abi::{ExecutionSpace, FAULT_TICKETS};
use std::time::Duration;

/// The allocations that some work uses.
pub(crate) trait Uses<'a>: Iterator<Item = (&'a Origin, Use)> + Clone {}

impl<'a, I: Iterator<Item = (&'a Origin, Use)> + Clone> Uses<'a> for I {}

impl Device {
    /// Locks the ledger, and marks the uses at its present time. Refuses views that a fault may have spoilt.
    fn enter<'a>(&'static self, uses: impl Uses<'a>, exported: bool) -> Result<Held<'static>> {
        let own = Thread::own_number();
        loop {
            let mut ledger = self.hold_ledger()?;
            if ledger.is_full() {
                ledger.settle(self)?;
            }
            uses.clone().try_for_each(|(origin, _)| ledger.check_writer(self, origin, own))?;
            let time = ledger.tick();
            let record = |(origin, usage): (&'a Origin, Use)| {
                origin.marks.record(self, time, usage, exported).map_err(|other| (other, origin, usage))
            };
            let Err((other, origin, usage)) = uses.clone().try_for_each(record) else { return Ok(ledger) };
            drop(ledger);
            other.hand_over(origin, usage, own)?;
        }
    }

    /// Finishes what this queue must before another can use an allocation, and reports any fault that spoilt it.
    fn hand_over(&self, origin: &Origin, usage: Use, own: u64) -> Result<()> {
        let mut ledger = self.hold_ledger()?;
        let Some(mark) = origin.marks.of(self) else { return Ok(()) };
        if mark.exported || !ledger.has_finished(if usage == Use::Write { mark.used } else { mark.written }) {
            ledger.settle(self)?;
        }
        ledger.check_writer(self, origin, own)?;
        if mark.writer == own && ledger.has_faulted(own, mark.written) {
            ledger.take(|thread| thread.number == own)?;
        }
        origin.marks.clear_for(self, usage);
        Ok(())
    }

    /// The marks of memory that this queue has just allocated or adopted.
    pub fn first_marks(&'static self) -> Result<Marks> {
        Ok(if self.capabilities.host_memory {
            Marks::default()
        } else {
            Marks::zeroed(self, self.hold_ledger()?.tick())
        })
    }

    /// Waits until no queue uses an allocation, apart from one that keeps it alive by itself. Faults stay in the ledgers.
    pub fn await_users(marks: &mut Marks, except: Option<&Self>) -> Result<()> {
        except.filter(|queue| !queue.capabilities.host_memory).map_or(Ok(()), Self::check_not_nested)?;
        let others = marks.drain().filter(|mark| except.is_none_or(|queue| !std::ptr::eq(queue, mark.queue)));
        let mut outcome = Ok(());
        for mark in others {
            let mut ledger = mark.queue.hold_ledger()?;
            if mark.exported || !ledger.has_finished(mark.used) {
                outcome = outcome.and(ledger.settle(mark.queue));
            }
        }
        outcome
    }

    /// Lets foreign code use an allocation on this queue.
    pub fn export(&'static self, origin: &Origin, usage: Use) -> Result<()> {
        self.enter(std::iter::once((origin, usage)), true).map(drop)
    }

    /// Queues work that cannot fault.
    pub fn queue<'a>(
        &'static self,
        uses: impl Uses<'a>,
        work: impl FnOnce(&dyn ExecutionSpace) -> einkorn_abi::Result,
    ) -> Result<()> {
        self.check_not_nested()?;
        let _ledger = if self.capabilities.host_memory { None } else { Some(self.enter(uses, false)?) };
        self.ask(work)
    }

    /// Runs work that brings data to the host, and then reports this thread's faults.
    pub fn read<'a>(
        &'static self,
        uses: impl Uses<'a>,
        work: impl FnOnce(&dyn ExecutionSpace) -> einkorn_abi::Result,
    ) -> Result<()> {
        self.then_write_prints(|| {
            let (mut ledger, own) = (self.enter(uses, false)?, Thread::own_number());
            self.ask(work)?;
            if ledger.has_open_tickets() {
                ledger.settle(self)?;
            } else {
                ledger.found_idle();
            }
            ledger.take(|thread| thread.number == own)
        })
    }

    /// Queues a kernel, which `launch` does with the ticket. A launch that `waits` is a read, and returns whether the
    /// device has faults.
    pub fn launch<'a>(
        &'static self,
        uses: impl Uses<'a>,
        suspect: Option<Suspect>,
        waits: bool,
        launch: impl FnOnce(u32) -> Result<bool>,
    ) -> Result<()> {
        let mut ledger = self.enter(uses, false)?;
        match launch(suspect.map_or(FAULT_TICKETS, |suspect| ledger.open_ticket(suspect)))? {
            true => ledger.settle(self)?,
            false if waits => ledger.found_idle(),
            false => return Ok(()),
        }
        let own = Thread::own_number();
        ledger.take(|thread| thread.number == own)
    }

    /// Waits for the queue, and leaves its faults for the threads that launched them.
    pub fn wait(&self) -> Result<()> {
        self.hold_ledger()?.settle(self)
    }

    pub(super) fn fence(&self) -> Result<()> {
        if self.capabilities.host_memory {
            return Ok(());
        }
        self.then_write_prints(|| {
            let (mut ledger, own) = (self.hold_ledger()?, Thread::own_number());
            ledger.settle(self)?;
            ledger.take(|thread| thread.number == own || thread.has_ended())
        })
    }

    /// Waits for the device and takes every fault, unless another thread holds it for long.
    pub(super) fn drain(&self) -> Result<()> {
        let Some(mut ledger) = self.ledger.try_lock_for(Duration::from_secs(1)) else { return Ok(()) };
        self.then_write_prints(move || {
            ledger.settle(self)?;
            ledger.take(|_| true)
        })
    }

    /// Runs `work` while nothing else can be queued.
    pub fn alone<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _ledger = self.hold_ledger()?;
        work()
    }

    /// `wait` has let go of the ledger when it returns.
    fn then_write_prints(&self, wait: impl FnOnce() -> Result<()>) -> Result<()> {
        let outcome = wait();
        self.write_prints();
        outcome
    }
}
