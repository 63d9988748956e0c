//! Which atomic operations CUDA has.

use einkorn_abi::ir::{AtomicOp, Scalar};
use einkorn_abi::{AddressSpace, AtomicTable, Quirk, Result, Route};

/// Matched against the configuration's driver and compiler, as in `CUDA 13.0, NVRTC 13.0`.
const QUIRKS: &[Quirk] = &[];

pub fn table(toolchain: &str) -> Result<AtomicTable> {
    AtomicTable::new(best_route, toolchain, QUIRKS)
}

fn best_route(op: AtomicOp, ty: Scalar, _: AddressSpace) -> Route {
    use AtomicOp::*;
    match op {
        _ if ty.size() < 4 => Route::fallback("CUDA has no narrow atomics, so the enclosing word is swapped"),
        Load | Store | Swap | CompareExchange | Add | Sub => Route::native("built into CUDA"),
        Min | Max | And | Or | Xor if ty.is_integer() => Route::native("built into CUDA"),
        _ => Route::fallback("CUDA has no such instruction"),
    }
}
