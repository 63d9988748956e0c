//! Finds the adapters, and describes them.

use crate::queue::MAX_PARAM_BYTES;
use crate::{atomics, features};
use einkorn_abi::{Device, DeviceKind, Fact, Failure, Result};
use einkorn_gpu::Target;
use einkorn_gpu::code::Scalar;
use std::collections::HashMap;
use std::sync::LazyLock;
use wgpu::{Adapter, AdapterInfo, DeviceType, Features};

const COMPILER: &str = "naga 31";

/// The first Mesa release whose lavapipe is known to run long loops to their end.
const SOUND_LAVAPIPE: u32 = 26;

static ADAPTERS: LazyLock<Result<Vec<Adapter>>> = LazyLock::new(discover);

/// The usable adapters, best first.
pub fn adapters() -> Result<&'static [Adapter]> {
    ADAPTERS.as_deref().map_err(Failure::clone)
}

pub fn adapter(index: usize) -> Result<&'static Adapter> {
    let adapters = adapters()?;
    let missing = || Failure::unavailable(format_args!("there is no device {index}: wgpu has {}", adapters.len()));
    adapters.get(index).ok_or_else(missing)
}

fn discover() -> Result<Vec<Adapter>> {
    let backends = wgpu::Backends::PRIMARY;
    // wgpu's default turns on the validation layers in a debug build.
    let flags = wgpu::InstanceFlags::empty().with_env();
    let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags, ..defaults });
    let found = pollster::block_on(instance.enumerate_adapters(backends)).into_iter();
    let (refused, mut usable): (Vec<_>, Vec<_>) = found.partition(|adapter| {
        let info = adapter.get_info();
        cuts_loops_short(&info.driver, &info.driver_info)
    });
    usable.sort_by_key(|adapter| rank(adapter.get_info().device_type));
    // Windows offers each card through Vulkan and through DirectX 12. The first to have a model keeps all its cards.
    let mut models = HashMap::new();
    usable.retain(|adapter| {
        let info = adapter.get_info();
        *models.entry((info.vendor, info.device)).or_insert(info.backend) == info.backend
    });
    match (usable.is_empty(), refused.first()) {
        (false, _) => Ok(usable),
        (true, Some(old)) => Err(Failure::unavailable(format_args!(
            "the only device is lavapipe from {}, and old releases silently end loops after 65,535 rounds; \
             install Mesa {SOUND_LAVAPIPE} or later, and point VK_DRIVER_FILES at its ICD file",
            old.get_info().driver_info
        ))),
        (true, None) => Err(Failure::unavailable(format_args!(
            "no Vulkan, Metal or DirectX 12 device was found; install the Vulkan loader and your GPU's Vulkan driver, \
             or lavapipe from Mesa {SOUND_LAVAPIPE} or later to emulate one"
        ))),
    }
}

fn cuts_loops_short(driver: &str, version: &str) -> bool {
    let major = version.strip_prefix("Mesa ").and_then(|number| number.split('.').next()?.parse::<u32>().ok());
    driver == "llvmpipe" && major.is_some_and(|major| major < SOUND_LAVAPIPE)
}

/// No specification asks for it, so only drivers that have been tried are trusted.
pub fn divides_f64_exactly(info: &AdapterInfo) -> bool {
    matches!(&*info.driver, "NVIDIA" | "llvmpipe")
}

/// Mesa, for one, splits an `fma` to regroup its terms.
pub fn keeps_fma_whole(info: &AdapterInfo) -> bool {
    info.driver == "NVIDIA"
}

fn rank(device: DeviceType) -> u32 {
    match device {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu => 2,
        DeviceType::Other => 3,
        DeviceType::Cpu => 4,
    }
}

pub fn describe(adapter: &Adapter) -> Device {
    let info = adapter.get_info();
    match info.device_type {
        DeviceType::Cpu => Device::new(info.name, DeviceKind::Emulated),
        DeviceType::IntegratedGpu => Device::new(info.name, DeviceKind::Gpu).integrated(),
        _ => Device::new(info.name, DeviceKind::Gpu),
    }
}

