//! The float functions that have no instruction. Compiled code calls std's for each lane, so its bits are rustc's.

use einkorn_ir::{Math, Scalar};

/// The address of a C function of three floats of type `ty`, which ignores those that it does not need.
macro_rules! address {
    ($ty:expr, |$a:ident, $b:pat_param, $c:pat_param| $value:expr) => {{
        extern "C" fn single($a: f32, $b: f32, $c: f32) -> f32 {
            $value
        }
        extern "C" fn double($a: f64, $b: f64, $c: f64) -> f64 {
            $value
        }
        if $ty == Scalar::F32 { single as *const () } else { double as *const () }.expose_provenance()
    }};
}

pub fn remainder(ty: Scalar) -> usize {
    address!(ty, |a, b, _| a % b)
}

pub fn function(function: Math, ty: Scalar) -> Option<usize> {
    macro_rules! table {
        ($($unary:ident $one:ident)*; $($binary:ident $two:ident)*) => {
            match function {
                $(Math::$unary => address!(ty, |a, _, _| a.$one()),)*
                $(Math::$binary => address!(ty, |a, b, _| a.$two(b)),)*
                Math::MulAdd => address!(ty, |a, b, c| a.mul_add(b, c)),
                _ => return None,
            }
        };
    }
    Some(table! {
        Cbrt cbrt Floor floor Ceil ceil Trunc trunc Round round RoundTiesEven round_ties_even
        Exp exp Exp2 exp2 ExpM1 exp_m1 Ln ln Log2 log2 Log10 log10 Ln1p ln_1p
        Sin sin Cos cos Tan tan Asin asin Acos acos Atan atan
        Sinh sinh Cosh cosh Tanh tanh Asinh asinh Acosh acosh Atanh atanh;
        Powf powf Atan2 atan2 Hypot hypot
    })
}
