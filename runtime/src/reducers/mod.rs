//! The ways to combine the values of a reduction or a scan.

mod custom;
mod fingerprint;

use crate::slots::{Callee, intrinsics};
use crate::types::{All, Any, BitAnd, BitOr, BitXor, Max, MaxLoc, Min, MinLoc, Prod, Sum};
use crate::types::{Arguments, Fold, Kind, Primitive, Type, for_tuples};
use crate::{Capture, Integer, Number, Real, Value};
pub use custom::custom;
use einkorn_front::{Fact, Intrinsic};
use einkorn_ir::Binary;
pub use fingerprint::fingerprint;
use num_complex::Complex;
use std::marker::PhantomData;

/// Combines the values of type `V` that a kernel gives at locations of type `L`.
///
/// The reducers are [`Sum`], [`Prod`], [`Min`], [`Max`], [`MinLoc`], [`MaxLoc`], [`All`], [`Any`], [`BitAnd`],
/// [`BitOr`], [`BitXor`], those from [`reducer!`](crate::reducer!), and tuples of reducers for tuples of values.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot reduce values of type `{V}`")]
pub trait Reducer<V, L>: Capture + Copy + sealed::Sealed<V> {
    /// The result.
    type Output: Value;

    /// Whether the grouping of joins can change the result's bits.
    #[doc(hidden)]
    const ROUNDS: bool = true;

    /// Whether the operands of a join may be swapped.
    #[doc(hidden)]
    const COMMUTES: bool = true;

    /// Why it would not do what the user expects of these values.
    #[doc(hidden)]
    fn refusal() -> Option<String> {
        None
    }

    #[doc(hidden)]
    fn identity(&self) -> Self::Output;

    #[doc(hidden)]
    fn lift(&self, value: V, location: L) -> Self::Output;

    /// Fits a lifted value to be the `earlier` of a join, at no cost to a reducer that takes any.
    #[doc(hidden)]
    #[inline(always)]
    fn lead(&self, lifted: Self::Output) -> Self::Output {
        lifted
    }

    /// `earlier` is the identity, or comes from a join or from [`Self::lead`].
    #[doc(hidden)]
    fn join(&self, earlier: Self::Output, later: Self::Output) -> Self::Output;

    // These let `einkorn-numbers` apply any reducer in its own kernels.
    intrinsics! {
        fn __lift_marked_kernel_fn(&self, value: V, location: L) -> Self::Output = Intrinsic::Lift => { self.lift(value, location) }
        fn __join_marked_kernel_fn(&self, earlier: Self::Output, later: Self::Output) -> Self::Output = Intrinsic::Join => {
            self.join(earlier, later)
        }
    }
}

/// The marker of a reduction or a scan.
pub struct Reduces<R, V, L>(PhantomData<(R, V, L)>);

impl<R: Reducer<V, L>, V, L> Callee for Reduces<R, V, L> {
    fn fact() -> Fact {
        R::refusal().map_or(Fact::Nothing, Fact::Refusal)
    }
}

/// A reducer's join as a function.
#[inline(always)]
pub(crate) fn joining<V, L, R: Reducer<V, L>>(reducer: R) -> impl Fn(R::Output, R::Output) -> R::Output + Copy {
    #[inline(always)]
    move |earlier, later| reducer.join(earlier, later)
}

mod sealed {
    /// It names the value too, or a user could give a built-in reducer native code of their own for their own type.
    #[diagnostic::on_unimplemented(message = "`{Self}` cannot reduce values of type `{V}`")]
    pub trait Sealed<V> {}
}

/// [`Min`], [`Max`], [`MinLoc`] or [`MaxLoc`], made to leave out every NaN.
#[derive(Clone, Copy, Debug, Default)]
pub struct SkipNan<R>(R);

// SAFETY: the reducer is its only field.
unsafe impl<R: Capture> Capture for SkipNan<R> {
    const WORDS: Option<usize> = R::WORDS;
    type Storage = ();

    fn ty() -> Type {
        Type::record::<Self>(Kind::SkipNan, [(0, R::ty())])
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        self.0.gather(into);
    }
}

macro_rules! skip_nan {
    ($($name:ident)*) => {$(
        impl $name {
            /// The same reducer, except that it leaves out every NaN. If all values are NaN, it gives what it gives for
            /// none.
            pub const fn skip_nan(self) -> SkipNan<Self> {
                SkipNan(self)
            }

            intrinsics! { pub fn skip_nan_marked_kernel_fn(self) -> SkipNan<Self> = Intrinsic::SkipNan => { self.skip_nan() } }
        }
    )*};
}
skip_nan!(Min Max MinLoc MaxLoc);

