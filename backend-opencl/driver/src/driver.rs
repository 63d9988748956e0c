//! One context and one in-order queue.

use crate::compiler;
use crate::device::{self, Properties};
use crate::errors::{check, failure};
use einkorn_abi::{Fact, Failure, FailureKind, Result};
use einkorn_gpu::code::Program;
use einkorn_gpu::print::{self, Dialect};
use einkorn_gpu::{Arguments, Byte, Driver, EventCalls, Target};
use ocl::core::{self, ArgVal, CommandQueue, Context, ContextProperties, DeviceId, Event, Kernel, Mem};
use ocl::core::{KernelWorkGroupInfo, KernelWorkGroupInfoResult, MemInfo, MemInfoResult};
use ocl::ffi::{
    CL_TRUE, clEnqueueBarrierWithWaitList, clEnqueueMarkerWithWaitList, clEnqueueReadBuffer, clEnqueueWriteBuffer,
    clReleaseEvent,
};
use std::mem::ManuallyDrop;
use std::ptr::{NonNull, null, null_mut};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const NO_WAIT: Option<&Event> = None;
const NO_EVENT: Option<&mut Event> = None;

/// A driver may queue without limit, so the queue is drained after this many launches.
const MAX_IN_FLIGHT: u32 = 4096;

/// A flush starts the queued work, and takes time. So small launches after the first share one.
const FLUSHED_TOGETHER: u32 = 8;

pub struct OpenClDriver {
    id: DeviceId,
    context: Context,
    queue: CommandQueue,
    properties: Properties,
    in_flight: u32,
    /// The bytes of all queues' buffers. A driver may grant more than the device has, and fail at some later launch.
    allocated: Arc<AtomicU64>,
}

pub struct Module {
    kernel: Kernel,
    group_size: usize,
}

// SAFETY: only setting a kernel's arguments is unsafe for threads, and only its own driver does that, one call at a time.
unsafe impl Sync for Module {}

impl OpenClDriver {
    fn signal(&mut self) -> Result<u64> {
        let mut event = null_mut();
        // SAFETY: the queue and the pointer are valid.
        check(unsafe { clEnqueueMarkerWithWaitList(self.queue.as_ptr(), 0, null(), &mut event) })?;
        // Another queue may wait only for work that has been flushed.
        core::flush(&self.queue).map(|()| event as u64).map_err(failure)
    }

    /// # Safety
    ///
    /// The event came from `signal` in this context, and is not used again.
    unsafe fn follow(&mut self, event: u64) -> Result {
        let event = event as *mut _;
        // SAFETY: the queue keeps the event for as long as it needs it.
        unsafe {
            check(clEnqueueBarrierWithWaitList(self.queue.as_ptr(), 1, &event, null_mut()))
                .and(check(clReleaseEvent(event)))
        }
    }

    pub fn open(index: usize) -> Result<Self> {
        let found = device::find()?.swap_remove(index);
        let context =
            core::create_context(Some(&ContextProperties::new().platform(found.platform)), &[found.id], None, None)
                .map_err(failure)?;
        let queue = core::create_command_queue(&context, found.id, None).map_err(failure)?;
        Ok(Self {
            id: found.id,
            context,
            queue,
            properties: device::properties(&found)?,
            in_flight: 0,
            allocated: Arc::default(),
        })
    }
}

// SAFETY: all work goes to one in-order queue.
unsafe impl Driver for OpenClDriver {
    type Buffer = Mem;
    type Module = Module;

    const SOURCE_EXTENSION: &'static str = "cl";
    const EVENTS: Option<EventCalls<Self>> = Some(EventCalls { signal: Self::signal, follow: Self::follow });

    fn target(&self) -> Target {
        self.properties.target.clone()
    }

    fn open_queue(&self) -> Result<Option<Self>> {
        let queue = core::create_command_queue(&self.context, self.id, None).map_err(failure)?;
        Ok(Some(Self {
            context: self.context.clone(),
            queue,
            properties: self.properties.clone(),
            in_flight: 0,
            allocated: self.allocated.clone(),
            ..*self
        }))
    }

    fn configuration(&self) -> Vec<Fact> {
        self.properties.facts.clone()
    }

    fn allocate(&mut self, bytes: u64) -> Result<Mem> {
        let (allocated, memory) = (self.allocated.load(Relaxed), self.properties.memory_bytes);
        if allocated + bytes > memory {
            return Err(Failure::out_of_memory(format_args!("{allocated} of the device's {memory} bytes are in use")));
        }
        // SAFETY: the buffer uses no host memory.
        let buffer = unsafe { core::create_buffer::<_, u8>(&self.context, core::MEM_READ_WRITE, bytes as usize, None) }
            .map_err(failure)?;
        // A driver finds the memory at the first use, and a lack of it should be this call's error.
        self.zero(&buffer, 8)?;
        self.allocated.fetch_add(bytes, Relaxed);
        Ok(buffer)
    }

