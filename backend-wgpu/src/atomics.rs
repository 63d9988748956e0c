//! Which atomic operations WGSL has on a device.

use einkorn_abi::ir::{AtomicOp, Scalar};
use einkorn_abi::{AddressSpace, AtomicTable, Quirk, Result, Route};
use wgpu::Features;

/// Matched against the configuration's driver and compiler, as in `NVIDIA 580.65.06 on Vulkan, naga 31`.
const QUIRKS: &[Quirk] = &[];

pub fn table(features: Features, toolchain: &str) -> Result<AtomicTable> {
    AtomicTable::new(|op, ty, space| best_route(features, op, ty, space), toolchain, QUIRKS)
}

fn best_route(features: Features, op: AtomicOp, ty: Scalar, space: AddressSpace) -> Route {
    use AtomicOp::*;
    let adds_f32 = features.contains(Features::SHADER_FLOAT32_ATOMIC);
    match op {
        _ if ty == Scalar::F64 && !features.contains(Features::SHADER_F64) => {
            Route::unsupported("the device has no f64; use f32")
        }
        _ if ty.size() == 8 && !features.contains(Features::SHADER_INT64_ATOMIC_ALL_OPS) => {
            Route::unsupported("the device has no 64-bit atomics; use a 32-bit type")
        }
        _ if ty.size() < 4 => Route::fallback("WGSL has no narrow atomics, so the enclosing word is swapped"),
        Load | Store | Swap | CompareExchange if ty.is_float() => Route::native("an integer atomic moves the bits"),
        Load | Store | Swap | CompareExchange => Route::native("built into WGSL"),
        Add | Sub | Min | Max | And | Or | Xor if ty.is_integer() => Route::native("built into WGSL"),
        Add | Sub if ty == Scalar::F32 => match (adds_f32, space) {
            (true, AddressSpace::Global) => Route::native("the device has f32 atomics"),
            (true, AddressSpace::Scratch) => Route::fallback("wgpu has f32 atomics only in buffers"),
            (false, _) => Route::fallback("the device has no f32 atomics"),
        },
        _ => Route::fallback(format_args!("WGSL has no atomic {op} for {ty}")),
    }
}
