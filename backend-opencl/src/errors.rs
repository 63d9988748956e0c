//! Turns OpenCL's errors into failures.

use einkorn_abi::{Failure, FailureKind};
use ocl::core::{self, Status};

pub fn failure(error: core::Error) -> Failure {
    use Status::{CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY};
    // `ocl` frames a status in a banner of several lines.
    match error.api_status() {
        Some(status @ (CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY | CL_INVALID_BUFFER_SIZE)) => {
            Failure::new(FailureKind::OutOfMemory, format_args!("OpenCL is out of memory ({status:?})"))
        }
        // Queues are never released, so a driver says this of one only after it has given up on the device.
        Some(status @ (Status::CL_INVALID_COMMAND_QUEUE | Status::CL_DEVICE_NOT_AVAILABLE)) => {
            Failure::lost(format_args!("OpenCL failed with {status:?}"))
        }
        Some(status) => Failure::device(format_args!("OpenCL failed with {status:?}")),
        None => Failure::device(format_args!("OpenCL failed: {}", error.to_string().trim())),
    }
}
