//! Slices: parts of a view that kernels can take too.

use super::header::{Access, Header};
use super::{Layout, Rank, Subview, SubviewMut, ViewRef};
use crate::{Element, Integer, Number, fault};
use einkorn_front::site;
use std::marker::PhantomData;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

/// What [`ViewRef::slice`] takes: a tuple with an integer or a range for each of `N` dimensions, or one range.
#[diagnostic::on_unimplemented(
    message = "a view of rank {N} cannot be sliced by `{Self}`",
    note = "give a tuple with an integer or a range for each dimension, as in `(i, ..)` or `(1..n, j)`"
)]
pub trait Slice<const N: usize>: sealed::Sealed {
    /// The [`Rank`] that is left.
    type Rank;

    #[doc(hidden)]
    fn spans(&self) -> [Span; N];
}

mod sealed {
    pub trait Sealed {}
}

/// What a slice takes of one dimension.
#[derive(Clone, Copy)]
pub enum Span {
    Index(usize),
    /// Without an end, it goes to that of the dimension.
    Range(usize, Option<usize>),
}

/// A rank, to which another dimension can be added.
pub trait Count {
    type Next: Count;
}

macro_rules! counts {
    ($($n:literal $next:literal,)*) => {$(impl Count for Rank<$n> { type Next = Rank<$next>; })*};
}
counts!(0 1, 1 2, 2 3, 3 4, 4 5, 5 6, 6 7, 7 8, 8 8,);

#[diagnostic::on_unimplemented(message = "a dimension is sliced by an integer or a range, not by `{Self}`")]
pub trait Part {
    /// The rank so far, with this dimension.
    type After<R: Count>: Count;

    fn span(&self) -> Span;
}

impl<I: Integer> Part for I {
    type After<R: Count> = R;

    #[inline(always)]
    fn span(&self) -> Span {
        Span::Index(usize::cast(*self))
    }
}

macro_rules! ranges {
    ($($range:ident $(<$I:ident>)? |$r:tt| $start:expr, $end:expr;)*) => {$(
        impl $(<$I: Integer>)? Part for $range $(<$I>)? {
            type After<R: Count> = R::Next;

            #[inline(always)]
            fn span(&self) -> Span {
                let $r = self;
                Span::Range($start, $end)
            }
        }

        impl $(<$I: Integer>)? sealed::Sealed for $range $(<$I>)? {}

        impl $(<$I: Integer>)? Slice<1> for $range $(<$I>)? {
            type Rank = Rank<1>;

            #[inline(always)]
            fn spans(&self) -> [Span; 1] {
                [self.span()]
            }
        }
    )*};
}

ranges! {
    Range<I> |r| usize::cast(r.start), Some(usize::cast(r.end));
    RangeInclusive<I> |r| usize::cast(*r.start()), Some(usize::cast(*r.end()).saturating_add(1));
    RangeFrom<I> |r| usize::cast(r.start), None;
    RangeTo<I> |r| 0, Some(usize::cast(r.end));
    RangeToInclusive<I> |r| 0, Some(usize::cast(r.end).saturating_add(1));
    RangeFull |_| 0, None;
}

macro_rules! rank_after {
    () => { Rank<0> };
    ($first:ident $($rest:ident)*) => { $first::After<rank_after!($($rest)*)> };
}

macro_rules! tuple {
    () => {};
    ($($P:ident $_:ident $i:tt),*) => {
        impl<$($P),*> sealed::Sealed for ($($P,)*) {}

        impl<$($P: Part),*> Slice<{ [$($i),*].len() }> for ($($P,)*) {
            type Rank = rank_after!($($P)*);

            #[inline(always)]
            fn spans(&self) -> [Span; [$($i),*].len()] {
                [$(self.$i.span()),*]
            }
        }
    };
}
crate::types::for_tuples!(tuple);

impl<const N: usize> Header<N> {
    /// `M` of the spans are ranges.
    #[inline(always)]
    #[track_caller]
    fn slice<T, const M: usize>(&self, spans: [Span; N]) -> Header<M> {
        let (mut first, mut layout, mut kept) = ([0; N], Layout { extents: [0; M], strides: [0; M] }, 0);
        for axis in 0..N {
            let extent = self.layout.extents[axis];
            // The cold calls take bare numbers, as a `Span` would be passed in memory and keep them all out of registers.
            match spans[axis] {
                Span::Index(index) => {
                    if index >= extent {
                        refuse_index(&self.allocation().label, axis, index, extent);
                    }
                    first[axis] = index;
                }
                Span::Range(start, end) => {
                    let end = end.unwrap_or(extent);
                    if start > end || end > extent {
                        refuse_range(&self.allocation().label, axis, start, end, extent);
                    }
                    (layout.extents[kept], layout.strides[kept]) = (end - start, self.layout.strides[axis]);
                    (first[axis], kept) = (start, kept + 1);
                }
            }
        }
        // A proof covers the indices into the whole view, which say nothing of those into a slice.
        Header { access: Access { checked: true, sliced: true, ..self.access }, ..self.part::<T, M>(first, layout) }
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn refuse_index(label: &str, axis: usize, index: usize, extent: usize) -> ! {
    fault::raise_at_caller(site::outside_slice(label, axis, index as u64, extent as u64))
}

#[cold]
#[inline(never)]
#[track_caller]
fn refuse_range(label: &str, axis: usize, start: usize, end: usize, extent: usize) -> ! {
    fault::raise_at_caller(site::bad_slice_range(label, axis, start as u64, end as u64, extent as u64))
}

impl<T: Element, const N: usize> ViewRef<T, N> {
    /// A part of the view, inside a kernel or outside one. A range keeps its dimension, and an integer drops it.
    ///
    /// A part that is out of bounds is a fault in a kernel, and a panic elsewhere. [`Self::subview`] returns an error.
    ///
    /// ```
    /// use einkorn::prelude::*;
    ///
    /// let space = Space::auto()?;
    /// let a = View::from_slice(&space, "a", [2, 3], &[1, 2, 3, 4, 5, 6])?;
    /// assert_eq!(a.slice((1, 1..)).to_vec()?, [5, 6]);
    /// assert_eq!(space.parallel_reduce("rows", 0..2, Max, kernel!(|i| a.slice((i, ..)).iter().sum::<i32>()))?, 15);
    /// # Ok::<(), einkorn::Error>(())
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn slice<const M: usize>(&self, parts: impl Slice<N, Rank = Rank<M>>) -> Subview<'_, T, M> {
        Subview { header: self.header.slice::<T, M>(parts.spans()), marker: PhantomData }
    }

    /// As [`Self::slice`], for writing.
    #[inline(always)]
    #[track_caller]
    pub fn slice_mut<const M: usize>(&mut self, parts: impl Slice<N, Rank = Rank<M>>) -> SubviewMut<'_, T, M> {
        SubviewMut { header: self.header.slice::<T, M>(parts.spans()), marker: PhantomData }
    }
}
