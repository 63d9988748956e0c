//! The plugin's side of the tables. Each unsafe call has the contract of the method that makes it.

#![allow(unsafe_op_in_unsafe_fn)]

use crate::extensions::{DEPENDENCIES, DependenciesTable, HandlesTable, NATIVE_HANDLES, QUEUES, QueuesTable};
use crate::extensions::{EVENTS, EventsTable, GRAPHS, GraphsTable, PINNED_MEMORY, PinnedTable};
use crate::extensions::{RELEASE, REPRODUCIBLE, ReleaseTable, ReproducibleTable};
use crate::failure::guard;
use crate::tables::{self, BackendTable, BackendTableRef, Reply, SpaceObject};
use crate::{AddressSpace, Buffer, Capabilities, Device, Fact, Failure, Fault, HostTask, KernelId, Launch, Plugin};
use crate::{Dependency, ExecutionSpace, Region, Result, Route, Shape, telemetry};
use abi_stable::library::{__call_root_module_loader, CheckTypeLayout, LibHeader, RootModuleResult};
use abi_stable::prefix_type::PrefixTypeTrait;
use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{ROption, RSlice, RSliceMut, RStr, RVec, Tuple2};
use einkorn_ir::{AtomicOp, Scalar};
use std::ffi::c_void;

/// The value of a plugin file's one symbol.
pub const fn header_of<P: Plugin>() -> LibHeader {
    extern "C" fn load<P: Plugin>() -> RootModuleResult {
        __call_root_module_loader(table_of::<P>)
    }
    // SAFETY: `load` gives a `BackendTableRef`.
    unsafe { LibHeader::from_constructor::<BackendTableRef>(load::<P>, CheckTypeLayout::Yes) }
}

pub(crate) fn table_of<P: Plugin>() -> BackendTableRef {
    extern "C" fn devices<P: Plugin>() -> Reply<RVec<Device>> {
        reply(|| Ok(P::devices()?.into()))
    }
    extern "C" fn open<P: Plugin>(index: u32) -> Reply<SpaceObject> {
        reply(|| P::open(index as usize).map(Exported::object))
    }
    let (name, priority) = (P::NAME.into(), P::PRIORITY);
    BackendTable { name, priority, attach: telemetry::attach, devices: devices::<P>, open: open::<P> }
        .leak_into_prefix()
}

fn reply<T>(call: impl FnOnce() -> Result<T>) -> Reply<T> {
    guard(call).into()
}

struct Exported(Box<dyn ExecutionSpace>);

impl Exported {
    fn object(space: Box<dyn ExecutionSpace>) -> SpaceObject {
        SpaceObject::from_value(Self(space), TD_Opaque)
    }

    /// # Safety
    ///
    /// The object came from [`Self::object`] in this library.
    unsafe fn inside(object: &SpaceObject) -> &dyn ExecutionSpace {
        &*object.obj.unchecked_downcast_as::<Self>().0
    }
}

impl tables::ExecutionSpace for Exported {
    fn capabilities(&self) -> Reply<Capabilities> {
        reply(|| Ok(self.0.capabilities()))
    }

    fn configuration(&self) -> Reply<RVec<Fact>> {
        reply(|| Ok(self.0.configuration().into()))
    }

    fn atomic_route(&self, op: u8, ty: u8, space: AddressSpace) -> Reply<Route> {
        reply(|| match (AtomicOp::ALL.get(usize::from(op)), Scalar::ALL.get(usize::from(ty))) {
            (Some(&op), Some(&ty)) => Ok(self.0.atomic_route(op, ty, space)),
            _ => Err(Failure::unsupported("this backend does not know the operation; upgrade its plugin")),
        })
    }

    fn allocate(&self, bytes: u64) -> Reply<Buffer> {
        reply(|| self.0.allocate(bytes))
    }

    unsafe fn free(&self, buffer: Buffer, bytes: u64) -> Reply {
        reply(|| {
            self.0.free(buffer, bytes);
            Ok(())
        })
    }

    unsafe fn upload(&self, buffer: Buffer, offset: u64, from: *const u8, len: u64) -> Reply {
        reply(|| self.0.upload(buffer, offset, from, len))
    }

    unsafe fn download(&self, buffer: Buffer, offset: u64, to: *mut u8, len: u64) -> Reply {
        reply(|| self.0.download(buffer, offset, to, len))
    }

    unsafe fn copy(&self, shape: &Shape, to: &Region, from: &Region) -> Reply {
        reply(|| self.0.copy(shape, to, from))
    }

    unsafe fn fill(&self, shape: &Shape, to: &Region, element: RSlice<'_, u8>) -> Reply {
        reply(|| self.0.fill(shape, to, &element))
    }

    fn prepare(&self, ir: RSlice<'_, u8>) -> Reply<KernelId> {
        reply(|| self.0.prepare(&ir))
    }

    unsafe fn run(&self, task: &HostTask) -> Reply {
        reply(|| self.0.run(task))
    }

    unsafe fn launch(&self, launch: &Launch<'_>, results: RSliceMut<'_, u64>) -> Reply<bool> {
        reply(|| self.0.launch(launch, results.into()))
    }

    fn fence(&self) -> Reply<RVec<Fault>> {
        reply(|| Ok(self.0.fence()?.into()))
    }

