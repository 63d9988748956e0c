//! Generic code as a library's author writes it, with std's bounds alone.

use crate::case::{Case, case};
use crate::check::{same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::marker::PhantomData;
use std::ops::{Add, AddAssign, Index, IndexMut, Mul};

pub fn cases() -> Vec<Case> {
    vec![
        case!(std_bounds_are_enough),
        case!(a_method_of_an_item_borrows_its_view),
        case!(helpers_take_and_give_iterators_and_closures),
        case!(a_library_takes_a_function_that_writes),
        case!(a_reducer_never_passes_over_an_operator),
    ]
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
struct Pair<T> {
    x: T,
    y: T,
}

#[kernel_fn]
impl<T> Pair<T> {
    const fn new(x: T, y: T) -> Self {
        Self { x, y }
    }

    fn map<U>(self, mut change: impl FnMut(T) -> U) -> Pair<U> {
        Pair::new(change(self.x), change(self.y))
    }

    fn flip(&mut self) {
        std::mem::swap(&mut self.x, &mut self.y);
    }
}

#[kernel_fn]
impl<T: Add<Output = T>> Add for Pair<T> {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y.add(other.y))
    }
}

#[kernel_fn]
impl<T> Index<usize> for Pair<T> {
    type Output = T;
    fn index(&self, axis: usize) -> &T {
        if axis == 0 { &self.x } else { &self.y }
    }
}

#[kernel_fn]
impl<T> IndexMut<usize> for Pair<T> {
    fn index_mut(&mut self, axis: usize) -> &mut T {
        if axis == 0 { &mut self.x } else { &mut self.y }
    }
}

#[kernel_fn]
fn raise<S: Element + IndexMut<usize, Output = i32>>(mut state: S) -> S {
    state[1] += state[0];
    state
}

#[kernel_fn]
trait Smooth {
    fn signum(self) -> Self;

    fn name(&self) -> String {
        "smooth".to_owned()
    }

    #[kernel_fn(skip)]
    fn name_length(&self) -> usize {
        self.name().len()
    }
}

#[kernel_fn]
impl Smooth for Pair<i32> {
    fn signum(self) -> Self {
        self.map(|part| part.signum())
    }
}

#[kernel_fn]
fn signs<T: Smooth + Copy>(value: T) -> T {
    T::signum(value)
}

#[derive(Clone, Copy, Capture)]
enum Side {
    Left,
    Right,
}

#[derive(Capture)]
struct Tagged<U> {
    side: Side,
    unit: PhantomData<U>,
}

#[kernel_fn]
fn axis(side: Side) -> usize {
    use Side::*;
    match side {
        Left => 0,
        Right => 1,
    }
}

fn std_bounds_are_enough(space: &Space) -> Result<()> {
    const ORIGIN: Pair<i32> = Pair::new(-3, 1);
    let tags = [Side::Left, Side::Right].map(|side| Tagged::<String> { side, unit: PhantomData });
    let mut results = View::<[Pair<i32>; 3], 1>::zeros(space, "results", [5])?;
    space.parallel_for(
        "generic",
        0..5,
        kernel!(|i: i32| {
            let mut total: Pair<i32> = (0..i).map(|k| Pair::new(k, 10 * k)).sum();
            total[axis(tags[1].side)] += raise([i, 1])[1];
            let present = total.map(|part| (part > 2).then_some(part));
            let folded = [ORIGIN, total].into_iter().fold(Pair::default(), Add::add);
            results[i] = [raise(total), present.map(|part| part.unwrap_or(-1)), signs(folded)];
        }),
    )?;
    let expected = (0..5).map(|i| {
        let (x, y) = (i * (i - 1) / 2, 5 * i * (i - 1) + i + 1);
        let present = |part| if part > 2 { part } else { -1 };
        [Pair { x, y: x + y }, Pair { x: present(x), y: present(y) }, Pair { x: i32::signum(x - 3), y: 1 }]
    });
    same("results", &results.to_vec()?, expected);
    assert_eq!(ORIGIN.name_length(), 6);
    Ok(())
}

#[derive(Capture)]
struct Level {
    cells: View<i32, 1>,
}

#[kernel_fn]
impl Level {
    fn new(space: &Space) -> Result<Self> {
        Ok(Self { cells: vector(space, "cells", &[1, 2, 3])? })
    }

    fn cell(&self, i: usize) -> i32 {
        self.cells[i]
    }

    fn raise(&mut self, i: usize, by: i32) {
        self.cells[i] += by;
    }

    fn above(&self, least: i32) -> impl Iterator<Item = (usize, i32)> {
        (0..self.cells.len()).map(|i| (i, self.cells[i])).filter(move |&(_, cell)| cell > least)
    }
}

#[kernel_fn]
fn double(cells: &mut View<i32, 1>, i: usize) {
    cells[i] *= 2;
}

