//! The process's output streams, written without the locks of `std`.
//!
//! The thread that launches a kernel may hold those locks, and a worker that needed them would wait for ever.

use parking_lot::Mutex;
use std::io::{self, ErrorKind, Write};

/// Where a print goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Out,
    Error,
}

impl Stream {
    /// Prints never interleave. A closed stream is no reason to stop a run, so that is not an error.
    pub(crate) fn write(self, text: &str) -> Result<(), String> {
        static TURNS: [Mutex<()>; 2] = [const { Mutex::new(()) }; 2];
        let _turn = TURNS[self as usize].lock();
        let name = if self == Self::Out { "output" } else { "error" };
        match self.write_directly(text.as_bytes()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe && error.raw_os_error() != Some(libc::EBADF) => {
                Err(format!("standard {name} cannot be written: {error}"))
            }
            _ => Ok(()),
        }
    }

    #[cfg(unix)]
    fn write_directly(self, bytes: &[u8]) -> io::Result<()> {
        use std::os::fd::FromRawFd;
        let descriptor = if self == Self::Out { libc::STDOUT_FILENO } else { libc::STDERR_FILENO };
        // SAFETY: any code may write to the standard descriptors, and this file is never closed.
        std::mem::ManuallyDrop::new(unsafe { std::fs::File::from_raw_fd(descriptor) }).write_all(bytes)
    }

    #[cfg(windows)]
    fn write_directly(self, bytes: &[u8]) -> io::Result<()> {
        use std::os::windows::io::{AsRawHandle, FromRawHandle};
        let handle = if self == Self::Out { io::stdout().as_raw_handle() } else { io::stderr().as_raw_handle() };
        // SAFETY: any code may write to the standard handles, and this file is never closed.
        std::mem::ManuallyDrop::new(unsafe { std::fs::File::from_raw_handle(handle) }).write_all(bytes)
    }
}

/// Writes the unfinished line that the program has printed, so that a kernel's text comes after it. A failure is left
/// for the print that follows to meet.
pub(crate) fn flush_program_output() {
    _ = io::stdout().flush();
}

pub(crate) fn warn(message: impl std::fmt::Display) {
    _ = Stream::Error.write(&format!("einkorn: {message}\n"));
}

/// For a process's last thread, as one that was ended in mid-print never gives up its turn.
#[cfg(windows)]
pub(crate) fn warn_alone(message: impl std::fmt::Display) {
    _ = Stream::Error.write_directly(format!("einkorn: {message}\n").as_bytes());
}
