//! Recordings of launches. A driver with graphs of its own gets each as one, and any other gets its launches in turn.

use crate::dispatch::Dispatch;
use crate::engine::Engine;
use crate::{Arguments, Driver};
use einkorn_abi::Result;

pub struct Graph<M> {
    dispatches: Vec<Dispatch<M>>,
    native: Option<u64>,
    /// How often the engine's working buffers had been replaced when the driver took their addresses.
    replacements: u64,
}

impl<D: Driver> Engine<D> {
    pub fn begin_graph(&mut self) -> Result {
        self.settle()?;
        self.recording = Some(Vec::new());
        Ok(())
    }

    pub fn end_graph(&mut self, keeps: bool, spare: Option<Graph<D::Module>>) -> Result<Option<Graph<D::Module>>> {
        let Some(dispatches) = self.recording.take_if(|dispatches| keeps && !dispatches.is_empty()) else {
            spare.into_iter().for_each(|spare| self.free_graph(spare));
            _ = self.interrupt();
            return self.lost_recording.take().map_or(Ok(None), Err);
        };
        let native = D::GRAPHS.map(|calls| {
            // SAFETY: each was valid when it was recorded, and freeing a buffer would have ended the recording.
            let bound =
                Vec::from_iter(dispatches.iter().map(|dispatch| unsafe { self.working.bound(&dispatch.bindings) }));
            let launches = Vec::from_iter(dispatches.iter().zip(&bound).map(|(dispatch, buffers)| {
                (&*dispatch.module, Arguments { groups: dispatch.groups, buffers, params: &dispatch.params })
            }));
            // SAFETY: as above. The new graph keeps the modules, and the spare one is not used again.
            unsafe { (calls.build)(&mut self.driver, &launches, spare.as_ref().and_then(|spare| spare.native)) }
        });
        // A driver that cannot build the graph can still run its launches.
        let native =
            native.and_then(|built| built.inspect_err(|failure| tracing::warn!(%failure, "no graph was built")).ok());
        let graph = Graph { dispatches, native, replacements: self.replacements };
        // SAFETY: as above.
        unsafe { self.replay(&graph) }.map(|_| Some(graph))
    }

    /// # Safety
    ///
    /// The buffers that the graph names are live.
    pub unsafe fn replay(&mut self, graph: &Graph<D::Module>) -> Result<bool> {
        self.settle()?;
        // SAFETY: as the caller promises, and the graph keeps its modules.
        unsafe {
            match D::GRAPHS.zip(graph.native) {
                Some(_) if graph.replacements != self.replacements => return Ok(false),
                Some((calls, native)) => (calls.launch)(&mut self.driver, native)?,
                None => {
                    graph.dispatches.iter().try_for_each(|dispatch| dispatch.run(&mut self.driver, &self.working))?
                }
            }
        }
        Ok(true)
    }

    pub fn free_graph(&mut self, graph: Graph<D::Module>) {
        if let Some((calls, native)) = D::GRAPHS.zip(graph.native) {
            // SAFETY: the driver built it, and this is its last use.
            unsafe { (calls.free)(&mut self.driver, native) };
        }
    }
}
