//! Control flow, patterns, local data and helpers mean what they mean in Rust.

use crate::case::{Case, F64, case};
use crate::check::{all_equal, evaluate, marked, same, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(control_flow),
        case!(patterns_and_local_data),
        case!(early_returns),
        case!(evaluation_order),
        case!(long_loops),
        case!(structs_and_methods),
        case!(structs_of_views),
        case!(one_generic_kernel_two_types, F64),
        case!(helpers_of_one_name),
        case!(captures_change_between_launches),
    ]
}

fn control_flow(space: &Space) -> Result<()> {
    all_equal(evaluate!(space, Vec::from_iter(-20..47_i32), |x| -> i32 {
        if x < 0 { -1 } else if x % 2 == 0 { x / 2 } else { 3 * x },
        x != 0 && 100 / x > 7,
        x == 0 || 100 % x == 0,
        {
            let mut sum = 0;
            for k in (x..=30).rev().step_by(3) {
                sum = (3 * sum + k) % 1000;
            }
            for k in (0..x).step_by(4) {
                sum += k;
            }
            sum
        },
        {
            let mut rounds = 0;
            for _ in 250 + (x & 3) as u8..=255 {
                rounds += 1;
            }
            rounds
        },
        {
            let (mut n, mut steps) = (x.abs() + 1, 0);
            while n != 1 {
                (n, steps) = (if n % 2 == 0 { n / 2 } else { 3 * n + 1 }, steps + 1);
            }
            steps
        },
        {
            let mut root = 0;
            loop {
                root += 1;
                if root * root > x {
                    break root - 1;
                }
            }
        },
        {
            let mut sum = 0;
            'rows: for i in 0..9 {
                for j in 0..9 {
                    if j > i {
                        continue 'rows;
                    } else if i * j > x {
                        break 'rows;
                    } else if j == 2 {
                        continue;
                    }
                    sum += 10 * i + j;
                }
                sum += 1000;
            }
            sum
        },
        'search: {
            for k in 2..x {
                if x % k == 0 {
                    break 'search k;
                }
            }
            -1
        },
    }));
    Ok(())
}

const PRIMES: [i32; 5] = [2, 3, 5, 7, 11];

fn patterns_and_local_data(space: &Space) -> Result<()> {
    all_equal(evaluate!(space, Vec::from_iter(-20..47_i32), |x| -> i32 {
        match x {
            i32::MIN..-10 => 1,
            0 | 5 | 7 => 2,
            small @ 1..=9 => 10 * small,
            even if even % 2 == 0 => -even,
            _ => 3,
        },
        match (x > 3, x % 3) {
            (true, 0) => 1,
            (false, rest) => rest,
            (_, rest) => 10 + rest,
        },
        if let Some(half) = (x % 2 == 0).then_some(x / 2) { half + 1 } else { 99 },
        matches!(x.checked_rem(x % 4), Some(1 | -1) | None),
        {
            let (mut next, mut sum) = (Some(x), 0);
            while let Some(n) = next {
                (next, sum) = (if n > 0 { Some(n - 7) } else { None }, sum + n);
            }
            sum + next.or(x.checked_div(4)).unwrap()
        },
        {
            let ([first, .., last], (_, inner)) = ([x, 1, 2, 3 * x], (0, (x + 1, 2)));
            first + last * inner.0
        },
        PRIMES[x.rem_euclid(5) as usize],
        (3..11).contains(&x),
        {
            let mut sorted = [x % 7, x % 5, 3, -x % 4, x % 11];
            let original = sorted;
            for i in 1..sorted.len() {
                let mut j = i;
                while j > 0 && sorted[j - 1] > sorted[j] {
                    (sorted[j - 1], sorted[j]) = (sorted[j], sorted[j - 1]);
                    j -= 1;
                }
            }
            1000 * sorted[0] + 100 * sorted[2] + 10 * sorted[4] + original[0]
        },
        {
            let mut grid = [[(1, 2_u8); 3]; 4];
            grid[(x & 3) as usize][x.rem_euclid(3) as usize].0 += x;
            let mut sum = 0;
            for row in grid {
                sum = 2 * sum + row[1].0 * row[2].1 as i32;
            }
            sum
        },
    }));
    Ok(())
}

#[kernel_fn]
fn position(values: &ViewRef<u32, 1>, wanted: u32) -> Option<usize> {
    for at in 0..values.len() {
        if values[at] == wanted {
            return Some(at);
        }
    }
    None
}

fn early_returns(space: &Space) -> Result<()> {
    let (values, mut out) = (vector(space, "values", &[4, 1, 4, 6])?, marked::<u32, 1>(space, "out", [8])?);
    space.parallel_for(
        "find",
        0..8,
        kernel!(|i| {
            let Some(at) = position(&values, i as u32) else { return };
            out[i] = at as u32;
        }),
    )?;
    assert_eq!(out.to_vec()?, [113, 1, 113, 113, 0, 113, 3, 113]);
    Ok(())
}

/// Appends a digit to the log, and returns it.
#[kernel_fn]
fn logged(log: &mut u32, digit: u32) -> u32 {
    *log = 10 * *log + digit;
    digit
}

