//! Complex numbers and ranges, each of which a kernel sees as two numbers.

use super::{
    Arguments, Capture, Chosen, Comparer, Element, Exchange, Kind, Mode, Number, OnlyNumbers, Real, Survey, Type, Value,
};
use num_complex::Complex;
use std::ops::{Range, RangeInclusive};

// SAFETY: the two parts, in order.
unsafe impl<T: Real> Capture for Complex<T> {
    const WORDS: Option<usize> = Some(2);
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

    fn comparer(_: &mut Survey) -> Comparer {
        Comparer::Scalars
    }

    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        (self.re == other.re) & (self.im == other.im)
    }

    #[inline(always)]
    fn order(&self, other: &Self) -> Option<std::cmp::Ordering> {
        (self.re, self.im).order(&(other.re, other.im))
    }

    #[inline(always)]
    fn each_part(&self, visit: &mut impl FnMut(*const u8, Exchange)) {
        self.re.each_part(visit);
        self.im.each_part(visit);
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

// SAFETY: as above.
unsafe impl<T: Real> OnlyNumbers for Complex<T> {}

// SAFETY: the two ends, in order.
unsafe impl<T: Number> Capture for Range<T> {
    const WORDS: Option<usize> = Some(2);
    type Storage = ();

    fn ty() -> Type {
        Type::record::<Self>(Kind::Range { inclusive: false }, [(0, T::ty()), (0, T::ty())])
    }

    fn gather(&self, into: &mut Arguments) {
        (self.start, self.end).gather(into);
    }
}

/// One that has been run to its end is empty although its ends are in order. The IR has only the ends.
#[inline(always)]
fn by_its_ends<T: Number>(range: &RangeInclusive<T>) -> RangeInclusive<T> {
    if range.is_empty() && range.start() <= range.end() { T::ONE..=T::ZERO } else { *range.start()..=*range.end() }
}

// SAFETY: the two ends, in order.
unsafe impl<T: Number> Capture for RangeInclusive<T> {
    const WORDS: Option<usize> = Some(2);
    /// It has a size, as a plain copy will not do.
    type Storage = u8;

    fn ty() -> Type {
        Type::record::<Self>(Kind::Range { inclusive: true }, [(0, T::ty()), (0, T::ty())])
    }

    fn gather(&self, into: &mut Arguments) {
        by_its_ends(self).into_inner().gather(into);
    }

    #[inline(always)]
    unsafe fn localize(&self, _: *mut u8, _: &mut Mode) -> Self {
        by_its_ends(self)
    }
}

impl<T: Real> Chosen for Complex<T> {}
impl<T: Number> Chosen for Range<T> {}
impl<T: Number> Chosen for RangeInclusive<T> {}
