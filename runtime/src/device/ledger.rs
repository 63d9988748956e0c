//! The work in flight on one queue, and the faults that it has left.
//!
//! A launch that might fault gets a ticket. So does each launch or copy that uses a view which work with an open ticket
//! writes: it depends on that ticket, and the device skips it if that work faults or is skipped. The next wait closes
//! the tickets, and turns those that failed into [`Fault`]s.

use super::Device;
use super::fault::{self, Fault};
use super::marks::{Marks, Usage, Use};
use super::thread::Thread;
use crate::{Error, ErrorKind, Result};
use einkorn_abi::{DeviceKind, FAULT_TICKETS, ViewArg};
use einkorn_front::site::Site;
use einkorn_ir::MAX_RANK;
use std::sync::Arc;

/// A driver may queue without limit, so the host waits after this many allocations, copies and launches.
const MAX_COMMANDS: u64 = 4096;

/// A wait would end a recording, so during one it comes later.
const MAX_RECORDED: u64 = 16 * MAX_COMMANDS;

/// It also waits once queued work may be keeping this much memory from being reused.
const MAX_HELD_BYTES: u64 = 64 << 20;

/// A pool's worker may never ask for the faults that other threads have returned, so only its latest are kept for it.
const KEPT_FAULTS: usize = 8;

/// A launch or a copy within a device, as an error would describe it.
#[derive(Clone, Copy)]
pub(crate) struct Work<'a> {
    /// What comes before the label.
    pub kind: &'static str,
    pub label: &'a str,
    /// None if it cannot fault.
    pub checks: Option<Checks<'a>>,
}

/// The checks of a launch that the proof could not remove.
#[derive(Clone, Copy)]
pub(crate) struct Checks<'a> {
    pub sites: &'a Arc<[Site]>,
    /// Whether a site checks a slice, which can fault although its view is proved in bounds.
    pub has_slices: bool,
    pub views: &'a [ViewArg],
    pub label_of: &'a dyn Fn(usize) -> Arc<str>,
}

/// Work that may yet fault or be skipped.
#[derive(Default)]
struct Ticket {
    thread: Thread,
    kind: &'static str,
    label: String,
    /// A kernel can be freed before its fault is read.
    sites: Option<Arc<[Site]>>,
    /// The position, label and extents of each view that a fault may name.
    views: Vec<(usize, Arc<str>, [u64; MAX_RANK])>,
    dependencies: Vec<u32>,
    written: Vec<Marks>,
}

impl Ticket {
    fn describe(&self, fault: &einkorn_abi::Fault, wide_usize: bool) -> String {
        let view = |view| {
            self.views.iter().find(|(position, ..)| *position == view).map(|(_, label, extents)| (&**label, extents))
        };
        let message = match self.sites.as_ref().and_then(|sites| sites.get(fault.site as usize)) {
            Some(site) => site.message(&fault.values, wide_usize, view),
            None => "the backend reported a fault that the kernel cannot have".to_owned(),
        };
        format!("{} `{}`: {message}", self.kind, self.label)
    }
}

/// Which of a queue's faults a wait returns.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WhichFaults {
    /// The active ones of this thread's work.
    Own,
    /// Those, and any that no call has returned.
    Unreported,
}

/// The work that has entered since a thread began to record a graph.
pub(super) struct Recording {
    pub thread: Thread,
    pub uses: Vec<(Marks, Use)>,
    /// Whether some of it is another thread's, or a foreign library's.
    pub is_mixed: bool,
}