fn a_method_of_an_item_borrows_its_view(space: &Space) -> Result<()> {
    let mut pairs = vector(space, "pairs", &[Pair::new(1, 2), Pair::new(3, 4)])?;
    space.parallel_for("flip", 0..2, kernel!(|i| pairs[i].flip()))?;
    same("pairs", &pairs.to_vec()?, [Pair::new(2, 1), Pair::new(4, 3)]);

    let mut levels = vec![Level::new(space)?, Level::new(space)?];
    let raise = |levels: &mut [Level]| {
        space.parallel_for(
            "raise",
            0..3,
            kernel!(|i| {
                let below = levels[0].cell(i);
                levels[1].raise(i, 10 * below);
            }),
        )
    };
    raise(&mut levels)?;
    let cells = &mut levels[1].cells;
    space.parallel_for("double", 0..3, kernel!(|i| double(&mut *cells, i)))?;
    same("cells", &cells.to_vec()?, [22, 44, 66]);
    Ok(())
}

#[kernel_fn]
fn moment(items: impl IntoIterator<Item = (usize, i32)>, weight: impl Fn(i32) -> i32) -> i32 {
    items.into_iter().map(|(i, cell)| i as i32 * weight(cell)).sum()
}

#[kernel_fn]
fn times(factor: i32) -> impl Fn(i32) -> i32 {
    move |value| factor * value
}

fn helpers_take_and_give_iterators_and_closures(space: &Space) -> Result<()> {
    let level = Level::new(space)?;
    let total = space.parallel_reduce("moments", 0..4, Sum, kernel!(|i: i32| moment(level.above(i), times(i + 1))))?;
    assert_eq!(total, 8 + 2 * 8 + 3 * 6);
    assert_eq!(moment([(2, 5)], times(3)), 30);
    Ok(())
}

/// It is marked so that a bound of std's serves its kernel.
#[kernel_fn]
fn each_pair<T: Element + Add<Output = T>>(
    space: &Space,
    x: &ViewRef<T, 1>,
    visit: &impl KernelFn<fn(usize, T)>,
) -> Result<()> {
    space.parallel_for("pairs", 0..4000, kernel!(|i| visit.call(i % 3, x[i % 2] + *x.last().unwrap())))
}

fn a_library_takes_a_function_that_writes(space: &Space) -> Result<()> {
    let x = vector(space, "x", &[Pair::new(1, 0), Pair::new(0, 1)])?;
    let mut totals = Some(View::<i32, 1>::zeros(space, "totals", [3])?);
    let add = kernel!(|k: usize, pair: Pair<i32>| totals.as_deref_mut().unwrap()[k] += Pair::from(pair)[1]);
    std::thread::scope(|threads| {
        let launches = [(); 2].map(|()| threads.spawn(|| each_pair(space, &x, &add)));
        launches.into_iter().try_for_each(|launch| launch.join().unwrap())
    })?;
    let again = &add;
    let twice = space.parallel_for("twice", 0..1, kernel!(|i| _ = (add.call(i, x[0]), again.call(i, x[0]))));
    assert_eq!(twice.map_err(|error| error.kind()), Err(ErrorKind::InvalidArgument));
    drop(add);
    same("totals", &totals.unwrap().to_vec()?, [4002, 4000, 3998]);
    Ok(())
}

/// A value and its derivative.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Dual<T>(T, T);

#[kernel_fn]
impl<T: Real> Mul for Dual<T> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Dual(self.0 * other.0, self.1 * other.0 + self.0 * other.1)
    }
}

/// It is added by keeping the greater, so its zero is the least number.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Peak(i32);

#[kernel_fn]
impl Add for Peak {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Peak(self.0.max(other.0))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Carried(u32, u32);

#[kernel_fn]
impl AddAssign for Carried {
    fn add_assign(&mut self, other: Self) {
        let low = self.0 + other.0;
        *self = Carried(low % 1000, self.1 + other.1 + low / 1000);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Depth(i32);

#[kernel_fn]
impl PartialOrd for Depth {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        other.0.partial_cmp(&self.0)
    }
}

fn a_reducer_never_passes_over_an_operator(space: &Space) -> Result<()> {
    let in_team = kernel!(|team: Team| team.reduce(0..4, Sum, |k| [Carried(k as u32, 0)])[0].0);
    let errors = [
        ("Dual", space.parallel_reduce("dual", 0..4, Prod, kernel!(|i| (1, Dual(i as f32, 1.0)))).err()),
        ("Peak", space.parallel_scan("peak", 0..4, Sum, kernel!(|i| Peak(i as i32), |_, _| {})).err()),
        ("Carried", space.parallel_reduce("carried", Teams::new(1), Sum, in_team).err()),
        ("Depth", space.parallel_reduce("depth", 0..4, (Sum, Max), kernel!(|i| (1, Depth(i as i32)))).err()),
        ("Peak", space.parallel_reduce("sum", 0..1, Sum, kernel!(|_| (-3..0).map(Peak).sum::<Peak>().0)).err()),
    ];
    for (name, error) in errors {
        let error = error.unwrap_or_else(|| panic!("`{name}` was reduced field by field"));
        assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains(name), "{error}");
    }
    let product = reducer!(Dual(1.0_f32, 0.0), |a, b| a * b);
    assert_eq!(space.parallel_reduce("own", 1..5, product, kernel!(|i| Dual(i as f32, 1.0)))?, Dual(24.0, 50.0));
    assert_eq!(space.parallel_reduce("pairs", 0..4, Sum, kernel!(|i| Pair::new(i as f32, 1.0)))?, Pair::new(6.0, 4.0));
    Ok(())
}
