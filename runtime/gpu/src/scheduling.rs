//! A space's events, pinned memory and graphs.

use crate::graphs::Graph;
use crate::space::GpuSpace;
use crate::{Driver, buffer};
use einkorn_abi::{Buffer, Events, Graphs, PinnedMemory, Result};

const OFFERED: &str = "a space offers only what its driver has";

// SAFETY: the driver's events keep the order, and nothing is held back behind one.
unsafe impl<D: Driver> Events for GpuSpace<D> {
    fn signal(&self) -> Result<u64> {
        (D::EVENTS.expect(OFFERED).signal)(&mut self.settled()?.driver)
    }

    unsafe fn follow(&self, event: u64) -> Result {
        // SAFETY: the contracts are the same.
        unsafe { (D::EVENTS.expect(OFFERED).follow)(&mut self.unrecorded()?.driver, event) }
    }
}

// SAFETY: the driver's pinned buffers are like its others.
unsafe impl<D: Driver> PinnedMemory for GpuSpace<D> {
    fn allocate_pinned(&self, bytes: u64) -> Result<(Buffer, *mut u8)> {
        let pinned = (D::PINNING.expect(OFFERED).allocate)(&mut self.unrecorded()?.driver, bytes.next_multiple_of(8))?;
        Ok((buffer::name(pinned.buffer), pinned.host.as_ptr()))
    }

    unsafe fn free_pinned(&self, buffer: Buffer, host: *mut u8) -> Result {
        // SAFETY: the contracts are the same.
        unsafe {
            drop(buffer::take::<D::Buffer>(buffer));
            (D::PINNING.expect(OFFERED).free)(&mut self.unrecorded()?.driver, host)
        }
    }
}

/// # Safety
///
/// The number came from `end_graph` with this driver, and is never used again.
unsafe fn take<D: Driver>(graph: u64) -> Graph<D::Module> {
    // SAFETY: it is the address of a box.
    *unsafe { Box::from_raw(graph as *mut _) }
}

// SAFETY: a graph's number is the address of its box. Every call that a recording cannot hold interrupts it first.
unsafe impl<D: Driver> Graphs for GpuSpace<D> {
    fn begin_graph(&self) -> Result {
        self.engine.lock().begin_graph()
    }

    unsafe fn end_graph(&self, keeps: bool, spare: Option<u64>) -> Result<Option<u64>> {
        // SAFETY: the contracts are the same.
        let graph = self.engine.lock().end_graph(keeps, spare.map(|spare| unsafe { take::<D>(spare) }))?;
        Ok(graph.map(|graph| Box::into_raw(Box::new(graph)) as u64))
    }

    unsafe fn replay(&self, graph: u64) -> Result<bool> {
        // SAFETY: the graph is alive, and so are its buffers.
        unsafe { self.engine.lock().replay(&*(graph as *const _)) }
    }

    unsafe fn free_graph(&self, graph: u64) -> Result {
        // SAFETY: the contracts are the same.
        self.engine.lock().free_graph(unsafe { take::<D>(graph) });
        Ok(())
    }
}
