//! Host memory that a launch uses for itself.

use crate::Result;
use crate::allocation::Claim;
use crate::device::Device;
use einkorn_abi::Buffer;

/// Zeroed memory from the backend, whose pages suit scattered access and cost nothing until they are touched.
///
/// The profiler is not told, as a launch's workers must not wait for it while their launch has its turn.
pub(super) struct WorkingMemory {
    device: &'static Device,
    buffer: Buffer,
    bytes: usize,
    _claim: Claim,
}

impl WorkingMemory {
    pub fn new(device: &'static Device, bytes: usize) -> Result<Self> {
        let _claim = Claim::new(bytes as u64)?;
        Ok(Self { device, buffer: device.ask(|space| space.allocate(bytes as u64))?, bytes, _claim })
    }

    pub fn start(&self) -> *mut u8 {
        self.buffer.0 as *mut u8
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl Drop for WorkingMemory {
    fn drop(&mut self) {
        // SAFETY: the buffer came from this device with this size, and a host launch has ended when it returns.
        unsafe { self.device.space.free(self.buffer, self.bytes as u64) };
    }
}
