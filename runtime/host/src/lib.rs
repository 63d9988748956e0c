//! Einkorn's two host backends. The runtime links them in, and two thin crates export them as plugins.

mod capacity;
mod fork;
mod history;
mod memory;
mod pool;
mod space;
mod transfer;

pub use capacity::memory_bytes;
use einkorn_abi::{Device, DeviceKind, ExecutionSpace, Plugin, Result};
pub use fork::forks;
use space::HostSpace;
pub use space::has_instruction;

/// Runs each launch on the calling thread.
pub struct Serial;

/// Runs each launch on every core.
pub struct Threads;

impl Plugin for Serial {
    const NAME: &'static str = "serial";

    fn devices() -> Result<Vec<Device>> {
        Ok(vec![Device::new(space::processor(), DeviceKind::Host)])
    }

    fn open(_: usize) -> Result<Box<dyn ExecutionSpace>> {
        Ok(Box::new(HostSpace::new(None)?))
    }
}

impl Plugin for Threads {
    const NAME: &'static str = "threads";

    fn devices() -> Result<Vec<Device>> {
        Serial::devices()
    }

    fn open(_: usize) -> Result<Box<dyn ExecutionSpace>> {
        Ok(Box::new(HostSpace::new(pool::Pool::from_environment()?)?))
    }
}
