//! The functions as machine code, which is compiled here once and not in each kernel.

use crate::{FloatOp, Machine, Real, WordOp};
use std::marker::PhantomData;

/// With `FMA3`, the processor is an x86 that has been seen to have that extension.
#[derive(Clone, Copy)]
struct Native<T, const FMA3: bool>(PhantomData<T>);

macro_rules! machine {
    ($T:ident $Word:ident $fused:literal) => {
        impl<const FMA3: bool> Machine for Native<$T, FMA3> {
            type Float = $T;
            type Word = $Word;
            type Truth = bool;

            const IS_DOUBLE: bool = $Word::BITS == 64;

            #[inline(always)]
            fn float(value: f64) -> $T {
                value as $T
            }

            #[inline(always)]
            fn word(value: u64) -> $Word {
                value as $Word
            }

            #[inline(always)]
            fn float_op(op: FloatOp, a: $T, b: $T) -> $T {
                match op {
                    FloatOp::Add => a + b,
                    FloatOp::Sub => a - b,
                    FloatOp::Mul => a * b,
                    FloatOp::Div => a / b,
                }
            }

            #[inline(always)]
            fn mul_add(a: $T, b: $T, c: $T) -> $T {
                // A target feature would reach only the functions that happen to be inlined.
                #[cfg(target_arch = "x86_64")]
                if FMA3 {
                    let mut result = a;
                    // SAFETY: the processor has the instruction, which touches only these registers.
                    unsafe {
                        std::arch::asm!(
                            concat!($fused, " {}, {}, {}"), inout(xmm_reg) result, in(xmm_reg) b, in(xmm_reg) c,
                            options(pure, nomem, nostack, preserves_flags),
                        );
                    }
                    return result;
                }
                a.mul_add(b, c)
            }

            #[inline(always)]
            fn negate(a: $T) -> $T {
                -a
            }

            #[inline(always)]
            fn abs(a: $T) -> $T {
                a.abs()
            }

            #[inline(always)]
            fn sqrt(a: $T) -> $T {
                a.sqrt()
            }

            #[inline(always)]
            fn to_bits(a: $T) -> $Word {
                a.to_bits()
            }

            #[inline(always)]
            fn from_bits(a: $Word) -> $T {
                $T::from_bits(a)
            }

            #[inline(always)]
            fn word_op(op: WordOp, a: $Word, b: $Word) -> $Word {
                match op {
                    WordOp::Add => a.wrapping_add(b),
                    WordOp::Sub => a.wrapping_sub(b),
                    WordOp::Mul => a.wrapping_mul(b),
                    WordOp::And => a & b,
                    WordOp::Or => a | b,
                    WordOp::Xor => a ^ b,
                    WordOp::Shl => a << b,
                    WordOp::Shr => a >> b,
                }
            }

            #[inline(always)]
            fn float_less(a: $T, b: $T) -> bool {
                a < b
            }

            #[inline(always)]
            fn word_less(a: $Word, b: $Word) -> bool {
                a < b
            }

            #[inline(always)]
            fn and(a: bool, b: bool) -> bool {
                a & b
            }

            #[inline(always)]
            fn or(a: bool, b: bool) -> bool {
                a | b
            }

            #[inline(always)]
            fn not(a: bool) -> bool {
                !a
            }

            #[inline(always)]
            fn select(condition: bool, then: $T, otherwise: $T) -> $T {
                if condition { then } else { otherwise }
            }

            fn look_up(table: &[u64], index: $Word) -> $Word {
                table[index as usize] as $Word
            }

            fn repeat<const N: usize>(
                rounds: u32,
                state: [$Word; N],
                step: impl Fn([$Word; N]) -> [$Word; N],
            ) -> [$Word; N] {
                (0..rounds).fold(state, |state, _| step(state))
            }

            #[inline(always)]
            fn unless(is_rare: bool, usual: $T, rare: impl FnOnce() -> $T) -> $T {
                if is_rare { out_of_line(rare) } else { usual }
            }
        }
    };
}

machine!(f32 u32 "vfmadd213ss");
machine!(f64 u64 "vfmadd213sd");

#[cold]
#[inline(never)]
fn out_of_line<T>(call: impl FnOnce() -> T) -> T {
    call()
}

macro_rules! call {
    ($name:ident, $($operand:ident),*) => {{
        #[cfg(target_arch = "x86_64")]
        if std::is_x86_feature_detected!("fma") {
            return Real::<Native<Self, true>>::$name($(Real($operand)),*).0;
        }
        out_of_line(|| Real::<Native<Self, false>>::$name($(Real($operand)),*).0)
    }};
}

macro_rules! functions {
    (for $T:ident: $($_one:ident $unary:ident)*; $($_two:ident $binary:ident)*) => {
        impl Functions for $T {
            $(fn $unary(a: Self) -> Self { call!($unary, a) })*
            $(fn $binary(a: Self, b: Self) -> Self { call!($binary, a, b) })*
        }
    };
    ($($_one:ident $unary:ident)*; $($_two:ident $binary:ident)*) => {
        /// The functions of `f32` and `f64`. None takes `self`, so that none can be mistaken for std's.
        pub trait Functions: Sized {
            $(fn $unary(a: Self) -> Self;)*
            $(fn $binary(a: Self, b: Self) -> Self;)*
        }
    };
}

crate::with_functions!(functions);
crate::with_functions!(functions, for f32:);
crate::with_functions!(functions, for f64:);
