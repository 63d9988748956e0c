//! A loaded kernel, and its arguments as CUDA takes them.

use cudarc::driver::result;
use cudarc::driver::sys::{self, CUdeviceptr};
use einkorn_gpu::Arguments;
use std::ffi::c_void;
use std::ptr::null_mut;

pub struct Module {
    pub(crate) context: sys::CUcontext,
    pub(crate) module: sys::CUmodule,
    pub(crate) function: sys::CUfunction,
    pub(crate) group_size: u32,
    pub(crate) shared_bytes: u32,
}

// SAFETY: CUDA's handles work on any thread on which their context is current.
unsafe impl Send for Module {}
// SAFETY: as above, and nothing changes a module.
unsafe impl Sync for Module {}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the context is never released, and nothing runs the module once it is idle.
        _ = unsafe {
            result::ctx::set_current(self.context)
                .and_then(|()| result::ctx::synchronize())
                .and_then(|()| result::module::unload(self.module))
        };
    }
}

/// Gives `call` the list that CUDA names `extra`. Every parameter is made of 8-byte words, so the packed form has no padding.
pub fn with_packed<T>(
    arguments: &Arguments<CUdeviceptr>,
    room: &mut Vec<u64>,
    call: impl FnOnce(*mut *mut c_void) -> T,
) -> T {
    // The driver's names for the entries of the list: CU_LAUNCH_PARAM_BUFFER_POINTER and _BUFFER_SIZE.
    const POINTER: *mut c_void = std::ptr::without_provenance_mut(1);
    const SIZE: *mut c_void = std::ptr::without_provenance_mut(2);
    room.clear();
    room.extend(arguments.buffers.iter().map(|&&buffer| buffer).chain(arguments.params.iter().copied()));
    let mut size = size_of_val(&room[..]);
    call([POINTER, room.as_mut_ptr().cast(), SIZE, (&raw mut size).cast(), null_mut()].as_mut_ptr())
}
