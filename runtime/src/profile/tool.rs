//! Tells a Kokkos Tools library about events, in the order and the words that it expects.
//!
//! Each call to the tool is sound because the user trusts it, the profiler lets one thread in at a time, and what a
//! pointer argument points to outlives the call.

use super::interface::{Actions, Begin, Callbacks, Data, End, Settings, SpaceHandle, VERSION};
use super::label::harmless;
use super::{Activity, Place, devices};
use crate::device::Device;
use crate::{Error, Result};
use einkorn_abi::settings::{KOKKOS_TOOLS_ARGS, KOKKOS_TOOLS_LIBS};
use einkorn_ir::Pattern;
use std::ffi::{CString, c_int, c_void};
use std::ptr;

pub(super) struct Tool {
    callbacks: Callbacks,
    needs_fences: bool,
    /// What the tool has seen begin and not end, innermost last, with the profiler's numbers.
    stack: Vec<(u64, Frame)>,
}

enum Frame {
    /// A kernel or a fence, with the handle that the tool gave it.
    Handled(Option<End>, u64),
    Copy,
    Region(CString),
}

fn text(label: &str) -> CString {
    CString::new(harmless(label)).expect("a harmless label has no zero")
}

/// The space-time stack aborts on a space whose name does not start as one of Kokkos's own does. Every device takes that
/// of CUDA, and then says what it is.
fn space_handle(device: &Device) -> SpaceHandle {
    match device.capabilities.host_memory {
        true => SpaceHandle::named("Host"),
        false => SpaceHandle::named(&format!("Cuda-{}-{}", device.backend, device.index)),
    }
}

/// 8 bits for the kind of execution space, 7 for the device and 17 for the instance.
fn device_id(device: &Device) -> u32 {
    const CUDA: u32 = 2;
    const THREADS: u32 = 6;
    (if device.capabilities.host_memory { THREADS } else { CUDA }) << 24 | (device.index & 0x7f) << 17 | 1
}

/// Tools tell allocations apart by address. A device's buffers are only numbered, so the device is mixed in.
fn address(Place { device, buffer, .. }: &Place) -> *const c_void {
    let salt = if device.capabilities.host_memory { 0 } else { ptr::from_ref(device.first_queue()).addr() << 32 };
    (buffer.0 as usize ^ salt) as *const c_void
}

extern "C" fn fence(_device: u32) {
    devices::wait();
}

impl Tool {
    /// Only the first library of the list is loaded. A tool that filters or samples loads the next itself.
    pub fn from_environment() -> Result<Option<Self>> {
        let Some(list) = KOKKOS_TOOLS_LIBS.get() else { return Ok(None) };
        let first =
            list.as_typed().to_str().and_then(|list| KOKKOS_TOOLS_LIBS.holding(list.split(';').next()?.as_ref()));
        let name = first.ok_or_else(|| Error::invalid(list.invalid("libraries separated by `;`, in UTF-8")))?.path();
        // SAFETY: whoever can set the variable is trusted as the program itself is.
        let callbacks = unsafe { Callbacks::load(name.as_ref()) }
            .map_err(|error| error.during(format_args!("{KOKKOS_TOOLS_LIBS}: cannot load {name:?}")))?;
        Ok(Some(Self::start(callbacks)))
    }

    fn start(callbacks: Callbacks) -> Self {
        let mut settings = Settings { requires_global_fencing: 1, reserved: [0; 255] };
        // A tool may keep pointers to these two, so they are leaked.
        let actions = Box::leak(Box::new(Actions { fence, reserved: [0; 31] }));
        let given = KOKKOS_TOOLS_ARGS.get().map(|value| value.to_string()).unwrap_or_default();
        let program = std::env::args_os().next().unwrap_or_default().to_string_lossy().into_owned();
        let words = [&*program].into_iter().chain(given.split_whitespace());
        let words = words.map(|word| CString::new(word).unwrap_or_default().into_raw());
        let arguments = Vec::from_iter(words.chain([ptr::null_mut()])).leak();
        // SAFETY: see the top of the file.
        unsafe {
            callbacks.init_library.inspect(|call| call(0, VERSION, 0, ptr::null_mut()));
            if let Some(call) = callbacks.request_tool_settings {
                call(1, &mut settings);
            }
            if let Some(call) = callbacks.provide_tool_programming_interface {
                call(1, actions, *actions);
            }
            if let Some(call) = callbacks.parse_args {
                call(arguments.len() as c_int - 1, arguments.as_mut_ptr());
            }
        }
        Self { callbacks, needs_fences: settings.requires_global_fencing != 0, stack: Vec::new() }
    }

