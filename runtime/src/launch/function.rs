//! Kernels that other kernels call.

use super::Kernel;
use super::kernel::Private;
use crate::Value;

/// A function from [`kernel!`](crate::kernel!), which a library's kernel can capture and call with `f.call(..)`.
///
/// `S` is its signature, with up to 8 parameters. The closure states the type of each. It captures and writes as any
/// kernel does.
///
/// ```
/// use einkorn::prelude::*;
///
/// fn mean(space: &Space, n: usize, f: impl KernelFn<fn(f32) -> f32>) -> einkorn::Result<f32> {
///     Ok(space.parallel_reduce("mean", 0..n, Sum, kernel!(|i| f.call(i as f32)))? / n as f32)
/// }
///
/// let slope = 2.0;
/// assert_eq!(mean(&Space::auto()?, 4, kernel!(|x: f32| slope * x))?, 3.0);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "expected a `kernel!` with the signature `{S}`",
    note = "state the type of each parameter, as in `kernel!(|x: f32| ..)`; parameters are values, and no references"
)]
pub trait KernelFn<S: Signature>: Kernel<S::Arguments, Output = S::Output> {}

#[diagnostic::do_not_recommend]
impl<S: Signature, K: Kernel<S::Arguments, Output = S::Output>> KernelFn<S> for K {}

/// The type of a function of values.
#[diagnostic::on_unimplemented(
    message = "a `KernelFn` cannot have the signature `{Self}`",
    note = "it takes up to 8 values, and no reference or view; pass a copy, and capture a view"
)]
#[doc(hidden)]
pub trait Signature {
    type Arguments;
    type Output;
}

/// Any number of arguments but one.
#[doc(hidden)]
pub struct Several<T>(pub T);

/// A trait for each number of arguments, which has the sibling of `call`.
pub mod calls {
    use super::{KernelFn, Private, Several, Signature, Value};
    use crate::slots::intrinsics;
    use einkorn_front::Intrinsic;

    macro_rules! arities {
        ($($name:ident($($a:ident $A:ident),*) $Arguments:ty = $arguments:expr;)*) => {$(
            #[diagnostic::do_not_recommend]
            impl<$($A: Value,)* R> Signature for fn($($A),*) -> R {
                type Arguments = $Arguments;
                type Output = R;
            }

            #[doc(hidden)]
            #[allow(clippy::too_many_arguments, reason = "they are the user's")]
            pub trait $name<$($A: Value,)* R>: KernelFn<fn($($A),*) -> R, Output = R> {
                intrinsics! {
                    fn call_marked_kernel_fn(&self $(, $a: $A)*) -> R = Intrinsic::Call => {
                        // SAFETY: captures are references and `Copy` values. These are one worker's own, and a kernel
                        // cannot reach itself, so one call ends before the next begins.
                        self.run(Private, unsafe { std::ptr::read(self.captures(Private)) }, $arguments)
                    }
                }
            }

            impl<$($A: Value,)* R, F: KernelFn<fn($($A),*) -> R, Output = R>> $name<$($A,)* R> for F {}
        )*};
    }

    arities! {
        __Call0() Several<()> = Several(());
        __Call1(a A) A = a;
        __Call2(a A, b B) Several<(A, B)> = Several((a, b));
        __Call3(a A, b B, c C) Several<(A, B, C)> = Several((a, b, c));
        __Call4(a A, b B, c C, d D) Several<(A, B, C, D)> = Several((a, b, c, d));
        __Call5(a A, b B, c C, d D, e E) Several<(A, B, C, D, E)> = Several((a, b, c, d, e));
        __Call6(a A, b B, c C, d D, e E, g G) Several<(A, B, C, D, E, G)> = Several((a, b, c, d, e, g));
        __Call7(a A, b B, c C, d D, e E, g G, h H) Several<(A, B, C, D, E, G, H)> = Several((a, b, c, d, e, g, h));
        __Call8(a A, b B, c C, d D, e E, g G, h H, i I) Several<(A, B, C, D, E, G, H, I)> = Several((a, b, c, d, e, g, h, i));
    }
}
