//! The runtime's side of the tables. Each unsafe call has the contract of the method that makes it.

#![allow(unsafe_op_in_unsafe_fn)]

use crate::extensions::{DEPENDENCIES, DependenciesTable, HandlesTable, NATIVE_HANDLES, QUEUES, QueuesTable};
use crate::extensions::{EVENTS, EventsTable, GRAPHS, GraphsTable, PINNED_MEMORY, PinnedTable};
use crate::extensions::{RELEASE, REPRODUCIBLE, ReleaseTable, ReproducibleTable};
use crate::tables::SpaceObject;
use crate::{AddressSpace, Buffer, Capabilities, Fact, Failure, Fault, HostTask, KernelId, Launch};
use crate::{Dependency, Events, ExecutionSpace, Graphs, NativeHandles, PinnedMemory, Region, Result, Route, Shape};
use abi_stable::std_types::RResult;
use einkorn_ir::{AtomicOp, Scalar};
use std::ffi::c_void;

pub(crate) struct Imported {
    object: SpaceObject,
    capabilities: Capabilities,
}

impl Imported {
    pub fn space(object: SpaceObject) -> Result<Box<dyn ExecutionSpace>> {
        Ok(Box::new(Self { capabilities: object.capabilities().into_result()?, object }))
    }
}

// SAFETY: every call goes to an implementation of this trait in the plugin.
unsafe impl ExecutionSpace for Imported {
    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    fn configuration(&self) -> Vec<Fact> {
        self.object.configuration().into_result().map_or_else(|failure| vec![Fact::brief("error", failure)], Vec::from)
    }

    fn atomic_route(&self, op: AtomicOp, ty: Scalar, space: AddressSpace) -> Route {
        self.object.atomic_route(op as u8, ty as u8, space).unwrap_or_else(Route::unsupported)
    }

    fn allocate(&self, bytes: u64) -> Result<Buffer> {
        self.object.allocate(bytes).into()
    }

    unsafe fn free(&self, buffer: Buffer, bytes: u64) {
        if let RResult::RErr(failure) = self.object.free(buffer, bytes) {
            tracing::error!(%failure, "a buffer was not freed");
        }
    }

    unsafe fn upload(&self, buffer: Buffer, offset: u64, from: *const u8, len: u64) -> Result {
        self.object.upload(buffer, offset, from, len).into()
    }

    unsafe fn download(&self, buffer: Buffer, offset: u64, to: *mut u8, len: u64) -> Result {
        self.object.download(buffer, offset, to, len).into()
    }

    unsafe fn copy(&self, shape: &Shape, to: &Region, from: &Region) -> Result {
        self.object.copy(shape, to, from).into()
    }

    unsafe fn fill(&self, shape: &Shape, to: &Region, element: &[u8]) -> Result {
        self.object.fill(shape, to, element.into()).into()
    }

    fn prepare(&self, ir: &[u8]) -> Result<KernelId> {
        self.object.prepare(ir.into()).into()
    }

    unsafe fn run(&self, task: &HostTask) -> Result {
        self.object.run(task).into()
    }

    unsafe fn launch(&self, launch: &Launch, results: &mut [u64]) -> Result<bool> {
        self.object.launch(launch, results.into()).into()
    }

    fn fence(&self) -> Result<Vec<Fault>> {
        self.object.fence().map(Vec::from).into()
    }

    unsafe fn launch_dependent(&self, dependency: &Dependency, launch: &Launch, results: &mut [u64]) -> Result<bool> {
        (self.dependencies_table()?.launch)(
            &self.object,
            dependency.ticket,
            dependency.on.into(),
            launch,
            results.into(),
        )
        .into()
    }

    unsafe fn copy_dependent(&self, dependency: &Dependency, shape: &Shape, to: &Region, from: &Region) -> Result {
        (self.dependencies_table()?.copy)(&self.object, dependency.ticket, dependency.on.into(), shape, to, from).into()
    }

    fn open_queue(&self) -> Result<Option<Box<dyn ExecutionSpace>>> {
        self.further_queue()
    }

    fn prepare_reproducible(&self, ir: &[u8]) -> Result<KernelId> {
        // SAFETY: the type is that of the name, and the table gets the object that gave it.
        let prepared = unsafe {
            self.table::<ReproducibleTable>(REPRODUCIBLE).map(|table| (table.prepare)(&self.object, ir.into()))
        };
        prepared.map_or_else(
            || Err(Failure::unsupported("its plugin has no reproducible launches; upgrade it")),
            Into::into,
        )
    }

    unsafe fn release_kernel(&self, kernel: KernelId) {
        // SAFETY: the type is that of the name, the table gets the object that gave it, and the contracts are the same.
        unsafe { self.table::<ReleaseTable>(RELEASE).map(|table| (table.release_kernel)(&self.object, kernel)) };
    }

    fn native_handles(&self) -> Option<&dyn NativeHandles> {
        self.handles_table().ok().map(|_| self as _)
    }

    fn events(&self) -> Option<&dyn Events> {
        self.events_table().ok().map(|_| self as _)
    }

    fn pinned_memory(&self) -> Option<&dyn PinnedMemory> {
        self.pinned_table().ok().map(|_| self as _)
    }

