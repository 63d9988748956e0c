//! From OpenCL C to a kernel, through the driver's compiler or the disk cache.

use crate::device::Properties;
use crate::errors::failure;
use einkorn_abi::{Failure, Result};
use einkorn_cache::{Key, cached};
use einkorn_gpu::code::Program;
use ocl::core::{self, Context, DeviceId, Kernel, ProgramInfo, ProgramInfoResult};
use std::ffi::CString;

/// The registers of one of NVIDIA's compute units.
const NVIDIA_REGISTERS: u32 = 64 << 10;

fn options(properties: &Properties, program: &Program) -> String {
    let maths = match (program.fast_math, properties.exact_division) {
        // `-cl-fast-relaxed-math` would also assume that there is no NaN or infinity, which reductions start from.
        (true, _) => "-cl-mad-enable -DFAST_MATH",
        (false, true) => "-cl-fp32-correctly-rounded-divide-sqrt",
        (false, false) => "",
    };
    // OpenCL C cannot ask for a number of groups at once, but NVIDIA's compiler takes the registers that this leaves.
    match program.least_groups.filter(|_| properties.target.warps) {
        Some(groups) => {
            let registers = (NVIDIA_REGISTERS / (groups * program.group_size)).min(255);
            format!("-w {maths} -cl-nv-maxrregcount={registers}")
        }
        None => format!("-w {maths}"),
    }
}

pub fn compile(
    context: &Context,
    device: DeviceId,
    properties: &Properties,
    program: &Program,
    source: &str,
) -> Result<Kernel> {
    let options = options(properties, program);
    let key = Key::new(&properties.facts, &options, source);
    let (source, options) =
        (CString::new(source).map_err(Failure::device)?, CString::new(options).map_err(Failure::device)?);
    let build = |created: core::Result<core::Program>| {
        let built = created.map_err(failure)?;
        core::build_program(&built, Some(&[device]), &options, None, None).map_err(failure)?;
        Ok((core::create_kernel(&built, &program.name).map_err(failure)?, built))
    };
    let (kernel, _) = cached(
        &key,
        |binary| build(core::create_program_with_binary(context, &[device], &[binary])),
        || build(core::create_program_with_source(context, &[source])),
        |(_, built)| binary_of(built),
    )?;
    Ok(kernel)
}

fn binary_of(built: &core::Program) -> Result<Vec<u8>> {
    let binary = match core::get_program_info(built, ProgramInfo::Binaries).map_err(failure)? {
        ProgramInfoResult::Binaries(mut binaries) => binaries.pop().filter(|binary| !binary.is_empty()),
        _ => None,
    };
    binary.ok_or_else(|| Failure::device("the OpenCL driver gives out no binaries"))
}
