//! The float functions of Einkorn's kernels, written once for `f32` and `f64`.
//!
//! Each is a method of [`Real`], and uses only the operations of a [`Machine`]. One machine computes, and gives
//! [`Functions`]. Another, in `einkorn-ir`, writes the same operations into a kernel. So both give the same bits.
//!
//! An `f32` function uses no 64-bit type, and none needs subnormal arithmetic unless its result is subnormal.

mod constants;
mod exponential;
mod inverse_trigonometry;
mod logarithm;
mod machine;
mod native;
mod pair;
mod parts;
mod roots;
mod special;
mod trigonometry;

pub use machine::{FloatOp, Machine, Real, WordOp};
pub use native::Functions;

/// Passes a macro the functions of one operand and then those of two, each as its name in the IR and its method.
#[macro_export]
macro_rules! with_functions {
    ($callback:ident $(, $($first:tt)*)?) => {
        $callback! {
            $($($first)*)?
            Cbrt cbrt Exp exp Exp2 exp2 ExpM1 exp_m1 Ln ln Log2 log2 Log10 log10 Ln1p ln_1p
            Sin sin Cos cos Tan tan Asin asin Acos acos Atan atan
            Sinh sinh Cosh cosh Tanh tanh Asinh asinh Acosh acosh Atanh atanh
            Erf erf Erfc erfc Gamma gamma LnGamma ln_gamma;
            Powf powf Atan2 atan2 Hypot hypot
        }
    };
}
