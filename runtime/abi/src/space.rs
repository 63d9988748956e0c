//! The traits that a backend implements.

use crate::{AddressSpace, Buffer, Capabilities, Device, Fact, Failure, Fault, HostTask, KernelId, Launch, Region};
use crate::{Events, Graphs, PinnedMemory, Result, Route, Shape};
use einkorn_ir::{AtomicOp, Scalar};
use std::ffi::c_void;

/// From this many indices, a work-item for each strip of a reduction fills any device.
pub const STRIPPED_RANGE: u64 = 1 << 22;

/// A family of devices.
pub trait Plugin {
    /// The name that users ask for. It matches the plugin's file name.
    const NAME: &'static str;

    /// When several backends offer a GPU, the one with the highest priority is chosen.
    const PRIORITY: u32 = 0;

    /// Lists the devices, best first. Fails with the remedy if there is no driver.
    fn devices() -> Result<Vec<Device>>;

    /// Opens one of [`Self::devices`]. The runtime opens each at most once and never closes it.
    fn open(index: usize) -> Result<Box<dyn ExecutionSpace>>;
}

/// An open device: its memory, and one in-order queue of work.
///
/// The runtime has checked shapes, borrows and capabilities before it calls. Any thread may call at any time.
///
/// # Safety
///
/// Safe programs rely on an implementation to do what each method says, and to touch no other memory.
pub unsafe trait ExecutionSpace: Send + Sync {
    /// What the device can do. The runtime asks once.
    fn capabilities(&self) -> Capabilities;

    /// Describes the device, its driver and its compiler. The runtime adds what [`Self::capabilities`] holds.
    fn configuration(&self) -> Vec<Fact>;

    /// How an atomic operation is carried out.
    fn atomic_route(&self, op: AtomicOp, ty: Scalar, space: AddressSpace) -> Route;

    /// Allocates zeroed memory, which on the host is aligned to 64 bytes. The runtime never asks for 0 bytes; a backend may
    /// refuse that, but must stay safe.
    fn allocate(&self, bytes: u64) -> Result<Buffer>;

    /// Frees a buffer once the work already queued is done with it.
    ///
    /// # Safety
    ///
    /// `buffer` came from [`Self::allocate`] with `bytes`, and no later call names it.
    unsafe fn free(&self, buffer: Buffer, bytes: u64);

    /// Writes host bytes at a byte offset, after all earlier work, and is done with `from` when it returns.
    ///
    /// # Safety
    ///
    /// The bytes lie inside the live `buffer`, and `from` is readable for `len` bytes, which may include padding.
    unsafe fn upload(&self, buffer: Buffer, offset: u64, from: *const u8, len: u64) -> Result;

    /// Reads bytes from a byte offset, after all earlier work.
    ///
    /// # Safety
    ///
    /// The bytes lie inside the live `buffer`, and `to` is writable for `len` bytes.
    unsafe fn download(&self, buffer: Buffer, offset: u64, to: *mut u8, len: u64) -> Result;

    /// Queues a copy between any two layouts. With host memory it is done on return.
    ///
    /// # Safety
    ///
    /// Both regions lie inside live buffers. `to` overlaps neither itself nor `from`, and nothing else uses it.
    unsafe fn copy(&self, shape: &Shape, to: &Region, from: &Region) -> Result;

    /// Queues the setting of every element to the bytes of `element`. With host memory it is done on return.
    ///
    /// # Safety
    ///
    /// As for the destination of [`Self::copy`].
    unsafe fn fill(&self, shape: &Shape, to: &Region, element: &[u8]) -> Result;

    /// Takes an encoded [`Kernel`](einkorn_ir::Kernel), once for all its launches.
    fn prepare(&self, ir: &[u8]) -> Result<KernelId>;

    /// Runs each unit of a task once, and waits. Only backends with host memory are asked to.
    ///
    /// # Safety
    ///
    /// The task's kernel was prepared here, and its context stays valid during the call.
    unsafe fn run(&self, _task: &HostTask) -> Result {
        Err(Failure::unsupported("this backend does not run host code"))
    }

    /// Queues a kernel. Only backends without host memory are asked to.
    ///
    /// If `results` is not empty this waits and fills it, and the return value says whether [`Self::fence`] has
    /// faults to report. Otherwise it returns `false`.
    ///
    /// # Safety
    ///
    /// The arguments match the prepared kernel, and each view lies inside a live buffer.
    unsafe fn launch(&self, _launch: &Launch, _results: &mut [u64]) -> Result<bool> {
        Err(Failure::unsupported("this backend does not compile kernels"))
    }

    /// Waits for all queued work, and hands over the faults it left.
    fn fence(&self) -> Result<Vec<Fault>>;