fn evaluation_order(space: &Space) -> Result<()> {
    let mut t = vector(space, "t", &[0_u32, 10, 0])?;
    space.parallel_for(
        "order",
        0..1,
        kernel!(|_| {
            let mut log = 0;
            t[logged(&mut log, 1) as usize] += logged(&mut log, 2);
            t[2] = logged(&mut log, 3) * logged(&mut log, 4);
            if logged(&mut log, 5) == 5 || logged(&mut log, 6) == 6 {
                t[0] = log;
            }
        }),
    )?;
    assert_eq!(t.to_vec()?, [21_345, 12, 12]);

    let mut pairs = vector(space, "pairs", &[[1_u32, 2]])?;
    let overwrite = kernel!(|i| pairs[i][{
        pairs[i] = [5, 6];
        i + 1
    }]);
    assert_eq!(space.parallel_reduce("element first", 0..1, Sum, overwrite)?, 2);
    Ok(())
}

fn long_loops(space: &Space) -> Result<()> {
    let step = |state: u32| state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    let goal = vector(space, "goal", &[(0..100_000).fold(1, |state, _| step(state))])?;
    let mut rounds = marked::<u32, 1>(space, "rounds", [1])?;
    space.parallel_for(
        "chase",
        0..1,
        kernel!(|i| {
            let (mut state, mut count) = (1_u32, 0);
            while state != goal[i] {
                (state, count) = (state * 1_664_525 + 1_013_904_223, count + 1);
            }
            rounds[i] = count;
        }),
    )?;
    assert_eq!(rounds.to_vec()?, [100_000]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Point {
    x: i32,
    y: i32,
}

#[kernel_fn]
impl Point {
    fn diagonal(at: i32) -> Self {
        Self { x: at, y: at }
    }

    fn dot(&self, other: Self) -> i32 {
        self.x * other.x + self.y * other.y
    }

    fn turn(&mut self) {
        (self.x, self.y) = (-self.y, self.x);
    }
}

fn structs_and_methods(space: &Space) -> Result<()> {
    let mut points = vector(space, "points", &Vec::from_iter((0..41).map(|x| Point { x, y: 3 })))?;
    space.parallel_for(
        "turn",
        0..41,
        kernel!(|i| {
            let mut point = points[i];
            point.turn();
            points[i] = Point { y: point.dot(Point::diagonal(2)), ..point };
        }),
    )?;
    same("points", &points.to_vec()?, (0..41).map(|x| Point { x: -3, y: 2 * x - 6 }));
    Ok(())
}

#[derive(Capture)]
struct Table {
    keys: View<u32, 1>,
    values: View<i32, 1>,
    missing: i32,
}

#[kernel_fn]
impl Table {
    fn get(&self, key: u32) -> i32 {
        if let Some(at) = position(&self.keys, key) { self.values[at] } else { self.missing }
    }
}

#[kernel_fn]
fn store_mirrored(out: &mut ViewRef<i32, 1>, at: usize, value: i32) {
    let mirrored = out.len() - 1 - at;
    out[mirrored] = value;
}

fn structs_of_views(space: &Space) -> Result<()> {
    let table =
        Table { keys: vector(space, "keys", &[3, 0])?, values: vector(space, "values", &[30, 5])?, missing: -1 };
    let mut out = marked::<i32, 1>(space, "out", [5])?;
    space.parallel_for("look up", 0..5, kernel!(|i| store_mirrored(&mut out, i, table.get(i as u32))))?;
    assert_eq!(out.to_vec()?, [-1, 30, -1, -1, 5]);
    Ok(())
}

#[kernel_fn]
fn nudged<T: Real>(x: T) -> T {
    x + T::of(0.1)
}

fn one_generic_kernel_two_types(space: &Space) -> Result<()> {
    fn nudge<T: Real>(space: &Space, x: T) -> Result<T> {
        space.parallel_reduce("nudge", 0..1, Sum, kernel!(|_| nudged(x)))
    }
    for _ in 0..2 {
        assert_eq!((nudge(space, 1.0_f32)?, nudge(space, 1.0_f64)?), (1.0 + 0.1, 1.0 + 0.1));
    }
    Ok(())
}

/// The two kernels have the same label and the same text, and differ only in their helper.
fn helpers_of_one_name(space: &Space) -> Result<()> {
    macro_rules! version {
        ($factor:literal) => {{
            #[kernel_fn]
            fn scaled(x: u32) -> u32 {
                $factor * x
            }
            space.parallel_reduce("scaled", 0..5, Sum, kernel!(|i: u32| scaled(i)))?
        }};
    }
    assert_eq!([version!(2), version!(3)], [20, 30]);
    Ok(())
}

/// A backend may bake a loop bound into a compiled variant, but must notice when it changes.
fn captures_change_between_launches(space: &Space) -> Result<()> {
    let mut out = marked::<f32, 1>(space, "out", [66_001])?;
    for (rounds, step) in [(3, 0.5), (3, 2.0), (0, 1.0), (1, 1.0), (2, 1.0), (4, 1.0), (5, 1.0), (17, -1.0), (3, 0.25)]
    {
        space.parallel_for(
            "repeat",
            0..out.len(),
            kernel!(|i| {
                let mut sum = i as f32;
                for _ in 0..rounds {
                    sum += step;
                }
                out[i] = sum;
            }),
        )?;
        same(&format!("{rounds} rounds"), &out.to_vec()?, (0..66_001).map(|i| i as f32 + rounds as f32 * step));
    }
    Ok(())
}
