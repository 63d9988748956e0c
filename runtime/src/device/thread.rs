//! The identity of a thread, which a fault can outlive.

use std::sync::{Arc, Weak};

/// The default is a thread that has ended.
#[derive(Clone, Default)]
pub(super) struct Thread(Weak<()>);

impl Thread {
    /// Once its locals are gone, a thread counts as an ended one.
    pub fn current() -> Self {
        thread_local! {
            static ALIVE: Arc<()> = Arc::new(());
        }
        Self(ALIVE.try_with(Arc::downgrade).unwrap_or_default())
    }

    pub fn has_ended(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl PartialEq for Thread {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}
