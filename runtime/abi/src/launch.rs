//! The arguments of a launch, and the faults it can leave. Every layout here is frozen.

use crate::{Buffer, KernelId};
use abi_stable::StableAbi;
use abi_stable::std_types::{RSlice, RStr};
use einkorn_ir::{MAX_FAULT_VALUES, MAX_RANK};
use std::ffi::c_void;

/// The number of fault tickets. The runtime fences before it uses one again.
pub const FAULT_TICKETS: u32 = 1024;

/// A `&[T]` with a stable layout.
#[derive(Clone, Copy, StableAbi)]
#[repr(transparent)]
pub struct Slice<'a, T>(RSlice<'a, T>);

impl<'a, T> From<&'a [T]> for Slice<'a, T> {
    fn from(slice: &'a [T]) -> Self {
        Self(slice.into())
    }
}

impl<T> std::ops::Deref for Slice<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_slice()
    }
}

/// A `&str` with a stable layout.
#[derive(Clone, Copy, StableAbi)]
#[repr(transparent)]
pub struct Text<'a>(RStr<'a>);

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self(text.into())
    }
}

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.as_str()
    }
}

/// Where a captured view lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, StableAbi)]
#[repr(u8)]
pub enum Memory {
    /// In a buffer, from its offset on. An empty view has no buffer.
    Global,
    /// On the chip, once for each team.
    Scratch,
    /// In device memory, once for each team.
    LargeScratch,
}

/// A captured view. Numbers count elements, and unused dimensions have extent 1.
#[derive(Clone, Copy, Debug, StableAbi)]
#[repr(C)]
pub struct ViewArg {
    pub memory: Memory,
    /// Whether the runtime has proved that no index into this view is out of bounds in this launch.
    pub in_bounds: bool,
    pub buffer: Buffer,
    /// For scratch, a number that only tells it from other scratch.
    pub offset: u64,
    /// The distance from the first element to one past the last, or 0 if there is none.
    pub span: u64,
    pub extents: [u64; MAX_RANK],
    pub strides: [u64; MAX_RANK],
}

/// One dimension of a launch's range.
#[derive(Clone, Copy, Debug, Default, StableAbi)]
#[repr(C)]
pub struct Dimension {
    /// Which coordinate of the index this is.
    pub axis: u32,
    /// The first value, as the bits of the index's type.
    pub start: u64,
    pub len: u64,
}

/// One run of a prepared kernel, on a backend without host memory.
#[derive(Clone, Copy, StableAbi)]
#[repr(C)]
pub struct Launch<'a> {
    pub kernel: KernelId,
    /// The user's text, which may hold any character.
    pub label: Text<'a>,
    /// From the dimension that should vary fastest to the slowest. None is empty.
    pub range: Slice<'a, Dimension>,
    pub params: Slice<'a, u64>,
    pub views: Slice<'a, ViewArg>,
    /// Hints, where 0 leaves the choice to the backend.
    pub team_size: u32,
    pub lanes: u32,
    /// Whether float operations may be fused and approximated.
    pub fast_math: bool,
    /// Names this launch in a [`Fault`]. It is below [`FAULT_TICKETS`] unless the launch cannot fault.
    pub ticket: u32,
}

/// The first fault of one launch.
#[derive(Clone, Copy, Debug, StableAbi)]
#[repr(C)]
pub struct Fault {
    pub ticket: u32,
    pub site: u32,
    pub values: [u64; MAX_FAULT_VALUES],
}

/// A launch's native code, cut into units that may run in any grouping, on any thread.
#[derive(Clone, Copy, StableAbi)]
#[repr(C)]
pub struct HostTask {
    pub kernel: KernelId,
    pub units: u64,
    /// The indices that the units cover together, as a measure of their work.
    pub items: u64,
    pub context: *const c_void,
    /// Runs the units `first..end`. Returns `false` after a fault, when the other units need not run.
    pub run: unsafe extern "C" fn(context: *const c_void, first: u64, end: u64) -> bool,
}
