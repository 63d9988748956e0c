//! The allocation that views share.

mod budget;

pub(crate) use budget::Claim;

use crate::device::{self, Device, Marks, Usage, Use};
use crate::profile::{self, Place};
use crate::strictness::Strictness;
use crate::{Error, ErrorKind, Result};
use einkorn_abi::{Buffer, DeviceKind, PinnedMemory};
use std::fmt;
use std::sync::{Arc, LazyLock};

/// What provides an allocation's memory.
#[derive(Clone, Copy)]
pub(crate) enum Backing {
    Device(&'static Device),
    /// Each team of a launch gets its own.
    Scratch {
        large: bool,
        is_labelled: bool,
    },
}

/// Some memory with its label. One view owns it, and its subviews point to it.
pub(crate) struct Allocation {
    pub label: Arc<str>,
    pub backing: Backing,
    pub buffer: Buffer,
    ownership: Ownership,
    pub marks: Marks,
    /// That of the handle through which its view was made.
    pub strictness: Strictness,
}

/// Whose memory an allocation has.
#[derive(Default)]
enum Ownership {
    /// Its own. It has this many bytes, above 0.
    Owned { bytes: u64, _on_host: Option<Claim> },
    /// Its own, at this address on the host.
    Pinned { address: usize, _on_host: Claim },
    /// The user's, who frees it once the device has finished with it.
    Adopted,
    /// Another allocation's, for which this is a second label.
    Relabelled,
    /// The user's on the host, or there is none.
    #[default]
    Borrowed,
}

impl Allocation {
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
        device::run_deferred();
        let refused = |error: Error| error.during(format_args!("{bytes} bytes on {device}"));
        let is_on_host = device.capabilities.host_memory || device.kind == DeviceKind::Emulated;
        let _on_host = is_on_host.then(|| Claim::new(bytes)).transpose().map_err(refused)?;
        let (buffer, marks) = device.new_buffer(|space| space.allocate(bytes)).map_err(refused)?;
        profile::allocated(Place { device, label, buffer }, bytes);
        Ok(Self::new(device, label, buffer, marks, Ownership::Owned { bytes, _on_host }))
    }

    /// More than 0 bytes, and their address on the host.
    pub fn pinned(device: &'static Device, pinning: &dyn PinnedMemory, label: &str, bytes: u64) -> Result<(Self, u64)> {
        let (_on_host, mut address) = (Claim::new(bytes)?, 0);
        let (buffer, marks) = device.new_buffer(|_| {
            let (buffer, host) = pinning.allocate_pinned(bytes)?;
            address = host.expose_provenance();
            Ok(buffer)
        })?;
        Ok((Self::new(device, label, buffer, marks, Ownership::Pinned { address, _on_host }), address as u64))
    }

    /// Memory of the user's: on the host any address, and on a device one that its backend can adopt.
    ///
    /// # Safety
    ///
    /// The bytes stay valid until the allocation is dropped, or if it never is, until the work queued on them is done.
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
        let strictness = Strictness::default();
        Self { label: label.into(), backing: Backing::Device(device), buffer, ownership, marks, strictness }
    }

    /// The same memory under another label. It must not be used once this is dropped.
    pub fn relabelled(&self, label: Arc<str>) -> Self {
        Self { label, ownership: Ownership::Relabelled, marks: self.marks.clone(), ..*self }
    }

    pub fn with_strictness(mut self, strictness: Strictness) -> Self {
        self.strictness = strictness;
        self
    }

    /// What all scratch without a label shares.
    pub fn unlabelled_scratch(large: bool) -> &'static Self {
        static BOTH: LazyLock<[Allocation; 2]> =
            LazyLock::new(|| [false, true].map(|large| Allocation::scratch(large, None)));
        &BOTH[usize::from(large)]
    }

    pub fn scratch(large: bool, label: Option<&str>) -> Self {
        Self {
            label: label.unwrap_or(if large { "large scratch" } else { "scratch" }).into(),
            backing: Backing::Scratch { large, is_labelled: label.is_some() },
            buffer: Buffer::default(),
            ownership: Ownership::Borrowed,
            marks: Marks::default(),
            strictness: Strictness::default(),
        }
    }

    pub fn usage(&self, kind: Use) -> Usage<'_> {
        Usage { label: &self.label, marks: &self.marks, kind }
    }

    /// Fails unless `device` can reach the memory.
    pub fn check_reach(&self, device: &Device) -> Result<()> {
        match self.device()? {
            owner if owner.shares_memory(device) => Ok(()),
            owner => Err(Error::invalid(format_args!(
                "view `{}` is in the memory of {owner}, not {device}; copy it with `to_space`",
                self.label
            ))),
        }
    }

    pub fn device(&self) -> Result<&'static Device> {
        match self.backing {
            Backing::Device(device) => Ok(device),
            Backing::Scratch { .. } => {
                Err(Error::invalid(format_args!("{self} has elements only inside a team's kernel")))
            }
        }
    }
}

/// What an error calls its views.
impl fmt::Display for Allocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.backing {
            Backing::Device(_) => write!(f, "view `{}`", self.label),
            Backing::Scratch { is_labelled: true, .. } => write!(f, "scratch `{}`", self.label),
            Backing::Scratch { .. } => f.write_str("scratch"),
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let Backing::Device(device) = self.backing else { return };
        if matches!(self.ownership, Ownership::Relabelled) {
            return;
        }
        self.marks.release_known_faults();
        let ownership = std::mem::take(&mut self.ownership);
        if !matches!(ownership, Ownership::Borrowed) {
            let (label, buffer, marks) = (self.label.clone(), self.buffer, self.marks.clone());
            // SAFETY: these are the allocation's, and every view of it has ended.
            device::outside_a_launch(move || unsafe { release(device, &label, buffer, &marks, ownership) });
        }
    }
}

/// # Safety
///
/// The arguments are the parts of an allocation that is gone.
unsafe fn release(device: &'static Device, label: &str, buffer: Buffer, marks: &Marks, ownership: Ownership) {
    let released = device.unheard(|| match ownership {
        Ownership::Borrowed | Ownership::Relabelled => Ok(()),
        Ownership::Owned { bytes, .. } => {
            profile::freeing(Place { device, label, buffer }, bytes);
            // SAFETY: the buffer came from this queue with this size, and every view of it has ended.
            unsafe { device.free(buffer, bytes, marks) }
        }
        Ownership::Pinned { address, .. } => Device::await_users(marks, None).and_then(|()| {
            // SAFETY: this queue pinned the buffer at that address, and every view and use of it has ended.
            let free = |pinning: &dyn PinnedMemory| unsafe { pinning.free_pinned(buffer, address as *mut u8) };
            device.ask(|space| space.pinned_memory().map_or(Ok(()), free))
        }),
        Ownership::Adopted => Device::await_users(marks, None).and_then(|()| {
            // SAFETY: this queue adopted the buffer, and every view and use of it has ended.
            unsafe { device.native_handles()?.release_memory(buffer) }.map_err(Error::from_backend)
        }),
    });
    if let Err(error) = released {
        tracing::warn!(%error, view = label, "a buffer was not freed");
    }
}
