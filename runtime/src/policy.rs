//! What a kernel runs over, and the index it gets.

use crate::Integer;
use crate::reducers::Location;
use einkorn_ir::Domain;
use std::ops::{Range, RangeInclusive};

pub(crate) const MAX_DIMENSIONS: usize = 6;

/// An integer of 32 or 64 bits, which can be the index of a range.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a range's index",
    note = "use `usize`, `isize`, or an integer of 32 or 64 bits"
)]
pub trait Coordinate: Integer {}

macro_rules! coordinates {
    ($($T:ty)*) => {$(impl Coordinate for $T {})*};
}
coordinates!(usize isize u32 i32 u64 i64);

/// A kernel's first parameter: a [`Coordinate`], an array of 1 to 6 of them, or a [`Team`].
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be a kernel's index")]
pub trait Index: Copy + 'static + sealed::Sealed {
    /// What [`MinLoc`](crate::MinLoc) reports: the index itself, or a team's number.
    type Location: Location;

    #[doc(hidden)]
    const DOMAIN: Domain;

    /// From the bits of each coordinate, and the length of the first dimension.
    #[doc(hidden)]
    fn at(coordinate: impl Fn(usize) -> u64, len: u64) -> Self;

    #[doc(hidden)]
    fn location(self) -> Self::Location;
}

mod sealed {
    pub trait Sealed {}

    impl<C: super::Coordinate> Sealed for C {}
    impl<C: super::Coordinate, const N: usize> Sealed for [C; N] {}
    impl Sealed for super::Team {}
}

impl<C: Coordinate> Index for C {
    type Location = C;
    const DOMAIN: Domain = Domain::Range(1);

    #[inline(always)]
    fn at(coordinate: impl Fn(usize) -> u64, _: u64) -> C {
        C::from_word(coordinate(0))
    }

    #[inline(always)]
    fn location(self) -> C {
        self
    }
}

impl<C: Coordinate, const N: usize> Index for [C; N] {
    type Location = Self;
    const DOMAIN: Domain = {
        assert!(N >= 1 && N <= MAX_DIMENSIONS, "a range has 1 to 6 dimensions");
        Domain::Range(N as u8)
    };

    #[inline(always)]
    fn at(coordinate: impl Fn(usize) -> u64, _: u64) -> Self {
        let mut index = [C::ZERO; N];
        (0..N).for_each(|axis| index[axis] = C::from_word(coordinate(axis)));
        index
    }

    #[inline(always)]
    fn location(self) -> Self {
        self
    }
}

/// One team of a launch over [`Teams`].
///
/// A team's body is one sequential program, in which each write happens once. Only three calls are parallel, and they
/// exist only inside kernels:
///
/// - `team.for_each(range, |i| ..)`
/// - `team.reduce(range, reducer, |i| ..)`, which gives the result to the whole team
/// - `team.scan(range, reducer, |i| .., |i, before| ..)`, which gives the total
///
/// Their ranges are those of a launch, in row-major order. They run on the team's threads, and nested once more on
/// each thread's vector lanes. Each sees all that came before it, so there are no barriers to write.
#[derive(Clone, Copy, Debug)]
pub struct Team {
    index: usize,
    count: usize,
}

impl Team {
    /// This team's number, from 0.
    #[inline(always)]
    pub fn index(&self) -> usize {
        self.index
    }

    /// The number of teams.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }
}

impl Index for Team {
    type Location = usize;
    const DOMAIN: Domain = Domain::Teams;

    #[inline(always)]
    fn at(coordinate: impl Fn(usize) -> u64, len: u64) -> Self {
        Self { index: coordinate(0) as usize, count: len as usize }
    }

    #[inline(always)]
    fn location(self) -> usize {
        self.index
    }
}

/// A policy that runs a kernel once for each [`Team`].
///
/// The sizes are hints. They are clamped to what the device and the compiled kernel allow, and can change nothing but
/// speed.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let mut sums = View::<usize, 1>::zeros(&space, "sums", [3])?;
/// space.parallel_for("triangles", Teams::new(3).size(64), kernel!(|team: Team| {
///     sums[team.index()] = team.reduce(0..10 * team.index(), Sum, |i| i);
/// }))?;
/// assert_eq!(sums.to_vec()?, [0, 45, 190]);
/// # Ok::<(), einkorn::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Teams {
    count: usize,
    size: u32,
    lanes: u32,
}

impl Teams {
    /// `count` teams of an automatic size.
    pub fn new(count: usize) -> Self {
        Self { count, size: 0, lanes: 0 }
    }

    /// Asks for this many threads in each team.
    #[must_use]
    pub fn size(self, threads: usize) -> Self {
        Self { size: threads.try_into().unwrap_or(u32::MAX), ..self }
    }

    /// Asks for this many vector lanes in each thread.
    #[must_use]
    pub fn lanes(self, lanes: usize) -> Self {
        Self { lanes: lanes.try_into().unwrap_or(u32::MAX), ..self }
    }
}

/// The first and last index in each dimension, and the hints for teams.
#[derive(Default)]
pub struct Bounds {
    pub(crate) indices: [(i128, i128); MAX_DIMENSIONS],
    pub(crate) team_size: u32,
    pub(crate) lanes: u32,
}

/// What a kernel with the index `I` runs over: `a..b`, `a..=b`, an array of 1 to 6 such ranges, or [`Teams`].
///
/// A reversed range is empty. Several dimensions are visited in the order that suits the kernel's views.
#[diagnostic::on_unimplemented(
    message = "a kernel whose index is `{I}` cannot run over `{Self}`",
    note = "`|i|` takes a range of `usize`, `|[i, j]|` an array of two, `|i: i64|` a range of `i64`, and `|team: Team|` takes `Teams`"
)]
pub trait Policy<I> {
    #[doc(hidden)]
    fn bounds(&self) -> Bounds;
}

fn wide<C: Coordinate>(value: C) -> i128 {
    C::SCALAR.integer(C::to_word(value))
}

fn bounds(dimensions: impl IntoIterator<Item = (i128, i128)>) -> Bounds {
    let mut bounds = Bounds::default();
    bounds.indices.iter_mut().zip(dimensions).for_each(|(slot, ends)| *slot = ends);
    bounds
}

macro_rules! ranges {
    ($($range:ident |$r:ident| $ends:expr,)*) => {$(
        impl<C: Coordinate> Policy<C> for $range<C> {
            fn bounds(&self) -> Bounds {
                bounds([self].map(|$r| $ends))
            }
        }

        impl<C: Coordinate, const N: usize> Policy<[C; N]> for [$range<C>; N] {
            fn bounds(&self) -> Bounds {
                bounds(self.iter().map(|$r| $ends))
            }
        }
    )*};
}

ranges! {
    Range |range| (wide(range.start), wide(range.end) - 1),
    RangeInclusive |range| if range.is_empty() { (0, -1) } else { (wide(*range.start()), wide(*range.end())) },
}

impl Policy<Team> for Teams {
    fn bounds(&self) -> Bounds {
        Bounds { team_size: self.size, lanes: self.lanes, ..bounds([(0, self.count as i128 - 1)]) }
    }
}
