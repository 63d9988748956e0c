//! What the runtime tells a profiler.

use crate::device::Device;
use einkorn_abi::Buffer;
use einkorn_ir::Pattern;

/// Some memory: an allocation, or one end of a copy.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub device: &'static Device,
    pub label: &'a str,
    pub buffer: Buffer,
}

/// Something that takes time.
pub(crate) enum Activity<'a> {
    Kernel {
        device: &'static Device,
        label: &'a str,
        pattern: &'a Pattern,
    },
    /// A fill has no source.
    Copy {
        to: Place<'a>,
        from: Option<Place<'a>>,
        bytes: u64,
    },
    Fence(&'static Device),
    Region(&'a str),
}

impl Activity<'_> {
    /// The queues that it may put work on.
    pub(super) fn devices(&self) -> impl Iterator<Item = &'static Device> + Clone + use<> {
        let devices = match *self {
            Self::Kernel { device, .. } | Self::Fence(device) => [Some(device), None],
            Self::Copy { to, from, .. } => [Some(to.device), from.map(|from| from.device)],
            Self::Region(_) => [None, None],
        };
        devices.into_iter().flatten()
    }
}
