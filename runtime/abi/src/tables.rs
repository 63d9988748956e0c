//! The frozen tables of ABI version 1.
//!
//! `abi_stable` makes a newer host reject an older plugin as soon as a table changes, even by an appended method.
//! It also compares the names of types, fields and variants, so tests hold them all to a frozen copy.

// The code that `sabi_trait` generates trips these.
#![allow(non_local_definitions, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, clippy::undocumented_unsafe_blocks)]

use crate::telemetry::Telemetry;
use crate::{AddressSpace, Buffer, Capabilities, Device, Fact, Failure, Fault, HostTask, KernelId, Launch};
use crate::{Region, Route, Shape};
use abi_stable::library::RootModule;
use abi_stable::sabi_types::VersionStrings;
use abi_stable::std_types::{RBox, RResult, RSlice, RSliceMut, RStr, RVec};
use abi_stable::{StableAbi, declare_root_module_statics, package_version_strings, sabi_trait};
use std::ffi::c_void;

pub(crate) type Reply<T = ()> = RResult<T, Failure>;

/// [`crate::ExecutionSpace`] in types of a stable layout.
#[sabi_trait]
pub trait ExecutionSpace: Send + Sync {
    fn capabilities(&self) -> Reply<Capabilities>;
    fn configuration(&self) -> Reply<RVec<Fact>>;
    fn atomic_route(&self, op: u8, ty: u8, space: AddressSpace) -> Reply<Route>;
    fn allocate(&self, bytes: u64) -> Reply<Buffer>;
    unsafe fn free(&self, buffer: Buffer, bytes: u64) -> Reply;
    unsafe fn upload(&self, buffer: Buffer, offset: u64, from: *const u8, len: u64) -> Reply;
    unsafe fn download(&self, buffer: Buffer, offset: u64, to: *mut u8, len: u64) -> Reply;
    unsafe fn copy(&self, shape: &Shape, to: &Region, from: &Region) -> Reply;
    unsafe fn fill(&self, shape: &Shape, to: &Region, element: RSlice<'_, u8>) -> Reply;
    fn prepare(&self, ir: RSlice<'_, u8>) -> Reply<KernelId>;
    unsafe fn run(&self, task: &HostTask) -> Reply;
    unsafe fn launch(&self, launch: &Launch<'_>, results: RSliceMut<'_, u64>) -> Reply<bool>;
    fn fence(&self) -> Reply<RVec<Fault>>;
    #[sabi(last_prefix_field)]
    fn extension(&self, name: RStr<'_>) -> Reply<*const c_void>;
}

pub(crate) type SpaceObject = ExecutionSpace_TO<'static, RBox<()>>;

/// What a plugin file exports.
#[derive(StableAbi)]
#[repr(C)]
#[sabi(kind(Prefix(prefix_ref = BackendTableRef)))]
pub struct BackendTable {
    pub name: RStr<'static>,
    pub priority: u32,
    pub attach: extern "C" fn(Telemetry),
    pub devices: extern "C" fn() -> Reply<RVec<Device>>,
    #[sabi(last_prefix_field)]
    pub open: extern "C" fn(u32) -> Reply<SpaceObject>,
}

impl RootModule for BackendTableRef {
    declare_root_module_statics! {BackendTableRef}
    const BASE_NAME: &'static str = "einkorn_backend";
    const NAME: &'static str = "einkorn_backend";
    const VERSION_STRINGS: VersionStrings = package_version_strings!();
}
