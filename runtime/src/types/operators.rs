//! A marker for each operator, and its atomic form.

use super::{Integer, Number, Real};
use einkorn_ir::AtomicOp;
use num_complex::Complex;

/// How the updates of one atomic view are carried out.
#[derive(Clone, Copy)]
pub struct Atomics {
    /// A bit for each operation that must take its fallback.
    pub(crate) fallbacks: u16,
    /// Whether this worker's updates meet no other's, so that plain ones will do.
    pub(crate) private: bool,
}

impl Atomics {
    pub(crate) const NATIVE: Self = Self { fallbacks: 0, private: false };

    /// # Safety
    ///
    /// As for [`AtomicOperator::fetch`].
    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn fetch<T: Number>(self, op: AtomicOp, at: *mut T, value: T) -> T {
        if matches!(op, AtomicOp::Div | AtomicOp::Rem) && !T::HAS_FLOAT && value == T::ZERO {
            crate::fault::fail(&[einkorn_front::site::DIVISION_BY_ZERO], &[]);
        }
        // SAFETY: the place is valid, and an atomic view is private only if nothing else can reach it.
        unsafe {
            match op.binary() {
                _ if !self.private => T::fetch(op, at, value, self.fallbacks >> op as u16 & 1 == 1),
                Some(op) => at.replace(T::binary(op, *at, value)),
                None => at.replace(value),
            }
        }
    }
}

/// An operator whose assigning form works on an atomic view of `T`.
#[diagnostic::on_unimplemented(
    message = "an atomic view has no such operator for elements of type `{T}`",
    note = "update each number by itself, as in `v[i].mass += m`, or use the view without `as_atomic()`"
)]
pub trait AtomicOperator<T> {
    /// # Safety
    ///
    /// `at` is valid, and every concurrent access to it is atomic. If it is private, there is none.
    unsafe fn fetch(at: *mut T, value: T, atomics: Atomics) -> T;
}

macro_rules! operators {
    ($($name:ident: $atomic:ident;)*) => {$(
        pub struct $name;

        #[diagnostic::do_not_recommend]
        impl<T: $atomic> AtomicOperator<T> for $name {
            #[track_caller]
            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn fetch(at: *mut T, value: T, atomics: Atomics) -> T {
                // SAFETY: the contracts are the same.
                unsafe { atomics.fetch(AtomicOp::$name, at, value) }
            }
        }
    )*};
}

operators! {
    Add: Number; Sub: Number; Mul: Number; Div: Number; Rem: Number; Min: Number; Max: Number; Swap: Number;
    And: Integer; Or: Integer; Xor: Integer; Shl: Integer; Shr: Integer;
}

macro_rules! complex_atomics {
    ($($name:ident)*) => {$(
        impl<T: Real> AtomicOperator<Complex<T>> for $name {
            #[cfg_attr(not(debug_assertions), inline(always))]
            unsafe fn fetch(at: *mut Complex<T>, value: Complex<T>, atomics: Atomics) -> Complex<T> {
                // SAFETY: both parts lie in the number.
                unsafe {
                    let re = <Self as AtomicOperator<T>>::fetch(&raw mut (*at).re, value.re, atomics);
                    Complex::new(re, <Self as AtomicOperator<T>>::fetch(&raw mut (*at).im, value.im, atomics))
                }
            }
        }
    )*};
}
complex_atomics!(Add Sub);
