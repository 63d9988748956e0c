//! Execution spaces, and the backends that provide them.

mod configuration;
mod discovery;
mod exit;
mod instance;
mod placement;
mod registry;
mod search;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod unreliable;

pub(crate) use crate::strictness::Strictness;
pub use configuration::{AtomicKind, AtomicRoute, Configuration, Limits};
pub use discovery::{BackendReport, DeviceKind, DeviceReport, Discovery, RejectedFile, discover, print_configuration};
pub use exit::print_unreported_errors;
pub(crate) use registry::staging_device;

use crate::device::Device;
use crate::profile::{self, Activity};
use crate::{Error, Result};
use einkorn_abi::settings;
use placement::Placement;
use std::fmt;
use std::path::Path;

/// An open device: its memory, and a queue on which launches run in order.
///
/// A space is a cheap handle that any thread can use. Two openings of one device are the same space, and `serial` and
/// `threads` share their views. A device stays open until the program ends.
///
/// ```
/// let space = einkorn::Space::open("serial")?;
/// assert!(space.limits().host_memory);
/// assert!(einkorn::Space::open("quantum").is_err());
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone)]
pub struct Space {
    pub(crate) device: &'static Device,
    pub(crate) strictness: Strictness,
}

impl Space {
    fn on(device: &'static Device) -> Self {
        Self { device, strictness: Strictness::Ordinary }
    }

    /// Opens the backend that `EINKORN_BACKEND` names, else the best real GPU, else `threads`. Among a backend's devices
    /// it chooses as [`Self::open`] does.
    pub fn auto() -> Result<Self> {
        let placement = Placement::from_environment()?;
        match settings::BACKEND.get() {
            Some(name) => Self::open(&name.to_string()).map_err(|error| error.during(name.setting)),
            None => registry::best_gpu(placement)?.map_or_else(|| Self::open("threads"), |device| Ok(Self::on(device))),
        }
    }

    /// Opens a backend (`"cuda"`), or one of its devices by number (`"opencl:1"`). It never falls back to another.
    /// The name may be in any case.
    ///
    /// Without a number the device is that of `EINKORN_DEVICE_ID`. Failing that, the MPI ranks of a node take the GPUs in
    /// turn, and any other process takes the best device.
    pub fn open(name: &str) -> Result<Self> {
        let Some((backend, number)) = name.trim().split_once(':') else {
            let entry = registry::find(name.trim())?;
            return Ok(Self::on(entry.open(entry.place(Placement::from_environment()?)?)?));
        };
        let index = number.trim().parse().map_err(|_| {
            Error::invalid(format_args!("`{name}` is not a backend with a device number, such as `cuda` or `opencl:1`"))
        })?;
        Ok(Self::on(registry::find(backend.trim())?.open(index)?))
    }

    /// Opens a device, by its number, of the plugin in a file of any name.
    ///
    /// # Safety
    ///
    /// The file is loaded as a library, so it must be trusted to be a correct backend.
    pub unsafe fn open_plugin(path: impl AsRef<Path>, number: usize) -> Result<Self> {
        // SAFETY: the caller trusts the file.
        Ok(Self::on(unsafe { registry::load(path.as_ref()) }?.open(number.try_into().unwrap_or(u32::MAX))?))
    }

    /// Opens the first device of a backend that is part of this program. It serves Einkorn's own tools, and each call
    /// opens the device anew.
    #[doc(hidden)]
    pub fn open_linked<P: einkorn_abi::Plugin>() -> Result<Self> {
        registry::Entry::leak(einkorn_abi::Backend::linked::<P>(), None).open(0).map(Self::on)
    }

    /// A handle to the same space whose launches trade exact floats for speed.
    ///
    /// A device may then fuse multiplies with adds, reorder float operations, approximate `f32` division and square
    /// roots, and flush subnormals, so results can differ between backends. The host computes as it always does.
    /// A [reproducible](Self::reproducible) or [portable](Self::portable) space stays as it is, so a library cannot undo its
    /// caller's choice by chance.
    #[must_use]
    pub fn with_fast_math(&self) -> Self {
        if self.strictness > Strictness::Ordinary {
            return self.clone();
        }
        Self { strictness: Strictness::FastMath, ..*self }
    }

    /// A handle to the same space whose launches give the same bits on every backend, apart from those of a NaN.
    ///
    /// Neither the number of threads, a team's hints nor a view's layout can show in a result. A launch for which that
    /// cannot be promised is refused, as one is that adds floats atomically, or that computes with floats on `wgpu`.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let sum = |space: Space| space.reproducible().parallel_reduce("sum", 0..9999, Sum, kernel!(|i| (i as f32).sin()));
    /// assert_eq!(sum(Space::open("serial")?)?, sum(Space::open("threads")?)?);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    #[must_use]
    pub fn reproducible(&self) -> Self {
        Self { strictness: Strictness::Reproducible, ..*self }
    }

    /// Whether this handle is [reproducible](Self::reproducible).
    pub fn is_reproducible(&self) -> bool {
        self.strictness == Strictness::Reproducible
    }

    /// A handle to the same space on which libraries run their own kernels, and never a vendor's library or a tuned crate.
    /// Its floats are exact. A [reproducible](Self::reproducible) space is portable already.
    #[must_use]
    pub fn portable(&self) -> Self {
        Self { strictness: self.strictness.max(Strictness::Portable), ..*self }
    }

    /// Whether a library may hand this space's work to code that is no kernel, such as cuBLAS. It may not on a
    /// [portable](Self::portable) space, or while this thread records a [`Graph`](crate::Graph), which holds only kernels.
    pub fn allows_foreign_code(&self) -> bool {
        self.strictness < Strictness::Portable && !crate::device::is_recording()
    }

    /// A handle to the same space that is not [reproducible](Self::reproducible) or [portable](Self::portable), and has no
    /// [fast maths](Self::with_fast_math).
    #[must_use]
    pub fn ordinary(&self) -> Self {
        Self::on(self.device)
    }

    /// The backend's name, such as `"cuda"`.
    pub fn backend(&self) -> &'static str {
        self.device.backend
    }

    /// The device's number within its backend, which on `cuda` is its ordinal.
    pub fn device_number(&self) -> usize {
        self.device.index as usize
    }

    /// Waits for all work on this space. Returns the faults that no call has returned yet, whichever thread launched
    /// them, and those of this thread's kernels that only other threads have seen.
    pub fn fence(&self) -> Result<()> {
        let _span = tracing::debug_span!("fence", backend = self.backend()).entered();
        profile::watch(|| Activity::Fence(self.device), || self.device.fence())
    }
}

impl fmt::Debug for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Space({})", self.device)
    }
}
