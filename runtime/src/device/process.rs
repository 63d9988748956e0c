//! What the process can do to Einkorn and its drivers: fork, unload the library that holds them, and exit.

use crate::{Error, ErrorKind, Result};
use einkorn_abi::{Backend, DeviceKind};
use einkorn_host::forks;
use parking_lot::Mutex;
use std::ffi::c_int;
use std::fmt::Display;

/// The backends whose drivers have started, each with the number of forks before that.
static STARTED: Mutex<Vec<(&str, u32)>> = Mutex::new(Vec::new());

/// A child has none of a driver's threads, and may have its locks as they were held.
pub(crate) fn inherited(what: impl Display) -> Error {
    Error::new(
        ErrorKind::Unavailable,
        format_args!(
            "{what} was started before `fork`, and cannot be used in the child; fork before opening a space, start the \
             child with `exec`, or use `threads`"
        ),
    )
}

/// Lists a backend's devices, which starts its driver, unless an ancestor of this process has done so.
pub(crate) fn devices(backend: Backend) -> Result<Vec<einkorn_abi::Device>> {
    let name = backend.name();
    let started = STARTED.lock().iter().find(|(other, _)| *other == name).map(|&(_, forks)| forks);
    if started.is_some_and(|then| then != forks()) {
        return Err(inherited("its driver"));
    }
    let devices = backend.devices().map_err(Error::from_backend)?;
    if started.is_none() && devices.iter().any(|device| device.kind() != DeviceKind::Host) {
        STARTED.lock().push((name, forks()));
        skip_exit_handlers_in_children();
    }
    Ok(devices)
}

/// A driver's exit handlers wait for its threads, which a child lacks. A driver adds handlers at any time, so the one
/// that gets ahead of them is added at each fork.
fn skip_exit_handlers_in_children() {
    use std::sync::OnceLock;
    static FORKS_AT_START: OnceLock<u32> = OnceLock::new();
    extern "C" fn before_fork() {
        at_exit(|status| {
            if FORKS_AT_START.get() != Some(&forks()) {
                exit_at_once(status);
            }
        });
    }
    if FORKS_AT_START.set(forks()).is_ok() {
        before_each_fork(before_fork);
    }
}

/// For a hook that adds an exit handler. Only glibc tells that the status which it would have to pass on, so elsewhere this
/// does nothing.
pub(crate) fn before_each_fork(_hook: extern "C" fn()) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the hook does not unwind, and its library stays loaded.
    unsafe {
        libc::pthread_atfork(Some(_hook), None, None)
    };
}

/// Runs `handler` at exit with the exit status, or with 0 where the C library does not say it.
pub(crate) fn at_exit(handler: fn(c_int)) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        use std::ffi::c_void;
        unsafe extern "C" {
            fn on_exit(call: unsafe extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
        }
        unsafe extern "C" fn call(status: c_int, handler: *mut c_void) {
            // SAFETY: the argument is the handler below.
            unsafe { std::mem::transmute::<*mut c_void, fn(c_int)>(handler)(status & 0xff) }
        }
        // SAFETY: `call` gets the argument that it expects, and its library stays loaded.
        unsafe { on_exit(call, handler as *mut c_void) };
    }
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    {
        static HANDLERS: Mutex<Vec<fn(c_int)>> = Mutex::new(Vec::new());
        extern "C" fn call() {
            let handler = HANDLERS.lock().pop();
            handler.into_iter().for_each(|handler| handler(0));
        }
        HANDLERS.lock().push(handler);
        // SAFETY: `call` does not unwind.
        unsafe { libc::atexit(call) };
    }
}

/// The only way for an exit handler to change the status, or to keep the other handlers from running.
pub(crate) fn exit_at_once(status: c_int) -> ! {
    // SAFETY: a null stream means all of them, and the process is ending.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(status)
    }
}

/// Keeps `dlclose` from unloading the library that holds this code. Plugins, workers and exit handlers all point into
/// it, and none of them ever ends.
pub(crate) fn stay_loaded() {
    #[cfg(unix)]
    {
        let mut library = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
        // SAFETY: `dladdr` fills `library` when it succeeds, and with these flags `dlopen` loads nothing.
        unsafe {
            if libc::dladdr(stay_loaded as *const _, library.as_mut_ptr()) != 0
                && libc::dlopen(
                    library.assume_init().dli_fname,
                    libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE,
                )
                .is_null()
            {
                // The code is in the program itself. The message would be taken for that of the next failure.
                libc::dlerror();
            }
        }
    }
}
