//! Lets rustc's inference tell the runtime the types in a kernel.
//!
//! Whatever the front end must know comes back as a [`Called`], marked with a type that can state that fact. The body
//! unwraps it beside a *slot*, an empty variable that takes on the marker's type. A body's own marker holds all its slots.

use einkorn_front::syntax::Unit;
use einkorn_front::{Description, Fact, Intrinsic, MAX_CALLS};
use std::marker::PhantomData;
pub use std::marker::PhantomData as Slot;
use std::sync::Arc;

/// A marker for one instantiation of something that kernels can call, or for another fact.
pub trait Callee {
    /// The bodies that an optimised build inlines for it.
    const CALLS: usize = 0;

    fn fact() -> Fact;
}

/// Slots, nested in tuples.
pub trait Slots {
    const CALLS: usize;

    fn append(facts: &mut Vec<Fact>);
}

impl Slots for () {
    const CALLS: usize = 0;

    fn append(_: &mut Vec<Fact>) {}
}

impl<C: Callee> Slots for Slot<C> {
    const CALLS: usize = C::CALLS;

    fn append(facts: &mut Vec<Fact>) {
        facts.push(C::fact());
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Slots, $($rest: Slots),*> Slots for ($first, $($rest),*) {
            const CALLS: usize = $first::CALLS$(.saturating_add($rest::CALLS))*;

            fn append(facts: &mut Vec<Fact>) {
                $first::append(facts);
                $($rest::append(facts);)*
            }
        }

        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H I J K L M N O P);

/// The slot for all those of a long block.
pub struct Group<S>(PhantomData<S>);

impl<S: Slots> Slots for Slot<Group<S>> {
    const CALLS: usize = S::CALLS;

    fn append(facts: &mut Vec<Fact>) {
        S::append(facts);
    }
}

pub fn group<S>(_: S, _: Slot<Group<S>>) {}

pub fn all_slots<S>(_: S) -> Slot<S> {
    Slot
}

/// A closure that captures nothing, from its type alone.
pub(crate) fn conjured<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: each caller has been given a value of the type, which has no bytes and can be copied.
    unsafe { std::mem::zeroed() }
}

/// The marker of a body, with the closure that gives the bytes of its syntax tree.
pub struct Body<N, S>(PhantomData<(N, S)>);

impl<N: Fn() -> &'static [u8] + Copy, S: Slots> Body<N, S> {
    pub(crate) fn describe() -> Description {
        let mut facts = Vec::new();
        S::append(&mut facts);
        description(conjured::<N>()(), facts)
    }
}

#[inline(never)]
fn description(syntax: &[u8], facts: Vec<Fact>) -> Description {
    Description { unit: Unit::decode(syntax).into(), facts: facts.into() }
}

#[inline(never)]
fn helper(describe: fn() -> Description) -> Fact {
    Fact::Helper(Arc::new(describe))
}

impl<N: Fn() -> &'static [u8] + Copy, S: Slots> Callee for Body<N, S> {
    const CALLS: usize = S::CALLS.saturating_add(1);

    fn fact() -> Fact {
        helper(Self::describe)
    }
}

/// The marker of a function that has no `#[kernel_fn]`. Another error is reported first.
pub struct Plain;

impl Callee for Plain {
    fn fact() -> Fact {
        Fact::Refusal("it calls a function that is not marked `#[kernel_fn]`".to_owned())
    }
}

/// The marker of the intrinsic that a closure gives.
pub struct Builtin<F>(PhantomData<F>);

impl<F: Fn() -> Intrinsic + Copy> Callee for Builtin<F> {
    fn fact() -> Fact {
        Fact::Intrinsic(conjured::<F>()())
    }
}

/// The result of a call, marked with what was called.
pub struct Called<C, R>(R, PhantomData<fn() -> C>);

#[inline(always)]
pub fn returned<C, R>(called: Called<C, R>, _: Slot<C>) -> R {
    called.0
}

impl<C, R> Called<C, R> {
    #[inline(always)]
    pub fn into_result(self) -> R {
        self.0
    }

    /// The fact of `C` must mean what the code that gave `result` means.
    #[inline(always)]
    pub(crate) fn marked(result: R) -> Self {
        Self(result, PhantomData)
    }

    #[inline(always)]
    pub(crate) fn map<T>(self, change: impl FnOnce(R) -> T) -> Called<C, T> {
        Called::marked(change(self.0))
    }
}

impl<C: Callee, R> Called<C, R> {
    /// Clears the flag if the callee is a helper.
    #[inline(always)]
    pub fn noted(self, is_built_in: &mut bool) -> Self {
        *is_built_in &= C::CALLS == 0;
        self
    }
}

impl<N, S: Slots, R> Called<Body<N, S>, R> {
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
    /// The syntax tree and the slots mean what the code that gave `result` means.
    #[inline(always)]
    pub unsafe fn helper(result: R, _: N, _: Slot<S>) -> Self {
        const {
            assert!(
                S::CALLS < MAX_CALLS,
                "with its helpers inlined this function has over 16384 calls; repeat a call with a loop"
            );
        }
        Self::marked(result)
    }
}

impl<R> Called<Plain, R> {
    pub fn unmarked() -> Self {
        unreachable!("an `impl` that is not marked does not compile")
    }

    /// Stands around a compile error.
    pub fn mistaken(result: R) -> Self {
        Self::marked(result)
    }
}

impl<F: Fn() -> Intrinsic + Copy, R> Called<Builtin<F>, R> {
    #[inline(always)]
    pub(crate) fn intrinsic(result: R, _: F) -> Self {
        Self::marked(result)
    }
}

/// Defines functions that give a [`Called`], each with the intrinsic that its body means.
macro_rules! intrinsics {
    ($($vis:vis fn $name:ident $([$($generics:tt)*])? ($($params:tt)*) -> $R:ty $(where [$($bounds:tt)*])? = $intrinsic:expr => $body:block)*) => {$(
        #[doc(hidden)]
        #[track_caller]
        #[cfg_attr(not(debug_assertions), inline(always))]
        $vis fn $name $(<$($generics)*>)? ($($params)*) -> $crate::slots::Called<impl $crate::slots::Callee, $R> $(where $($bounds)*)? {
            $crate::slots::Called::intrinsic($body, || $intrinsic)
        }
    )*};
}
pub(crate) use intrinsics;
