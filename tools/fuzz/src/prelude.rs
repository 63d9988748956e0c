//! The functions, types and traits that all generated kernels share.

use einkorn::prelude::*;
use einkorn::{Arithmetic, Result};
use einkorn_fuzz_generator::sizes::COUNT;
use std::iter;
use std::ops::{Add, AddAssign, Div, DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Sub, SubAssign};

pub type Same<T> = T;

pub type Outcome<T> = std::result::Result<T, Phase>;

/// Shifts and their weights.
pub const STENCIL: &[(usize, i32)] = &[(0, 1), (2, -4), (7, 3)];

/// Brings a float's magnitude between 2^-4 and 2^10.
#[kernel_fn]
pub fn tame<T: Real>(value: T) -> T {
    if value.abs() < T::of(0.0625) { T::of(0.75) } else { value.max(T::of(-1024.0)).min(T::of(1024.0)) }
}

#[kernel_fn]
pub fn advance<T: Integer>(state: &mut T) -> T {
    *state = *state * T::cast(5) + T::ONE;
    *state
}

#[kernel_fn]
pub fn exchange<T: Element>(new: T, place: &mut T) -> T {
    let old = *place;
    *place = new;
    old
}

#[kernel_fn]
pub fn twice<T: Element>(function: impl Fn(T) -> T, value: T) -> T {
    function(function(value))
}

#[kernel_fn]
pub fn repeat<T: Element>(count: u8, first: T, mut function: impl FnMut(T) -> T) -> T {
    let mut value = first;
    for _ in 0..count % 4 {
        value = function(value);
    }
    value
}

#[kernel_fn]
pub fn either_way<T: Element>(first: Option<T>, second: Option<T>, swaps: bool) -> Option<T> {
    let first = first?;
    Some(if swaps { second? } else { first })
}

#[kernel_fn]
pub fn greater<T: Element + PartialOrd>(first: Outcome<T>, second: Outcome<T>) -> Outcome<T> {
    let first = first?;
    if first == second? {
        return Err(Phase::Gas);
    }
    Ok(if first < second? { second? } else { first })
}

#[kernel_fn]
pub fn lesser<'a, T: Integer>(first: &'a mut T, second: &'a mut T) -> &'a mut T {
    if *first <= *second {
        return first;
    }
    second
}

/// Those of a few elements that reach `least`.
#[kernel_fn]
pub fn above<T: Element + PartialOrd>(view: &ViewRef<T, 1>, start: usize, least: T) -> impl Iterator<Item = T> {
    (start..start + 5).map(|at| view[at]).filter(move |&item| item >= least)
}

#[kernel_fn]
pub fn ramped<T: Integer>(items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    items.enumerate().map(|(position, item)| item + T::cast(position))
}

#[kernel_fn]
pub fn hashed(words: impl IntoIterator<Item = u32>) -> u32 {
    words.into_iter().fold(1, |hash, word| hash * 5 + word)
}

#[kernel_fn]
pub fn quadratic<A: Arithmetic>(a: A, b: A) -> A {
    let mut sum = -a * b + A::of(2.0) * a;
    sum -= b - A::ONE;
    sum
}