    fn zero(&mut self, buffer: &Mem, bytes: u64) -> Result {
        core::enqueue_fill_buffer(&self.queue, buffer, 0_u64, 0, bytes as usize / 8, NO_WAIT, NO_EVENT, None)
            .map_err(failure)
    }

    /// Drivers pin a buffer that is allocated on the host. It stays mapped, and no command ever names it.
    fn staging_area(&mut self, bytes: usize) -> Option<NonNull<Byte>> {
        let (flags, access) = (core::MEM_READ_WRITE | core::MEM_ALLOC_HOST_PTR, core::MAP_READ | core::MAP_WRITE);
        // SAFETY: the buffer uses no memory of ours, and the whole of it is mapped before the call returns.
        unsafe {
            let buffer = core::create_buffer::<_, u8>(&self.context, flags, bytes, None).ok()?;
            let mapping = core::enqueue_map_buffer::<u8, _, _, _>(
                &self.queue,
                &buffer,
                true,
                access,
                0,
                bytes,
                NO_WAIT,
                NO_EVENT,
            );
            NonNull::new(ManuallyDrop::new((mapping.ok()?, buffer)).0.as_mut_ptr().cast())
        }
    }

    fn free(&mut self, buffer: Mem) {
        if let Ok(MemInfoResult::Size(bytes)) = core::get_mem_object_info(&buffer, MemInfo::Size) {
            self.allocated.fetch_sub(bytes as u64, Relaxed);
        }
        // OpenCL keeps a released buffer until the commands that use it are done.
        drop(buffer);
    }

    fn write(&mut self, buffer: &Mem, offset: u64, bytes: &[Byte]) -> Result {
        let (queue, buffer, from) = (self.queue.as_ptr(), buffer.as_ptr(), bytes.as_ptr().cast());
        // SAFETY: the call blocks until it is done with `bytes`.
        check(unsafe {
            clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset as usize, bytes.len(), from, 0, null(), null_mut())
        })
    }

    fn read(&mut self, buffer: &Mem, offset: u64, bytes: &mut [Byte]) -> Result {
        self.in_flight = 0;
        let (queue, buffer, to) = (self.queue.as_ptr(), buffer.as_ptr(), bytes.as_mut_ptr().cast());
        // SAFETY: the call blocks until it is done with `bytes`.
        check(unsafe {
            clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset as usize, bytes.len(), to, 0, null(), null_mut())
        })
    }

    fn copy(&mut self, to: (&Mem, u64), from: (&Mem, u64), bytes: u64) -> Result {
        core::enqueue_copy_buffer::<u8, _, _, _>(
            &self.queue,
            from.0,
            to.0,
            from.1 as usize,
            to.1 as usize,
            bytes as usize,
            NO_WAIT,
            NO_EVENT,
        )
        .map_err(failure)
    }

    fn print(&self, program: &Program) -> String {
        print::c(program, if self.properties.target.warps { Dialect::OPENCL_WITH_PTX } else { Dialect::OPENCL })
    }

    fn compile(&mut self, program: &Program, source: &str) -> Result<Module> {
        let kernel = compiler::compile(&self.context, self.id, &self.properties, program, source)?;
        Ok(Module { kernel, group_size: program.group_size as usize })
    }

    fn group_limit(&self, module: &Module) -> u32 {
        match core::get_kernel_work_group_info(&module.kernel, self.id, KernelWorkGroupInfo::WorkGroupSize) {
            Ok(KernelWorkGroupInfoResult::WorkGroupSize(size)) => size as u32,
            _ => u32::MAX,
        }
    }

    unsafe fn launch(&mut self, module: &Module, arguments: &Arguments<Mem>) -> Result {
        // SAFETY: the pointer and the size are those of the slice, which the driver copies.
        let params =
            unsafe { ArgVal::from_raw(size_of_val(arguments.params), arguments.params.as_ptr().cast(), false) };
        for (position, value) in (0..).zip(arguments.buffers.iter().map(|&buffer| ArgVal::mem(buffer)).chain([params]))
        {
            core::set_kernel_arg(&module.kernel, position, value).map_err(failure)?;
        }
        let (all, group) = ([arguments.groups as usize * module.group_size, 1, 1], [module.group_size, 1, 1]);
        // SAFETY: the caller vouches for what the program touches.
        unsafe { core::enqueue_kernel(&self.queue, &module.kernel, 1, None, &all, Some(group), NO_WAIT, NO_EVENT) }
            .map_err(failure)?;
        self.in_flight += 1;
        if self.in_flight == MAX_IN_FLIGHT {
            return self.finish();
        }
        if self.in_flight % FLUSHED_TOGETHER == 1 || arguments.groups >= self.properties.target.compute_units * 4 {
            return core::flush(&self.queue).map_err(failure);
        }
        Ok(())
    }

    fn finish(&mut self) -> Result {
        self.in_flight = 0;
        // OpenCL has no status for a lost device, but after a failed wait nothing is known of the queued work.
        core::finish(&self.queue)
            .map_err(failure)
            .map_err(|failure| if failure.kind() == FailureKind::Device { Failure::lost(failure) } else { failure })
    }
}
