//! Turns OpenCL's errors into failures.

use einkorn_abi::{Failure, FailureKind, Result};
use num_traits::FromPrimitive;
use ocl::core::{self, Status};

pub fn failure(error: core::Error) -> Failure {
    // `ocl` frames a status in a banner of several lines.
    let other = || Failure::device(format_args!("OpenCL failed: {}", error.to_string().trim()));
    error.api_status().map_or_else(other, status_failure)
}

/// For the calls that are made without `ocl`'s wrappers.
pub fn check(code: i32) -> Result {
    match Status::from_i32(code) {
        Some(Status::CL_SUCCESS) => Ok(()),
        Some(status) => Err(status_failure(status)),
        None => Err(Failure::device(format_args!("OpenCL failed with status {code}"))),
    }
}

fn status_failure(status: Status) -> Failure {
    use Status::{CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY};
    match status {
        CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY | CL_INVALID_BUFFER_SIZE => {
            Failure::new(FailureKind::OutOfMemory, format_args!("OpenCL is out of memory ({status:?})"))
        }
        // Queues are never released, so a driver says this of one only after it has given up on the device.
        Status::CL_INVALID_COMMAND_QUEUE | Status::CL_DEVICE_NOT_AVAILABLE => {
            Failure::lost(format_args!("OpenCL failed with {status:?}"))
        }
        _ => Failure::device(format_args!("OpenCL failed with {status:?}")),
    }
}
