//! Einkorn's backend for NVIDIA GPUs, through the CUDA driver and NVRTC. Neither is needed to build it.

mod atomics;
mod compiler;
mod device;
mod driver;
mod errors;
mod pool;

use einkorn_abi::{Device, ExecutionSpace, Plugin, Result};

struct Cuda;

impl Plugin for Cuda {
    const NAME: &'static str = "cuda";
    const PRIORITY: u32 = 30;

    fn devices() -> Result<Vec<Device>> {
        device::devices()
    }

    fn open(index: usize) -> Result<Box<dyn ExecutionSpace>> {
        einkorn_gpu::open(driver::CudaDriver::open(index)?)
    }
}

einkorn_abi::export_backend!(Cuda);