macro_rules! folds {
    ($($name:ty: $op:ident),*; rounds = $rounds:literal) => {$(
        impl<V: Fold<$name>> sealed::Sealed<V> for $name {}

        impl<V: Fold<$name>, L> Reducer<V, L> for $name {
            type Output = V;
            const ROUNDS: bool = $rounds && V::HAS_FLOAT;

            fn refusal() -> Option<String> {
                V::with_other_operator(Binary::$op).map(|ty| format!(
                    "`{}` works field by field, and the operator of `{ty}` does not; to use that, write `reducer!(identity, |a, b| ..)`",
                    stringify!($name)
                ))
            }

            #[inline(always)]
            fn identity(&self) -> V {
                V::fold_identity()
            }

            #[inline(always)]
            fn lift(&self, value: V, _: L) -> V {
                value
            }

            #[inline(always)]
            fn join(&self, earlier: V, later: V) -> V {
                V::fold_join(earlier, later)
            }
        }
    )*};
}
folds!(Sum: Add, Prod: Mul; rounds = true);
folds!(Min: Min, Max: Max, SkipNan<Min>: Min, SkipNan<Max>: Max; rounds = false);
folds!(All: And, Any: Or, BitAnd: And, BitOr: Or, BitXor: Xor; rounds = false);

macro_rules! fold {
    ($reducer:path, $T:ty $([$($generics:tt)*])?: $identity:expr, |$a:ident, $b:ident| $join:expr) => {
        impl$(<$($generics)*>)? Fold<$reducer> for $T {
            #[inline(always)]
            fn fold_identity() -> Self {
                $identity
            }

            #[inline(always)]
            fn fold_join($a: Self, $b: Self) -> Self {
                $join
            }
        }
    };
}

macro_rules! number_folds {
    ($($T:ident)*) => {$(
        fold!(Sum, $T: Self::ZERO, |a, b| Self::binary(Binary::Add, a, b));
        fold!(Prod, $T: Self::ONE, |a, b| Self::binary(Binary::Mul, a, b));
    )*};
}
number_folds!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64);

// Two equal floats differ at most in the sign of a zero. Merging their bits puts -0.0 below 0.0, and every NaN becomes
// the same one, so no order of joins can show in the result.
macro_rules! float_extremes {
    ($($T:ident)*) => {$(
        float_extremes!(Min, $T: INFINITY, <, |);
        float_extremes!(Max, $T: NEG_INFINITY, >, &);
    )*};
    ($reducer:ident, $T:ident: $identity:ident, $beats:tt, $merge:tt) => {
        fold!($reducer, $T: $T::$identity, |a, b| {
            let (either, other) = (if a $beats b { a } else { b }, if b $beats a { b } else { a });
            if a.is_nan() | b.is_nan() { $T::NAN } else { $T::from_bits(either.to_bits() $merge other.to_bits()) }
        });
        fold!(SkipNan<$reducer>, $T: $T::$identity, |a, b| {
            let (a, b) = (if a $beats $T::$identity { a } else { $T::$identity }, if b $beats $T::$identity { b } else { $T::$identity });
            let (either, other) = (if a $beats b { a } else { b }, if b $beats a { b } else { a });
            $T::from_bits(either.to_bits() $merge other.to_bits())
        });
    };
}
float_extremes!(f32 f64);

macro_rules! integer_folds {
    ($($T:ident)*) => {$(
        fold!(Min, $T: $T::MAX, |a, b| a.min(b));
        fold!(Max, $T: $T::MIN, |a, b| a.max(b));
        fold!(SkipNan<Min>, $T: $T::MAX, |a, b| a.min(b));
        fold!(SkipNan<Max>, $T: $T::MIN, |a, b| a.max(b));
        fold!(BitAnd, $T: !0, |a, b| a & b);
        fold!(BitOr, $T: 0, |a, b| a | b);
        fold!(BitXor, $T: 0, |a, b| a ^ b);
    )*};
}
integer_folds!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

