//! What `kernel!` makes.

use super::Programs;
use crate::slots::{Callee, Description};
use crate::{Capture, Index, Value};
use std::marker::PhantomData;

/// A closure from [`kernel!`](crate::kernel!) that takes an index of type `I`.
#[diagnostic::on_unimplemented(
    message = "expected a kernel of one closure with the index `{I}`",
    note = "a kernel's index is a `usize` unless annotated, as in `|i: i32|` or `|team: Team|`",
    note = "the closure must be inside `kernel!(..)`, and only `parallel_scan` takes two"
)]
pub trait Kernel<I>: Compiled {
    /// What the closure returns.
    type Output: Value;

    #[doc(hidden)]
    fn call(&self, captures: Self::Captures, index: I) -> Self::Output;
}

/// The two closures of a scan, from [`kernel!`](crate::kernel!).
#[diagnostic::on_unimplemented(
    message = "expected a kernel of two closures with the index `{I}`",
    note = "write `kernel!(|i| value, |i, before| ..)`"
)]
pub trait ScanKernel<I>: Compiled {
    /// What the first closure returns.
    type Output: Value;

    #[doc(hidden)]
    fn read(&self, captures: Self::Captures, index: I) -> Self::Output;

    #[doc(hidden)]
    fn write(&self, captures: Self::Captures, index: I, before: Self::Output, value: Self::Output);
}

/// What both kinds of kernel have. Users cannot name it, which seals them.
pub trait Compiled: Sync {
    #[doc(hidden)]
    type Captures: Capture;

    #[doc(hidden)]
    fn captures(&self) -> &Self::Captures;

    #[doc(hidden)]
    fn programs(&self) -> &'static Programs;

    #[doc(hidden)]
    fn describe() -> Description;
}

/// Captures and native closures that have no description yet.
pub struct Draft<C, I, V, B> {
    captures: C,
    body: B,
    signature: PhantomData<fn(I) -> V>,
}

pub struct Single<F>(F);
pub struct Pair<F, G>(F, G);

#[inline(always)]
#[doc(hidden)]
pub fn draft<C, I: Index, V, F: Fn(C, I) -> V>(captures: C, body: F) -> Draft<C, I, V, Single<F>> {
    Draft { captures, body: Single(body), signature: PhantomData }
}

impl<C, I, V, F> Draft<C, I, V, Single<F>> {
    #[inline(always)]
    pub fn then<G: Fn(C, I, V, V)>(self, second: G) -> Draft<C, I, V, Pair<F, G>> {
        Draft { captures: self.captures, body: Pair(self.body.0, second), signature: PhantomData }
    }
}

impl<C, I, V, B> Draft<C, I, V, B> {
    /// # Safety
    ///
    /// The description means what the native closures mean, and they keep nothing that they are given.
    #[inline(always)]
    pub unsafe fn seal<D: Fn() -> Description + Copy>(
        self,
        programs: &'static Programs,
        _: D,
    ) -> Sealed<C, I, V, B, D> {
        Sealed { draft: self, programs, description: PhantomData }
    }
}

#[must_use = "a kernel does nothing until a space launches it"]
pub struct Sealed<C, I, V, B, D> {
    draft: Draft<C, I, V, B>,
    programs: &'static Programs,
    description: PhantomData<fn() -> D>,
}

impl<C: Capture, I, V, B: Sync, D: Fn() -> Description + Copy> Compiled for Sealed<C, I, V, B, D> {
    type Captures = C;

    #[inline(always)]
    fn captures(&self) -> &C {
        &self.draft.captures
    }

    #[inline(always)]
    fn programs(&self) -> &'static Programs {
        self.programs
    }

    fn describe() -> Description {
        <(D, ())>::fact().into_description()
    }
}

impl<C, I, V: Value, F: Fn(C, I) -> V, D> Kernel<I> for Sealed<C, I, V, Single<F>, D>
where
    Self: Compiled<Captures = C>,
{
    type Output = V;

    #[inline(always)]
    fn call(&self, captures: C, index: I) -> V {
        (self.draft.body.0)(captures, index)
    }
}

impl<C, I, V: Value, F: Fn(C, I) -> V, G: Fn(C, I, V, V), D> ScanKernel<I> for Sealed<C, I, V, Pair<F, G>, D>
where
    Self: Compiled<Captures = C>,
{
    type Output = V;

    #[inline(always)]
    fn read(&self, captures: C, index: I) -> V {
        (self.draft.body.0)(captures, index)
    }

    #[inline(always)]
    fn write(&self, captures: C, index: I, before: V, value: V) {
        (self.draft.body.1)(captures, index, before, value);
    }
}
