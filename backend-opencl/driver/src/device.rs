//! Finds devices, and asks what they can do.

use crate::atomics;
use crate::errors::failure;
use einkorn_abi::{Device, DeviceKind, Fact, Failure, Result};
use einkorn_gpu::Target;
use einkorn_gpu::code::Scalar;
use ocl::core::{self, DeviceId, DeviceInfo, PlatformId, PlatformInfo, Status};
use std::collections::HashMap;

/// CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV.
const NVIDIA_ARCHITECTURE: u32 = 0x4000;

/// CL_DEVICE_PCI_BUS_INFO_KHR.
const PCI_BUS_INFO: u32 = 0x410f;

pub struct Found {
    pub platform: PlatformId,
    pub id: DeviceId,
    pub description: Device,
    /// Its place on the bus, if its driver says.
    address: Option<Vec<u8>>,
    is_cpu: bool,
}

fn text(id: DeviceId, info: DeviceInfo) -> Result<String> {
    Ok(core::get_device_info(id, info).map_err(failure)?.to_string().trim().to_owned())
}

fn number(id: DeviceId, info: u32) -> Result<u64> {
    let bytes = core::get_device_info_raw(id, info).map_err(failure)?;
    Ok(bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// An accelerator may be an FPGA, whose compiles take hours, or an emulator of one. Oclgrind claims to be of every type.
fn describe(name: String, types: u64, is_integrated: bool) -> Device {
    let is_gpu = types & (core::DEVICE_TYPE_GPU | core::DEVICE_TYPE_CPU).bits() == core::DEVICE_TYPE_GPU.bits();
    let device = Device::new(name, if is_gpu { DeviceKind::Gpu } else { DeviceKind::Emulated });
    if is_gpu && is_integrated { device.integrated() } else { device }
}

fn devices_of(platform: PlatformId) -> Result<Vec<Found>> {
    let ids = match core::get_device_ids(platform, Some(core::DEVICE_TYPE_ALL), None) {
        Err(error) if error.api_status() == Some(Status::CL_DEVICE_NOT_FOUND) => Vec::new(),
        listed => listed.map_err(failure)?,
    };
    let find = |id| {
        let (types, name) = (number(id, DeviceInfo::Type as u32)?, text(id, DeviceInfo::Name)?);
        let is_integrated = number(id, DeviceInfo::HostUnifiedMemory as u32).is_ok_and(|unified| unified != 0);
        let address = core::get_device_info_raw(id, PCI_BUS_INFO).ok();
        Ok(Found {
            platform,
            id,
            description: describe(name, types, is_integrated),
            address,
            is_cpu: types & core::DEVICE_TYPE_CPU.bits() != 0,
        })
    };
    ids.into_iter().map(find).collect()
}

/// The devices of every platform, GPUs first.
pub fn find() -> Result<Vec<Found>> {
    let mut platforms = 0;
    // `ocl` sleeps for 10 s and then panics if there is no platform.
    // SAFETY: this asks only for the count, through a valid pointer.
    unsafe { ocl::ffi::clGetPlatformIDs(0, std::ptr::null_mut(), &mut platforms) };
    let (mut found, mut broken) = (Vec::new(), None);
    for platform in if platforms == 0 { Vec::new() } else { core::get_platform_ids().map_err(failure)? } {
        // One vendor's broken driver must not hide another's devices.
        match devices_of(platform) {
            Ok(devices) => found.extend(devices),
            Err(cause) => {
                let name = core::get_platform_info(platform, PlatformInfo::Name).map_err(failure)?;
                let reason = format!("the OpenCL platform `{name}` cannot list its devices: {cause}");
                tracing::warn!("{reason}");
                broken = Some(reason);
            }
        }
    }
    if found.is_empty() {
        return Err(Failure::unavailable(broken.as_deref().unwrap_or(
            "there is no OpenCL platform with a device; install your GPU's OpenCL driver, or PoCL (pocl-opencl-icd)",
        )));
    }
    found.sort_by_key(|found| (found.description.kind(), found.description.is_integrated(), !found.is_cpu));
    // Two platforms may offer one card. One platform may offer several parts of it.
    let mut owners = HashMap::new();
    found.retain(|found| {
        let card = found.address.clone().filter(|_| found.description.kind() == DeviceKind::Gpu);
        card.is_none_or(|card| *owners.entry(card).or_insert(found.platform) == found.platform)
    });
    Ok(found)
}

#[derive(Clone)]
pub struct Properties {
    pub target: Target,
    pub facts: Vec<Fact>,
    /// Whether f32 division and `sqrt` can be correctly rounded.
    pub exact_division: bool,
    pub memory_bytes: u64,
}

pub fn properties(Found { platform, id, description, .. }: &Found) -> Result<Properties> {
    let (text, get) = (|info| text(*id, info), |info: DeviceInfo| number(*id, info as u32));
    let (extensions, memory) = (text(DeviceInfo::Extensions)?, get(DeviceInfo::GlobalMemSize)?);
    let platform = core::get_platform_info(platform, PlatformInfo::Name).map_err(failure)?;
    let (driver, compiler) =
        (format!("{platform} {}", text(DeviceInfo::DriverVersion)?), text(DeviceInfo::OpenclCVersion)?);
    let ptx = extensions.contains("cl_nv_device_attribute_query") && number(*id, NVIDIA_ARCHITECTURE)? >= 7;
    let single = core::DeviceFpConfig::from_bits_truncate(get(DeviceInfo::SingleFpConfig)?);
    let exact_division = single.contains(core::FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    // OpenCL requires as much of `f64`.
    let exact = core::FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | core::FP_DENORM | core::FP_ROUND_TO_NEAREST | core::FP_INF_NAN;
    let target = Target {
        has_f64: extensions.contains("cl_khr_fp64"),
        has_i64: true,
        typed_memory: false,
        warp_size: 32,
        warps: ptx,
        shuffles: ptx,
        has_maths: true,
        inexact_floats: if single.contains(exact) { &[] } else { &[Scalar::F32] },
        spare_bytes: if description.kind() == DeviceKind::Gpu { (memory / 16).min(512 << 20) } else { 0 },
        compute_units: get(DeviceInfo::MaxComputeUnits)? as u32,
        max_group_size: get(DeviceInfo::MaxWorkGroupSize)?.min(1024) as u32,
        max_groups: 1 << 20,
        // Compilers take a little for themselves, and a CPU's is as large as its cache.
        shared_bytes: get(DeviceInfo::LocalMemSize)?.min(256 << 10) as u32 - 1024,
        max_buffers: 256,
        max_argument_bytes: get(DeviceInfo::MaxParameterSize)?.min(4096) as u32,
        max_array_bytes: 16 << 10,
        max_allocation_bytes: get(DeviceInfo::MaxMemAllocSize)? / 8 * 8,
        atomics: atomics::table(&extensions, ptx, &format!("{driver}, {compiler}"))?,
    };
    let mut facts = vec![
        Fact::brief("device", description.name()),
        Fact::brief("driver", driver),
        Fact::brief("compiler", compiler),
        Fact::bytes("memory", memory),
        Fact::verbose("compute units", target.compute_units),
        Fact::verbose("f32 division and sqrt", if exact_division { "correctly rounded" } else { "within 3 ULP" }),
    ];
    facts.extend((!single.contains(core::FP_DENORM)).then(|| Fact::verbose("subnormals", "may be flushed in f32")));
    Ok(Properties { target, facts, exact_division, memory_bytes: memory })
}

#[cfg(test)]
mod tests {
    use super::*;
    use ocl::core::{DEVICE_TYPE_ACCELERATOR, DEVICE_TYPE_CPU, DEVICE_TYPE_DEFAULT, DEVICE_TYPE_GPU};

    #[test]
    fn only_a_gpu_is_taken_for_one() {
        let types = [DEVICE_TYPE_GPU | DEVICE_TYPE_DEFAULT, DEVICE_TYPE_ACCELERATOR, DEVICE_TYPE_CPU | DEVICE_TYPE_GPU];
        let is_gpu = types.map(|types| describe(String::new(), types.bits(), false).kind() == DeviceKind::Gpu);
        assert_eq!(is_gpu, [true, false, false]);
    }
}
