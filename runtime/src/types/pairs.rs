//! Complex numbers and ranges, each of which a kernel sees as two numbers.

use super::{Arguments, Capture, Element, Kind, Number, Real, Type, Value};
use num_complex::Complex;
use std::ops::Range;

// SAFETY: the two parts, in order.
unsafe impl<T: Real> Capture for Complex<T> {
    type Storage = ();

    fn ty() -> Type {
        Type::record::<Self>(Kind::Complex, [(0, T::ty()), (size_of::<T>(), T::ty())])
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        [self.re, self.im].gather(into);
    }
}

// SAFETY: `Complex<T>` is documented to have the layout of `[T; 2]`.
unsafe impl<T: Real> Value for Complex<T> {
    const HAS_FLOAT: bool = true;

    #[inline]
    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
        Self::new(T::from_words(words), T::from_words(words))
    }

    #[inline(always)]
    fn each_scalar(&self, visit: &mut impl FnMut(*const u8, usize)) {
        self.re.each_scalar(visit);
        self.im.each_scalar(visit);
    }

    #[inline(always)]
    unsafe fn load_relaxed(from: *mut Self) -> Self {
        // SAFETY: the layouts agree.
        let [re, im] = unsafe { Value::load_relaxed(from.cast::<[T; 2]>()) };
        Self { re, im }
    }

    #[inline(always)]
    unsafe fn store_relaxed(to: *mut Self, value: Self) {
        // SAFETY: the layouts agree.
        unsafe { Value::store_relaxed(to.cast::<[T; 2]>(), [value.re, value.im]) }
    }
}

// SAFETY: it has only two floats.
unsafe impl<T: Real> Element for Complex<T> {}

// SAFETY: the two ends, in order.
unsafe impl<T: Number> Capture for Range<T> {
    type Storage = ();

    fn ty() -> Type {
        Type::record::<Self>(Kind::Range { inclusive: false }, [(0, T::ty()), (0, T::ty())])
    }

    fn gather(&self, into: &mut Arguments) {
        (self.start, self.end).gather(into);
    }
}
