//! The scratch of a launch on the host, where each worker has one team's worth.
//!
//! It starts as zeros, since another kernel's bytes need not be valid elements of this one's.

use super::arena::{Arena, SCRATCH};
use super::working::WorkingMemory;
use crate::Result;
use crate::native::fault;
use crate::space::Device;
use parking_lot::Mutex;

/// A worker keeps this much from launch to launch. More is zeroed only where it is touched, and freed with the launch.
const KEPT_BYTES: usize = 1 << 20;

pub(super) struct HostScratch {
    device: &'static Device,
    bytes: usize,
    /// The large allocations that no chunk is using.
    idle: Mutex<Vec<WorkingMemory>>,
}

/// One chunk's scratch.
pub(super) enum Loan<'a> {
    Kept(Option<Arena>),
    Large(&'a HostScratch, Option<WorkingMemory>),
}

impl HostScratch {
    pub fn none(device: &'static Device) -> Self {
        Self { device, bytes: 0, idle: Mutex::default() }
    }

    /// Fails unless the host has room for one team.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.bytes = bytes;
        if bytes > KEPT_BYTES {
            let first = self
                .allocate()
                .map_err(|error| error.during(format_args!("cannot allocate its {bytes} bytes of scratch")))?;
            self.idle.get_mut().push(first);
        }
        Ok(())
    }

    fn allocate(&self) -> Result<WorkingMemory> {
        WorkingMemory::new(self.device, self.bytes)
    }

    /// A worker for which there is no room waits for another's chunk to end.
    pub fn lend(&self) -> Loan<'_> {
        if self.bytes <= KEPT_BYTES {
            return Loan::Kept(
                Arena::new(&SCRATCH, self.bytes).unwrap_or_else(|error| fault::raise(error.to_string())),
            );
        }
        let take = || self.idle.lock().pop();
        let mut memory = take().or_else(|| self.allocate().ok());
        while memory.is_none() {
            std::thread::yield_now();
            memory = take();
        }
        Loan::Large(self, memory)
    }
}

impl Loan<'_> {
    pub fn start(&mut self) -> *mut u8 {
        match self {
            Self::Kept(arena) => Arena::start(arena),
            Self::Large(_, memory) => memory.as_ref().expect("a loan has memory until it ends").start(),
        }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if let Self::Large(scratch, memory) = self {
            scratch.idle.lock().extend(memory.take());
        }
    }
}
