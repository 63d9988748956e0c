//! What a GPU backend has to supply.

use crate::code::Program;
use einkorn_abi::{AtomicTable, Fact, Result};
use einkorn_ir::Scalar;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// A byte of a transfer. It may be an element's padding, which can be copied but not looked at.
pub type Byte = MaybeUninit<u8>;

/// The properties of a device that the lowering depends on.
#[derive(Clone, Debug)]
pub struct Target {
    pub has_f64: bool,
    pub has_i64: bool,
    /// Whether a buffer is bound at most once in a launch, as an array of one type of at least 32 bits, and transfers
    /// move whole 32-bit words. Such a driver has one queue.
    pub typed_memory: bool,
    /// The most neighbouring work-items that vote and exchange values together, which is 32 or 64. It also bounds a team's lanes.
    pub warp_size: u32,
    /// Whether groups run as warps of exactly that size, with masked shuffles and barriers, and fences that span the device.
    pub warps: bool,
    /// Whether work-items can vote and exchange values at all. With warps they can.
    pub shuffles: bool,
    /// Whether the device's own `exp`, `sin` and the like are good enough. If not, kernels get Einkorn's.
    pub has_maths: bool,
    /// The float types in which an operation may not be correctly rounded, or may flush a subnormal.
    pub inexact_floats: &'static [Scalar],
    pub compute_units: u32,
    pub max_group_size: u32,
    /// The most groups in one launch.
    pub max_groups: u32,
    /// The most on-chip bytes of one group.
    pub shared_bytes: u32,
    /// The most buffers in one launch.
    pub max_buffers: u32,
    /// The most bytes of arguments in one launch, where each parameter word and each buffer counts 8.
    pub max_argument_bytes: u32,
    /// The most bytes of local arrays in a work-item's private memory. A GPU sets them aside for every work-item that it can run at once.
    pub max_array_bytes: u32,
    pub max_allocation_bytes: u64,
    /// The most bytes of freed buffers to keep for reuse. It is 0 if the driver keeps some itself.
    pub spare_bytes: u64,
    /// Only 32- and 64-bit entries can be native, and for floats only `Add`, `Sub`, and those that move bits.
    pub atomics: AtomicTable,
}

impl Target {
    /// The type that has a bit for each lane of a warp.
    pub fn mask_type(&self) -> Scalar {
        if self.warp_size > 32 { Scalar::U64 } else { Scalar::U32 }
    }
}

/// Host memory that kernels and copies reach directly.
pub struct Pinned<B> {
    pub buffer: B,
    /// The same bytes as the host sees them, aligned to 64.
    pub host: NonNull<u8>,
}

/// The parts of [`PinnedMemory`](einkorn_abi::PinnedMemory) that only a driver knows. Dropping the buffer frees nothing.
pub struct PinningCalls<D: Driver> {
    pub allocate: fn(&mut D, u64) -> Result<Pinned<D::Buffer>>,
    pub free: unsafe fn(&mut D, *mut u8) -> Result,
}

/// As in [`Events`](einkorn_abi::Events).
pub struct EventCalls<D> {
    pub signal: fn(&mut D) -> Result<u64>,
    pub follow: unsafe fn(&mut D, u64) -> Result,
}

/// A driver's own graphs, each a chain of launches.
#[expect(clippy::type_complexity)]
pub struct GraphCalls<D: Driver> {
    /// Takes over a spare graph, if it is given one. The modules outlive the new graph.
    pub build: unsafe fn(&mut D, &[(&D::Module, Arguments<D::Buffer>)], Option<u64>) -> Result<u64>,
    pub launch: unsafe fn(&mut D, u64) -> Result,
    pub free: unsafe fn(&mut D, u64),
}

/// The arguments of one launch.
pub struct Arguments<'a, B> {
    pub groups: u32,
    /// One for each buffer of the program, in its order.
    pub buffers: &'a [&'a B],
    /// One for each parameter word of the program.
    pub params: &'a [u64],
}

