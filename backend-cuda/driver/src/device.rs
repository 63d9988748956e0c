//! Finds devices, and asks what they can do.

use crate::atomics;
use crate::compiler::{self, Compiler};
use crate::errors::failure;
use crate::pool::SPARE_BYTES;
use cudarc::driver::result;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute};
use einkorn_abi::{Device, DeviceKind, Fact, Failure, Result};
use einkorn_gpu::Target;

/// Lanes of one warp that go separate ways need the independent scheduling of Volta.
const OLDEST_ARCHITECTURE: i32 = 70;

pub fn devices() -> Result<Vec<Device>> {
    // SAFETY: this only tries to load the library, where any other call would panic without it.
    if !unsafe { sys::is_culib_present() } {
        return Err(Failure::unavailable("the CUDA driver (libcuda) is missing; install NVIDIA's driver"));
    }
    compiler::check_installed()?;
    result::init().map_err(|error| {
        Failure::unavailable(format_args!("{}; check `nvidia-smi` and CUDA_VISIBLE_DEVICES", failure(error)))
    })?;
    let describe = |index| Ok(Device::new(result::device::get_name(result::device::get(index)?)?, DeviceKind::Gpu));
    result::device::get_count().and_then(|count| (0..count).map(describe).collect()).map_err(failure)
}

#[derive(Clone)]
pub struct Properties {
    pub architecture: i32,
    pub compiler: &'static Compiler,
    /// Whether allocations can be ordered on a stream. A virtual GPU's may not be.
    pub has_pools: bool,
    /// Whether the driver has the calls for graphs that CUDA 12 brought.
    pub has_graphs: bool,
    pub target: Target,
    pub facts: Vec<Fact>,
}

pub fn properties(device: sys::CUdevice) -> Result<Properties> {
    // SAFETY: the device came from the driver.
    let get = |attribute| unsafe { result::device::get_attribute(device, attribute) }.map_err(failure);
    let (major, minor) = (
        get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
        get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
    );
    let architecture = 10 * major + minor;
    if architecture < OLDEST_ARCHITECTURE {
        return Err(Failure::unavailable(format_args!(
            "the GPU has compute capability {major}.{minor}, and 7.0 is needed; use the opencl backend"
        )));
    }
    let mut version = 0;
    // SAFETY: the pointer is valid, and the device came from the driver.
    let memory =
        unsafe { sys::cuDriverGetVersion(&mut version).result().and_then(|()| result::device::total_mem(device)) }
            .map_err(failure)? as u64;
    let (driver, compiler) =
        (format!("CUDA {}.{}", version / 1000, version % 1000 / 10), Compiler::suiting(architecture, version / 1000)?);
    // A driver from before pools does not know the attribute.
    let has_pools = get(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED).is_ok_and(|has| has != 0);
    let target = Target {
        has_f64: true,
        has_i64: true,
        typed_memory: false,
        warp_size: 32,
        warps: true,
        shuffles: true,
        has_maths: true,
        inexact_floats: &[],
        spare_bytes: if has_pools { 0 } else { SPARE_BYTES },
        compute_units: get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32,
        max_group_size: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)? as u32,
        max_groups: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)? as u32,
        shared_bytes: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as u32,
        max_buffers: 256,
        max_argument_bytes: 4096,
        max_array_bytes: 16 << 10,
        max_allocation_bytes: memory,
        atomics: atomics::table(&format!("{driver}, {}", compiler.version()))?,
    };
    let facts = vec![
        Fact::brief("device", result::device::get_name(device).map_err(failure)?),
        Fact::brief("driver", driver),
        Fact::brief("compiler", compiler.version()),
        Fact::bytes("memory", memory),
        Fact::verbose("compute capability", format_args!("{major}.{minor}")),
        Fact::verbose("compute units", target.compute_units),
    ];
    Ok(Properties { architecture, compiler, has_pools, has_graphs: version >= 12_000, target, facts })
}
