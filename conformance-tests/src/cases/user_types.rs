//! Users' traits, operators, enums and conversions.

use crate::case::{Case, Need, case};
use crate::check::{filled, same, vector};
use einkorn::prelude::*;
use einkorn::{Arithmetic, Complex, Result};
use std::ops::{Add, AddAssign, Div, DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Sub, SubAssign};

pub fn cases() -> Vec<Case> {
    vec![
        case!(traits_with_defaults_constants_and_generic_impls),
        case!(one_formula_for_three_kinds_of_number),
        case!(indexing_comparing_and_converting),
        case!(enums_with_and_without_fields),
        case!(methods_at_indices_from_data_lose_nothing, Need::atomic_add("u32")),
        case!(assigning_operators_at_indices_from_data_lose_nothing, Need::atomic_add("u32")),
    ]
}

#[kernel_fn]
trait Curve {
    const DEGREE: i32;

    fn at(&self, x: i32) -> i32;

    fn rise(&self, x: i32) -> i32 {
        self.at(x + 1) - self.at(x)
    }
}

#[derive(Capture)]
struct Parabola(i32);

#[derive(Capture)]
struct Table(View<i32, 1>);

#[derive(Capture)]
struct Product<A, B>(A, B);

#[kernel_fn]
impl Curve for Parabola {
    const DEGREE: i32 = 2;

    fn at(&self, x: i32) -> i32 {
        self.0 * x * x
    }
}

#[kernel_fn]
impl Curve for Table {
    const DEGREE: i32 = 1;

    fn at(&self, x: i32) -> i32 {
        self.0[x]
    }

    fn rise(&self, _: i32) -> i32 {
        1000
    }
}

#[kernel_fn]
impl<A: Curve, B: Curve> Curve for Product<A, B> {
    const DEGREE: i32 = A::DEGREE + B::DEGREE;

    fn at(&self, x: i32) -> i32 {
        self.0.at(x) * B::at(&self.1, x)
    }
}

fn traits_with_defaults_constants_and_generic_impls(space: &Space) -> Result<()> {
    fn climb<C: Curve + Capture>(space: &Space, curve: &C) -> Result<[i32; 2]> {
        space.parallel_reduce("climb", 0..3, Sum, kernel!(|x: i32| [curve.rise(x), C::DEGREE]))
    }
    let table = Table(vector(space, "table", &[5, 6, 7, 8])?);
    assert_eq!(climb(space, &table)?, [3000, 3]);
    assert_eq!(climb(space, &Product(Parabola(2), table))?, [2 * 9 * 8, 9]);
    Ok(())
}

/// A value and its derivative.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Dual<T>(T, T);

macro_rules! dual_operators {
    ($($Op:ident $op:ident $Assign:ident $assign:ident |$a:ident, $b:ident| $value:expr;)*) => {$(
        #[kernel_fn]
        impl<T: Real> $Op for Dual<T> {
            type Output = Self;

            fn $op(self, $b: Self) -> Self {
                let $a = self;
                $value
            }
        }

        #[kernel_fn]
        impl<T: Real> $Assign for Dual<T> {
            fn $assign(&mut self, $b: Self) {
                let $a = *self;
                *self = $value;
            }
        }
    )*};
}

dual_operators! {
    Add add AddAssign add_assign |a, b| Dual(a.0 + b.0, a.1 + b.1);
    Sub sub SubAssign sub_assign |a, b| Dual(a.0 - b.0, a.1 - b.1);
    Mul mul MulAssign mul_assign |a, b| Dual(a.0 * b.0, a.1 * b.0 + a.0 * b.1);
    Div div DivAssign div_assign |a, b| Dual(a.0 / b.0, (a.1 * b.0 - a.0 * b.1) / (b.0 * b.0));
}

#[kernel_fn]
impl<T: Real> Neg for Dual<T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0, -self.1)
    }
}

#[kernel_fn]
impl Arithmetic for Dual<f32> {
    const ZERO: Self = Self(0.0, 0.0);
    const ONE: Self = Self(1.0, 0.0);

    fn of(value: f64) -> Self {
        Self(value as f32, 0.0)
    }
}

/// `1 - x^3 / 2`
#[kernel_fn]
fn cubic<T: Arithmetic>(x: T) -> T {
    let mut power = -x;
    power *= x * x;
    T::ONE + power / T::of(2.0) - T::ZERO
}

fn one_formula_for_three_kinds_of_number(space: &Space) -> Result<()> {
    let mut out = View::zeros(space, "out", [3])?;
    let evaluate = kernel!(|i| {
        let x = i as f32;
        out[i] = (cubic(x), cubic(Complex::new(0.0, x)), cubic(Dual(x, 1.0)));
    });
    space.parallel_for("cubic", 0..3, evaluate)?;
    let expected = |x: f32| {
        let half_cube = x * x * x / 2.0;
        (1.0 - half_cube, Complex::new(1.0, half_cube), Dual(1.0 - half_cube, -1.5 * x * x))
    };
    same("cubic", &out.to_vec()?, [0.0, 1.0, 2.0].map(expected));
    Ok(())
}

/// Its indices wrap round, and it equals each rotation of itself.
#[derive(Clone, Copy, Debug, Element)]
struct Ring([u32; 3]);

#[kernel_fn]
impl Index<i32> for Ring {
    type Output = u32;

