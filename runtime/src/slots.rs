//! Lets rustc's inference tell the runtime the types in a kernel.
//!
//! A slot is an empty value declared outside the body. The body passes an expression through it unchanged, after which
//! the slot's type parameter is that expression's type, or a marker for the function it calls.

use crate::elaborate::{MAX_CALLS, is_small_enough};
use crate::print::Format;
use crate::types::{Primitive, Type, gathered_words};
use crate::{Capture, Value};
use std::marker::PhantomData;

/// What one slot has learnt.
#[derive(Clone)]
pub enum Fact {
    Type(Type),
    Constant(Type, Vec<u64>),
    Helper(fn() -> Description),
    /// A kernel of one closure, called as a method of its captures.
    Kernel(fn() -> Description),
    /// A built-in, with the type of its result.
    Builtin(Type),
    Format(Format),
}

impl Fact {
    pub(crate) fn into_description(self) -> Description {
        match self {
            Self::Helper(describe) => describe(),
            _ => unreachable!("the macros describe every kernel and reducer as a helper"),
        }
    }
}

/// A body's syntax tree, and what each of its slots has learnt.
pub struct Description {
    pub(crate) syntax: &'static [u8],
    pub(crate) facts: Vec<Fact>,
}

impl Description {
    pub fn new(syntax: &'static [u8], facts: &[Fact]) -> Self {
        Self { syntax, facts: facts.to_vec() }
    }
}

macro_rules! slots {
    ($($name:ident)*) => {$(
        pub struct $name<T>(PhantomData<fn(T) -> T>);

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> $name<T> {
            #[inline(always)]
            #[expect(clippy::new_without_default)]
            pub fn new() -> Self {
                Self(PhantomData)
            }
        }
    )*};
}
slots!(TypeSlot CallSlot);

impl<T> TypeSlot<T> {
    #[inline(always)]
    pub fn tie(self, value: T) -> T
    where
        T: Value,
    {
        value
    }

    #[inline(always)]
    pub fn constant(self, value: T) -> T {
        value
    }
}

impl<T: Capture> TypeSlot<T> {
    pub fn fact(self) -> Fact {
        Fact::Type(T::ty())
    }

    pub fn value(self, value: &T) -> Fact {
        let ty = T::ty();
        let words = if is_small_enough(&ty) { gathered_words(value) } else { Vec::new() };
        Fact::Constant(ty, words)
    }

    /// A value that is too large is never made, as it might not fit the stack.
    pub fn value_of(self, make: impl Fn() -> T) -> Fact {
        let ty = T::ty();
        let words = is_small_enough(&ty).then(
            #[inline(never)]
            || gathered_words(&make()),
        );
        Fact::Constant(ty, words.unwrap_or_default())
    }
}

impl<C> CallSlot<C> {
    #[inline(always)]
    pub fn returned<R>(self, called: Called<C, R>) -> R {
        called.0
    }

    pub fn marker(self) -> C {
        unreached()
    }

    pub fn fact(self) -> Fact
    where
        C: Callee,
    {
        C::fact()
    }
}

/// A marker for one instantiation of something that kernels can call.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call a plain function",
    label = "this function is not marked `#[kernel_fn]`",
    note = "put `#[kernel_fn]` on it, or compute its result before the launch; for `std::cmp::min(a, b)` write `a.min(b)`"
)]
pub trait Callee {
    fn fact() -> Fact;
}

/// The type of a helper's marker. It holds those of the helpers called, so recursion makes it hold itself. rustc's error
/// for that speaks of types, but also names this macro.
#[doc(hidden)]
#[macro_export]
macro_rules! kernel_functions_cannot_be_recursive {
    ($($generic:ident),*) => { impl $crate::__kernel::Callee + use<$($generic),*> };
}

/// Stands for a function without `#[kernel_fn]`, and is no [`Callee`].
pub struct Plain<F>(PhantomData<F>);

/// Stands for an operation that the runtime knows by name.
pub struct Builtin<R>(PhantomData<R>);

#[diagnostic::do_not_recommend]
impl<R: Capture> Callee for Builtin<R> {
    fn fact() -> Fact {
        Fact::Builtin(R::ty())
    }
}

/// A body's marker is the closure that describes it, with a type whose size counts its calls.
#[diagnostic::do_not_recommend]
impl<D: Fn() -> Description + Copy, S> Callee for (D, S) {
    fn fact() -> Fact {
        const { assert!(size_of::<D>() == 0) };
        // SAFETY: the closure holds only slots, which are empty and have no invariant.
        Fact::Helper(|| unsafe { std::mem::zeroed::<D>() }())
    }
}

/// The result of a call, marked with what was called.
pub struct Called<C, R>(R, PhantomData<fn() -> C>);

impl<C, R> Called<C, R> {
    #[inline(always)]
    pub fn into_result(self) -> R {
        self.0
    }

    /// # Safety
    ///
    /// The fact of `C` means what the code that gave `result` means.
    #[inline(always)]
    pub(crate) unsafe fn described(result: R) -> Self {
        Self(result, PhantomData)
    }
}

impl<D: Fn() -> Description + Copy, S, R> Called<(D, S), R> {
    /// An optimised build inlines every helper, so one with too many calls must be stopped before it gets that far.
    ///
    /// ```compile_fail,E0080
    /// macro_rules! doubling {
    ///     ($last:ident) => { #[einkorn::kernel_fn] fn $last(x: u32) -> u32 { x } };
    ///     ($name:ident $next:ident $($rest:ident)*) => {
    ///         #[einkorn::kernel_fn] fn $name(x: u32) -> u32 { $next(x) + $next(x) }
    ///         doubling!($next $($rest)*);
    ///     };
    /// }
    /// doubling!(a b c d e f g h i j k l m n o);
    /// a(1);
    /// ```
    ///
    /// # Safety
    ///
    /// The description means what the code that gave `result` means.
    #[inline(always)]
    pub unsafe fn helper(result: R, _: D, _: impl FnOnce() -> S) -> Self {
        const {
            assert!(
                size_of::<S>() <= MAX_CALLS,
                "with its helpers inlined this function has over 16384 calls; repeat a call with a loop"
            );
        }
        Self(result, PhantomData)
    }
}

impl<R> Called<Builtin<R>, R> {
    #[inline(always)]
    pub(crate) fn builtin(result: R) -> Self {
        Self(result, PhantomData)
    }
}

/// The operand of a cast. Widening a narrow signed one takes a shift, which rustc can miscompile for AVX-512 if it sees
/// where the value came from.
#[inline(always)]
pub fn scalar<T: Primitive>(value: T) -> T {
    use einkorn_ir::Scalar::{I8, I16};
    if const { cfg!(miscompiles_shifts) && matches!(T::SCALAR, I8 | I16) } {
        std::hint::black_box(value)
    } else {
        value
    }
}

#[inline(always)]
pub fn typed<T>(value: T) -> T {
    value
}

/// A value of any type, for code under `if false`.
pub fn unreached<T>() -> T {
    unreachable!("only inference looks at this call")
}
