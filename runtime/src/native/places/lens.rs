//! Reaches the receiver of `v[i].method()`, which is a copy or the element itself, as the method takes it.
//!
//! The macro writes `v[lens].__at(i)`. For a method that takes `&mut self` the lens gives a [`Writer`], and rustc then
//! borrows `v` mutably. For any other it gives `v` as it is.

use super::index::IndexedMut;
use crate::slots::{Called, Callee, Slot};
use crate::{AtomicView, Element, ViewRef};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

pub struct Shared;
pub struct Mutable;

/// `I` tells apart the impls of a user's type that has several kinds of index.
pub struct Lens<B, I>(PhantomData<(B, I)>);

#[inline(always)]
pub fn lens<B, I>(_: Slot<B>) -> Lens<B, I> {
    Lens(PhantomData)
}

pub trait Borrow {
    type Kind;
}

impl<T: ?Sized> Borrow for &T {
    type Kind = Shared;
}

impl<T: ?Sized> Borrow for &mut T {
    type Kind = Mutable;
}

/// Joins the ways in which two methods borrow.
pub trait BorrowKind {
    type Or<B: BorrowKind>: BorrowKind;
    /// What is kept of a shared reference to the whole.
    type Kept<R>;

    fn keep<R>(whole: R) -> Self::Kept<R>;
}

impl BorrowKind for Shared {
    type Or<B: BorrowKind> = B;
    type Kept<R> = R;

    #[inline(always)]
    fn keep<R>(whole: R) -> R {
        whole
    }
}

impl BorrowKind for Mutable {
    type Or<B: BorrowKind> = Self;
    type Kept<R> = ();

    #[inline(always)]
    fn keep<R>(_: R) {}
}

pub fn either<A: BorrowKind, B: BorrowKind>(_: Slot<A>, _: Slot<B>) -> Slot<A::Or<B>> {
    Slot
}

#[inline(always)]
pub fn keep<B: BorrowKind, R>(_: Slot<B>, whole: R) -> B::Kept<R> {
    B::keep(whole)
}

/// A capture whose items get methods, from [`keep`] and from its lens. Only one of the two borrows it.
pub struct Taken<K, W>(pub K, pub W);

impl<'a, C> Taken<&'a C, ()> {
    #[inline(always)]
    pub fn one(self) -> &'a C {
        self.0
    }
}

impl<'a, C: ?Sized> Taken<(), &'a mut C> {
    #[inline(always)]
    pub fn one(self) -> &'a mut C {
        self.1
    }
}

/// What a lens gives that is no [`Writer`].
pub trait Unwritten {
    #[inline(always)]
    fn __taken(&self) {}
}

impl<T> Unwritten for [T] {}
impl<T: crate::Capture> Unwritten for T {}
impl<T: Element, const N: usize> Unwritten for ViewRef<T, N> {}

pub fn borrow<R: Borrow>(_: R) -> Slot<R::Kind> {
    Slot
}

#[diagnostic::on_unimplemented(
    message = "this method changes its receiver, and nothing else in the kernel shows that it writes the view",
    label = "a kernel borrows a view mutably only where its text writes it",
    note = "borrow the receiver, as in `(&mut v[i]).method()`"
)]
pub trait SharedBorrow {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> SharedBorrow for &T {}

/// For a capture that is borrowed only to be read.
pub fn shared_borrow<R: SharedBorrow + Borrow>(_: R) -> Slot<R::Kind> {
    Slot
}

/// The type of an item, for code that never runs.
pub trait Peek<I> {
    type Item: ?Sized;

    fn __peek(&self) -> &Self::Item {
        unreachable!("only inference looks at this call")
    }
}

#[repr(transparent)]
pub struct Writer<C: ?Sized>(C);

impl<C: ?Sized> Writer<C> {
    #[inline(always)]
    pub fn of(items: &C) -> &Self {
        // SAFETY: the type is transparent.
        unsafe { &*(std::ptr::from_ref(items) as *const Self) }
    }

    #[inline(always)]
    pub fn of_mut(items: &mut C) -> &mut Self {
        // SAFETY: the type is transparent.
        unsafe { &mut *(std::ptr::from_mut(items) as *mut Self) }
    }

    #[inline(always)]
    pub fn __taken(&mut self) -> &mut C {
        &mut self.0
    }

    #[track_caller]
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn __at<'call, I: 'call>(&mut self, index: I) -> Called<impl Callee + use<'call, C, I>, &mut C::Output>
    where
        C: IndexedMut<I> + 'call,
    {
        self.0.__at_mut(index)
    }
}

macro_rules! lenses {
    ([$($generics:tt)*] $container:ty => $items:ty) => {
        impl<$($generics)*> Peek<()> for $container {
            type Item = T;
        }

        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Index<Lens<Shared, ()>> for $container {
            type Output = $items;

            #[inline(always)]
            fn index(&self, _: Lens<Shared, ()>) -> &$items {
                self
            }
        }
    };
    (mut [$($generics:tt)*] $container:ty => $items:ty) => {
        lenses!([$($generics)*] $container => $items);

        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Index<Lens<Mutable, ()>> for $container {
            type Output = Writer<$items>;

            #[inline(always)]
            fn index(&self, _: Lens<Mutable, ()>) -> &Writer<$items> {
                Writer::of(self)
            }
        }

        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IndexMut<Lens<Mutable, ()>> for $container {
            #[inline(always)]
            fn index_mut(&mut self, _: Lens<Mutable, ()>) -> &mut Writer<$items> {
                Writer::of_mut(self)
            }
        }
    };
}

lenses!(mut [T] [T] => [T]);
lenses!(mut [T] Vec<T> => [T]);
lenses!(mut [T: Element, const N: usize] ViewRef<T, N> => Self);
lenses!([T: Element, const N: usize] AtomicView<'_, T, N> => Self);
