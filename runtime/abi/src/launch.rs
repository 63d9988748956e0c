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
    /// Where the elements live.
    pub memory: Memory,
    /// Whether the runtime has proved that no index into this view is out of bounds in this launch.
    pub in_bounds: bool,
    /// The buffer of a view in [`Memory::Global`] whose span is not 0.
    pub buffer: Buffer,
    /// The position of the first element in the buffer. For scratch, a number that only tells it from other scratch.
    pub offset: u64,
    /// The distance from the first element to one past the last, or 0 if there is none.
    pub span: u64,
    /// The number of indices in each dimension.
    pub extents: [u64; MAX_RANK],
    /// The distance between neighbours in each dimension.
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
    /// The number of values, which go up by 1.
    pub len: u64,
}

/// One run of a prepared kernel, on a backend without host memory.
#[derive(Clone, Copy, StableAbi)]
#[repr(C)]
pub struct Launch<'a> {
    /// What [`prepare`](crate::ExecutionSpace::prepare) returned.
    pub kernel: KernelId,
    /// The user's text, which may hold any character.
    pub label: Text<'a>,
    /// From the dimension that should vary fastest to the slowest. None is empty.
    pub range: Slice<'a, Dimension>,
    /// The bits of each of the kernel's [`params`](einkorn_ir::Kernel::params), zero-extended.
    pub params: Slice<'a, u64>,
    /// One for each of the kernel's [`views`](einkorn_ir::Kernel::views).
    pub views: Slice<'a, ViewArg>,
    /// A hint for the threads in a team, where 0 leaves the choice to the backend.
    pub team_size: u32,
    /// The same for the vector lanes of a thread.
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
    /// The launch's [`ticket`](Launch::ticket).
    pub ticket: u32,
    /// The number of the [`Site`](einkorn_ir::Site) of the statement that faulted.
    pub site: u32,
    /// The bits of that statement's indices or values, zero-extended. The rest are ignored.
    pub values: [u64; MAX_FAULT_VALUES],
}

/// A launch's native code, cut into units that may run in any grouping, on any thread.
#[derive(Clone, Copy, StableAbi)]
#[repr(C)]
pub struct HostTask {
    /// What [`prepare`](crate::ExecutionSpace::prepare) returned.
    pub kernel: KernelId,
    /// The number of units, which count from 0.
    pub units: u64,
    /// The indices that the units cover together, as a measure of their work.
    pub items: u64,
    /// The first argument of `run`.
    pub context: *const c_void,
    /// Runs the units `first..end`. Returns `false` after a fault, when the other units need not run.
    pub run: unsafe extern "C" fn(context: *const c_void, first: u64, end: u64) -> bool,
}
