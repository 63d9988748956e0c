//! Which atomic operations OpenCL has on a device.

use einkorn_abi::ir::{AtomicOp, Scalar};
use einkorn_abi::{AddressSpace, AtomicTable, Quirk, Result, Route};

/// Matched against the configuration's driver and compiler.
const QUIRKS: &[Quirk] = &[];

pub fn table(extensions: &str, ptx: bool, toolchain: &str) -> Result<AtomicTable> {
    AtomicTable::new(|op, ty, space| best_route(extensions, ptx, op, ty, space), toolchain, QUIRKS)
}

fn best_route(extensions: &str, ptx: bool, op: AtomicOp, ty: Scalar, space: AddressSpace) -> Route {
    use AtomicOp::*;
    let has = |extension: &str| ty.size() == 4 || extensions.contains(extension);
    match op {
        _ if ty.size() < 4 => Route::fallback("OpenCL has no narrow atomics, so the enclosing word is swapped"),
        _ if ty == Scalar::F64 && !has("cl_khr_fp64") => Route::unsupported("the device has no f64"),
        _ if !has("cl_khr_int64_base_atomics") => Route::unsupported("the device lacks cl_khr_int64_base_atomics"),
        Load | Store | Swap | CompareExchange => Route::native("built into OpenCL"),
        Add | Sub if ty.is_integer() => Route::native("built into OpenCL"),
        Add | Sub if ptx && space == AddressSpace::Global => Route::native("NVIDIA's inline PTX"),
        Min | Max | And | Or | Xor if ty.is_integer() && has("cl_khr_int64_extended_atomics") => {
            Route::native("built into OpenCL")
        }
        _ => Route::fallback("the device has no such instruction in OpenCL C 1.2"),
    }
}
