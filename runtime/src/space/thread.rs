//! The identity of a launching thread, which its faults and its writes outlive.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

/// The default, with number 0, is no thread.
#[derive(Clone, Default)]
pub(super) struct Thread {
    pub number: u64,
    /// Held by the thread while it runs.
    alive: Weak<()>,
    /// Held by the thread, and by each allocation that it was the last to write.
    pub claims: Weak<()>,
}

impl Thread {
    pub fn has_ended(&self) -> bool {
        self.alive.strong_count() == 0
    }

    /// Once its locals are gone, a thread counts as an ended one.
    pub fn with<R>(call: impl Fn(&Self) -> R) -> R {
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

    pub fn own_number() -> u64 {
        Self::with(|thread| thread.number)
    }
}
