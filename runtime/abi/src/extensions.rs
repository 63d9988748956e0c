//! The optional parts of a space, which cross the boundary as tables found by name.
//!
//! A table is frozen with its name. A side that does not know a name never asks for it, or answers null.

use crate::tables::{Reply, SpaceObject};
use crate::{Buffer, KernelId, Launch, Region, Shape};
use abi_stable::StableAbi;
use abi_stable::std_types::{ROption, RSlice, RSliceMut, Tuple2};
use abi_stable::type_layout::TypeLayout;
use std::ffi::c_void;

pub(crate) const QUEUES: &str = "einkorn.queues.1";
pub(crate) const NATIVE_HANDLES: &str = "einkorn.native-handles.1";
pub(crate) const DEPENDENCIES: &str = "einkorn.dependencies.1";
pub(crate) const EVENTS: &str = "einkorn.events.1";
pub(crate) const PINNED_MEMORY: &str = "einkorn.pinned-memory.1";
pub(crate) const GRAPHS: &str = "einkorn.graphs.1";
pub(crate) const REPRODUCIBLE: &str = "einkorn.reproducible.1";
pub(crate) const RELEASE: &str = "einkorn.release.1";

/// Every table, for the test that holds them to their frozen copies.
pub const EXTENSIONS: &[(&str, &TypeLayout)] = &[
    (QUEUES, QueuesTable::LAYOUT),
    (NATIVE_HANDLES, HandlesTable::LAYOUT),
    (DEPENDENCIES, DependenciesTable::LAYOUT),
    (EVENTS, EventsTable::LAYOUT),
    (PINNED_MEMORY, PinnedTable::LAYOUT),
    (GRAPHS, GraphsTable::LAYOUT),
    (REPRODUCIBLE, ReproducibleTable::LAYOUT),
    (RELEASE, ReleaseTable::LAYOUT),
];

/// Each function of a table takes the object that gave the table.
#[derive(StableAbi)]
#[repr(C)]
pub(crate) struct QueuesTable {
    pub open_queue: unsafe extern "C" fn(&SpaceObject) -> Reply<ROption<SpaceObject>>,
}

#[derive(StableAbi)]
#[repr(C)]
pub(crate) struct HandlesTable {
    pub queue: unsafe extern "C" fn(&SpaceObject) -> Reply<*mut c_void>,
    pub adopt_queue: unsafe extern "C" fn(&SpaceObject, *mut c_void) -> Reply<SpaceObject>,
    pub address: unsafe extern "C" fn(&SpaceObject, Buffer) -> Reply<u64>,
    pub adopt_memory: unsafe extern "C" fn(&SpaceObject, u64, u64) -> Reply<Buffer>,
    pub release_memory: unsafe extern "C" fn(&SpaceObject, Buffer) -> Reply,
}

/// After the object come the two fields of a [`Dependency`](crate::Dependency).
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

#[derive(StableAbi)]
#[repr(C)]
pub(crate) struct EventsTable {
    pub signal: unsafe extern "C" fn(&SpaceObject) -> Reply<u64>,
    pub follow: unsafe extern "C" fn(&SpaceObject, u64) -> Reply,
}

#[derive(StableAbi)]
#[repr(C)]
pub(crate) struct PinnedTable {
    pub allocate: unsafe extern "C" fn(&SpaceObject, u64) -> Reply<Tuple2<Buffer, *mut u8>>,
    pub free: unsafe extern "C" fn(&SpaceObject, Buffer, *mut u8) -> Reply,
}

#[derive(StableAbi)]
#[repr(C)]
pub(crate) struct GraphsTable {
    pub begin: unsafe extern "C" fn(&SpaceObject) -> Reply,
    pub end: unsafe extern "C" fn(&SpaceObject, bool, ROption<u64>) -> Reply<ROption<u64>>,
    pub replay: unsafe extern "C" fn(&SpaceObject, u64) -> Reply<bool>,
    pub free: unsafe extern "C" fn(&SpaceObject, u64) -> Reply,
}

#[derive(StableAbi)]
#[repr(C)]
pub(crate) struct ReproducibleTable {
    pub prepare: for<'a> unsafe extern "C" fn(&SpaceObject, RSlice<'a, u8>) -> Reply<KernelId>,
}

#[derive(StableAbi)]
#[repr(C)]
pub(crate) struct ReleaseTable {
    pub release_kernel: unsafe extern "C" fn(&SpaceObject, KernelId) -> Reply,
}
