//! The frozen tables of ABI version 1, and the adapters on their two sides.
//!
//! `abi_stable` makes a newer host reject an older plugin as soon as a table changes, even by an appended method.
//! It also compares the names of types, fields and variants, so tests hold them all to a frozen copy.

// The code that `sabi_trait` generates trips these.
#![allow(non_local_definitions, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, clippy::undocumented_unsafe_blocks)]

use crate::failure::guard;
use crate::telemetry::{self, Telemetry};
use crate::{AddressSpace, Buffer, Capabilities, Device, Fact, Failure, Fault, HostTask, KernelId, Launch, Plugin};
use crate::{Dependency, NativeHandles, Region, Result, Route, Shape, extensions};
use abi_stable::library::{__call_root_module_loader, CheckTypeLayout, LibHeader, RootModule, RootModuleResult};
use abi_stable::prefix_type::PrefixTypeTrait;
use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::sabi_types::VersionStrings;
use abi_stable::std_types::{RBox, RResult, RSlice, RSliceMut, RStr, RVec};
use abi_stable::{StableAbi, declare_root_module_statics, package_version_strings, sabi_trait};
use einkorn_ir::{AtomicOp, Scalar};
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

pub(crate) fn reply<T>(call: impl FnOnce() -> Result<T>) -> Reply<T> {
    guard(call).into()
}

/// The plugin's side. Each unsafe call has the contract of the method that makes it.
pub(crate) struct Exported(Box<dyn crate::ExecutionSpace>);

impl Exported {
    pub fn object(space: Box<dyn crate::ExecutionSpace>) -> SpaceObject {
        SpaceObject::from_value(Self(space), TD_Opaque)
    }

    /// # Safety
    ///
    /// The object came from [`Self::object`] in this library.
    pub unsafe fn inside(object: &SpaceObject) -> &dyn crate::ExecutionSpace {
        &*object.obj.unchecked_downcast_as::<Self>().0
    }
}

impl ExecutionSpace for Exported {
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
        reply(|| Ok(extensions::find(&*self.0, &name)))
    }
}

/// The runtime's side. Each unsafe call has the contract of the method that makes it.
pub(crate) struct Imported {
    pub object: SpaceObject,
    capabilities: Capabilities,
}

impl Imported {
    pub fn space(object: SpaceObject) -> Result<Box<dyn crate::ExecutionSpace>> {
        Ok(Box::new(Self { capabilities: object.capabilities().into_result()?, object }))
    }
}

// SAFETY: every call goes to an implementation of this trait in the plugin.
unsafe impl crate::ExecutionSpace for Imported {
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

    fn open_queue(&self) -> Result<Option<Box<dyn crate::ExecutionSpace>>> {
        self.further_queue()
    }

    fn native_handles(&self) -> Option<&dyn NativeHandles> {
        self.handles_table().ok().map(|_| self as _)
    }
}