    fn graphs(&self) -> Option<&dyn Graphs> {
        self.graphs_table().ok().map(|_| self as _)
    }
}

/// The optional tables.
impl Imported {
    /// # Safety
    ///
    /// `T` is the table of that name.
    unsafe fn table<T>(&self, name: &str) -> Option<&'static T> {
        // SAFETY: a table is a static of a library that is never unloaded.
        unsafe { self.object.extension(name.into()).unwrap_or(std::ptr::null()).cast::<T>().as_ref() }
    }

    fn further_queue(&self) -> Result<Option<Box<dyn ExecutionSpace>>> {
        // SAFETY: the type is that of the name, and the table gets the object that gave it.
        let opened = unsafe { self.table::<QueuesTable>(QUEUES).map(|table| (table.open_queue)(&self.object)) };
        opened.map_or(Ok(None), |opened| opened.into_result()?.into_option().map(Self::space).transpose())
    }

    fn dependencies_table(&self) -> Result<&'static DependenciesTable> {
        // SAFETY: the type is that of the name.
        unsafe { self.table(DEPENDENCIES) }.ok_or_else(|| Failure::unsupported("it cannot skip work"))
    }

    fn handles_table(&self) -> Result<&'static HandlesTable> {
        // SAFETY: the type is that of the name.
        unsafe { self.table(NATIVE_HANDLES) }.ok_or_else(|| Failure::unsupported("it has no native handles"))
    }

    fn events_table(&self) -> Result<&'static EventsTable> {
        // SAFETY: the type is that of the name.
        unsafe { self.table(EVENTS) }.ok_or_else(|| Failure::unsupported("it has no events"))
    }

    fn pinned_table(&self) -> Result<&'static PinnedTable> {
        // SAFETY: the type is that of the name.
        unsafe { self.table(PINNED_MEMORY) }.ok_or_else(|| Failure::unsupported("it has no pinned memory"))
    }

    fn graphs_table(&self) -> Result<&'static GraphsTable> {
        // SAFETY: the type is that of the name.
        unsafe { self.table(GRAPHS) }.ok_or_else(|| Failure::unsupported("it has no graphs"))
    }
}

// SAFETY: every call goes to an implementation of this trait in the plugin, with the object that gave the table.
#[allow(clippy::undocumented_unsafe_blocks)]
unsafe impl NativeHandles for Imported {
    fn queue(&self) -> Result<*mut c_void> {
        unsafe { (self.handles_table()?.queue)(&self.object) }.into()
    }

    unsafe fn adopt_queue(&self, queue: *mut c_void) -> Result<Box<dyn ExecutionSpace>> {
        Self::space(unsafe { (self.handles_table()?.adopt_queue)(&self.object, queue) }.into_result()?)
    }

    unsafe fn address(&self, buffer: Buffer) -> Result<u64> {
        unsafe { (self.handles_table()?.address)(&self.object, buffer) }.into()
    }

    unsafe fn adopt_memory(&self, address: u64, bytes: u64) -> Result<Buffer> {
        unsafe { (self.handles_table()?.adopt_memory)(&self.object, address, bytes) }.into()
    }

    unsafe fn release_memory(&self, buffer: Buffer) -> Result {
        unsafe { (self.handles_table()?.release_memory)(&self.object, buffer) }.into()
    }
}

// SAFETY: as for the native handles.
#[allow(clippy::undocumented_unsafe_blocks)]
unsafe impl Events for Imported {
    fn signal(&self) -> Result<u64> {
        unsafe { (self.events_table()?.signal)(&self.object) }.into()
    }

    unsafe fn follow(&self, event: u64) -> Result {
        unsafe { (self.events_table()?.follow)(&self.object, event) }.into()
    }
}

// SAFETY: as for the native handles.
#[allow(clippy::undocumented_unsafe_blocks)]
unsafe impl PinnedMemory for Imported {
    fn allocate_pinned(&self, bytes: u64) -> Result<(Buffer, *mut u8)> {
        unsafe { (self.pinned_table()?.allocate)(&self.object, bytes) }.map(Into::into).into()
    }

    unsafe fn free_pinned(&self, buffer: Buffer, host: *mut u8) -> Result {
        unsafe { (self.pinned_table()?.free)(&self.object, buffer, host) }.into()
    }
}

// SAFETY: as for the native handles.
#[allow(clippy::undocumented_unsafe_blocks)]
unsafe impl Graphs for Imported {
    fn begin_graph(&self) -> Result {
        unsafe { (self.graphs_table()?.begin)(&self.object) }.into()
    }

    unsafe fn end_graph(&self, keeps: bool, spare: Option<u64>) -> Result<Option<u64>> {
        unsafe { (self.graphs_table()?.end)(&self.object, keeps, spare.into()) }.map(Option::from).into()
    }

    unsafe fn replay(&self, graph: u64) -> Result<bool> {
        unsafe { (self.graphs_table()?.replay)(&self.object, graph) }.into()
    }

    unsafe fn free_graph(&self, graph: u64) -> Result {
        unsafe { (self.graphs_table()?.free)(&self.object, graph) }.into()
    }
}
