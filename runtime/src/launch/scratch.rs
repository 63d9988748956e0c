//! The scratch of a launch on the host, where each worker has one team's worth.
//!
//! It starts as zeros, since another kernel's bytes need not be valid elements of this one's.

use super::arena::{Arena, SCRATCH};
use crate::Result;
use crate::native::fault;
use crate::space::Device;
use crate::view::Origin;
use parking_lot::Mutex;

/// A worker keeps this much from launch to launch. More is zeroed only where it is touched, and freed with the launch.
const KEPT_BYTES: usize = 1 << 20;

pub(super) struct HostScratch {
    device: &'static Device,
    bytes: usize,
    /// The large allocations that no chunk is using.
    idle: Mutex<Vec<Origin>>,
}

/// One chunk's scratch.
pub(super) enum Loan<'a> {
    Kept(Option<Arena>),
    Large(&'a HostScratch, Option<Origin>),
}

impl HostScratch {
    pub fn none(device: &'static Device) -> Self {
        Self { device, bytes: 0, idle: Mutex::default() }
    }

    /// Fails unless the host has room for one team.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.bytes = bytes;
        if bytes > KEPT_BYTES {
            let first = self.allocate().map_err(|error| error.during("cannot allocate its scratch"))?;
            self.idle.get_mut().push(first);
        }
        Ok(())
    }

    fn allocate(&self) -> Result<Origin> {
        Origin::allocate_unprofiled(self.device, "scratch", self.bytes as u64)
    }

    /// A worker for which there is no room waits for another's chunk to end.
    pub fn lend(&self) -> Loan<'_> {
        if self.bytes <= KEPT_BYTES {
            return Loan::Kept(
                Arena::new(&SCRATCH, self.bytes).unwrap_or_else(|error| fault::raise(error.to_string())),
            );
        }
        let take = || self.idle.lock().pop();
        let mut origin = take().or_else(|| self.allocate().ok());
        while origin.is_none() {
            std::thread::yield_now();
            origin = take();
        }
        Loan::Large(self, origin)
    }
}

impl Loan<'_> {
    pub fn start(&mut self) -> *mut u8 {
        match self {
            Self::Kept(arena) => Arena::start(arena),
            Self::Large(_, origin) => origin.as_ref().expect("a loan has memory until it ends").buffer.0 as *mut u8,
        }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if let Self::Large(scratch, origin) = self {
            scratch.idle.lock().extend(origin.take());
        }
    }
}