    fn extension(&self, name: RStr<'_>) -> Reply<*const c_void> {
        reply(|| Ok(find_extension(&*self.0, &name)))
    }
}

fn find_extension(space: &dyn ExecutionSpace, name: &str) -> *const c_void {
    static QUEUES_TABLE: QueuesTable = QueuesTable { open_queue };
    static DEPENDENCIES_TABLE: DependenciesTable = DependenciesTable { launch: launch_dependent, copy: copy_dependent };
    static REPRODUCIBLE_TABLE: ReproducibleTable = ReproducibleTable { prepare: prepare_reproducible };
    static RELEASE_TABLE: ReleaseTable = ReleaseTable { release_kernel };
    match name {
        RELEASE => (&raw const RELEASE_TABLE).cast(),
        REPRODUCIBLE => (&raw const REPRODUCIBLE_TABLE).cast(),
        DEPENDENCIES => (&raw const DEPENDENCIES_TABLE).cast(),
        QUEUES => (&raw const QUEUES_TABLE).cast(),
        NATIVE_HANDLES if space.native_handles().is_some() => (&raw const HANDLES_TABLE).cast(),
        EVENTS if space.events().is_some() => (&raw const EVENTS_TABLE).cast(),
        PINNED_MEMORY if space.pinned_memory().is_some() => (&raw const PINNED_TABLE).cast(),
        GRAPHS if space.graphs().is_some() => (&raw const GRAPHS_TABLE).cast(),
        _ => std::ptr::null(),
    }
}

unsafe extern "C" fn prepare_reproducible(object: &SpaceObject, ir: RSlice<u8>) -> Reply<KernelId> {
    // SAFETY: a table gets the object that gave it.
    reply(|| unsafe { Exported::inside(object) }.prepare_reproducible(&ir))
}

unsafe extern "C" fn release_kernel(object: &SpaceObject, kernel: KernelId) -> Reply {
    reply(|| {
        // SAFETY: a table gets the object that gave it, and the caller's promise carries over.
        unsafe { Exported::inside(object).release_kernel(kernel) };
        Ok(())
    })
}

unsafe extern "C" fn open_queue(object: &SpaceObject) -> Reply<ROption<SpaceObject>> {
    // SAFETY: the object gave this table, so it is this library's.
    reply(|| Ok(unsafe { Exported::inside(object) }.open_queue()?.map(Exported::object).into()))
}

unsafe extern "C" fn launch_dependent(
    object: &SpaceObject,
    ticket: u32,
    on: RSlice<u32>,
    launch: &Launch,
    results: RSliceMut<u64>,
) -> Reply<bool> {
    // SAFETY: the object gave this table, and the caller keeps the method's contract.
    reply(|| unsafe {
        Exported::inside(object).launch_dependent(&Dependency { ticket, on: &on }, launch, results.into())
    })
}

unsafe extern "C" fn copy_dependent(
    object: &SpaceObject,
    ticket: u32,
    on: RSlice<u32>,
    shape: &Shape,
    to: &Region,
    from: &Region,
) -> Reply {
    // SAFETY: as in `launch_dependent`.
    reply(|| unsafe { Exported::inside(object).copy_dependent(&Dependency { ticket, on: &on }, shape, to, from) })
}

/// A table whose functions each call one method of an optional part of the space.
macro_rules! table {
    ($name:ident: $Table:ident, |$part:ident| $($function:ident($($param:ident: $ty:ty),*) -> $result:ty = $call:expr;)*) => {
        static $name: $Table = {
            $(unsafe extern "C" fn $function(object: &SpaceObject $(, $param: $ty)*) -> Reply<$result> {
                // SAFETY: the object gave this table, and the caller keeps the method's contract.
                reply(|| unsafe {
                    let $part = Exported::inside(object).$part();
                    let $part = $part.ok_or_else(|| Failure::unsupported("it has withdrawn an optional part"))?;
                    $call
                })
            })*
            $Table { $($function),* }
        };
    };
}

table! { HANDLES_TABLE: HandlesTable, |native_handles|
    queue() -> *mut c_void = native_handles.queue();
    adopt_queue(queue: *mut c_void) -> SpaceObject = native_handles.adopt_queue(queue).map(Exported::object);
    address(buffer: Buffer) -> u64 = native_handles.address(buffer);
    adopt_memory(address: u64, bytes: u64) -> Buffer = native_handles.adopt_memory(address, bytes);
    release_memory(buffer: Buffer) -> () = native_handles.release_memory(buffer);
}

table! { EVENTS_TABLE: EventsTable, |events|
    signal() -> u64 = events.signal();
    follow(event: u64) -> () = events.follow(event);
}

table! { PINNED_TABLE: PinnedTable, |pinned_memory|
    allocate(bytes: u64) -> Tuple2<Buffer, *mut u8> = pinned_memory.allocate_pinned(bytes).map(Tuple2::from);
    free(buffer: Buffer, host: *mut u8) -> () = pinned_memory.free_pinned(buffer, host);
}

table! { GRAPHS_TABLE: GraphsTable, |graphs|
    begin() -> () = graphs.begin_graph();
    end(keeps: bool, spare: ROption<u64>) -> ROption<u64> = graphs.end_graph(keeps, spare.into()).map(ROption::from);
    replay(graph: u64) -> bool = graphs.replay(graph);
    free(graph: u64) -> () = graphs.free_graph(graph);
}
