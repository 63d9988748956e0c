//! Tells a process from the one that it was forked from, without a system call.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

static FORKS: AtomicU32 = AtomicU32::new(0);

/// The forks that lie between the first call of this function and the present process.
#[inline]
pub fn forks() -> u32 {
    #[cfg(unix)]
    {
        static COUNTING: std::sync::Once = std::sync::Once::new();
        extern "C" fn in_child() {
            FORKS.fetch_add(1, Relaxed);
        }
        // SAFETY: the handler only adds to an atomic, which is allowed after a fork.
        COUNTING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
    }
    FORKS.load(Relaxed)
}
