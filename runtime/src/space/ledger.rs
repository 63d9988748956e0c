//! Brings the faults of queued kernels to the threads that launched them.
//!
//! A launch that might fault gets a ticket, and the next wait turns the device's fault records into errors. An error
//! stays here until its thread fences or reads. Until then, other threads that use a view which that thread has written
//! since the fault get a copy of the error. If the thread ends first, anyone's fence takes the error, and each
//! allocation that it may have spoilt still reports it once.

use super::Device;
use crate::launch::Site;
use crate::view::Origin;
use crate::{Error, ErrorKind, Result};
use einkorn_abi::{ExecutionSpace, FAULT_TICKETS, ViewArg};
use einkorn_ir::MAX_RANK;
use parking_lot::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

/// The most faults that one error spells out.
const LISTED_FAULTS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Use {
    Read,
    Write,
}

/// The last write to an allocation. It changes only under its device's lock.
#[derive(Default)]
pub(crate) struct WriteMark {
    thread: AtomicU64,
    time: AtomicU64,
    /// Keeps the faults of that thread in the ledger after it ends.
    claim: Mutex<Option<Arc<()>>>,
}

impl WriteMark {
    fn set_writer(&self, thread: &Thread) {
        self.thread.store(thread.number, Relaxed);
        *self.claim.lock() = thread.claims.upgrade();
    }
}

/// The default, with number 0, is no thread.
#[derive(Clone, Default)]
struct Thread {
    number: u64,
    /// Held by the thread while it runs.
    alive: Weak<()>,
    /// Held by the thread, and by each allocation that it was the last to write.
    claims: Weak<()>,
}

impl Thread {
    fn has_ended(&self) -> bool {
        self.alive.strong_count() == 0
    }

    /// Once its locals are gone, a thread counts as an ended one.
    fn with<R>(call: impl Fn(&Self) -> R) -> R {
        static THREADS: AtomicU64 = AtomicU64::new(1);
        thread_local! {
            static OWN: (Thread, [Arc<()>; 2]) = {
                let held = [Arc::new(()), Arc::new(())];
                let [alive, claims] = held.each_ref().map(Arc::downgrade);
                (Thread { number: THREADS.fetch_add(1, Relaxed), alive, claims }, held)
            };
        }
        OWN.try_with(|(own, _)| call(own)).unwrap_or_else(|_| call(&Self { number: u64::MAX, ..Self::default() }))
    }
}

/// What the message of a launch's fault would need.
#[derive(Default)]
struct Ticket {
    thread: Thread,
    time: u64,
    label: String,
    sites: &'static [Site],
    /// The position, label and extents of each view that is not proved in bounds.
    views: Vec<(usize, Arc<str>, [u64; MAX_RANK])>,
}

struct Unreported {
    thread: Thread,
    /// When the first of them was launched.
    time: u64,
    messages: Vec<String>,
    count: usize,
    /// Whether it stays only for the allocations that have yet to report it.
    delivered: bool,
}

impl Unreported {
    fn error(&self) -> Error {
        let unlisted = self.count - self.messages.len();
        let more = if unlisted > 0 { format!("; and {unlisted} more launches faulted") } else { String::new() };
        Error::new(ErrorKind::Fault, format_args!("{}{more}", self.messages.join("; then ")))
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    clock: u64,
    /// The first `open` are in use. The rest keep their allocations.
    tickets: Vec<Ticket>,
    open: usize,
    unreported: Vec<Unreported>,
}

impl Ledger {
    /// Waits for the device, and closes every ticket.
    fn settle(&mut self, space: &dyn ExecutionSpace) -> Result<()> {
        let mut faults = space.fence().map_err(Error::from_backend)?;
        faults.sort_by_key(|fault| fault.ticket);
        let open = &self.tickets[..std::mem::take(&mut self.open)];
        for fault in faults {
            let known = open
                .get(fault.ticket as usize)
                .and_then(|ticket| Some((ticket, ticket.sites.get(fault.site as usize)?)));
            let (ticket, site) = known
                .ok_or_else(|| Error::new(ErrorKind::Device, "the backend reported a fault of no known launch"))?;
            let view = |view| {
                ticket
                    .views
                    .iter()
                    .find(|(position, ..)| *position == view)
                    .map(|(_, label, extents)| (&**label, extents))
            };
            let message =
                Error::new(ErrorKind::Fault, site.message(&fault.values, view)).in_kernel(&ticket.label).to_string();
            let position = self
                .unreported
                .iter()
                .position(|earlier| earlier.thread.number == ticket.thread.number && !earlier.delivered)
                .unwrap_or_else(|| {
                    self.unreported.push(Unreported {
                        thread: ticket.thread.clone(),
                        time: ticket.time,
                        messages: Vec::new(),
                        count: 0,
                        delivered: false,
                    });
                    self.unreported.len() - 1
                });
            let unreported = &mut self.unreported[position];
            unreported.count += 1;
            if unreported.messages.len() < LISTED_FAULTS && !unreported.messages.contains(&message) {
                unreported.messages.push(message);
            }
        }
        Ok(())
    }

    /// Hands over the faults of the threads that `chosen` picks.
    fn take(&mut self, chosen: impl Fn(&Thread) -> bool) -> Result<()> {
        let due = self.unreported.iter_mut().filter(|faults| !faults.delivered && chosen(&faults.thread));
        let errors = due.map(|faults| {
            faults.delivered = true;
            faults.error()
        });
        let error = errors.reduce(|first, second| Error::new(ErrorKind::Fault, format_args!("{first}; and {second}")));
        self.unreported.retain(|Unreported { thread, delivered, .. }| {
            !delivered || (thread.has_ended() && thread.claims.strong_count() > 0)
        });
        error.map_or(Ok(()), Err)
    }

