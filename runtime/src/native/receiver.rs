//! Passes the `self` of a method that is called by its path.

/// A value, or a reference to it. A trait's method that has a number's name takes its `self` by reference in kernels.
pub trait Receiver<'a, T> {
    fn of(value: &'a mut Option<T>) -> Option<Self>
    where
        Self: Sized;
}

impl<T> Receiver<'_, T> for T {
    #[inline(always)]
    fn of(value: &mut Option<T>) -> Option<T> {
        value.take()
    }
}

impl<'a, T> Receiver<'a, T> for &'a T {
    #[inline(always)]
    fn of(value: &'a mut Option<T>) -> Option<&'a T> {
        value.as_ref()
    }
}

/// The first argument of a call such as `T::sin(x)`, as the callee takes it.
#[inline(always)]
pub fn receiver<'a, T, R: Receiver<'a, T>>(value: &'a mut Option<T>) -> R {
    R::of(value).expect("the macro gives it a value")
}
