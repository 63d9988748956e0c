//! NVIDIA's libraries, loaded at run time, and the stream that they work on.
//!
//! cudarc would fix one version of CUDA for the user's whole program, and it panics where a function is missing.

use einkorn::{Error, ErrorKind, Result, Space};
use libloading::Library;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

/// What every function of these libraries returns. 0 is success.
pub(crate) type Status = c_int;

const OLDEST_CUDA: c_int = 11;

struct Driver {
    /// The newest major version of CUDA that it can run.
    cuda: c_int,
    device: unsafe extern "system" fn(*mut c_int, c_int) -> Status,
    retain_context: unsafe extern "system" fn(*mut *mut c_void, c_int) -> Status,
    set_context: unsafe extern "system" fn(*mut c_void) -> Status,
    #[cfg(feature = "fft")]
    synchronize: unsafe extern "system" fn(*mut c_void) -> Status,
}

static DRIVER: LazyLock<Option<Driver>> = LazyLock::new(|| {
    let library = open(if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" })?;
    // SAFETY: each type is that of the function in `cuda.h`.
    unsafe {
        let get_version: unsafe extern "system" fn(*mut c_int) -> Status = function(library, "cuDriverGetVersion")?;
        let mut version = 0;
        (get_version(&mut version) == 0).then_some(Driver {
            cuda: version / 1000,
            device: function(library, "cuDeviceGet")?,
            retain_context: function(library, "cuDevicePrimaryCtxRetain")?,
            set_context: function(library, "cuCtxSetCurrent")?,
            #[cfg(feature = "fft")]
            synchronize: function(library, "cuStreamSynchronize")?,
        })
    }
});

fn open(file: &str) -> Option<&'static Library> {
    // SAFETY: NVIDIA's libraries are made to be loaded at any time, and this one is never unloaded.
    unsafe { Library::new(file) }.ok().map(|library| &*Box::leak(Box::new(library)))
}

/// The newest release of a library that the driver can run. `version_in` gives its version in a major version of CUDA.
pub(crate) fn library(name: &str, version_in: fn(c_int) -> c_int) -> Option<&'static Library> {
    (OLDEST_CUDA..=DRIVER.as_ref()?.cuda).rev().map(version_in).find_map(|version| {
        open(&if cfg!(windows) { format!("{name}64_{version}.dll") } else { format!("lib{name}.so.{version}") })
    })
}

/// # Safety
///
/// `F` is a pointer to a function of this one's signature.
pub(crate) unsafe fn function<F: Copy>(library: &'static Library, name: &str) -> Option<F> {
    // SAFETY: the caller vouches for the type, and the library outlives the pointer.
    unsafe { library.get::<F>(name) }.ok().map(|symbol| *symbol)
}

/// Whether work for this space may go to one of NVIDIA's libraries.
pub(crate) fn serves(space: &Space) -> bool {
    space.backend() == "cuda" && space.allows_foreign_code()
}

pub(crate) fn check(call: &str, status: Status) -> Result<()> {
    if status == 0 {
        return Ok(());
    }
    let message = format_args!("{call} failed with status {status}; on `space.portable()` Einkorn's own kernels run");
    Err(Error::new(ErrorKind::Device, message))
}

/// A space's stream, with the context that it belongs to. Neither is ever destroyed.
pub(crate) struct Stream {
    driver: &'static Driver,
    context: *mut c_void,
    pub handle: *mut c_void,
}

// SAFETY: CUDA's handles work on any thread on which their context is current, which `enter` sees to.
unsafe impl Send for Stream {}

impl Stream {
    pub fn of(space: &Space) -> Result<Self> {
        let handle = space.native_queue()?;
        let driver = DRIVER.as_ref().ok_or_else(|| Error::new(ErrorKind::Unavailable, "CUDA's driver is missing"))?;
        let (mut device, mut context) = (0, null_mut());
        // SAFETY: the space has initialised the driver, and the pointers are to locals.
        unsafe {
            check("cuDeviceGet", (driver.device)(&mut device, space.device_number() as c_int))?;
            check("cuDevicePrimaryCtxRetain", (driver.retain_context)(&mut context, device))?;
        }
        Ok(Self { driver, context, handle })
    }

    /// Makes the context current on this thread, as a library's every call needs.
    pub fn enter(&self) -> Result<()> {
        // SAFETY: the context is never released.
        check("cuCtxSetCurrent", unsafe { (self.driver.set_context)(self.context) })
    }

    /// Unlike a fence, this leaves kernels' faults for the program to hear of.
    #[cfg(feature = "fft")]
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the stream is never destroyed.
        self.enter().and_then(|()| check("cuStreamSynchronize", unsafe { (self.driver.synchronize)(self.handle) }))
    }
}
