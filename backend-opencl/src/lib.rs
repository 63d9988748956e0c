//! Einkorn's backend for OpenCL 1.2 and later.

use einkorn_abi::{Device, ExecutionSpace, Plugin, Result};
use einkorn_backend_opencl_driver::{OpenClDriver, device};

struct OpenCl;

impl Plugin for OpenCl {
    const NAME: &'static str = "opencl";
    const PRIORITY: u32 = 20;

    fn devices() -> Result<Vec<Device>> {
        Ok(device::find()?.into_iter().map(|found| found.description).collect())
    }

    fn open(index: usize) -> Result<Box<dyn ExecutionSpace>> {
        einkorn_gpu::open(OpenClDriver::open(index)?)
    }
}

einkorn_abi::export_backend!(OpenCl);
