//! Einkorn's backend for Vulkan, Metal and DirectX 12, through wgpu.

mod atomics;
mod bind_groups;
mod compiler;
mod device;
mod driver;
mod errors;
mod features;
mod probe;
mod queue;
mod receipts;

use einkorn_abi::{Device, ExecutionSpace, Plugin, Result};

struct Wgpu;

impl Plugin for Wgpu {
    const NAME: &'static str = "wgpu";
    const PRIORITY: u32 = 10;

    fn devices() -> Result<Vec<Device>> {
        Ok(device::adapters()?.iter().map(device::describe).collect())
    }

    fn open(index: usize) -> Result<Box<dyn ExecutionSpace>> {
        einkorn_gpu::open(driver::WgpuDriver::open(device::adapter(index)?, features::Disabled::from_env()?)?)
    }
}

einkorn_abi::export_backend!(Wgpu);