fold!(All, bool: true, |a, b| a & b);
fold!(Any, bool: false, |a, b| a | b);
fold!(Sum, Complex<T> [T: Real]: Self::new(T::ZERO, T::ZERO), |a, b| a + b);
fold!(Prod, Complex<T> [T: Real]: Self::new(T::ONE, T::ZERO), |a, b| a * b);

impl<R, T: Fold<R>, const N: usize> Fold<R> for [T; N] {
    #[inline(always)]
    fn fold_identity() -> Self {
        [T::fold_identity(); N]
    }

    #[inline(always)]
    fn fold_join(a: Self, b: Self) -> Self {
        let mut joined = a;
        (0..N).for_each(|i| joined[i] = T::fold_join(a[i], b[i]));
        joined
    }

    fn with_other_operator(op: Binary) -> Option<&'static str> {
        T::with_other_operator(op)
    }
}

/// An index, which orders the ties of [`MinLoc`] and [`MaxLoc`].
pub trait Location: Value + PartialOrd {}

impl<T: Integer> Location for T {}
impl<T: Integer, const N: usize> Location for [T; N] {}

#[inline(always)]
fn is_nan<V: Number>(value: V) -> bool {
    value.partial_cmp(&value).is_none()
}

macro_rules! located {
    ($($name:ty, $beats:tt, skips_nan = $skips_nan:literal;)*) => {$(
        impl<V: Number> sealed::Sealed<V> for $name {}

        impl<V: Number, L: Location> Reducer<V, L> for $name {
            type Output = Option<(V, L)>;
            const ROUNDS: bool = false;

            #[inline(always)]
            fn identity(&self) -> Self::Output {
                None
            }

            #[inline(always)]
            fn lift(&self, value: V, location: L) -> Self::Output {
                if $skips_nan && is_nan(value) { None } else { Some((value, location)) }
            }

            #[inline(always)]
            fn join(&self, earlier: Self::Output, later: Self::Output) -> Self::Output {
                let (Some(a), Some(b)) = (earlier, later) else { return earlier.or(later) };
                let wins = match () {
                    () if a.0 $beats b.0 => false,
                    () if b.0 $beats a.0 => true,
                    () if is_nan(a.0) == is_nan(b.0) => b.1 < a.1,
                    () => is_nan(b.0),
                };
                if wins { later } else { earlier }
            }
        }
    )*};
}
located! {
    MinLoc, <, skips_nan = false;
    MaxLoc, >, skips_nan = false;
    SkipNan<MinLoc>, <, skips_nan = true;
    SkipNan<MaxLoc>, >, skips_nan = true;
}

macro_rules! tuple {
    ($($R:ident $V:ident $i:tt),*) => {
        impl<$($V, $R: sealed::Sealed<$V>),*> sealed::Sealed<($($V,)*)> for ($($R,)*) {}

        #[allow(unused, clippy::unused_unit)]
        impl<$($V, $R: Reducer<$V, L>,)* L: Copy> Reducer<($($V,)*), L> for ($($R,)*) {
            type Output = ($($R::Output,)*);
            const ROUNDS: bool = false $(|| $R::ROUNDS)*;
            const COMMUTES: bool = true $(&& $R::COMMUTES)*;

            fn refusal() -> Option<String> {
                None$(.or_else($R::refusal))*
            }

            #[inline(always)]
            fn identity(&self) -> Self::Output {
                ($(self.$i.identity(),)*)
            }

            #[inline(always)]
            fn lift(&self, value: ($($V,)*), location: L) -> Self::Output {
                ($(self.$i.lift(value.$i, location),)*)
            }

            #[inline(always)]
            fn lead(&self, lifted: Self::Output) -> Self::Output {
                ($(self.$i.lead(lifted.$i),)*)
            }

            #[inline(always)]
            fn join(&self, earlier: Self::Output, later: Self::Output) -> Self::Output {
                ($(self.$i.join(earlier.$i, later.$i),)*)
            }
        }

        #[allow(unused, clippy::unused_unit)]
        impl<Each, $($V: Fold<Each>),*> Fold<Each> for ($($V,)*) {
            #[inline(always)]
            fn fold_identity() -> Self {
                ($($V::fold_identity(),)*)
            }

            #[inline(always)]
            fn fold_join(a: Self, b: Self) -> Self {
                ($($V::fold_join(a.$i, b.$i),)*)
            }

            fn with_other_operator(op: Binary) -> Option<&'static str> {
                None$(.or_else(|| $V::with_other_operator(op)))*
            }
        }
    };
}
for_tuples!(tuple);
