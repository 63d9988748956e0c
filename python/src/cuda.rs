//! The one call of CUDA's driver that sharing memory with other libraries needs.

use einkorn::{Error, ErrorKind, Result, Space};
use libloading::Library;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

const DRIVER: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

type Handle = *mut c_void;

/// Waits for every stream of the space's device. A library that holds a view's memory may use any, and tells nobody.
pub fn await_all_streams(space: &Space) -> Result<()> {
    let (stream, mut context) = (space.native_queue()?, null_mut());
    // SAFETY: the backend has loaded this library, and these are the signatures in `cuda.h`. The stream is alive, and the
    // thread gets back the context that it had.
    let mut wait = || unsafe {
        let driver = Library::new(DRIVER)?;
        let context_of = driver.get::<unsafe extern "C" fn(Handle, *mut Handle) -> c_int>("cuStreamGetCtx")?;
        let push = driver.get::<unsafe extern "C" fn(Handle) -> c_int>("cuCtxPushCurrent_v2")?;
        let synchronize = driver.get::<unsafe extern "C" fn() -> c_int>("cuCtxSynchronize")?;
        let pop = driver.get::<unsafe extern "C" fn(*mut Handle) -> c_int>("cuCtxPopCurrent_v2")?;
        Ok::<_, libloading::Error>(
            match Some(context_of(stream, &mut context)).filter(|&status| status != 0).unwrap_or_else(|| push(context))
            {
                0 => synchronize().max(pop(&mut context)),
                status => status,
            },
        )
    };
    let failed = |cause: String| Error::new(ErrorKind::Device, format_args!("cannot wait for CUDA's streams: {cause}"));
    match wait().map_err(|error| failed(error.to_string()))? {
        0 => Ok(()),
        status => Err(failed(format!("the driver gave error {status}"))),
    }
}