/// A library's routine that takes its caller's function.
pub fn tabulate<T: Integer>(space: &Space, y: &mut ViewRef<T, 1>, given: impl KernelFn<fn(usize) -> T>) -> Result<()> {
    space.parallel_for("fuzz", 0..COUNT, kernel!(|i| y[i] = given.call(i) - given.call(i / 2) * T::cast(3)))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
#[repr(C)]
pub struct Duo<T> {
    pub a: T,
    pub b: T,
}

#[kernel_fn]
impl<T: Integer> Duo<T> {
    pub fn stir(&mut self, value: T) -> T {
        (self.a, self.b) = (self.b + value, self.a * T::cast(3));
        self.a
    }
}

/// Each operator crosses the fields, so it shows swapped operands.
macro_rules! operators {
    ($($Operator:ident $method:ident $Assign:ident $assign:ident |$p:ident, $q:ident| $a:expr, $b:expr;)*) => {$(
        #[kernel_fn]
        impl<T: Integer> $Operator for Duo<T> {
            type Output = Self;

            fn $method(self, $q: Self) -> Self {
                let $p = self;
                Self { a: $a, b: $b }
            }
        }

        #[kernel_fn]
        impl<T: Integer> $Assign for Duo<T> {
            fn $assign(&mut self, $q: Self) {
                let $p = *self;
                *self = Self { a: $b, b: $a };
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign |p, q| p.a + q.b, p.b + q.a;
    Sub sub SubAssign sub_assign |p, q| p.a - q.b, p.b - q.a;
    Mul mul MulAssign mul_assign |p, q| p.a * q.b, p.b + q.a;
    Div div DivAssign div_assign |p, q| p.a / (q.b & !T::ONE | T::cast(2)), q.a;
}

#[kernel_fn]
impl<T: Integer> Neg for Duo<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { a: !self.b, ..self }
    }
}

#[kernel_fn]
impl<T: Integer> Arithmetic for Duo<T> {
    const ZERO: Self = Self { a: T::ZERO, b: T::ZERO };
    const ONE: Self = Self { a: T::ONE, b: T::ZERO };

    fn of(value: f64) -> Self {
        Self::from(T::cast(value))
    }
}

#[kernel_fn]
impl<T: Integer> From<T> for Duo<T> {
    fn from(a: T) -> Self {
        Self { a, b: !a }
    }
}

#[kernel_fn]
impl<T: Integer> Index<usize> for Duo<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        assert!(position < 2);
        if position == 0 { &self.a } else { &self.b }
    }
}

#[kernel_fn]
impl<T: Integer> IndexMut<usize> for Duo<T> {
    fn index_mut(&mut self, position: usize) -> &mut T {
        match position {
            0 => &mut self.a,
            1 => &mut self.b,
            _ => panic!("a duo has no position {position}"),
        }
    }
}

/// Its indices count from its last item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
#[repr(C)]
pub struct Stack<T>(pub [T; 3]);

#[kernel_fn]
impl<T: Element> Index<usize> for Stack<T> {
    type Output = T;

    fn index(&self, depth: usize) -> &T {
        &self.0[2 - depth]
    }
}

#[kernel_fn]
impl<T: Element> IndexMut<usize> for Stack<T> {
    fn index_mut(&mut self, depth: usize) -> &mut T {
        &mut self.0[2 - depth]
    }
}

/// It does not commute, so a sum shows its order.
#[kernel_fn]
impl Add for Stack<u32> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|k| self.0[k].wrapping_mul(3).wrapping_add(other.0[k])))
    }
}

/// Only a twin calls this.
impl iter::Sum for Stack<u32> {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self {
        items.fold(Self::default(), Add::add)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
#[repr(u8)]
pub enum Phase {
    Solid = 0,
    #[default]
    Liquid = 3,
    Gas = 200,
}

#[kernel_fn]
impl From<u8> for Phase {
    fn from(code: u8) -> Self {
        [Self::Solid, Self::Liquid, Self::Gas][usize::from(code % 3)]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
pub enum Shape<T> {
    #[default]
    Empty,
    Dot(T),
    Span {
        ends: Duo<T>,
        phase: Phase,
    },
}

/// An enum with fields that a view can hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
#[repr(u8)]
pub enum Token {
    #[default]
    Blank,
    Count(u32),
    Parts(i8, Duo<u16>),
}

#[kernel_fn]
impl Token {
    pub fn absorb(&mut self, value: u32) {
        match self {
            Self::Count(count) if value & 1 == 0 => *count ^= value,
            Self::Parts(_, halves) => halves.b ^= value as u16,
            _ if value & 6 == 0 => *self = Self::Blank,
            _ if value & 2 == 0 => *self = Self::Parts(value as i8, Duo::from(self.weight() as u16)),
            _ => *self = Self::Count(value),
        }
    }
}

#[kernel_fn]
pub trait Weigh {
    const FACTOR: u64 = 31;

    fn weight(&self) -> u64;

    fn biased(&self, bias: u64) -> u64 {
        self.weight() * Self::FACTOR + bias
    }
}

#[kernel_fn]
impl<T: Integer> Weigh for Duo<T> {
    const FACTOR: u64 = T::BITS as u64;

    fn weight(&self) -> u64 {
        u64::cast(self.a) * 5 + u64::cast(self.b)
    }
}

#[kernel_fn]
impl Weigh for Phase {
    fn weight(&self) -> u64 {
        *self as u64
    }

    fn biased(&self, bias: u64) -> u64 {
        self.weight() ^ bias
    }
}

#[kernel_fn]
impl<T: Integer> Weigh for Shape<T> {
    fn weight(&self) -> u64 {
        match self {
            Self::Empty => 11,
            Self::Dot(at) => u64::cast(*at),
            Self::Span { ends, phase } => ends.biased(phase.weight()),
        }
    }
}

#[kernel_fn]
impl Weigh for Token {
    fn weight(&self) -> u64 {
        match *self {
            Self::Blank => 13,
            Self::Count(count) => u64::from(count),
            Self::Parts(low, halves) => low as u64 ^ halves.weight(),
        }
    }
}

#[kernel_fn]
pub fn outweigh<A: Weigh>(first: &A, second: &impl Weigh) -> u64 {
    first.biased(A::FACTOR) - second.biased(1)
}