    fn index(&self, at: i32) -> &u32 {
        &self.0[at.rem_euclid(3) as usize]
    }
}

#[kernel_fn]
impl IndexMut<i32> for Ring {
    fn index_mut(&mut self, at: i32) -> &mut u32 {
        &mut self.0[at.rem_euclid(3) as usize]
    }
}

#[kernel_fn]
impl PartialEq for Ring {
    fn eq(&self, other: &Self) -> bool {
        (0..3_i32).any(|turn| (0..3_i32).all(|at| self[at] == other[at + turn]))
    }
}

#[kernel_fn]
impl Default for Ring {
    fn default() -> Self {
        Self([1, 2, 3])
    }
}

#[kernel_fn]
impl From<u8> for Ring {
    fn from(first: u8) -> Self {
        Self([first.into(), 1, u32::from(true) + 1])
    }
}

#[derive(Clone, Copy, Debug, Default, Element)]
struct Entry {
    is_usual: bool,
    unused: u8,
}

fn indexing_comparing_and_converting(space: &Space) -> Result<()> {
    let mut entries = filled(space, "entries", [4], (Ring([0; 3]), Entry { is_usual: true, unused: 7 }))?;
    let fill = kernel!(|i: i32| {
        let ring: Ring = (i as u8).into();
        entries[i] = (Ring::default(), Entry { is_usual: ring == Ring::default(), ..Default::default() });
        entries[i].0[-i] += 10 * ring[3_i32];
    });
    space.parallel_for("fill", 0..4, fill)?;
    let found = Vec::from_iter(entries.to_vec()?.iter().map(|(ring, entry)| (ring.0, entry.is_usual, entry.unused)));
    assert_eq!(found, [([1, 2, 3], false, 0), ([1, 2, 13], false, 0), ([1, 22, 3], false, 0), ([31, 2, 3], true, 0)]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(i8)]
enum Turn {
    Left = -1,
    Straight,
    Right = 5,
}

#[derive(Clone, Copy, PartialEq, Element)]
enum Shape {
    Point,
    Square(i32),
    Oblong { width: i32, height: u8 },
}

#[kernel_fn]
impl Shape {
    fn grow(&mut self) {
        match self {
            Self::Point => *self = Self::Square(1),
            Self::Square(side) => *side += 1,
            Self::Oblong { width, .. } => *width += 1,
        }
    }

    fn area(self) -> i32 {
        match self {
            Self::Point => 0,
            Self::Square(side) => side * side,
            Self::Oblong { width, height } => width * i32::from(height),
        }
    }
}

fn enums_with_and_without_fields(space: &Space) -> Result<()> {
    let mut turns = vector(space, "turns", &[Turn::Left, Turn::Straight, Turn::Right])?;
    let (mut out, given) = (View::zeros(space, "out", [3])?, Shape::Oblong { width: 3, height: 5 });
    let step = kernel!(|i| {
        let (mut shape, next) = match turns[i] {
            Turn::Left => (Shape::Point, Turn::Right),
            Turn::Straight => (Shape::Square(6), Turn::Left),
            Turn::Right => (given, Turn::Straight),
        };
        shape.grow();
        out[i] = [shape.area(), turns[i] as i32, i32::from(shape == Shape::Square(7))];
        turns[i] = next;
    });
    space.parallel_for("step", 0..3, step)?;
    assert_eq!(out.to_vec()?, [[1, -1, 0], [49, 0, 1], [20, 5, 0]]);
    assert_eq!(turns.to_vec()?, [Turn::Right, Turn::Left, Turn::Straight]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Tally {
    count: u32,
    total: u32,
}

#[kernel_fn]
impl Tally {
    fn record(&mut self, value: u32) {
        self.count += 1;
        self.total += value;
    }
}

#[kernel_fn]
impl AddAssign<u32> for Tally {
    fn add_assign(&mut self, value: u32) {
        self.record(value);
    }
}

const BINS: u32 = 7;
const ROUNDS: u32 = 10_000;

/// Has `launch` record each of its positions in the tally that the first view names there.
fn check_tallies(
    space: &Space,
    launch: impl FnOnce(&ViewRef<u32, 1>, &mut ViewRef<Tally, 1>) -> Result<()>,
) -> Result<()> {
    let bins = vector(space, "bins", &Vec::from_iter((0..BINS * ROUNDS).map(|i| i % BINS)))?;
    let mut tallies = View::zeros(space, "tallies", [BINS as usize])?;
    launch(&bins, &mut tallies)?;
    let expected = |bin| Tally { count: ROUNDS, total: bin * ROUNDS + BINS * ROUNDS * (ROUNDS - 1) / 2 };
    same("tallies", &tallies.to_vec()?, (0..BINS).map(expected));
    Ok(())
}

fn methods_at_indices_from_data_lose_nothing(space: &Space) -> Result<()> {
    check_tallies(space, |bins, tallies| {
        let record = kernel!(|i| {
            let tally = &mut tallies[bins[i]];
            tally.record(i as u32);
        });
        space.parallel_for("record", 0..bins.len(), record)
    })
}

fn assigning_operators_at_indices_from_data_lose_nothing(space: &Space) -> Result<()> {
    check_tallies(space, |bins, tallies| {
        space.parallel_for("add", 0..bins.len(), kernel!(|i| tallies[bins[i]] += i as u32))
    })
}