    /// Optional: like [`Self::launch`], but the device skips the kernel if work that it depends on has faulted or was
    /// skipped. A skipped launch leaves no [`Fault`], and its results are ignored.
    ///
    /// If this fails as unsupported, the runtime fences to learn whether the kernel may run, and then launches it.
    ///
    /// # Safety
    ///
    /// As for [`Self::launch`].
    unsafe fn launch_dependent(
        &self,
        _dependency: &Dependency,
        _launch: &Launch,
        _results: &mut [u64],
    ) -> Result<bool> {
        Err(Failure::unsupported("this backend cannot skip a launch"))
    }

    /// Optional: the same for [`Self::copy`].
    ///
    /// # Safety
    ///
    /// As for [`Self::copy`].
    unsafe fn copy_dependent(&self, _dependency: &Dependency, _shape: &Shape, _to: &Region, _from: &Region) -> Result {
        Err(Failure::unsupported("this backend cannot skip a copy"))
    }

    /// Optional: like [`Self::prepare`], for a kernel whose every launch gives the bits that the host would, but for a NaN's.
    /// Only backends without host memory are asked to, and they refuse a kernel for which they cannot promise that.
    ///
    /// Float operations are correctly rounded and keep subnormals, and the inexact functions are Einkorn's. Values are joined in the
    /// tree of the manual. Its leaves are strips in a `Reduce` over a range of [`STRIPPED_RANGE`] indices or more, and in no other.
    fn prepare_reproducible(&self, _ir: &[u8]) -> Result<KernelId> {
        Err(Failure::unsupported("this backend has no reproducible launches; choose another"))
    }

    /// Frees a kernel that the program has dropped, as Python's programs do. By default it is kept.
    ///
    /// # Safety
    ///
    /// This queue prepared the kernel, which is not used again. Its launches may still be running.
    unsafe fn release_kernel(&self, _kernel: KernelId) {}

    /// Optional: opens another in-order queue on the same device, whose work may overlap this one's.
    ///
    /// The two share buffers, and nothing else: each prepares its own kernels and reports its own faults. The runtime
    /// fences one, or has the other follow its event, before their uses of a buffer could conflict. It frees a buffer where it allocated it.
    fn open_queue(&self) -> Result<Option<Box<dyn ExecutionSpace>>> {
        Ok(None)
    }

    /// Optional: the driver's own handles, for work shared with other libraries.
    fn native_handles(&self) -> Option<&dyn NativeHandles> {
        None
    }

    /// Optional: without these, the runtime waits on the host to order two queues.
    fn events(&self) -> Option<&dyn Events> {
        None
    }

    /// Optional: without this, a pinned view is an ordinary one on the host.
    fn pinned_memory(&self) -> Option<&dyn PinnedMemory> {
        None
    }

    /// Optional: without these, a graph makes its launches anew each time.
    fn graphs(&self) -> Option<&dyn Graphs> {
        None
    }
}

/// The most tickets on which one launch or copy depends.
pub const MAX_DEPENDENCIES: usize = 8;

/// Ties a launch or a copy to the earlier work that writes its views, and that may yet fault or be skipped.
#[derive(Clone, Copy, Debug)]
pub struct Dependency<'a> {
    /// Names this work for what depends on it in turn. It is below [`FAULT_TICKETS`](crate::FAULT_TICKETS), and is also
    /// the [`ticket`](Launch::ticket) of a launch that can fault.
    pub ticket: u32,
    /// The tickets of that earlier work, from 1 to [`MAX_DEPENDENCIES`] of them.
    pub on: &'a [u32],
}

/// The handles by which a device's driver knows queues and memory, such as CUDA's streams and device pointers.
///
/// # Safety
///
/// As for [`ExecutionSpace`].
pub unsafe trait NativeHandles: Send + Sync {
    /// The space's queue, on which all work that the space has accepted is already placed.
    fn queue(&self) -> Result<*mut c_void>;

    /// Like [`ExecutionSpace::open_queue`], on a queue of the user's.
    ///
    /// # Safety
    ///
    /// The handle is of a queue on this device that is never destroyed.
    unsafe fn adopt_queue(&self, queue: *mut c_void) -> Result<Box<dyn ExecutionSpace>>;

    /// The address of a buffer's first byte on the device.
    ///
    /// # Safety
    ///
    /// The buffer is live.
    unsafe fn address(&self, buffer: Buffer) -> Result<u64>;

    /// Makes a buffer of more than 0 bytes of the user's device memory.
    ///
    /// # Safety
    ///
    /// The memory stays valid until [`Self::release_memory`].
    unsafe fn adopt_memory(&self, address: u64, bytes: u64) -> Result<Buffer>;

    /// Ends a buffer, and leaves its memory to the user.
    ///
    /// # Safety
    ///
    /// The buffer came from [`Self::adopt_memory`], no queued work uses it, and no later call names it.
    unsafe fn release_memory(&self, buffer: Buffer) -> Result;
}
