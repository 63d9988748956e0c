//! The float functions that have no instruction. Compiled code calls the same ones as rustc's body, a lane at a time.
//!
//! Of the library's functions that is so only for rare operands, as their usual paths are written into the kernel.

use einkorn_ir::{Math, Scalar};
use einkorn_maths::Functions;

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
                $(Math::$unary => address!(ty, |a, _, _| Functions::$one(a)),)*
                $(Math::$binary => address!(ty, |a, b, _| Functions::$two(a, b)),)*
                Math::Floor => address!(ty, |a, _, _| a.floor()),
                Math::Ceil => address!(ty, |a, _, _| a.ceil()),
                Math::Trunc => address!(ty, |a, _, _| a.trunc()),
                Math::Round => address!(ty, |a, _, _| a.round()),
                Math::RoundTiesEven => address!(ty, |a, _, _| a.round_ties_even()),
                Math::MulAdd => address!(ty, |a, b, c| a.mul_add(b, c)),
                _ => return None,
            }
        };
    }
    Some(einkorn_maths::with_functions!(table))
}