pub fn target(device: &wgpu::Device) -> Result<Target> {
    let (info, features, limits) = (device.adapter_info(), device.features(), device.limits());
    // One binding is kept for the parameters.
    let bindings =
        limits.max_bindings_per_bind_group.min(limits.max_buffers_and_acceleration_structures_per_shader_stage);
    Ok(Target {
        has_f64: features.contains(Features::SHADER_F64),
        has_i64: features.contains(Features::SHADER_INT64),
        typed_memory: true,
        warp_size: 32,
        warps: false,
        shuffles: features.contains(Features::SUBGROUP) && info.subgroup_max_size <= 32,
        has_maths: false,
        inexact_floats: &[Scalar::F32, Scalar::F64],
        spare_bytes: (limits.max_storage_buffer_binding_size / 4).min(512 << 20),
        compute_units: compute_units(info.device_type),
        max_group_size: limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x),
        max_groups: limits.max_compute_workgroups_per_dimension,
        shared_bytes: limits.max_compute_workgroup_storage_size,
        max_buffers: limits.max_storage_buffers_per_shader_stage.min(bindings - 1),
        max_argument_bytes: MAX_PARAM_BYTES - 8,
        // NVIDIA's Vulkan driver 580 compiles 12 KiB, and loses the device at under 16.
        max_array_bytes: 8 << 10,
        max_allocation_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) / 8 * 8,
        atomics: atomics::table(features, &format!("{}, {COMPILER}", driver(&info)))?,
    })
}

/// wgpu does not report this. Too many groups cost less than too few, so a GPU counts as a large one of its kind.
fn compute_units(device: DeviceType) -> u32 {
    match device {
        DeviceType::Cpu => std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32),
        DeviceType::IntegratedGpu => 32,
        _ => 128,
    }
}

fn driver(info: &AdapterInfo) -> String {
    let api = format!("{:?}", info.backend);
    if info.driver.is_empty() { api } else { format!("{} {} on {api}", info.driver, info.driver_info) }
}

pub fn configuration(adapter: &Adapter, device: &wgpu::Device, fused_mul_add: bool) -> Vec<Fact> {
    let (info, limits) = (adapter.get_info(), device.limits());
    let mut facts = vec![
        Fact::brief("device", &info.name),
        Fact::brief("driver", driver(&info)),
        Fact::brief("compiler", COMPILER),
    ];
    facts.extend(memory_bytes(adapter).map(|bytes| Fact::bytes("memory", bytes)));
    facts.extend([
        Fact::verbose("f32 division and sqrt", if fused_mul_add { "within 1 ULP" } else { "the driver's own" }),
        Fact::verbose("subnormals", "may be flushed"),
        Fact::verbose("vendor and device id", format_args!("{:04x}:{:04x}", info.vendor, info.device)),
        Fact::verbose("optional features", features::names(device.features(), fused_mul_add)),
        Fact::verbose("storage buffers a kernel", limits.max_storage_buffers_per_shader_stage),
        Fact::verbose("groups a dispatch", limits.max_compute_workgroups_per_dimension),
    ]);
    facts
}

/// The largest heap on the device. wgpu does not report it, but Vulkan does.
#[cfg(any(target_os = "linux", windows))]
fn memory_bytes(adapter: &Adapter) -> Option<u64> {
    const DEVICE_LOCAL: u32 = 1;
    // SAFETY: the handles belong together and are only read from, while `adapter` keeps them alive.
    let properties = unsafe {
        let vulkan = adapter.as_hal::<wgpu::hal::api::Vulkan>()?;
        vulkan.shared_instance().raw_instance().get_physical_device_memory_properties(vulkan.raw_physical_device())
    };
    let heaps = properties.memory_heaps_as_slice().iter();
    heaps.filter(|heap| heap.flags.as_raw() & DEVICE_LOCAL != 0).map(|heap| heap.size).max()
}

#[cfg(not(any(target_os = "linux", windows)))]
fn memory_bytes(_adapter: &Adapter) -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_old_lavapipe_is_refused() {
        assert!(cuts_loops_short("llvmpipe", "Mesa 22.3.6 (LLVM 15.0.6)"));
        assert!(!cuts_loops_short("llvmpipe", "Mesa 26.0.1 (LLVM 21.1.8)"));
        assert!(!cuts_loops_short("radv", "Mesa 22.3.6"));
    }
}
