//! Records a thread's work on one queue as a graph, and replays it.

use super::Device;
use super::ledger::Recording;
use super::marks::{Marks, Use};
use super::queue::Uses;
use super::thread::Thread;
use crate::Result;
use std::cell::Cell;

thread_local! {
    /// The queue on which this thread is recording, and whether it has since done something that no graph can repeat.
    static RECORDER: Cell<Option<(*const Device, bool)>> = const { Cell::new(None) };
}

/// Notes that this thread has called a queue, or with none that it has done something else beyond a graph.
#[inline]
pub(crate) fn note_work(queue: Option<&Device>) {
    if let Some((own, _)) = RECORDER.get().filter(|&(own, _)| queue.is_none_or(|queue| !std::ptr::eq(own, queue))) {
        RECORDER.set(Some((own, true)));
    }
}

/// Whether this thread's work is part of a recording. A replay could not be.
pub(crate) fn is_recording() -> bool {
    RECORDER.get().is_some()
}

/// A recording that this thread has begun. Dropping it ends it, and keeps nothing.
pub(crate) struct Recorder(Option<&'static Device>);

impl Device {
    /// None if the queue has no graphs, or another thread is recording on it.
    pub fn begin_recording(&'static self) -> Result<Option<Recorder>> {
        let Some(graphs) = self.space.graphs() else { return Ok(None) };
        let mut ledger = self.hold_ledger()?;
        if ledger.recording.is_some() {
            return Ok(None);
        }
        self.ask(|_| graphs.begin_graph())?;
        ledger.recording = Some(Recording { thread: Thread::current(), uses: Vec::new(), is_mixed: false });
        RECORDER.set(Some((self, false)));
        Ok(Some(Recorder(Some(self))))
    }

    /// Gives false if the graph must be recorded again.
    ///
    /// # Safety
    ///
    /// The graph is this queue's, and the caller borrows its views as `uses` says.
    pub unsafe fn replay<'a>(&'static self, graph: u64, uses: impl Uses<'a>) -> Result<bool> {
        // Its launches cannot be skipped, so it waits to learn of any fault in what they read.
        let _ledger = self.enter(uses, 0, false)?;
        // SAFETY: as the caller promises.
        self.ask(|space| space.graphs().map_or(Ok(false), |graphs| unsafe { graphs.replay(graph) }))
    }

    /// # Safety
    ///
    /// The graph is this queue's, and is not used again.
    pub unsafe fn free_graph(&'static self, graph: u64) {
        // SAFETY: as the caller promises.
        let free =
            move || self.ask(|space| space.graphs().map_or(Ok(()), |graphs| unsafe { graphs.free_graph(graph) }));
        super::outside_a_launch(move || _ = self.unheard(free));
    }
}

impl Recorder {
    /// Gives the graph, with what `accept` makes of its uses, if it can be replayed.
    ///
    /// # Safety
    ///
    /// `spare` is a graph of this queue's, and is not used again.
    pub unsafe fn end<T>(
        &mut self,
        spare: Option<u64>,
        accept: impl FnOnce(&[(Marks, Use)]) -> Option<T>,
    ) -> Result<Option<(u64, T)>> {
        let Some(device) = self.0.take() else { return Ok(None) };
        let is_alone = RECORDER.take().is_some_and(|(_, did_more)| !did_more);
        let mut ledger = device.hold_ledger()?;
        let recording = ledger.recording.take().filter(|recording| is_alone && !recording.is_mixed);
        let accepted = recording.and_then(|recording| accept(&recording.uses));
        // SAFETY: as the caller promises.
        let end = |graphs: &dyn einkorn_abi::Graphs| unsafe { graphs.end_graph(accepted.is_some(), spare) };
        Ok(device.ask(|space| space.graphs().map_or(Ok(None), end))?.zip(accepted))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        // SAFETY: there is no spare graph.
        if let Err(error) = unsafe { self.end(None, |_| None::<()>) } {
            tracing::error!(%error, "recorded launches were not queued");
        }
    }
}
