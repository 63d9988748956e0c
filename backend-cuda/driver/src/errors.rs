//! Turns the CUDA driver's errors into failures.

use cudarc::driver::result::DriverError;
use cudarc::driver::sys::CUresult;
use einkorn_abi::{Failure, FailureKind};

pub fn failure(error: DriverError) -> Failure {
    let kind = match error.0 {
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => FailureKind::OutOfMemory,
        // After these a context answers every call with the same error.
        CUresult::CUDA_ERROR_ILLEGAL_ADDRESS
        | CUresult::CUDA_ERROR_ILLEGAL_INSTRUCTION
        | CUresult::CUDA_ERROR_MISALIGNED_ADDRESS
        | CUresult::CUDA_ERROR_INVALID_ADDRESS_SPACE
        | CUresult::CUDA_ERROR_INVALID_PC
        | CUresult::CUDA_ERROR_HARDWARE_STACK_ERROR
        | CUresult::CUDA_ERROR_ASSERT
        | CUresult::CUDA_ERROR_LAUNCH_FAILED
        | CUresult::CUDA_ERROR_LAUNCH_TIMEOUT
        | CUresult::CUDA_ERROR_ECC_UNCORRECTABLE
        | CUresult::CUDA_ERROR_NVLINK_UNCORRECTABLE
        | CUresult::CUDA_ERROR_CONTEXT_IS_DESTROYED => FailureKind::Lost,
        _ => FailureKind::Device,
    };
    Failure::new(
        kind,
        format_args!("CUDA: {} ({:?})", error.error_string().unwrap_or(c"unknown error").to_string_lossy(), error.0),
    )
}
