//! The ways to combine the values of a reduction or a scan.

use crate::native::{Called, Callee, Description};
use crate::types::{Arguments, Kind, Primitive, Type, for_tuples};
use crate::{Capture, Integer, Number, Real, Value};
use einkorn_ir::Binary;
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
}

mod sealed {
    /// It names the value too, or a user could give a built-in reducer native code of their own for their own type.
    #[diagnostic::on_unimplemented(message = "`{Self}` cannot reduce values of type `{V}`")]
    pub trait Sealed<V> {}
}

/// A value that the reducer `R` combines scalar by scalar.
#[diagnostic::on_unimplemented(message = "`{R}` cannot reduce values of type `{Self}`")]
#[doc(hidden)]
pub trait Fold<R>: Value {
    fn fold_identity() -> Self;
    fn fold_join(a: Self, b: Self) -> Self;
}

macro_rules! markers {
    ($($(#[$doc:meta])* $name:ident = $kind:ident($op:ident);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name;

        // SAFETY: it has no fields.
        unsafe impl Capture for $name {
            type Room = ();

            fn ty() -> Type {
                Type::record::<Self>(Kind::$kind(Binary::$op), [])
            }

            #[inline]
            fn gather(&self, _: &mut Arguments) {}
        }
    )*};
}

markers! {
    /// Adds numbers, complex numbers, or each field of an array, tuple or struct. Integers wrap.
    Sum = Fold(Add);
    /// Multiplies, as [`Sum`] adds.
    Prod = Fold(Mul);
    /// The least value, field by field. It skips NaN, and gives infinity or the type's maximum if there is no value.
    Min = Fold(Min);
    /// The greatest value, as [`Min`] is the least. A field of only NaN gives minus infinity, which can pass for a
    /// converged residual.
    Max = Fold(Max);
    /// Whether every `bool` is true.
    All = Fold(And);
    /// Whether some `bool` is true.
    Any = Fold(Or);
    /// The bits that are set in every integer.
    BitAnd = Fold(And);
    /// The bits that are set in some integer.
    BitOr = Fold(Or);
    /// The bits that are set in an odd number of integers.
    BitXor = Fold(Xor);
    /// The least number and its index, or `None` if there is none. It skips NaN, and the lowest index wins a tie.
    MinLoc = Located(Min);
    /// The greatest number and its index, as [`MinLoc`] finds the least.
    MaxLoc = Located(Max);
}

macro_rules! folds {
    ($($name:ident)*; skips_nan = $skips_nan:literal) => {$(
        impl<V: Fold<$name>> sealed::Sealed<V> for $name {}

        impl<V: Fold<$name>, L> Reducer<V, L> for $name {
            type Output = V;

            #[inline(always)]
            fn identity(&self) -> V {
                V::fold_identity()
            }

            #[inline(always)]
            fn lift(&self, value: V, _: L) -> V {
                value
            }

            #[inline(always)]
            fn lead(&self, lifted: V) -> V {
                if $skips_nan { V::fold_join(V::fold_identity(), lifted) } else { lifted }
            }

            #[inline(always)]
            fn join(&self, earlier: V, later: V) -> V {
                V::fold_join(earlier, later)
            }
        }
    )*};
}
folds!(Sum Prod All Any BitAnd BitOr BitXor; skips_nan = false);
folds!(Min Max; skips_nan = true);

macro_rules! fold {
    ($reducer:ident for $T:ty $([$($generics:tt)*])?: $identity:expr, |$a:ident, $b:ident| $join:expr) => {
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

// A comparison, unlike `f64::min`, treats the two zeros alike in every instruction set.
macro_rules! number_folds {
    ($($T:ident)*: $least:ident, $greatest:ident) => {$(
        fold!(Sum for $T: Self::ZERO, |a, b| Self::binary(Binary::Add, a, b));
        fold!(Prod for $T: Self::ONE, |a, b| Self::binary(Binary::Mul, a, b));
        fold!(Min for $T: $T::$greatest, |a, b| if b < a { b } else { a });
        fold!(Max for $T: $T::$least, |a, b| if b > a { b } else { a });
    )*};
}
number_folds!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize: MIN, MAX);
number_folds!(f32 f64: NEG_INFINITY, INFINITY);

macro_rules! bit_folds {
    ($($T:ident)*) => {$(
        fold!(BitAnd for $T: !0, |a, b| a & b);
        fold!(BitOr for $T: 0, |a, b| a | b);
        fold!(BitXor for $T: 0, |a, b| a ^ b);
    )*};
}
bit_folds!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

fold!(All for bool: true, |a, b| a & b);
fold!(Any for bool: false, |a, b| a | b);
fold!(Sum for Complex<T> [T: Real]: Self::new(T::ZERO, T::ZERO), |a, b| a + b);
fold!(Prod for Complex<T> [T: Real]: Self::new(T::ONE, T::ZERO), |a, b| a * b);
fold!(R for [T; N] [R, T: Fold<R>, const N: usize]: [T::fold_identity(); N], |a, b| {
    let mut joined = a;
    (0..N).for_each(|i| joined[i] = T::fold_join(a[i], b[i]));
    joined
});

/// An index, which orders the ties of [`MinLoc`] and [`MaxLoc`].
pub trait Location: Value + PartialOrd {}

impl<T: Integer> Location for T {}
impl<T: Integer, const N: usize> Location for [T; N] {}

macro_rules! located {
    ($($name:ident $better:tt)*) => {$(
        impl<V: Number> sealed::Sealed<V> for $name {}

        impl<V: Number, L: Location> Reducer<V, L> for $name {
            type Output = Option<(V, L)>;

            #[inline(always)]
            fn identity(&self) -> Self::Output {
                None
            }

            #[inline(always)]
            fn lift(&self, value: V, location: L) -> Self::Output {
                value.partial_cmp(&value).map(|_| (value, location))
            }

            #[inline(always)]
            fn join(&self, earlier: Self::Output, later: Self::Output) -> Self::Output {
                match (earlier, later) {
                    (Some(a), Some(b)) if b.0 $better a.0 || (b.0 == a.0 && b.1 < a.1) => later,
                    _ => earlier.or(later),
                }
            }
        }
    )*};
}
located!(MinLoc<MaxLoc>);

macro_rules! tuple {
    ($($R:ident $V:ident $i:tt),*) => {
        impl<$($V, $R: sealed::Sealed<$V>),*> sealed::Sealed<($($V,)*)> for ($($R,)*) {}

        #[allow(unused, clippy::unused_unit)]
        impl<$($V, $R: Reducer<$V, L>,)* L: Copy> Reducer<($($V,)*), L> for ($($R,)*) {
            type Output = ($($R::Output,)*);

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
        }
    };
}
for_tuples!(tuple);

/// What `reducer!` makes.
pub struct Custom<V, F, C> {
    identity: V,
    join: F,
    callee: PhantomData<fn() -> C>,
}

#[doc(hidden)]
pub fn custom<V: Value, F: Fn(V, V) -> Called<C, V> + Copy + Sync, C: Callee>(identity: V, join: F) -> Custom<V, F, C> {
    Custom { identity, join, callee: PhantomData }
}

impl<V: Copy, F: Copy, C> Clone for Custom<V, F, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V: Copy, F: Copy, C> Copy for Custom<V, F, C> {}

impl<V, F, C> sealed::Sealed<V> for Custom<V, F, C> {}

// SAFETY: the identity is its only data.
unsafe impl<V: Value, F: Sync, C: Callee> Capture for Custom<V, F, C> {
    type Room = ();

    fn ty() -> Type {
        let describe: fn() -> Description = || C::fact().into_description();
        Type::record::<Self>(Kind::Custom(describe), [(0, V::ty())])
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        self.identity.gather(into);
    }
}

impl<V: Value, L, F: Fn(V, V) -> Called<C, V> + Copy + Sync, C: Callee> Reducer<V, L> for Custom<V, F, C> {
    type Output = V;

    #[inline(always)]
    fn identity(&self) -> V {
        self.identity
    }

    #[inline(always)]
    fn lift(&self, value: V, _: L) -> V {
        value
    }

    /// A user's join may skip NaN as `Min` does, by a comparison that only its second operand can win.
    #[inline(always)]
    fn lead(&self, lifted: V) -> V {
        (self.join)(self.identity, lifted).into_result()
    }

    #[inline(always)]
    fn join(&self, earlier: V, later: V) -> V {
        (self.join)(earlier, later).into_result()
    }
}
