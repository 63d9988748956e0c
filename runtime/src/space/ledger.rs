//! Brings the faults of queued kernels to the threads that launched them.
//!
//! A launch that might fault gets a ticket, and the next wait turns the device's fault records into errors. An error
//! stays here until its thread fences or reads. Until then, other threads that use a view which that thread has written
//! since the fault get a copy of the error. If the thread ends first, anyone's fence takes the error, and each
//! allocation that it may have spoilt still reports it once.

use super::Device;
use super::thread::Thread;
use crate::launch::Site;
use crate::view::Origin;
use crate::{Error, ErrorKind, Result};
use einkorn_abi::{FAULT_TICKETS, ViewArg};
use einkorn_ir::MAX_RANK;
use std::sync::Arc;

/// The most faults that one error spells out.
const LISTED_FAULTS: usize = 8;

/// A launch that the proof could not clear.
pub(crate) struct Suspect<'a> {
    pub label: &'a str,
    pub sites: &'static [Site],
    pub views: &'a [ViewArg],
    pub label_of: &'a dyn Fn(usize) -> Arc<str>,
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
    /// Counts the work put on the queue.
    clock: u64,
    /// The work up to this time is done, and its tickets are closed.
    finished: u64,
    /// The first `open` are in use. The rest keep their allocations.
    tickets: Vec<Ticket>,
    open: usize,
    unreported: Vec<Unreported>,
}

impl Ledger {
    /// The time of the next work.
    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    pub fn has_finished(&self, time: u64) -> bool {
        time <= self.finished
    }

    pub fn has_open_tickets(&self) -> bool {
        self.open > 0
    }

    pub fn is_full(&self) -> bool {
        self.open == FAULT_TICKETS as usize
    }

    /// Gives the number of a ticket for the launch of the present time. The ledger must not be full.
    pub fn open_ticket(&mut self, suspect: Suspect) -> u32 {
        if self.tickets.len() == self.open {
            self.tickets.push(Ticket::default());
        }
        let ticket = &mut self.tickets[self.open];
        (ticket.thread, ticket.time, ticket.sites) = (Thread::with(Thread::clone), self.clock, suspect.sites);
        suspect.label.clone_into(&mut ticket.label);
        let unproved = suspect.views.iter().enumerate().filter(|(_, view)| !view.in_bounds);
        ticket.views.clear();
        ticket.views.extend(unproved.map(|(position, view)| (position, (suspect.label_of)(position), view.extents)));
        self.open += 1;
        self.open as u32 - 1
    }

    /// Closes every ticket, after a wait that found no fault.
    pub fn found_idle(&mut self) {
        (self.open, self.finished) = (0, self.clock);
    }

    /// Waits for the device, and closes every ticket.
    pub fn settle(&mut self, device: &Device) -> Result<()> {
        let mut faults = device.ask(|space| space.fence())?;
        self.finished = self.clock;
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
    pub fn take(&mut self, chosen: impl Fn(&Thread) -> bool) -> Result<()> {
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

    /// The faults of a thread that it has not collected, if the first was launched by `time`.
    fn faults_of(&self, thread: u64, time: u64) -> Option<&Unreported> {
        self.unreported.iter().find(|faults| faults.thread.number == thread && faults.time <= time)
    }

    pub fn has_faulted(&self, thread: u64, time: u64) -> bool {
        self.faults_of(thread, time).is_some()
    }

    /// Refuses an allocation that another thread may have spoilt on this queue.
    pub fn check_writer(&mut self, device: &Device, origin: &Origin, own: u64) -> Result<()> {
        if self.open == 0 && self.unreported.is_empty() {
            return Ok(());
        }
        let Some(mark) = origin.marks.of(device).filter(|mark| mark.writer != own && mark.writer != 0) else {
            return Ok(());
        };
        let precedes = |ticket: &Ticket| ticket.thread.number == mark.writer && ticket.time <= mark.written;
        if self.tickets[..self.open].iter().any(precedes) {
            self.settle(device)?;
        }
        let Some(faults) = self.faults_of(mark.writer, mark.written) else { return Ok(()) };
        let error = faults.error().during(format_args!("another thread wrote view `{}` after a fault", origin.label));
        // A thread that has ended will never collect it, so this report clears the allocation.
        if faults.thread.has_ended() {
            origin.marks.forget_writer(device);
            _ = self.take(|thread| thread.number == mark.writer);
        }
        Err(error)
    }
}
