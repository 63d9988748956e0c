//! One context and one stream. cudarc's raw layer is used, as its safe one records events for every argument.

use crate::compiler;
use crate::device::{self, Properties};
use crate::errors::failure;
use crate::graph;
use crate::module::{Module, with_packed};
use crate::pool::Pool;
use cudarc::driver::result::{self, stream::StreamKind};
use cudarc::driver::sys::{self, CUdeviceptr, CUresult};
use einkorn_abi::{Fact, Failure, Result};
use einkorn_cache::{Key, cached};
use einkorn_gpu::code::Program;
use einkorn_gpu::print::{self, Dialect};
use einkorn_gpu::{Arguments, Byte, Driver, EventCalls, GraphCalls, Handles, Pinned, PinningCalls, Target};
use std::ffi::{CString, c_void};
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;

/// CUDA's `CU_STREAM_PER_THREAD`.
const PER_THREAD_STREAM: usize = 2;

pub struct CudaDriver {
    context: sys::CUcontext,
    stream: sys::CUstream,
    pool: Option<Arc<Pool>>,
    properties: Properties,
    /// The packed arguments of the latest launch.
    arguments: Vec<u64>,
}

// SAFETY: CUDA's handles work on any thread on which their context is current, and each method makes it so.
unsafe impl Send for CudaDriver {}

impl CudaDriver {
    pub fn open(index: usize) -> Result<Self> {
        let device = result::device::get(index as i32).map_err(failure)?;
        let properties = device::properties(device)?;
        // SAFETY: the device came from the driver, and each pointer is to a local of the type that its call expects.
        let start = || unsafe {
            let context = result::primary_ctx::retain(device)?;
            result::ctx::set_current(context)?;
            let pool = properties.has_pools.then(|| Pool::of(device)).transpose()?;
            Ok((context, result::stream::create(StreamKind::NonBlocking)?, pool.map(Arc::new)))
        };
        let (context, stream, pool) = start().map_err(failure)?;
        Ok(Self { context, stream, pool, properties, arguments: Vec::new() })
    }

    fn on_stream(&self, stream: sys::CUstream) -> Self {
        Self {
            context: self.context,
            stream,
            pool: self.pool.clone(),
            properties: self.properties.clone(),
            arguments: Vec::new(),
        }
    }

    /// # Safety
    ///
    /// The handle is of a stream that is never destroyed.
    unsafe fn adopt_stream(&self, stream: *mut c_void) -> Result<Self> {
        let mut context = null_mut();
        // SAFETY: the stream is valid, as is the pointer.
        self.with_stream(|_| unsafe { sys::cuStreamGetCtx(stream.cast(), &mut context).result() })?;
        if context != self.context {
            return Err(Failure::unsupported("the stream is not of this device's primary context"));
        }
        // This handle means another stream on each thread, which would break the order of the launches.
        if stream.addr() == PER_THREAD_STREAM {
            return Err(Failure::unsupported("the per-thread default stream cannot be a space's; create a stream"));
        }
        Ok(self.on_stream(stream.cast()))
    }

    /// Catches the usual mistakes, which are a host address and too large a layout.
    fn adopt_memory(&self, address: u64, bytes: u64) -> Result<CUdeviceptr> {
        for byte in [address, address.saturating_add(bytes - 1)] {
            let (mut seen, attribute) = (0_u64, sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
            // SAFETY: the attribute is one pointer wide, and the call only looks the address up.
            let found = self
                .with_stream(|_| unsafe { Ok(sys::cuPointerGetAttribute((&raw mut seen).cast(), attribute, byte)) })?;
            if found != CUresult::CUDA_SUCCESS || seen != byte {
                return Err(Failure::unsupported(format_args!(
                    "the {bytes} bytes at {address:#x} are not memory of this device"
                )));
            }
        }
        Ok(address)
    }

    fn load(&self, program: &Program, cubin: &[u8]) -> Result<Module> {
        let (name, shared_bytes) = (CString::new(&*program.name).map_err(Failure::device)?, program.shared_bytes());
        // SAFETY: the image is NVRTC's, fresh or checksummed, and has a kernel of this name.
        self.with_stream(|_| unsafe {
            let module = result::module::load_data(cubin.as_ptr().cast())?;
            let function = result::module::get_function(module, name)?;
            let limit = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            result::function::set_function_attribute(function, limit, shared_bytes as i32)?;
            Ok(Module { context: self.context, module, function, group_size: program.group_size, shared_bytes })
        })
    }

    /// Makes the context current on this thread, and runs `call` with the stream.
    fn with_stream<T>(
        &self,
        call: impl FnOnce(sys::CUstream) -> std::result::Result<T, result::DriverError>,
    ) -> Result<T> {
        // SAFETY: the context is never released.
        unsafe { result::ctx::set_current(self.context) }.and_then(|()| call(self.stream)).map_err(failure)
    }
}

// SAFETY: all work goes to one stream, in the order of the calls.
unsafe impl Driver for CudaDriver {
    type Buffer = CUdeviceptr;
    type Module = Module;