/// The parts of [`NativeHandles`](einkorn_abi::NativeHandles) that only a driver knows.
pub struct Handles<D: Driver> {
    pub queue: fn(&D) -> *mut c_void,
    pub adopt_queue: unsafe fn(&D, *mut c_void) -> Result<D>,
    pub address: fn(&D::Buffer) -> u64,
    /// Takes an address and a size. Dropping the buffer frees nothing.
    pub adopt_memory: unsafe fn(&D, u64, u64) -> Result<D::Buffer>,
}

/// One device with one in-order queue. Calls come from any thread, one at a time.
///
/// # Safety
///
/// An implementation runs exactly the program it is given, in the order of the calls, on the buffers it is given.
/// A `read` that succeeds has set every byte, and one that fails has set each or left it alone.
pub unsafe trait Driver: Sized + Send + 'static {
    type Buffer: Send + Sync;
    type Module: Send + Sync;

    /// How the name of a file of this driver's source ends.
    const SOURCE_EXTENSION: &'static str;

    /// Where other libraries can share queues and memory with this driver.
    const HANDLES: Option<Handles<Self>> = None;
    const PINNING: Option<PinningCalls<Self>> = None;
    const EVENTS: Option<EventCalls<Self>> = None;
    const GRAPHS: Option<GraphCalls<Self>> = None;

    fn target(&self) -> Target;

    /// A driver for another queue of the device, if it has any. Each can use the other's buffers.
    fn open_queue(&self) -> Result<Option<Self>> {
        Ok(None)
    }

    /// The device's name and memory, and the versions of its driver and compiler.
    fn configuration(&self) -> Vec<Fact>;

    /// Allocates a multiple of 8 bytes, above 0, which may hold anything.
    fn allocate(&mut self, bytes: u64) -> Result<Self::Buffer>;

    /// Queues the zeroing of a buffer's first bytes, a multiple of 8.
    fn zero(&mut self, buffer: &Self::Buffer, bytes: u64) -> Result;

    /// Frees a buffer once the queued work is done with it.
    fn free(&mut self, buffer: Self::Buffer);

    /// Host memory with which `read` and `write` are quickest, if there is such a thing. It is never freed.
    fn staging_area(&mut self, bytes: usize) -> Option<NonNull<Byte>> {
        Some((Self::PINNING?.allocate)(self, bytes as u64).ok()?.host.cast())
    }

    /// Writes after all earlier work. `bytes` may be reused on return.
    fn write(&mut self, buffer: &Self::Buffer, offset: u64, bytes: &[Byte]) -> Result;

    /// Reads after all earlier work, and waits.
    fn read(&mut self, buffer: &Self::Buffer, offset: u64, bytes: &mut [Byte]) -> Result;

    /// Reads words that no padding was ever written to.
    ///
    /// # Safety
    ///
    /// The buffer is not a view's.
    unsafe fn read_words(&mut self, buffer: &Self::Buffer, words: &mut [u32]) -> Result {
        // SAFETY: the bytes are those of `words`, and all that `read` puts there are initialised.
        self.read(buffer, 0, unsafe { std::slice::from_raw_parts_mut(words.as_mut_ptr().cast(), size_of_val(words)) })
    }

    /// Queues a copy between two different buffers, each given with a byte offset.
    fn copy(&mut self, to: (&Self::Buffer, u64), from: (&Self::Buffer, u64), bytes: u64) -> Result;

    /// The program's source text.
    fn print(&self, program: &Program) -> String;

    /// Compiles what [`Self::print`] gave.
    fn compile(&mut self, program: &Program, source: &str) -> Result<Self::Module>;

    /// The largest group that the module can run, where that is less than the device's.
    fn group_limit(&self, _module: &Self::Module) -> u32 {
        u32::MAX
    }

    /// Queues a launch of at least one group, without waiting. The module may be dropped while it is in flight.
    ///
    /// # Safety
    ///
    /// With these arguments the program touches only memory inside its buffers.
    unsafe fn launch(&mut self, module: &Self::Module, arguments: &Arguments<Self::Buffer>) -> Result;

    /// Whether all queued work is done. Only a driver with pinned memory is asked.
    fn is_idle(&mut self) -> Result<bool> {
        self.finish().map(|()| true)
    }

    /// Waits for all queued work.
    fn finish(&mut self) -> Result;
}
