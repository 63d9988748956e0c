//! What `kernel!` makes.

use super::Programs;
use crate::slots::{Body, Slot, Slots};
use crate::types::{Arguments, Kind, Mode, Type};
use crate::{Capture, Value};
use einkorn_front::Description;
use parking_lot::Mutex;
use std::marker::PhantomData;
use std::ptr::NonNull;

/// A closure from [`kernel!`](crate::kernel!) that takes an index of type `I`.
///
/// A reference to a kernel is one too, so `&kernel` launches it and keeps it.
#[diagnostic::on_unimplemented(
    message = "expected a kernel of one closure with the index `{I}`",
    note = "a kernel's index is a `usize` unless it is written as `|[i, j]|`, `|i: i32|`, `|ij: [usize; 2]|` or `|team: Team|`",
    note = "the closure must be inside `kernel!(..)`, and only `parallel_scan` takes two"
)]
pub trait Kernel<I>: Compiled + Capture {
    /// What the closure returns.
    type Output: Value;

    #[doc(hidden)]
    fn run(&self, _: Private, captures: Self::Captures, index: I) -> Self::Output;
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
    fn read(&self, _: Private, captures: Self::Captures, index: I) -> Self::Output;

    #[doc(hidden)]
    fn write(&self, _: Private, captures: Self::Captures, index: I, before: Self::Output, value: Self::Output);
}

/// A bound on [`Kernel`] brings its hidden methods, which would let captures outlive their kernel. So each takes this, which
/// users cannot name.
///
/// ```compile_fail,E0061
/// fn steal<K: einkorn::Kernel<usize, Captures: Copy>>(kernel: K) -> K::Captures {
///     *kernel.captures()
/// }
/// ```
pub struct Private;

/// What both kinds of kernel have. Users cannot name it, which seals them.
pub trait Compiled: Sync {
    #[doc(hidden)]
    type Captures: Capture;

    /// Whether other threads may be launching it too.
    #[doc(hidden)]
    const IS_SHARED: bool;

    #[doc(hidden)]
    fn captures(&self, _: Private) -> &Self::Captures;

    #[doc(hidden)]
    fn programs(&self) -> &'static Programs;

    /// Held by a launch of a shared kernel that writes, as its views are borrowed only once.
    #[doc(hidden)]
    fn turn(&self, _: Private) -> &Mutex<()>;

    #[doc(hidden)]
    fn describe() -> Description;
}

/// What a `move` kernel has taken over. Its captures borrow from this.
pub struct Owner<T>(NonNull<T>);

// SAFETY: it owns its value as a `Box` does.
unsafe impl<T: Send> Send for Owner<T> {}
// SAFETY: the value is reached only through the captures, which must be `Sync` themselves.
unsafe impl<T> Sync for Owner<T> {}

#[doc(hidden)]
impl<T> Owner<T> {
    pub fn new(value: T) -> Self {
        Self(NonNull::from(Box::leak(Box::new(value))))
    }

    /// # Safety
    ///
    /// It is called once, and what it gives is kept only in a kernel beside this.
    pub unsafe fn lend<'any>(&self) -> &'any mut T {
        // SAFETY: as the caller promises, and the value does not move with its owner.
        unsafe { &mut *self.0.as_ptr() }
    }
}