    const SOURCE_EXTENSION: &'static str = "cu";

    const HANDLES: Option<Handles<Self>> = Some(Handles {
        queue: |driver| driver.stream.cast(),
        adopt_queue: Self::adopt_stream,
        address: |&buffer| buffer,
        adopt_memory: Self::adopt_memory,
    });

    const PINNING: Option<PinningCalls<Self>> = Some(PinningCalls {
        allocate: |driver, bytes| {
            // SAFETY: the allocation has `bytes` bytes, and under unified addressing the device knows it by the same address.
            driver.with_stream(|_| unsafe {
                let host = result::malloc_host(bytes as usize, sys::CU_MEMHOSTALLOC_DEVICEMAP)?.cast::<u8>();
                host.write_bytes(0, bytes as usize);
                Ok(Pinned { buffer: host as CUdeviceptr, host: NonNull::new_unchecked(host) })
            })
        },
        // SAFETY: the caller has finished with it.
        free: |driver, host| driver.with_stream(|_| unsafe { result::free_host(host.cast()) }),
    });

    const EVENTS: Option<EventCalls<Self>> = Some(EventCalls {
        signal: |driver| {
            driver.with_stream(|stream| {
                let event = result::event::create(sys::CUevent_flags::CU_EVENT_DISABLE_TIMING)?;
                // SAFETY: both handles are valid.
                unsafe { result::event::record(event, stream) }.map(|()| event as u64)
            })
        },
        follow: |driver, event| {
            // SAFETY: the event came from `signal`, and the driver keeps it for as long as the stream needs it.
            driver.with_stream(|stream| unsafe {
                sys::cuStreamWaitEvent(stream, event as _, 0).result().and(result::event::destroy(event as _))
            })
        },
    });

    const GRAPHS: Option<GraphCalls<Self>> = Some(GraphCalls {
        build: |driver, launches, spare| {
            if !driver.properties.has_graphs {
                return Err(Failure::unsupported("graphs need a driver of CUDA 12"));
            }
            // SAFETY: the context is current, and the caller gives the spare graph up.
            driver.with_stream(|_| unsafe {
                graph::build(launches, spare.map(|spare| spare as _)).map(|graph| graph as u64)
            })
        },
        // SAFETY: the caller vouches for the graph and its buffers.
        launch: |driver, graph| driver.with_stream(|stream| unsafe { sys::cuGraphLaunch(graph as _, stream) }.result()),
        // SAFETY: the driver keeps a graph that is running until it has ended.
        free: |driver, graph| _ = driver.with_stream(|_| unsafe { sys::cuGraphExecDestroy(graph as _) }.result()),
    });

    fn open_queue(&self) -> Result<Option<Self>> {
        self.with_stream(|_| result::stream::create(StreamKind::NonBlocking)).map(|stream| Some(self.on_stream(stream)))
    }

    fn target(&self) -> Target {
        self.properties.target.clone()
    }

    fn configuration(&self) -> Vec<Fact> {
        self.properties.facts.clone()
    }

