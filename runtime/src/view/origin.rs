//! The allocation that views share.

use super::budget::Claim;
use crate::profile::{self, Place};
use crate::space::{self, Device, Marks};
use crate::{Error, ErrorKind, Result};
use einkorn_abi::{Buffer, DeviceKind};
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
    ownership: Ownership,
    pub marks: Marks,
}

/// Whose memory an origin has.
#[derive(Default)]
enum Ownership {
    /// Its own. It has this many bytes, above 0.
    Owned { bytes: u64, _on_host: Option<Claim> },
    /// The user's, who frees it once the device has finished with it.
    Adopted,
    /// The user's on the host, or there is none.
    #[default]
    Borrowed,
}

impl Origin {
    pub fn allocate(device: &'static Device, label: &str, bytes: u64) -> Result<Self> {
        let limit = device.capabilities.max_allocation_bytes;
        if bytes == 0 {
            return Self::borrowed(device, label, Buffer::default());
        }
        if bytes > limit {
            let message =
                format_args!("{bytes} bytes are more than the {limit} that one allocation on {device} can have");
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        device.check_usable()?;
        space::run_deferred();
        let refused = |error: Error| error.during(format_args!("{bytes} bytes on {device}"));
        let is_on_host = device.capabilities.host_memory || device.kind == DeviceKind::Emulated;
        let _on_host = is_on_host.then(|| Claim::new(bytes)).transpose().map_err(refused)?;
        let (buffer, marks) = device.new_buffer(|space| space.allocate(bytes)).map_err(refused)?;
        profile::allocated(Place { device, label, buffer }, bytes);
        Ok(Self::new(device, label, buffer, marks, Ownership::Owned { bytes, _on_host }))
    }

    /// Memory of the user's: on the host any address, and on a device one that its backend can adopt.
    ///
    /// # Safety
    ///
    /// The bytes stay valid until the origin is dropped, or if it never is, until the work queued on them is done.
    pub unsafe fn unmanaged(device: &'static Device, label: &str, address: u64, bytes: u64) -> Result<Self> {
        if device.capabilities.host_memory || bytes == 0 {
            return Self::borrowed(device, label, Buffer(if bytes == 0 { 0 } else { address }));
        }
        let handles = device.native_handles()?;
        // SAFETY: the contracts are the same.
        let (buffer, marks) = device.new_buffer(|_| unsafe { handles.adopt_memory(address, bytes) })?;
        Ok(Self::new(device, label, buffer, marks, Ownership::Adopted))
    }

    fn borrowed(device: &'static Device, label: &str, buffer: Buffer) -> Result<Self> {
        let (buffer, marks) = device.new_buffer(|_| Ok(buffer))?;
        Ok(Self::new(device, label, buffer, marks, Ownership::Borrowed))
    }

    fn new(device: &'static Device, label: &str, buffer: Buffer, marks: Marks, ownership: Ownership) -> Self {
        Self { label: label.into(), home: Home::Device(device), buffer, ownership, marks }
    }

    pub fn scratch(large: bool) -> &'static Self {
        static ORIGINS: LazyLock<[Origin; 2]> = LazyLock::new(|| {
            [(false, "scratch"), (true, "large scratch")].map(|(large, label)| Origin {
                label: label.into(),
                home: Home::Scratch { large },
                buffer: Buffer::default(),
                ownership: Ownership::Borrowed,
                marks: Marks::default(),
            })
        });
        &ORIGINS[usize::from(large)]
    }

    /// Fails unless `device` can reach the memory.
    pub fn check_reach(&self, device: &Device) -> Result<()> {
        match self.device()? {
            home if home.shares_memory(device) => Ok(()),
            home => Err(Error::invalid(format_args!(
                "view `{}` is in the memory of {home}, not {device}; copy it with `to_space`",
                self.label
            ))),
        }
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
        let Home::Device(device) = self.home else { return };
        self.marks.release_known_faults();
        let ownership = std::mem::take(&mut self.ownership);
        if !matches!(ownership, Ownership::Borrowed) {
            let (label, buffer, marks) = (self.label.clone(), self.buffer, self.marks.clone());
            // SAFETY: these are the origin's, and every view of it has ended.
            space::outside_a_launch(move || unsafe { release(device, &label, buffer, &marks, ownership) });
        }
    }
}

/// # Safety
///
/// The arguments are the parts of an origin that is gone.
unsafe fn release(device: &'static Device, label: &str, buffer: Buffer, marks: &Marks, ownership: Ownership) {
    let released = device.unheard(|| match ownership {
        Ownership::Borrowed => Ok(()),
        Ownership::Owned { bytes, .. } => {
            profile::freeing(Place { device, label, buffer }, bytes);
            // SAFETY: the buffer came from this queue with this size, and every view of it has ended.
            unsafe { device.free(buffer, bytes, marks) }
        }
        Ownership::Adopted => Device::await_users(marks, None).and_then(|()| {
            // SAFETY: this queue adopted the buffer, and every view and use of it has ended.
            unsafe { device.native_handles()?.release_memory(buffer) }.map_err(Error::from_backend)
        }),
    });
    if let Err(error) = released {
        tracing::warn!(%error, view = label, "a buffer was not freed");
    }
}
