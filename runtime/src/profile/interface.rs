//! The C interface of Kokkos Tools, and the loading of a library that has it.

use crate::{Error, ErrorKind, Result};
use libloading::Library;
use std::error::Error as _;
use std::ffi::{OsStr, c_char, c_int, c_void};

/// The version of the interface, which is a date.
pub(super) const VERSION: u64 = 20240906;

/// The name of a memory space, ended by a zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct SpaceHandle([u8; 64]);

impl SpaceHandle {
    pub fn named(name: &str) -> Self {
        let mut bytes = [0; 64];
        // Tools put it in the names of files.
        let plain = name.bytes().map(|byte| if byte.is_ascii_alphanumeric() { byte } else { b'-' });
        bytes[..63].iter_mut().zip(plain).for_each(|(to, byte)| *to = byte);
        Self(bytes)
    }
}

#[repr(C)]
pub(super) struct Settings {
    /// A C `bool`.
    pub requires_global_fencing: u8,
    pub reserved: [u8; 255],
}

/// What a tool may call.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Actions {
    pub fence: extern "C" fn(device: u32),
    pub reserved: [usize; 31],
}

type Text = *const c_char;
pub(super) type Begin = unsafe extern "C" fn(label: Text, device: u32, handle: *mut u64);
pub(super) type End = unsafe extern "C" fn(handle: u64);
pub(super) type Data = unsafe extern "C" fn(SpaceHandle, label: Text, address: *const c_void, bytes: u64);

macro_rules! callbacks {
    ($($(#[$doc:meta])* $name:ident: $ty:ty,)*) => {
        /// A tool exports those that it wants, each with `kokkosp_` before its name.
        pub(super) struct Callbacks {
            $($(#[$doc])* pub $name: Option<$ty>,)*
        }

        impl Callbacks {
            /// None if the library has none of them.
            ///
            /// # Safety
            ///
            /// Symbols of these names have these types.
            unsafe fn find(library: &'static Library) -> Option<Self> {
                // SAFETY: the caller vouches for the types, and the library is never unloaded.
                let found = unsafe {
                    Self { $($name: library.get(concat!("kokkosp_", stringify!($name))).ok().map(|symbol| *symbol),)* }
                };
                ($(found.$name.is_some())||*).then_some(found)
            }
        }
    };
}

callbacks! {
    init_library: unsafe extern "C" fn(position: c_int, version: u64, device_count: u32, devices: *mut c_void),
    finalize_library: unsafe extern "C" fn(),
    parse_args: unsafe extern "C" fn(count: c_int, arguments: *mut *mut c_char),
    request_tool_settings: unsafe extern "C" fn(count: u32, *mut Settings),
    /// Kokkos declares the actions by value, and its own tools take a pointer. So they are passed both ways: on x86-64
    /// the value goes on the stack, where the first kind looks, and other ABIs pass so large a value by pointer.
    provide_tool_programming_interface: unsafe extern "C" fn(count: u32, *mut Actions, Actions),
    begin_parallel_for: Begin,
    end_parallel_for: End,
    begin_parallel_reduce: Begin,
    end_parallel_reduce: End,
    begin_parallel_scan: Begin,
    end_parallel_scan: End,
    begin_fence: Begin,
    end_fence: End,
    push_profile_region: unsafe extern "C" fn(name: Text),
    pop_profile_region: unsafe extern "C" fn(),
    allocate_data: Data,
    deallocate_data: Data,
    /// The destination, then the source.
    begin_deep_copy: unsafe extern "C" fn(SpaceHandle, Text, *const c_void, SpaceHandle, Text, *const c_void, bytes: u64),
    end_deep_copy: unsafe extern "C" fn(),
}

impl Callbacks {
    /// # Safety
    ///
    /// The library is trusted to be a correct tool.
    pub unsafe fn load(name: &OsStr) -> Result<Self> {
        // As Kokkos does, so that a missing symbol is an error now, and a chained tool sees the ones before it.
        #[cfg(unix)]
        // SAFETY: the caller trusts the library.
        let library = unsafe {
            use libloading::os::unix::{self, RTLD_GLOBAL, RTLD_NOW};
            unix::Library::open(Some(name), RTLD_NOW | RTLD_GLOBAL).map(Library::from)
        };
        #[cfg(not(unix))]
        // SAFETY: the caller trusts the library.
        let library = unsafe { Library::new(name) };
        let library = library.map_err(|error| Error::new(ErrorKind::Unavailable, error.source().unwrap_or(&error)))?;
        // SAFETY: a tool's symbols have the types of the interface.
        unsafe { Self::find(Box::leak(Box::new(library))) }
            .ok_or_else(|| Error::invalid("it is a library, but exports no `kokkosp_` function that Einkorn calls"))
    }
}
