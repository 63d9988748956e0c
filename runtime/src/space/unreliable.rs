//! A plugin for tests, whose device does what a script says. Its memory works, and its kernels do nothing.

use super::Space;
use super::registry::Entry;
use einkorn_abi::ir::{AtomicOp, Scalar};
use einkorn_abi::{AddressSpace, Backend, Buffer, Capabilities, Device, DeviceKind, ExecutionSpace, Fact, Fault};
use einkorn_abi::{KernelId, Launch, Plugin, Region, Result, Route, Shape};
use einkorn_host::Serial;
use std::cell::Cell;

/// Runs at the start of each call to the plugin, with that call's name.
type Script = Box<dyn Fn(&str) -> Result>;

thread_local! {
    static SCRIPT: Cell<Option<&'static Script>> = const { Cell::new(None) };
}

/// Opens a new device, through the same tables as a plugin file's.
pub fn open() -> crate::Result<Space> {
    Entry::leak(Backend::linked::<Unreliable>(), None).open(0).map(Space::on)
}

/// Has this thread's calls follow the script during `calls`.
pub fn scripted<T>(script: impl Fn(&str) -> Result + 'static, calls: impl FnOnce() -> T) -> T {
    SCRIPT.set(Some(Box::leak(Box::new(Box::new(script) as Script))));
    let outcome = calls();
    SCRIPT.set(None);
    outcome
}

fn begin(call: &str) -> Result {
    SCRIPT.get().map_or(Ok(()), |script| script(call))
}

struct Unreliable(Box<dyn ExecutionSpace>);

impl Plugin for Unreliable {
    const NAME: &'static str = "unreliable";

    fn devices() -> Result<Vec<Device>> {
        begin("devices").map(|()| vec![Device::new("an imaginary GPU", DeviceKind::Gpu)])
    }

    fn open(index: usize) -> Result<Box<dyn ExecutionSpace>> {
        begin("open")?;
        Ok(Box::new(Self(Serial::open(index)?)))
    }
}

// SAFETY: the host does all that touches memory. Each `unsafe` block passes on its caller's promise.
#[allow(clippy::undocumented_unsafe_blocks)]
unsafe impl ExecutionSpace for Unreliable {
    fn capabilities(&self) -> Capabilities {
        _ = begin("capabilities");
        Capabilities { host_memory: false, ..self.0.capabilities() }
    }

    fn configuration(&self) -> Vec<Fact> {
        _ = begin("configuration");
        self.0.configuration()
    }

    fn atomic_route(&self, op: AtomicOp, ty: Scalar, space: AddressSpace) -> Route {
        _ = begin("atomic_route");
        self.0.atomic_route(op, ty, space)
    }

    fn allocate(&self, bytes: u64) -> Result<Buffer> {
        begin("allocate").and_then(|()| self.0.allocate(bytes))
    }

    unsafe fn free(&self, buffer: Buffer, bytes: u64) {
        _ = begin("free");
        unsafe { self.0.free(buffer, bytes) }
    }

    unsafe fn upload(&self, buffer: Buffer, offset: u64, from: *const u8, len: u64) -> Result {
        begin("upload").and_then(|()| unsafe { self.0.upload(buffer, offset, from, len) })
    }

    unsafe fn download(&self, buffer: Buffer, offset: u64, to: *mut u8, len: u64) -> Result {
        begin("download").and_then(|()| unsafe { self.0.download(buffer, offset, to, len) })
    }

    unsafe fn copy(&self, shape: &Shape, to: &Region, from: &Region) -> Result {
        begin("copy").and_then(|()| unsafe { self.0.copy(shape, to, from) })
    }

    unsafe fn fill(&self, shape: &Shape, to: &Region, element: &[u8]) -> Result {
        begin("fill").and_then(|()| unsafe { self.0.fill(shape, to, element) })
    }

    fn prepare(&self, _: &[u8]) -> Result<KernelId> {
        begin("prepare").map(|()| KernelId(0))
    }

    unsafe fn launch(&self, _: &Launch, _: &mut [u64]) -> Result<bool> {
        begin("launch").map(|()| false)
    }

    fn fence(&self) -> Result<Vec<Fault>> {
        begin("fence").map(|()| Vec::new())
    }

    fn open_queue(&self) -> Result<Option<Box<dyn ExecutionSpace>>> {
        begin("open_queue")?;
        Ok(Some(Box::new(Self(Serial::open(0)?))))
    }
}
