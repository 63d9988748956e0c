//! The index that a kernel gets.

use crate::Integer;
use crate::reducers::Location;
use einkorn_ir::Domain;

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

/// One team of a launch over [`Teams`](crate::Teams).
///
/// A team's body is one sequential program, in which each write happens once. Only three calls are parallel, and they
/// exist only inside kernels:
///
/// - `team.for_each(range, |i| ..)`
/// - `team.reduce(range, reducer, |i| ..)`, which gives the result to the whole team
/// - `team.scan(range, reducer, |i| .., |i, before| ..)`, which gives the total
///
/// Their ranges are those of a launch, with any `step_by` written in the call, in row-major order. They run on the team's threads, and nested
/// once more on each thread's vector lanes. Each sees all that came before it, so there are no barriers to write.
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
