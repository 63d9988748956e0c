//! Einkorn's backend for OpenCL 1.2 and later.

mod atomics;
mod compiler;
mod device;
mod driver;
mod errors;

use einkorn_abi::{Device, ExecutionSpace, Plugin, Result};

struct OpenCl;

impl Plugin for OpenCl {
    const NAME: &'static str = "opencl";
    const PRIORITY: u32 = 20;

    fn devices() -> Result<Vec<Device>> {
        Ok(device::find()?.into_iter().map(|found| found.description).collect())
    }

    fn open(index: usize) -> Result<Box<dyn ExecutionSpace>> {
        einkorn_gpu::open(driver::OpenClDriver::open(index)?)
    }
}

einkorn_abi::export_backend!(OpenCl);
