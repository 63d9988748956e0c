//! Plain data about devices and their memory. Every layout here is frozen.

use abi_stable::StableAbi;
use abi_stable::std_types::RString;
use einkorn_ir::{MAX_RANK, Scalar};
use std::fmt::Display;

/// What sort of hardware a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, StableAbi)]
#[repr(u8)]
pub enum DeviceKind {
    /// A real GPU. Only these are preferred to the host automatically.
    Gpu,
    /// A CPU that runs the closures rustc compiled.
    Host,
    /// A GPU interface served by a CPU, or by hardware of unknown use. It is never chosen automatically.
    Emulated,
}

/// The fields of a device are frozen, so this is said in its name.
const INTEGRATED: &str = " (integrated)";

/// A device that a backend can open.
#[derive(Clone, Debug, StableAbi)]
#[repr(C)]
pub struct Device {
    name: RString,
    kind: DeviceKind,
}

impl Device {
    /// A device, with the name that `einkorn info` shows.
    pub fn new(name: impl Display, kind: DeviceKind) -> Self {
        Self { name: name.to_string().into(), kind }
    }

    /// Marks a GPU that is part of the processor. Where there are others, no MPI rank gets it.
    #[must_use]
    pub fn integrated(self) -> Self {
        Self::new(format_args!("{}{INTEGRATED}", self.name), self.kind)
    }

    /// Whether it has been [marked so](Self::integrated).
    pub fn is_integrated(&self) -> bool {
        self.name.ends_with(INTEGRATED)
    }

    /// The name that users see.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What sort of hardware it is.
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }
}

/// What an open device can do.
#[derive(Clone, Copy, Debug, StableAbi)]
#[repr(C)]
pub struct Capabilities {
    /// Whether buffers are host addresses and launches run a [`HostTask`](crate::HostTask) to its end.
    pub host_memory: bool,
    /// Whether bare extents should make the first index the fastest.
    pub prefers_left: bool,
    /// Whether kernels can compute with `f64`.
    pub has_f64: bool,
    /// Without 64-bit integers, `usize` has 32 bits inside kernels and cannot be an element.
    pub has_i64: bool,
    /// The most threads in a team.
    pub max_team_size: u32,
    /// The most vector lanes of a thread, from 1 to `max_team_size`.
    pub max_lanes: u32,
    /// On-chip scratch that a team can always have.
    pub scratch_bytes: u64,
    /// Scratch backed by device memory that a team can ask for.
    /// The launch that looks for a kernel's races may have 4 MiB more.
    pub large_scratch_bytes: u64,
    /// The size of the largest buffer.
    pub max_allocation_bytes: u64,
}

impl Capabilities {
    /// Whether kernels can compute with `ty`.
    pub fn supports(&self, ty: Scalar) -> bool {
        match ty {
            Scalar::F64 => self.has_f64,
            Scalar::I64 | Scalar::U64 => self.has_i64,
            _ => true,
        }
    }
}

/// One line of a device's configuration.
#[derive(Clone, Debug, StableAbi)]
#[repr(C)]
pub struct Fact {
    key: RString,
    value: RString,
    verbose: bool,
}

impl Fact {
    /// A fact that is always shown.
    pub fn brief(key: impl Display, value: impl Display) -> Self {
        Self { key: key.to_string().into(), value: value.to_string().into(), verbose: false }
    }

    /// A fact that is shown on request.
    pub fn verbose(key: impl Display, value: impl Display) -> Self {
        Self { verbose: true, ..Self::brief(key, value) }
    }

    /// A brief fact that is an amount of memory.
    pub fn bytes(key: impl Display, bytes: u64) -> Self {
        let exponent = (bytes.max(1).ilog2() / 10).min(4);
        let amount = (bytes as f64 * 10.0 / (1_u64 << (10 * exponent)) as f64).floor() / 10.0;
        Self::brief(key, format_args!("{amount} {}", ["bytes", "KiB", "MiB", "GiB", "TiB"][exponent as usize]))
    }

    /// What the fact is about, such as `device`.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The text that follows the key.
    pub fn value(&self) -> &str {
        &self.value
    }

    /// Whether it is shown only on request.
    pub fn is_verbose(&self) -> bool {
        self.verbose
    }
}

/// An allocation, as the backend that made it names it. With host memory it is the address of the first byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, StableAbi)]
#[repr(transparent)]
pub struct Buffer(pub u64);

/// A prepared kernel, as its backend names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, StableAbi)]
#[repr(transparent)]
pub struct KernelId(pub u64);

/// The elements that a copy or a fill covers. No extent is 0, and unused extents are 1.
#[derive(Clone, Copy, Debug, StableAbi)]
#[repr(C)]
pub struct Shape {
    /// The bytes of one element.
    pub element_size: u64,
    /// Ordered from the destination's fastest dimension to its slowest.
    pub extents: [u64; MAX_RANK],
}

impl Shape {
    /// The number of dimensions in use, at least 1.
    pub fn rank(&self) -> usize {
        self.extents.iter().rposition(|&extent| extent > 1).map_or(1, |last| last + 1)
    }

    /// The number of elements.
    pub fn len(&self) -> u64 {
        self.extents.iter().product()
    }

    /// Whether there are no elements, which is never so for a shape from the runtime.
    pub fn is_empty(&self) -> bool {
        self.extents.contains(&0)
    }

    /// Whether the elements of `region` form one run of bytes.
    pub fn is_run(&self, region: &Region) -> bool {
        self.rank() == 1 && (self.extents[0] == 1 || region.strides[0] == 1)
    }
}

/// Where the elements of a [`Shape`] lie in a buffer, counted in elements.
#[derive(Clone, Copy, Debug, StableAbi)]
#[repr(C)]
pub struct Region {
    /// The buffer that holds them.
    pub buffer: Buffer,
    /// The position of the first element.
    pub offset: u64,
    /// The distance between neighbours in each dimension of the shape.
    pub strides: [u64; MAX_RANK],
}