    pub fn needs_fences(&self) -> bool {
        self.needs_fences
    }

    pub fn begin(&mut self, number: u64, activity: &Activity) {
        let callbacks = &self.callbacks;
        let handled = |(begin, end): (Option<Begin>, Option<End>), label, device| {
            let mut handle = 0;
            if let Some(begin) = begin {
                // SAFETY: see the top of the file.
                unsafe { begin(text(label).as_ptr(), device_id(device), &mut handle) };
            }
            Frame::Handled(end, handle)
        };
        let frame = match *activity {
            Activity::Kernel { device, label, pattern } => {
                let pair = match pattern {
                    Pattern::Reduce { .. } | Pattern::OrderedReduce { .. } => {
                        (callbacks.begin_parallel_reduce, callbacks.end_parallel_reduce)
                    }
                    Pattern::Scan { .. } => (callbacks.begin_parallel_scan, callbacks.end_parallel_scan),
                    _ => (callbacks.begin_parallel_for, callbacks.end_parallel_for),
                };
                handled(pair, label, device)
            }
            Activity::Fence(device) => handled((callbacks.begin_fence, callbacks.end_fence), "Space::fence", device),
            Activity::Copy { to, from, bytes } => {
                self.begin_copy(&to, from.as_ref(), bytes);
                Frame::Copy
            }
            Activity::Region(name) => return self.push_region(number, text(name)),
        };
        self.stack.push((number, frame));
    }

    fn begin_copy(&self, to: &Place, from: Option<&Place>, bytes: u64) {
        let Some(call) = self.callbacks.begin_deep_copy else { return };
        let describe = |place: &Place| (space_handle(place.device), text(place.label), address(place));
        // Kokkos reports a fill as a copy from this.
        let scalar = || (SpaceHandle::named("Host"), text("Scalar"), ptr::null());
        let (to, from) = (describe(to), from.map_or_else(scalar, describe));
        // SAFETY: see the top of the file.
        unsafe { call(to.0, to.1.as_ptr(), to.2, from.0, from.1.as_ptr(), from.2, bytes) };
    }

    fn push_region(&mut self, number: u64, name: CString) {
        // SAFETY: see the top of the file.
        self.callbacks.push_profile_region.inspect(|call| unsafe { call(name.as_ptr()) });
        self.stack.push((number, Frame::Region(name)));
    }

    /// A tool has one stack for all threads. So regions that began later and go on are ended too, and begun again.
    pub fn end(&mut self, number: u64) {
        let Some(position) = self.stack.iter().rposition(|&(other, _)| other == number) else { return };
        let ended = self.stack.split_off(position);
        for (_, frame) in ended.iter().rev() {
            // SAFETY: see the top of the file.
            unsafe {
                match *frame {
                    Frame::Handled(end, handle) => end.map(|call| call(handle)),
                    Frame::Copy => self.callbacks.end_deep_copy.map(|call| call()),
                    Frame::Region(_) => self.callbacks.pop_profile_region.map(|call| call()),
                }
            };
        }
        for (number, frame) in ended.into_iter().skip(1) {
            if let Frame::Region(name) = frame {
                self.push_region(number, name);
            }
        }
    }

    pub fn allocated(&self, place: &Place, bytes: u64) {
        tell(self.callbacks.allocate_data, place, bytes);
    }

    pub fn freeing(&self, place: &Place, bytes: u64) {
        tell(self.callbacks.deallocate_data, place, bytes);
    }

    pub fn finish(self) {
        // SAFETY: see the top of the file.
        self.callbacks.finalize_library.inspect(|call| unsafe { call() });
    }
}

fn tell(callback: Option<Data>, place: &Place, bytes: u64) {
    // SAFETY: see the top of the file.
    callback
        .inspect(|call| unsafe { call(space_handle(place.device), text(place.label).as_ptr(), address(place), bytes) });
}
