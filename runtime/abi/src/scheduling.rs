//! The optional traits with which a backend lets work overlap, or takes much of it at once.

use crate::{Buffer, Result};

/// Orders the queues of a device without a wait on the host.
///
/// # Safety
///
/// As for [`ExecutionSpace`](crate::ExecutionSpace).
pub unsafe trait Events: Send + Sync {
    /// Gives an event that comes when all the work that this queue has accepted is done.
    fn signal(&self) -> Result<u64>;

    /// Makes this queue's later work wait for an event, and uses the event up.
    ///
    /// # Safety
    ///
    /// The event came from a queue of the same device, and has not been used.
    unsafe fn follow(&self, event: u64) -> Result;
}

/// Host memory that the device can copy to and from while the host does something else.
///
/// # Safety
///
/// As for [`ExecutionSpace`](crate::ExecutionSpace).
pub unsafe trait PinnedMemory: Send + Sync {
    /// Allocates more than 0 zeroed bytes. It gives a buffer, which copies take like any other, and the bytes' address on the
    /// host, which is aligned to 64. The host may use them while no queued work does.
    fn allocate_pinned(&self, bytes: u64) -> Result<(Buffer, *mut u8)>;

    /// # Safety
    ///
    /// The two came from [`Self::allocate_pinned`], no queued work uses the buffer, and no later call names it.
    unsafe fn free_pinned(&self, buffer: Buffer, host: *mut u8) -> Result;
}

/// Runs a recorded series of launches, copies and fills again.
///
/// # Safety
///
/// As for [`ExecutionSpace`](crate::ExecutionSpace).
pub unsafe trait Graphs: Send + Sync {
    /// Starts a recording. The queue behaves as ever, but may hold work back until the recording ends or is waited for.
    fn begin_graph(&self) -> Result;

    /// Ends the recording, and queues what it has held back. With `keeps` it gives the graph, unless there was a call
    /// that cannot be replayed, such as a wait, an upload or a launch that can fault.
    ///
    /// # Safety
    ///
    /// `spare` is a graph of this queue's that no later call names. The backend may update it to be the new one.
    unsafe fn end_graph(&self, keeps: bool, spare: Option<u64>) -> Result<Option<u64>>;

    /// Queues a graph's work. If it gives false it has queued nothing, and the graph must be recorded again.
    ///
    /// # Safety
    ///
    /// The graph is this queue's, and each of the recorded calls could be made now.
    unsafe fn replay(&self, graph: u64) -> Result<bool>;

    /// Frees a graph, which may still be running.
    ///
    /// # Safety
    ///
    /// The graph is this queue's, and no later call names it.
    unsafe fn free_graph(&self, graph: u64) -> Result;
}