    /// Refuses views that another thread may have spoilt, and marks those about to be written.
    fn admit<'a>(
        &mut self,
        space: &dyn ExecutionSpace,
        own: u64,
        uses: impl Iterator<Item = (&'a Origin, Use)> + Clone,
    ) -> Result<()> {
        for (origin, _) in uses.clone() {
            let (writer, time) = (origin.written.thread.load(Relaxed), origin.written.time.load(Relaxed));
            if writer == own || writer == 0 {
                continue;
            }
            if self.tickets[..self.open].iter().any(|ticket| ticket.thread.number == writer && ticket.time <= time) {
                self.settle(space)?;
            }
            if let Some(faults) =
                self.unreported.iter().find(|faults| faults.thread.number == writer && faults.time <= time)
            {
                let error =
                    faults.error().during(format_args!("another thread wrote view `{}` after a fault", origin.label));
                // A thread that has ended will never collect it, so this report clears the allocation.
                if faults.thread.has_ended() {
                    origin.written.set_writer(&Thread::default());
                    _ = self.take(|thread| thread.number == writer);
                }
                return Err(error);
            }
        }
        self.clock += 1;
        for (origin, _) in uses.filter(|(_, usage)| *usage == Use::Write) {
            if origin.written.thread.load(Relaxed) != own {
                Thread::with(|thread| origin.written.set_writer(thread));
            }
            origin.written.time.store(self.clock, Relaxed);
        }
        Ok(())
    }
}

fn own_thread() -> u64 {
    Thread::with(|thread| thread.number)
}

/// A launch that the proof could not clear.
pub(crate) struct Suspect<'a> {
    pub label: &'a str,
    pub sites: &'static [Site],
    pub views: &'a [ViewArg],
    pub label_of: &'a dyn Fn(usize) -> Arc<str>,
}

impl Device {
    /// Queues work that cannot fault.
    pub fn queue<'a>(
        &self,
        uses: impl Iterator<Item = (&'a Origin, Use)> + Clone,
        work: impl FnOnce(&dyn ExecutionSpace) -> einkorn_abi::Result,
    ) -> Result<()> {
        if self.capabilities.host_memory {
            return work(&*self.space).map_err(Error::from_backend);
        }
        let mut ledger = self.ledger.lock();
        ledger.admit(&*self.space, own_thread(), uses)?;
        work(&*self.space).map_err(Error::from_backend)
    }

    /// Runs work that brings data to the host, and then reports this thread's faults.
    pub fn read<'a>(
        &self,
        uses: impl Iterator<Item = (&'a Origin, Use)> + Clone,
        work: impl FnOnce(&dyn ExecutionSpace) -> einkorn_abi::Result,
    ) -> Result<()> {
        let (mut ledger, own) = (self.ledger.lock(), own_thread());
        ledger.admit(&*self.space, own, uses)?;
        work(&*self.space).map_err(Error::from_backend)?;
        if ledger.open > 0 {
            ledger.settle(&*self.space)?;
        }
        ledger.take(|thread| thread.number == own)
    }

    /// Queues a kernel, which `launch` does with the ticket. A launch that `waits` is a read, and returns whether the
    /// device has faults.
    pub fn launch<'a>(
        &self,
        uses: impl Iterator<Item = (&'a Origin, Use)> + Clone,
        suspect: Option<Suspect>,
        waits: bool,
        launch: impl FnOnce(u32) -> Result<bool>,
    ) -> Result<()> {
        let (mut guard, own) = (self.ledger.lock(), own_thread());
        let ledger = &mut *guard;
        if suspect.is_some() && ledger.open == FAULT_TICKETS as usize {
            ledger.settle(&*self.space)?;
        }
        ledger.admit(&*self.space, own, uses)?;
        let mut number = FAULT_TICKETS;
        if let Some(suspect) = suspect {
            if ledger.tickets.len() == ledger.open {
                ledger.tickets.push(Ticket::default());
            }
            let ticket = &mut ledger.tickets[ledger.open];
            (ticket.thread, ticket.time, ticket.sites) = (Thread::with(Thread::clone), ledger.clock, suspect.sites);
            suspect.label.clone_into(&mut ticket.label);
            let unproved = suspect.views.iter().enumerate().filter(|(_, view)| !view.in_bounds);
            ticket.views.clear();
            ticket
                .views
                .extend(unproved.map(|(position, view)| (position, (suspect.label_of)(position), view.extents)));
            number = ledger.open as u32;
            ledger.open += 1;
        }
        match launch(number)? {
            true => ledger.settle(&*self.space)?,
            false if waits => ledger.open = 0,
            false => return Ok(()),
        }
        ledger.take(|thread| thread.number == own)
    }

    pub(super) fn fence(&self) -> Result<()> {
        if self.capabilities.host_memory {
            return Ok(());
        }
        let (mut ledger, own) = (self.ledger.lock(), own_thread());
        ledger.settle(&*self.space)?;
        ledger.take(|thread| thread.number == own || thread.has_ended())
    }

    /// Waits for the device and takes every fault, unless another thread holds it for long.
    pub(super) fn drain(&self) -> Result<()> {
        let Some(mut ledger) = self.ledger.try_lock_for(Duration::from_secs(1)) else { return Ok(()) };
        ledger.settle(&*self.space)?;
        ledger.take(|_| true)
    }
}
