//! Tells the front end the types and the constants of a body.

use super::checks::Made;
use crate::slots::{Called, Callee, Slot, conjured};
use crate::types::gathered_words;
use crate::{Capture, Value};
use einkorn_front::{Fact, is_small_enough};
use std::marker::PhantomData;

pub struct TypeOf<T>(PhantomData<T>);

impl<T: Capture> Callee for TypeOf<T> {
    fn fact() -> Fact {
        Fact::Type(T::ty())
    }
}

pub const USIZE: Slot<TypeOf<usize>> = Slot;

/// A literal, or the result of a cast.
#[inline(always)]
pub fn number<T>(value: T, _: Slot<TypeOf<T>>) -> T {
    value
}

/// `[item; N]`. It skips [`Called`], as in a debug build each step would put another copy on the stack.
#[inline(always)]
pub fn repeated<T: Value>(array: T, _: Slot<TypeOf<T>>) -> T {
    array
}

#[inline(always)]
pub fn computed<T: Value>(value: T) -> Called<impl Callee + use<T>, T> {
    Called::<TypeOf<T>, _>::marked(value)
}

/// A struct, a variant or an option.
///
/// ```compile_fail,E0080
/// #[derive(einkorn::Capture)]
/// struct Reset<'a>(&'a mut usize);
///
/// impl Drop for Reset<'_> {
///     fn drop(&mut self) {
///         *self.0 = 999;
///     }
/// }
/// einkorn::Space::auto()?.parallel_for("reset", 0..1, einkorn::kernel!(|mut i| _ = Reset(&mut i)))?;
/// # Ok::<(), einkorn::Error>(())
/// ```
#[inline(always)]
pub fn made<T: Made<Settled>, Settled>(value: T) -> Called<TypeOf<Settled>, T> {
    // Its `drop` would be code that the IR lacks.
    const { assert!(!std::mem::needs_drop::<T>(), "a kernel cannot make a value that has a destructor") };
    Called::marked(value)
}

struct ValueOf<F>(PhantomData<F>);

impl<F: Fn() -> T + Copy, T: Capture> Callee for ValueOf<F> {
    /// A value that is too large is never made, as it might not fit the stack.
    fn fact() -> Fact {
        let ty = T::ty();
        let (mut words, mut shape) = (Vec::new(), Vec::new());
        is_small_enough(&ty).then(
            #[inline(never)]
            || {
                let value = conjured::<F>()();
                value.shape(&mut shape);
                words = gathered_words(&value);
            },
        );
        Fact::Constant(ty, words, shape)
    }
}

/// The closure's body is a `const` block.
#[inline(always)]
pub fn constant<F: Fn() -> T + Copy, T: Capture>(make: F) -> Called<impl Callee + use<F, T>, T> {
    const { assert!(!std::mem::needs_drop::<T>(), "a kernel cannot make a value that has a destructor") };
    Called::<ValueOf<F>, _>::marked(make())
}
