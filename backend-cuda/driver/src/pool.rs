//! Keeps some freed device memory mapped, so that a temporary view is cheap to allocate again.

use cudarc::driver::result::DriverError;
use cudarc::driver::sys::{self, CUdeviceptr};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::ptr::null_mut;

/// Freed memory up to this much is kept for reuse.
pub const SPARE_BYTES: u64 = 512 << 20;

/// The buffers that have not been freed.
#[derive(Default)]
struct InUse {
    sizes: HashMap<CUdeviceptr, u64>,
    bytes: u64,
}

/// A device's default pool. At each wait CUDA shrinks it to a threshold, which counts the buffers in use too. So the
/// threshold follows them, or a program with large views would keep nothing spare.
pub struct Pool {
    handle: sys::CUmemoryPool,
    in_use: Mutex<InUse>,
}

// SAFETY: the handle works on any thread, and a default pool is never destroyed.
unsafe impl Send for Pool {}
// SAFETY: as for `Send`.
unsafe impl Sync for Pool {}

impl Pool {
    /// # Safety
    ///
    /// The device came from the driver.
    pub unsafe fn of(device: sys::CUdevice) -> Result<Self, DriverError> {
        let mut handle = null_mut();
        // SAFETY: the device and the pointer are valid.
        unsafe { sys::cuDeviceGetDefaultMemPool(&mut handle, device) }.result()?;
        Ok(Self { handle, in_use: Mutex::default() })
    }

    pub fn note_allocated(&self, buffer: CUdeviceptr, bytes: u64) -> Result<(), DriverError> {
        self.update(|in_use| {
            in_use.sizes.insert(buffer, bytes);
            in_use.bytes += bytes;
        })
    }

    /// Call this first, as another queue may get the address as soon as it is freed.
    pub fn note_freeing(&self, buffer: CUdeviceptr) -> Result<(), DriverError> {
        self.update(|in_use| in_use.bytes -= in_use.sizes.remove(&buffer).unwrap_or(0))
    }

    fn update(&self, change: impl FnOnce(&mut InUse)) -> Result<(), DriverError> {
        let mut in_use = self.in_use.lock();
        change(&mut in_use);
        let (attribute, mut kept) =
            (sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, in_use.bytes + SPARE_BYTES);
        // SAFETY: the pool is valid, and this attribute is a `u64`.
        unsafe { sys::cuMemPoolSetAttribute(self.handle, attribute, (&raw mut kept).cast()) }.result()
    }
}
