//! The twins of the two types' operators.

use super::bits;
use crate::kernel_fn;
use crate::native::ops::{Add, Compound, Div, Mul, Neg, Operator, Rem, Sub, UnaryOperator};
use crate::slots::{Called, Callee};
use half::{bf16, f16};

macro_rules! operators {
    ($T:ident, $M:literal) => {
        operators!($T, $M; Add sum, Sub difference, Mul product, Div quotient, Rem remainder);

        const _: () = {
            #[kernel_fn]
            fn negated(a: $T) -> $T {
                $T::from_bits(a.to_bits() ^ bits::SIGN)
            }

            #[diagnostic::do_not_recommend]
            impl UnaryOperator<Neg> for $T {
                type Output = $T;

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn apply<'call>(self) -> Called<impl Callee + use<'call>, $T> where Self: 'call {
                    negated::__kernel_fn(self)
                }
            }
        };
    };
    ($T:ident, $M:literal; $($Op:ident $function:ident),*) => {$(
        const _: () = {
            #[kernel_fn]
            fn result(a: $T, b: $T) -> $T {
                $T::from_bits(bits::$function::<$M>(a.to_bits(), b.to_bits()))
            }

            #[diagnostic::do_not_recommend]
            impl Operator<$Op, $T> for $T {
                type Output = $T;

                #[cfg_attr(not(debug_assertions), inline(always))]
                fn apply<'call>(self, right: $T) -> Called<impl Callee + use<'call>, $T> where Self: 'call {
                    result::__kernel_fn(self, right)
                }
            }

            #[diagnostic::do_not_recommend]
            impl Compound<$Op, $T> for $T {
                #[cfg_attr(not(debug_assertions), inline(always))]
                fn assign<'call>(&mut self, right: $T) -> Called<impl Callee + use<'call>, ()> where Self: 'call {
                    result::__kernel_fn(*self, right).map(|result| *self = result)
                }
            }
        };
    )*};
}
operators!(f16, 10);
operators!(bf16, 7);