impl Recording {
    pub fn note<'a>(&mut self, uses: impl Iterator<Item = Usage<'a>>, is_foreign: bool) {
        self.is_mixed |= is_foreign || self.thread != Thread::current();
        for Usage { marks, kind, .. } in uses {
            if !self.uses.iter().any(|(other, its)| other.is_same(marks) && *its == kind) {
                self.uses.push((marks.clone(), kind));
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    /// Counts the work put on the queue.
    clock: u64,
    /// The work up to this time is done, and its tickets are closed.
    finished: u64,
    /// The bytes freed or uploaded since then.
    held_bytes: u64,
    /// The first `open` are in use. The rest keep their allocations.
    tickets: Vec<Ticket>,
    open: usize,
    /// The tickets closed so far. With its position added, this is a ticket's serial number, which is never reused.
    closed: u64,
    /// The open tickets on which the work of the present time depends.
    pub dependencies: Vec<u32>,
    faults: Vec<Arc<Fault>>,
    pub recording: Option<Recording>,
}

impl Ledger {
    /// Starts the next work, after a wait if too much is in flight, and gives its time.
    pub fn begin(&mut self, device: &Device) -> Result<u64> {
        // A wait makes a GPU idle, and its memory is nobody else's, so there the limit grows with the device.
        let share = if device.kind == DeviceKind::Gpu { device.capabilities.max_allocation_bytes / 4 } else { 0 };
        if self.open == FAULT_TICKETS as usize
            || self.clock - self.finished >= if self.recording.is_some() { MAX_RECORDED } else { MAX_COMMANDS }
            || self.held_bytes >= MAX_HELD_BYTES.max(share)
        {
            self.settle(device)?;
        }
        self.dependencies.clear();
        self.clock += 1;
        Ok(self.clock)
    }

    #[cfg(windows)]
    pub fn may_yet_fault(&self) -> bool {
        self.open > 0
    }

    /// Notes memory that the backend may need until the work queued so far is done.
    pub fn hold(&mut self, bytes: u64) {
        self.held_bytes += bytes;
    }

    pub fn has_finished(&self, time: u64) -> bool {
        time <= self.finished
    }

    pub fn has_open_tickets(&self) -> bool {
        self.open > 0
    }

    pub fn is_open(&self, serial: u64) -> bool {
        serial >= self.closed
    }

    /// Makes the present work depend on the ticket of this serial number, if that is open.
    pub fn depend_on(&mut self, serial: u64) {
        let open = serial.checked_sub(self.closed).map(|position| position as u32);
        if let Some(ticket) = open.filter(|ticket| !self.dependencies.contains(ticket)) {
            self.dependencies.push(ticket);
        }
    }

    /// Gives the number of a ticket for the present work.
    pub fn open_ticket(&mut self, work: Work) -> u32 {
        if self.tickets.len() == self.open {
            self.tickets.push(Ticket::default());
        }
        let ticket = &mut self.tickets[self.open];
        (ticket.thread, ticket.kind, ticket.sites) = (Thread::current(), work.kind, None);
        work.label.clone_into(&mut ticket.label);
        _ = (ticket.views.clear(), ticket.dependencies.clear(), ticket.written.clear());
        if let Some(Checks { sites, has_slices, views, label_of }) = work.checks {
            ticket.sites = Some(sites.clone());
            let unproved = views.iter().enumerate().filter(|(_, view)| has_slices || !view.in_bounds);
            ticket.views.extend(unproved.map(|(position, view)| (position, label_of(position), view.extents)));
        }
        self.open += 1;
        self.open as u32 - 1
    }

    /// Notes that the backend has accepted the present work, which writes these allocations.
    pub fn accept<'a>(&mut self, number: u32, written: impl Iterator<Item = &'a Marks>) {
        let ticket = &mut self.tickets[number as usize];
        ticket.dependencies.extend(&self.dependencies);
        ticket.written.extend(written.cloned());
        ticket.written.iter().for_each(|marks| marks.set_ticket(self.closed + u64::from(number)));
    }

    /// Closes every ticket, after a wait that found no fault.
    pub fn found_idle(&mut self) {
        self.closed += self.open as u64;
        (self.open, self.finished, self.held_bytes) = (0, self.clock, 0);
    }

    /// Waits for the device, and closes every ticket.
    pub fn settle(&mut self, device: &Device) -> Result<()> {
        let (found, open) = (device.ask(|space| space.fence())?, self.open);
        self.found_idle();
        if found.is_empty() {
            return Ok(());
        }
        // For each ticket that failed, the failure that began it: its message, and the fault that holds it.
        let mut causes: Vec<Option<(Arc<str>, Arc<Fault>)>> = Vec::with_capacity(open);
        for (number, ticket) in (0..).zip(&self.tickets[..open]) {
            let mut add = |cause: &str, skipped: Option<&str>| {
                add_fault(&mut self.faults, &ticket.thread, cause, skipped, &ticket.written)
            };
            let cause = if let Some(own) = found.iter().find(|fault| fault.ticket == number) {
                let message = ticket.describe(own, device.capabilities.has_i64);
                Some((message.as_str().into(), add(&message, None)))
            } else {
                let earlier = ticket.dependencies.iter().find_map(|&earlier| causes[earlier as usize].clone());
                earlier.inspect(|(message, source)| {
                    add(message, Some(&format!("{} `{}`", ticket.kind, ticket.label))).add_source(source);
                })
            };
            causes.push(cause);
        }
        match found.iter().all(|fault| (fault.ticket as usize) < open) {
            true => Ok(()),
            false => Err(Error::new(ErrorKind::Device, "the backend reported a fault of no known launch")),
        }
    }

    /// Adds a failure of a thread's work that spoils no view.
    pub fn add_failure(&mut self, launcher: &Thread, message: &str) {
        add_fault(&mut self.faults, launcher, message, None, &[]);
    }

    /// Fails with the faults that are due to this thread.
    pub fn report(&mut self, which: WhichFaults) -> Result<()> {
        if self.faults.is_empty() {
            return Ok(());
        }
        let thread = Thread::current();
        let outcome = self.tell(&thread, |fault| {
            (fault.launcher == thread && fault.is_active())
                || (which == WhichFaults::Unreported && !fault.is_reported())
        });
        self.faults.retain(|fault| !fault.is_reported() || (fault.is_active() && !fault.launcher.has_ended()));
        outcome
    }

    /// Fails with the faults that no call has returned, and forgets them all.
    pub fn report_last(&mut self) -> Result<()> {
        let outcome = self.tell(&Thread::current(), |fault| !fault.is_reported());
        self.faults.clear();
        outcome
    }

    fn tell(&self, thread: &Thread, chosen: impl Fn(&Fault) -> bool) -> Result<()> {
        let errors = self.faults.iter().filter(|fault| chosen(fault)).map(|fault| fault.tell(thread));
        errors.reduce(fault::both).map_or(Ok(()), Err)
    }
}

/// A thread's failures gather in one fault until someone is told of it.
fn add_fault(
    faults: &mut Vec<Arc<Fault>>,
    launcher: &Thread,
    cause: &str,
    skipped: Option<&str>,
    written: &[Marks],
) -> Arc<Fault> {
    let adds = |fault: &Arc<Fault>| fault.launcher == *launcher && fault.add(cause, skipped, written.len());
    let position = faults.iter().rposition(adds).unwrap_or_else(|| {
        let mut kept =
            (0..faults.len()).rev().filter(|&at| faults[at].launcher == *launcher && faults[at].is_reported());
        if let Some(oldest) = kept.nth(KEPT_FAULTS - 1) {
            faults.remove(oldest);
        }
        faults.push(Arc::new(Fault::new(launcher.clone())));
        adds(&faults[faults.len() - 1]);
        faults.len() - 1
    });
    written.iter().for_each(|marks| marks.spoil(&faults[position]));
    faults[position].clone()
}
