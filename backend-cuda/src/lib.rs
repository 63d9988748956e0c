//! Einkorn's backend for NVIDIA GPUs, through the CUDA driver and NVRTC. Neither is needed to build it.

use einkorn_abi::{Device, ExecutionSpace, Plugin, Result};
use einkorn_backend_cuda_driver::{CudaDriver, device};

struct Cuda;

impl Plugin for Cuda {
    const NAME: &'static str = "cuda";
    const PRIORITY: u32 = 30;

    fn devices() -> Result<Vec<Device>> {
        device::devices()
    }

    fn open(index: usize) -> Result<Box<dyn ExecutionSpace>> {
        einkorn_gpu::open(CudaDriver::open(index)?)
    }
}

einkorn_abi::export_backend!(Cuda);
