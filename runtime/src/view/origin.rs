//! The allocation that views share.

use crate::space::{Device, WriteMark};
use crate::{Error, ErrorKind, Result};
use einkorn_abi::Buffer;
use std::sync::{Arc, LazyLock};

/// Where an origin's memory is.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    Device(&'static Device),
    /// Each team of a launch gets its own.
    Scratch {
        large: bool,
    },
}

/// An allocation with its label. One view owns it, and its subviews point to it.
pub(crate) struct Origin {
    pub label: Arc<str>,
    pub home: Home,
    pub buffer: Buffer,
    bytes: u64,
    pub written: WriteMark,
}

impl Origin {
    pub fn allocate(device: &'static Device, label: &str, bytes: u64) -> Result<Self> {
        let limit = device.capabilities.max_allocation_bytes;
        let buffer = match bytes {
            0 => Buffer::default(),
            _ if bytes > limit => {
                let message =
                    format_args!("{bytes} bytes are more than the {limit} that one allocation on {device} can have");
                return Err(Error::new(ErrorKind::OutOfMemory, message));
            }
            _ => {
                let refused = |failure| Error::from_backend(failure).during(format_args!("{bytes} bytes on {device}"));
                device.space.allocate(bytes).map_err(refused)?
            }
        };
        Ok(Self { label: label.into(), home: Home::Device(device), buffer, bytes, written: WriteMark::default() })
    }

    pub fn scratch(large: bool) -> &'static Self {
        static ORIGINS: LazyLock<[Origin; 2]> = LazyLock::new(|| {
            [(false, "scratch"), (true, "large scratch")].map(|(large, label)| Origin {
                label: label.into(),
                home: Home::Scratch { large },
                buffer: Buffer::default(),
                bytes: 0,
                written: WriteMark::default(),
            })
        });
        &ORIGINS[usize::from(large)]
    }

    pub fn device(&self) -> Result<&'static Device> {
        match self.home {
            Home::Device(device) => Ok(device),
            Home::Scratch { .. } => Err(Error::invalid("scratch has elements only inside a team's kernel")),
        }
    }
}

impl Drop for Origin {
    fn drop(&mut self) {
        if let (Home::Device(device), 1..) = (self.home, self.bytes) {
            // SAFETY: the buffer came from this device with this size, and every view of it has ended.
            unsafe { device.space.free(self.buffer, self.bytes) };
        }
    }
}
