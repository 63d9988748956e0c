//! Named regions, for the summary that `EINKORN_PROFILE=1` prints and for the Kokkos Tools library that
//! `KOKKOS_TOOLS_LIBS` names.
//!
//! ```
//! use einkorn::prelude::*;
//!
//! let space = Space::auto()?;
//! let _solve = einkorn::profile::region("solve");
//! assert_eq!(space.parallel_reduce("count", 0..5, Sum, kernel!(|i| i))?, 10);
//! # Ok::<(), einkorn::Error>(())
//! ```

mod activity;
mod devices;
mod interface;
mod label;
mod profiler;
mod summary;
mod tool;

pub(crate) use activity::{Activity, Place};

use crate::Result;
use profiler::Profiler;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

static PROFILER: OnceLock<Result<Option<Profiler>>> = OnceLock::new();

/// Set once it is known that nothing listens, and when profiling ends. It is all that an unprofiled program looks at.
static IS_IDLE: AtomicBool = AtomicBool::new(false);

/// A named stretch of a program, which ends when this is dropped.
#[derive(Debug)]
#[must_use = "a region ends when it is dropped; keep it with `let _name = ..`"]
pub struct Region {
    /// None if it is not recorded.
    number: Option<u64>,
}

/// Starts a region. Regions can nest, overlap, and end on another thread. Without a profiler this does nothing.
#[inline]
pub fn region(name: &str) -> Region {
    Region { number: active().and_then(|profiler| profiler.begin(&Activity::Region(name))) }
}

impl Drop for Region {
    #[inline]
    fn drop(&mut self) {
        if let Some(number) = self.number
            && let Some(profiler) = active()
        {
            profiler.end(number);
        }
    }
}

/// Ends profiling now, and not at exit: waits for the devices, ends open regions, prints the summary and finalises the
/// tool. A tool that uses MPI needs this before MPI ends.
pub fn finish() {
    if active().is_some() {
        devices::wait();
        finish_at_exit();
    }
}

/// Waits for no device, as its driver may be gone.
pub(crate) extern "C" fn finish_at_exit() {
    if let Some(Ok(Some(profiler))) = PROFILER.get()
        && !IS_IDLE.swap(true, Relaxed)
    {
        profiler.finish();
    }
}

/// Reads the settings, once. Every opening of a device calls this, and returns its error.
#[cold]
pub(crate) fn start() -> Result<Option<&'static Profiler>> {
    let started = PROFILER.get_or_init(|| {
        let started = Profiler::from_environment();
        if let Ok(Some(_)) = started {
            // Handlers run in reverse order, so this one runs before the destructors of the tool's statics.
            // SAFETY: the handler does not unwind.
            unsafe { libc::atexit(finish_at_exit) };
        } else {
            IS_IDLE.store(true, Relaxed);
        }
        started
    });
    started.as_ref().map(Option::as_ref).map_err(Clone::clone)
}

#[inline(always)]
fn active() -> Option<&'static Profiler> {
    if IS_IDLE.load(Relaxed) { None } else { start().ok().flatten() }
}

pub(crate) fn is_active() -> bool {
    active().is_some()
}

/// Does some work, and tells any profiler what it is.
#[inline(always)]
pub(crate) fn watch<'a>(activity: impl FnOnce() -> Activity<'a>, mut work: impl FnMut() -> Result<()>) -> Result<()> {
    match active() {
        None => work(),
        Some(profiler) => profiler.watch(&activity(), &mut work),
    }
}

#[inline]
pub(crate) fn allocated(place: Place, bytes: u64) {
    if let Some(profiler) = active() {
        profiler.allocated(&place, bytes);
    }
}

/// Comes before the memory is freed, so that no other allocation has its address yet.
#[inline]
pub(crate) fn freeing(place: Place, bytes: u64) {
    if let Some(profiler) = active() {
        profiler.freeing(&place, bytes);
    }
}