impl<T> Drop for Owner<T> {
    fn drop(&mut self) {
        // SAFETY: `new` leaked this box.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// Captures and native closures that have no syntax tree yet. Each closure also gives its slots, which are `S` together.
pub struct Draft<C, I, V, B, S> {
    captures: C,
    body: B,
    signature: PhantomData<fn(I) -> (V, S)>,
}

pub struct Single<F>(F);
pub struct Pair<F, G>(F, G);

#[inline(always)]
#[doc(hidden)]
pub fn draft<C, I, V, S, F: Fn(C, I) -> (V, Slot<S>)>(captures: C, body: F) -> Draft<C, I, V, Single<F>, S> {
    Draft { captures, body: Single(body), signature: PhantomData }
}

impl<C, I, V, F, S> Draft<C, I, V, Single<F>, S> {
    #[inline(always)]
    pub fn then<T, G: Fn(C, I, V, V) -> ((), Slot<T>)>(self, second: G) -> Draft<C, I, V, Pair<F, G>, (S, T)> {
        Draft { captures: self.captures, body: Pair(self.body.0, second), signature: PhantomData }
    }
}

impl<C, I, V, B, S> Draft<C, I, V, B, S> {
    /// # Safety
    ///
    /// The syntax tree means what the native closures mean, and they keep nothing that they are given.
    #[inline(always)]
    pub unsafe fn seal<N, O>(self, programs: &'static Programs, _: N, owner: O) -> Sealed<Self, N, O> {
        Sealed { draft: self, programs, turn: Mutex::new(()), syntax: PhantomData, _owner: owner }
    }
}

#[must_use = "a kernel does nothing until a space launches it"]
pub struct Sealed<D, N, O> {
    draft: D,
    programs: &'static Programs,
    turn: Mutex<()>,
    syntax: PhantomData<fn() -> N>,
    _owner: O,
}

impl<C: Capture, I, V, B: Sync, S: Slots, N: Fn() -> &'static [u8] + Copy, O: Sync> Compiled
    for Sealed<Draft<C, I, V, B, S>, N, O>
{
    type Captures = C;
    const IS_SHARED: bool = false;

    #[inline(always)]
    fn captures(&self, _: Private) -> &C {
        &self.draft.captures
    }

    #[inline(always)]
    fn programs(&self) -> &'static Programs {
        self.programs
    }

    fn turn(&self, _: Private) -> &Mutex<()> {
        &self.turn
    }

    fn describe() -> Description {
        Body::<N, S>::describe()
    }
}

impl<C: Capture, I, V: Value, S, F: Fn(C, I) -> (V, Slot<S>), N, O> Kernel<I>
    for Sealed<Draft<C, I, V, Single<F>, S>, N, O>
where
    Self: Compiled<Captures = C>,
{
    type Output = V;

    #[inline(always)]
    fn run(&self, _: Private, captures: C, index: I) -> V {
        (self.draft.body.0)(captures, index).0
    }
}

impl<C, I, V: Value, S, T, F, G, N, O> ScanKernel<I> for Sealed<Draft<C, I, V, Pair<F, G>, (S, T)>, N, O>
where
    F: Fn(C, I) -> (V, Slot<S>),
    G: Fn(C, I, V, V) -> ((), Slot<T>),
    Self: Compiled<Captures = C>,
{
    type Output = V;

    #[inline(always)]
    fn read(&self, _: Private, captures: C, index: I) -> V {
        (self.draft.body.0)(captures, index).0
    }

    #[inline(always)]
    fn write(&self, _: Private, captures: C, index: I, before: V, value: V) {
        (self.draft.body.1)(captures, index, before, value);
    }
}

// SAFETY: it is described, gathered and localised as its captures are. Those stay writable behind a shared reference,
// as the launch then holds its turn.
unsafe impl<C: Capture, I, V, F, S, N, O> Capture for Sealed<Draft<C, I, V, Single<F>, S>, N, O>
where
    Self: Compiled,
{
    const WORDS: Option<usize> = None;
    type Storage = C::Storage;

    fn ty() -> Type {
        Type::record::<Self>(Kind::Function(Self::describe), [(0, C::ty())])
    }

    fn gather(&self, into: &mut Arguments) {
        into.share(&self.turn, &self.draft.captures);
    }

    fn shape(&self, into: &mut Vec<usize>) {
        self.draft.captures.shape(into);
    }

    #[inline(always)]
    unsafe fn localize(&self, storage: *mut C::Storage, mode: &mut Mode) -> Self {
        // SAFETY: the caller's promises carry over, so the owner's copy is never dropped.
        unsafe {
            let outer = std::mem::replace(&mut mode.writable, true);
            let (captures, body) = (self.draft.captures.localize(storage, mode), std::ptr::read(&self.draft.body));
            mode.writable = outer;
            let (draft, _owner) = (Draft { captures, body, signature: PhantomData }, std::ptr::read(&self._owner));
            Self { draft, programs: self.programs, turn: Mutex::new(()), syntax: PhantomData, _owner }
        }
    }
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<K: Compiled> Compiled for $reference {
            type Captures = K::Captures;
            const IS_SHARED: bool = true;

            #[inline(always)]
            fn captures(&self, _: Private) -> &K::Captures {
                K::captures(self, Private)
            }

            #[inline(always)]
            fn programs(&self) -> &'static Programs {
                K::programs(self)
            }

            fn turn(&self, _: Private) -> &Mutex<()> {
                K::turn(self, Private)
            }

            fn describe() -> Description {
                K::describe()
            }
        }

        impl<I, K: Kernel<I>> Kernel<I> for $reference {
            type Output = K::Output;

            #[inline(always)]
            fn run(&self, _: Private, captures: K::Captures, index: I) -> K::Output {
                K::run(self, Private, captures, index)
            }
        }

        impl<I, K: ScanKernel<I>> ScanKernel<I> for $reference {
            type Output = K::Output;

            #[inline(always)]
            fn read(&self, _: Private, captures: K::Captures, index: I) -> K::Output {
                K::read(self, Private, captures, index)
            }

            #[inline(always)]
            fn write(&self, _: Private, captures: K::Captures, index: I, before: K::Output, value: K::Output) {
                K::write(self, Private, captures, index, before, value);
            }
        }
    )*};
}
references!(&K, &mut K);
