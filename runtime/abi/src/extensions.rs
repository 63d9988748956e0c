//! The optional parts of a space, which cross the boundary as tables found by name.
//!
//! A table is frozen with its name. A side that does not know a name never asks for it, or answers null.

use crate::tables::{Exported, Imported, Reply, SpaceObject, reply};
use crate::{Buffer, Dependency, ExecutionSpace, Failure, Launch, NativeHandles, Region, Result, Shape};
use abi_stable::StableAbi;
use abi_stable::std_types::{ROption, RSlice, RSliceMut};
use abi_stable::type_layout::TypeLayout;
use std::ffi::c_void;

const QUEUES: &str = "einkorn.queues.1";
const NATIVE_HANDLES: &str = "einkorn.native-handles.1";
const DEPENDENCIES: &str = "einkorn.dependencies.1";

/// Every table, for the test that holds them to their frozen copies.
pub const EXTENSIONS: &[(&str, &TypeLayout)] =
    &[(QUEUES, QueuesTable::LAYOUT), (NATIVE_HANDLES, HandlesTable::LAYOUT), (DEPENDENCIES, DependenciesTable::LAYOUT)];

/// Each function of a table takes the object that gave the table.
#[derive(StableAbi)]
#[repr(C)]
struct QueuesTable {
    open_queue: unsafe extern "C" fn(&SpaceObject) -> Reply<ROption<SpaceObject>>,
}

#[derive(StableAbi)]
#[repr(C)]
pub(crate) struct HandlesTable {
    queue: unsafe extern "C" fn(&SpaceObject) -> Reply<*mut c_void>,
    adopt_queue: unsafe extern "C" fn(&SpaceObject, *mut c_void) -> Reply<SpaceObject>,
    address: unsafe extern "C" fn(&SpaceObject, Buffer) -> Reply<u64>,
    adopt_memory: unsafe extern "C" fn(&SpaceObject, u64, u64) -> Reply<Buffer>,
    release_memory: unsafe extern "C" fn(&SpaceObject, Buffer) -> Reply,
}

/// After the object come the two fields of a [`Dependency`].
#[derive(StableAbi)]
#[repr(C)]
pub(crate) struct DependenciesTable {
    pub launch: for<'a> unsafe extern "C" fn(
        &SpaceObject,
        u32,
        RSlice<'a, u32>,
        &Launch<'a>,
        RSliceMut<'a, u64>,
    ) -> Reply<bool>,
    pub copy: for<'a> unsafe extern "C" fn(&SpaceObject, u32, RSlice<'a, u32>, &Shape, &Region, &Region) -> Reply,
}

/// The plugin's side.
pub(crate) fn find(space: &dyn ExecutionSpace, name: &str) -> *const c_void {
    static QUEUES_TABLE: QueuesTable = QueuesTable { open_queue };
    static HANDLES_TABLE: HandlesTable = HandlesTable { queue, adopt_queue, address, adopt_memory, release_memory };
    static DEPENDENCIES_TABLE: DependenciesTable = DependenciesTable { launch: launch_dependent, copy: copy_dependent };
    match name {
        DEPENDENCIES => (&raw const DEPENDENCIES_TABLE).cast(),
        QUEUES => (&raw const QUEUES_TABLE).cast(),
        NATIVE_HANDLES if space.native_handles().is_some() => (&raw const HANDLES_TABLE).cast(),
        _ => std::ptr::null(),
    }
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

/// # Safety
///
/// The object is this library's.
unsafe fn with_handles<T>(object: &SpaceObject, call: impl FnOnce(&dyn NativeHandles) -> Result<T>) -> Reply<T> {
    // SAFETY: the contracts are the same.
    let space = unsafe { Exported::inside(object) };
    reply(|| call(space.native_handles().ok_or_else(|| Failure::unsupported("it has withdrawn its native handles"))?))
}

unsafe extern "C" fn queue(object: &SpaceObject) -> Reply<*mut c_void> {
    // SAFETY: the object gave this table.
    unsafe { with_handles(object, |handles| handles.queue()) }
}

unsafe extern "C" fn adopt_queue(object: &SpaceObject, queue: *mut c_void) -> Reply<SpaceObject> {
    // SAFETY: the object gave this table, and the caller keeps the method's contract.
    unsafe { with_handles(object, |handles| handles.adopt_queue(queue).map(Exported::object)) }
}

unsafe extern "C" fn address(object: &SpaceObject, buffer: Buffer) -> Reply<u64> {
    // SAFETY: as in `adopt_queue`.
    unsafe { with_handles(object, |handles| handles.address(buffer)) }
}

unsafe extern "C" fn adopt_memory(object: &SpaceObject, address: u64, bytes: u64) -> Reply<Buffer> {
    // SAFETY: as in `adopt_queue`.
    unsafe { with_handles(object, |handles| handles.adopt_memory(address, bytes)) }
}

unsafe extern "C" fn release_memory(object: &SpaceObject, buffer: Buffer) -> Reply {
    // SAFETY: as in `adopt_queue`.
    unsafe { with_handles(object, |handles| handles.release_memory(buffer)) }
}

/// The runtime's side.
impl Imported {
    /// # Safety
    ///
    /// `T` is the table of that name.
    unsafe fn table<T>(&self, name: &str) -> Option<&'static T> {
        // SAFETY: a table is a static of a library that is never unloaded.
        unsafe { self.object.extension(name.into()).unwrap_or(std::ptr::null()).cast::<T>().as_ref() }
    }

    pub(crate) fn further_queue(&self) -> Result<Option<Box<dyn ExecutionSpace>>> {
        // SAFETY: the type is that of the name, and the table gets the object that gave it.
        let opened = unsafe { self.table::<QueuesTable>(QUEUES).map(|table| (table.open_queue)(&self.object)) };
        opened.map_or(Ok(None), |opened| opened.into_result()?.into_option().map(Self::space).transpose())
    }

    pub(crate) fn dependencies_table(&self) -> Result<&'static DependenciesTable> {
        // SAFETY: the type is that of the name.
        unsafe { self.table(DEPENDENCIES) }.ok_or_else(|| Failure::unsupported("it cannot skip work"))
    }

    pub(crate) fn handles_table(&self) -> Result<&'static HandlesTable> {
        // SAFETY: the type is that of the name.
        unsafe { self.table(NATIVE_HANDLES) }.ok_or_else(|| Failure::unsupported("it has no native handles"))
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
