//! CUDA graphs, each a chain of kernels. They are built node by node, as a stream's capture would bind other threads too.

use crate::module::{Module, with_packed};
use cudarc::driver::result::DriverError;
use cudarc::driver::sys::{self, CUdeviceptr, CUgraph, CUgraphExec};
use einkorn_gpu::Arguments;
use std::ptr::null_mut;

type Launches<'a> = &'a [(&'a Module, Arguments<'a, CUdeviceptr>)];

/// Updates the spare graph if the new one has its shape, which is much quicker than making another.
///
/// # Safety
///
/// The modules' context is current, and the spare graph is not used again.
pub unsafe fn build(launches: Launches, mut spare: Option<CUgraphExec>) -> Result<CUgraphExec, DriverError> {
    let (mut graph, mut new) = (null_mut(), null_mut());
    // SAFETY: each handle is used only between its making and its end, and the result of an update is plain data.
    unsafe {
        let built = sys::cuGraphCreate(&mut graph, 0).result().and_then(|()| {
            let built = add_chain(graph, launches).and_then(|()| {
                let updates = |&mut spare: &mut _| {
                    sys::cuGraphExecUpdate_v2(spare, graph, &mut std::mem::zeroed()).result().is_ok()
                };
                spare
                    .take_if(updates)
                    .map_or_else(|| sys::cuGraphInstantiateWithFlags(&mut new, graph, 0).result().map(|()| new), Ok)
            });
            sys::cuGraphDestroy(graph);
            built
        });
        spare.into_iter().for_each(|spare| _ = sys::cuGraphExecDestroy(spare));
        built
    }
}

/// # Safety
///
/// The graph is valid.
unsafe fn add_chain(graph: CUgraph, launches: Launches) -> Result<(), DriverError> {
    let (mut last, mut room) = (null_mut(), Vec::new());
    for (position, (module, arguments)) in launches.iter().enumerate() {
        let earlier = last;
        with_packed(arguments, &mut room, |extra| {
            let node = sys::CUDA_KERNEL_NODE_PARAMS {
                func: module.function,
                gridDimX: arguments.groups,
                gridDimY: 1,
                gridDimZ: 1,
                blockDimX: module.group_size,
                blockDimY: 1,
                blockDimZ: 1,
                sharedMemBytes: module.shared_bytes,
                kernelParams: null_mut(),
                extra,
                kern: null_mut(),
                ctx: null_mut(),
            };
            // SAFETY: the driver copies the arguments, and every node but the first has an earlier one.
            unsafe { sys::cuGraphAddKernelNode_v2(&mut last, graph, &earlier, position.min(1), &node) }.result()
        })?;
    }
    Ok(())
}
