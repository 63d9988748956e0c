//! NVRTC, which needs no GPU.

use cudarc::nvrtc::result::{self, NvrtcError};
use cudarc::nvrtc::sys;
use einkorn_abi::{Failure, Result};
use std::ffi::{CStr, CString};

fn failure(error: NvrtcError) -> Failure {
    Failure::device(format_args!("NVRTC failed: {error}"))
}

/// The compiler's name and version, or the remedy if there is none.
pub fn version() -> Result<String> {
    // SAFETY: this only tries to load the library, where any other call would panic without it.
    if !unsafe { sys::is_culib_present() } {
        return Err(Failure::unavailable(
            "NVRTC (libnvrtc) is missing; install the CUDA toolkit, or PyPI's nvidia-cuda-nvrtc, and put its lib folder on LD_LIBRARY_PATH",
        ));
    }
    let (mut major, mut minor) = (0, 0);
    // SAFETY: both pointers are valid.
    unsafe { sys::nvrtcVersion(&mut major, &mut minor) }.result().map_err(failure)?;
    Ok(format!("NVRTC {major}.{minor}"))
}

/// Fast maths stops short of `--use_fast_math`, whose `sin` and `exp` are far off for large arguments.
pub fn options(architecture: i32, fast_math: bool) -> [String; 6] {
    [
        format!("--gpu-architecture=sm_{architecture}"),
        format!("--fmad={fast_math}"),
        format!("--ftz={fast_math}"),
        format!("--prec-div={}", !fast_math),
        format!("--prec-sqrt={}", !fast_math),
        "--disable-warnings".to_owned(),
    ]
}

/// Machine code for an architecture such as 90. Unlike PTX it loads at once, and on a driver older than NVRTC.
pub fn compile(source: &str, architecture: i32, fast_math: bool) -> Result<Vec<u8>> {
    let source = CString::new(source).map_err(Failure::device)?;
    let options = options(architecture, fast_math);
    let program = result::create_program(&source, None).map_err(failure)?;
    // SAFETY: the program is alive until the last line, and the buffer has the size that NVRTC asks for.
    unsafe {
        let cubin = result::compile_program(program, &options).and_then(|()| {
            let mut size = 0;
            sys::nvrtcGetCUBINSize(program, &mut size).result()?;
            let mut cubin = vec![0_u8; size];
            sys::nvrtcGetCUBIN(program, cubin.as_mut_ptr().cast()).result().map(|()| cubin)
        });
        let cubin = cubin.map_err(|error| {
            let log = result::get_program_log(program).unwrap_or_default();
            let log = CStr::from_bytes_until_nul(bytemuck::cast_slice(&log)).unwrap_or_default();
            Failure::device(format_args!("NVRTC failed ({error}): {}", log.to_string_lossy().trim()))
        });
        result::destroy_program(program).map_err(failure).and(cubin)
    }
}