    fn allocate(&mut self, bytes: u64) -> Result<CUdeviceptr> {
        self.with_stream(|stream| {
            let Some(pool) = &self.pool else {
                // SAFETY: the context is current.
                return unsafe { result::malloc_sync(bytes as usize) };
            };
            // SAFETY: the stream is never destroyed.
            let buffer = unsafe { result::malloc_async(stream, bytes as usize) }?;
            pool.note_allocated(buffer, bytes).map(|()| buffer)
        })
    }

    fn zero(&mut self, buffer: &CUdeviceptr, bytes: u64) -> Result {
        // SAFETY: the buffer has that many.
        self.with_stream(|stream| unsafe { result::memset_d8_async(*buffer, 0, bytes as usize, stream) })
    }

    fn free(&mut self, buffer: CUdeviceptr) {
        let free = |stream| match &self.pool {
            // SAFETY: the stream frees it after all the work that uses it.
            Some(pool) => pool.note_freeing(buffer).and(unsafe { result::free_async(buffer, stream) }),
            // SAFETY: that work has ended.
            None => unsafe { result::stream::synchronize(stream).and_then(|()| result::free_sync(buffer)) },
        };
        if let Err(failure) = self.with_stream(free) {
            tracing::warn!(%failure, "a buffer was not freed");
        }
    }

    fn write(&mut self, buffer: &CUdeviceptr, offset: u64, bytes: &[Byte]) -> Result {
        // SAFETY: the range is inside the buffer, and the copy ends before `bytes` does.
        self.with_stream(|stream| unsafe {
            result::memcpy_htod_async(buffer + offset, bytes, stream).and_then(|()| result::stream::synchronize(stream))
        })
    }

    fn read(&mut self, buffer: &CUdeviceptr, offset: u64, bytes: &mut [Byte]) -> Result {
        // SAFETY: as in `write`.
        self.with_stream(|stream| unsafe {
            result::memcpy_dtoh_async(bytes, buffer + offset, stream).and_then(|()| result::stream::synchronize(stream))
        })
    }

    fn copy(&mut self, to: (&CUdeviceptr, u64), from: (&CUdeviceptr, u64), bytes: u64) -> Result {
        self.with_stream(|stream| {
            // SAFETY: both ranges are inside their buffers, either of which may be pinned.
            unsafe { sys::cuMemcpyAsync(to.0 + to.1, from.0 + from.1, bytes as usize, stream) }.result()
        })
    }

    fn print(&self, program: &Program) -> String {
        print::c(program, Dialect::CUDA)
    }

    fn compile(&mut self, program: &Program, source: &str) -> Result<Module> {
        let Properties { architecture, compiler, ref facts, .. } = self.properties;
        let key = Key::new(facts, &compiler::options(architecture, program.fast_math).join(" "), source);
        let load = |cubin: Vec<u8>| Ok((self.load(program, &cubin)?, cubin));
        let compile = || load(compiler.compile(source, architecture, program.fast_math)?);
        cached(&key, |cubin| load(cubin.to_vec()), compile, |(_, cubin)| Ok(cubin.clone())).map(|(module, _)| module)
    }

    unsafe fn launch(&mut self, module: &Module, arguments: &Arguments<CUdeviceptr>) -> Result {
        let (&Module { function, group_size, shared_bytes, .. }, groups) = (module, arguments.groups);
        let mut room = std::mem::take(&mut self.arguments);
        let launched = with_packed(arguments, &mut room, |extra| {
            // SAFETY: the caller vouches for the arguments, which the driver copies.
            self.with_stream(|stream| unsafe {
                sys::cuLaunchKernel(function, groups, 1, 1, group_size, 1, 1, shared_bytes, stream, null_mut(), extra)
                    .result()
            })
        });
        self.arguments = room;
        launched
    }

    fn is_idle(&mut self) -> Result<bool> {
        // SAFETY: the stream is never destroyed.
        self.with_stream(|stream| match unsafe { sys::cuStreamQuery(stream) } {
            CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            status => status.result().map(|()| true),
        })
    }

    fn finish(&mut self) -> Result {
        // SAFETY: the stream is never destroyed.
        self.with_stream(|stream| unsafe { result::stream::synchronize(stream) })
    }
}
