//! What went wrong with queued work, and who has been told.
//!
//! The queue holds a fault, and so does each view that the work wrote or should have written. Any fence on the queue
//! returns a fault that no call has. That may be a stranger's fence, so the fault stays active until the thread that
//! queued the work has been told too, or until threads that have been told have rewritten or dropped all its views.
//! While it is active, those views give it once to each thread that uses them.

use super::thread::Thread;
use crate::{Error, ErrorKind};
use parking_lot::Mutex;
use std::cell::Cell;
use std::fmt::Write;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};

/// The most causes that one error spells out.
const LISTED_CAUSES: usize = 8;

/// Set when the process starts to end. An error that a call returns after that may never be looked at.
pub(crate) static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_PEEKING: Cell<bool> = const { Cell::new(false) };
}

/// Runs calls whose errors the program will not get, so that a fault which they meet is still due afterwards.
pub(crate) fn peeking<T>(calls: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_PEEKING.set(self.0);
        }
    }
    let _restore = Restore(IS_PEEKING.replace(true));
    calls()
}

/// The failures of one thread's work on one queue.
pub(super) struct Fault {
    pub launcher: Thread,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    causes: Vec<String>,
    unlisted: usize,
    /// The first work that did not run, and how much came after it.
    skipped: Option<(String, usize)>,
    /// The other threads' faults that kept that work from running. Whoever is told of this one is told of them.
    sources: Vec<Weak<Fault>>,
    spoilt_views: usize,
    told: Vec<Thread>,
    is_reported: bool,
    is_over: bool,
}

impl State {
    /// Returns whether the cause is new, and there is room for it.
    fn list(&mut self, cause: &str) -> bool {
        let fits = self.causes.len() < LISTED_CAUSES && !self.causes.iter().any(|listed| listed == cause);
        self.causes.extend(fits.then(|| cause.to_owned()));
        fits
    }
}

impl Fault {
    pub fn new(launcher: Thread) -> Self {
        Self { launcher, state: Mutex::default() }
    }

    /// Adds a failure, or with `skipped` some work that it kept from running. Refuses once a thread has been told.
    pub fn add(&self, cause: &str, skipped: Option<&str>, spoilt_views: usize) -> bool {
        let state = &mut *self.state.lock();
        if !state.told.is_empty() {
            return false;
        }
        let is_listed = state.list(cause);
        match (skipped, &mut state.skipped) {
            (None, _) => state.unlisted += usize::from(!is_listed),
            (Some(work), None) => state.skipped = Some((work.to_owned(), 0)),
            (Some(_), Some((_, more))) => *more += 1,
        }
        state.spoilt_views += spoilt_views;
        true
    }

    /// Notes the fault that began some of the skipped work.
    pub fn add_source(&self, source: &Arc<Self>) {
        let (sources, source) = (&mut self.state.lock().sources, Arc::downgrade(source));
        if !std::ptr::eq(self, source.as_ptr()) && !sources.iter().any(|known| known.ptr_eq(&source)) {
            sources.push(source);
        }
    }

    /// Whether any call has returned it.
    pub fn is_reported(&self) -> bool {
        self.state.lock().is_reported
    }

    pub fn is_active(&self) -> bool {
        !self.state.lock().is_over
    }

    pub fn is_known_to(&self, thread: &Thread) -> bool {
        self.state.lock().told.contains(thread)
    }

    /// Notes that a thread which knows of the fault has rewritten or dropped one of its views.
    pub fn release_view(&self) {
        let mut state = self.state.lock();
        state.spoilt_views -= 1;
        state.is_over |= state.spoilt_views == 0;
    }

    /// The error, which the caller returns to `thread`.
    pub fn tell(&self, thread: &Thread) -> Error {
        let mut state = self.state.lock();
        let mut message = state.causes.join("; then ");
        if state.unlisted > 0 {
            _ = write!(message, "; and {} more launches faulted", state.unlisted);
        }
        _ = match &state.skipped {
            None => Ok(()),
            Some((first, 0)) => write!(message, "; so {first} did not run"),
            Some((first, more)) => write!(message, "; so {first} did not run, nor did {more} later launches or copies"),
        };
        if IS_PEEKING.get() {
            return Error::new(ErrorKind::Fault, message);
        }
        state.told.retain(|other| !other.has_ended());
        state.told.push(thread.clone());
        state.is_reported |= !IS_EXITING.load(SeqCst);
        state.is_over |= *thread == self.launcher;
        let sources = Vec::from_iter(state.sources.iter().filter_map(Weak::upgrade));
        drop(state);
        let unknown = sources.iter().filter(|source| source.is_active() && !source.is_known_to(thread));
        unknown.map(|source| source.tell(thread)).fold(Error::new(ErrorKind::Fault, message), both)
    }
}

/// One error for two faults, of which one may already name the other.
pub(super) fn both(first: Error, second: Error) -> Error {
    match (first.to_string(), second.to_string()) {
        (whole, part) if whole.contains(&part) => first,
        (part, whole) if whole.contains(&part) => second,
        _ => Error::new(ErrorKind::Fault, format_args!("{first}; and {second}")),
    }
}
