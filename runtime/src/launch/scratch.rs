//! The scratch of a launch on the host, where each worker has one team's worth.
//!
//! All of it starts a launch as zeros, since another kernel's bytes need not be valid elements of this one's. Between
//! teams, only the views that could show what the last one left are zeroed again.

use super::arena::{Arena, SCRATCH};
use super::working::WorkingMemory;
use crate::Result;
use crate::device::Device;
use crate::fault;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::cell::Cell;
use std::ops::Range;

/// A worker keeps this much from launch to launch. More comes from the backend, and is freed with the launch.
const KEPT_BYTES: usize = 1 << 20;

pub(super) struct HostScratch {
    device: &'static Device,
    bytes: usize,
    /// The bytes that each team must find as zeros.
    zeroed: SmallVec<[Range<usize>; 4]>,
    /// The large allocations that no chunk is using, and whether a team has used each.
    idle: Mutex<Vec<(WorkingMemory, bool)>>,
}

/// One chunk's scratch.
pub(super) struct ChunkScratch<'a> {
    scratch: &'a HostScratch,
    start: *mut u8,
    is_used: Cell<bool>,
    _kept: Option<Arena>,
    large: Option<WorkingMemory>,
}

impl HostScratch {
    pub fn none(device: &'static Device) -> Self {
        Self { device, bytes: 0, zeroed: SmallVec::new(), idle: Mutex::default() }
    }

    /// Takes the bytes of each view, in the order in which they are localised, and whether it must be zeroed. Fails
    /// unless the host has room for one team.
    pub fn reserve(&mut self, views: impl Iterator<Item = (usize, bool)>) -> Result<()> {
        for (bytes, is_zeroed) in views {
            self.zeroed.extend(is_zeroed.then_some(self.bytes..self.bytes + bytes));
            self.bytes += bytes;
        }
        if self.bytes > KEPT_BYTES {
            let context = format_args!("cannot allocate its {} bytes of scratch", self.bytes);
            let first = self.allocate().map_err(|error| error.during(context))?;
            self.idle.get_mut().push(first);
        }
        Ok(())
    }

    fn allocate(&self) -> Result<(WorkingMemory, bool)> {
        Ok((WorkingMemory::new(self.device, self.bytes)?, false))
    }

    /// A worker for which there is no room waits for another's chunk to end.
    pub fn lend(&self) -> ChunkScratch<'_> {
        if self.bytes <= KEPT_BYTES {
            let mut kept = Arena::new(&SCRATCH, self.bytes).unwrap_or_else(|error| fault::raise(error.to_string()));
            return ChunkScratch {
                scratch: self,
                start: Arena::start(&mut kept),
                is_used: false.into(),
                _kept: kept,
                large: None,
            };
        }
        let take = || self.idle.lock().pop();
        let mut found = take().or_else(|| self.allocate().ok());
        loop {
            if let Some((memory, is_used)) = found {
                return ChunkScratch {
                    scratch: self,
                    start: memory.start(),
                    is_used: is_used.into(),
                    _kept: None,
                    large: Some(memory),
                };
            }
            std::thread::yield_now();
            found = take();
        }
    }
}

impl ChunkScratch<'_> {
    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.start
    }

    #[inline]
    pub fn begin_team(&self) {
        if !self.scratch.zeroed.is_empty() {
            self.zero();
        }
    }

    #[inline(never)]
    fn zero(&self) {
        if self.is_used.replace(true) {
            for bytes in &self.scratch.zeroed {
                // SAFETY: the bytes lie in this chunk's own scratch, and no team is using it.
                unsafe { zero(self.start.add(bytes.start), bytes.len()) };
            }
        }
    }
}

/// A page that is only read takes no memory, so large scratch is written only where a team has left something.
///
/// # Safety
///
/// The bytes are writable, and nothing else is using them.
unsafe fn zero(start: *mut u8, len: usize) {
    static PAGE: [u8; 4096] = [0; 4096];
    let step = if len > KEPT_BYTES { PAGE.len() } else { len.max(1) };
    for first in (0..len).step_by(step) {
        let count = step.min(len - first);
        // SAFETY: as the caller promises. Padding may be uninitialised to Rust, so C compares the bytes.
        unsafe {
            if len <= KEPT_BYTES || libc::memcmp(start.add(first).cast(), PAGE.as_ptr().cast(), count) != 0 {
                start.add(first).write_bytes(0, count);
            }
        }
    }
}

impl Drop for ChunkScratch<'_> {
    fn drop(&mut self) {
        if let Some(memory) = self.large.take() {
            self.scratch.idle.lock().push((memory, self.is_used.get()));
        }
    }
}
