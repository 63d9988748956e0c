//! Updates to a plain view all count, wherever iterations meet, and cost no atomics where they cannot.

use crate::case::{Case, F64, I64, Need, case};
use crate::check::{fails, faults, filled, same, vector};
use einkorn::prelude::*;
use einkorn::{AtomicView, Complex, ErrorKind, Random, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(assigning_operators),
        case!(spelt_out),
        case!(formulas),
        case!(several_reads),
        case!(narrow_elements),
        case!(short_circuits),
        case!(fields_and_items),
        case!(unchanged_fields),
        case!(wide_elements, F64, I64, Need::atomic_add("f64")),
        case!(through_helpers_and_patterns),
        case!(fields_as_arguments),
        case!(on_an_atomic_view),
        case!(within_teams),
        case!(meaning_is_rusts),
        case!(names_keep_their_hygiene),
        case!(a_formula_can_fault),
        case!(an_atomic_views_formula_has_no_effects),
        case!(proved_updates_need_no_atomics).with_atomic_rules("unsupported"),
    ]
}

const ITEMS: usize = 60_000;
const CELLS: usize = 6;
/// The updates that each cell gets.
const EACH: u32 = (ITEMS / CELLS) as u32;

fn cells(space: &Space) -> Result<View<u32, 1>> {
    vector(space, "cell", &Vec::from_iter((0..ITEMS).map(|k| (k * 5 % CELLS) as u32)))
}

/// Runs the same statements in a kernel and in a plain loop, each on a row of `$y` of its own.
macro_rules! as_in_a_loop {
    ($space:expr, $start:expr, |$y:ident, $k:ident, $c:ident| { $($stmt:expr;)* }) => {{
        let (cell, mut $y) = (cells($space)?, filled($space, "y", [CELLS * $start.len()], $start[0])?);
        let mut expected = Vec::from_iter($start.into_iter().flat_map(|start| [start; CELLS]));
        $y.copy_from_slice(&expected)?;
        $space.parallel_for("update", 0..ITEMS, kernel!(|$k| {
            let mut $c = cell[$k] as usize;
            $($stmt; $c += CELLS;)*
        }))?;
        let (found, $y) = ($y.to_vec()?, &mut expected);
        for $k in 0..ITEMS {
            let mut $c = $k * 5 % CELLS;
            $($stmt; $c += CELLS;)*
            assert_eq!($c / CELLS, $start.len());
        }
        same("y", &found, expected);
    }};
}

fn assigning_operators(space: &Space) -> Result<()> {
    as_in_a_loop!(space, [0_u32, 1 << 30, 0, !0, 0, 1, 1, 1 << 31, 1 << 31, 1000], |y, k, c| {
        y[c] += k as u32;
        y[c] -= 3;
        y[c] |= 1 << (k / 2000);
        y[c] &= !(1 << (k / 2000));
        y[c] ^= k as u32 * 977;
        y[c] *= 1 + u32::from(k % 1009 == 0);
        y[c] <<= u8::from(k % 1009 == 0);
        y[c] >>= u8::from(k % 1009 == 0);
        y[c] /= 1 + u32::from(k % 1009 == 0);
        y[c] %= if k == 77 { 7 } else { 2000 };
    });
    Ok(())
}

#[kernel_fn]
fn plus_twice(total: f32, step: f32) -> f32 {
    total + 2.0 * step
}

#[expect(clippy::assign_op_pattern)]
fn spelt_out(space: &Space) -> Result<()> {
    as_in_a_loop!(space, [0.0_f32, 0.0, 0.0, 0.0, 1e9, 0.0, 0.0], |y, k, c| {
        y[c] = y[c] + 0.5;
        y[c] = (k % 4) as f32 + y[c];
        y[c] = y[c] - 1.0 + (k % 3) as f32 * 2.0;
        y[c] = y[c].max(k as f32);
        y[c] = ((ITEMS - k) as f32).min(y[c]);
        y[c] = plus_twice(y[c], 0.25);
        y[c] = y[c].mul_add(1.0, 2.0);
    });
    let (cell, mut y) = (cells(space)?, View::<u32, 2>::zeros(space, "y", [2, CELLS])?);
    let count = kernel!(|k| {
        y[[0, cell[k] as usize]] = y[[0, cell[k] as usize]] + 1;
        y[[1, (k * k).min(0)]] = y[[1, (k * k).min(0)]] + 1;
    });
    space.parallel_for("count", 0..ITEMS, count)?;
    same("y", &y.to_vec()?, [[EACH; CELLS], [ITEMS as u32, 0, 0, 0, 0, 0]].concat());
    Ok(())
}

fn formulas(space: &Space) -> Result<()> {
    as_in_a_loop!(space, [0_i32, 0, 1, 1 << 30, 5], |y, k, c| {
        y[c] = (y[c] + 1) % 977;
        y[c] = y[c].saturating_add(k as i32 * 5);
        y[c] = y[c].wrapping_mul(3);
        y[c] /= if k % 2003 == 0 { -2 } else { 1 };
        y[c] = !(y[c] ^ (k % 2 * 6) as i32);
    });
    Ok(())
}

fn narrow_elements(space: &Space) -> Result<()> {
    as_in_a_loop!(space, [0_u8, 0], |y, k, c| {
        y[c] = y[c].wrapping_add(1);
        y[c] ^= k as u8 / 3;
    });
    as_in_a_loop!(space, [false, true, false, false], |y, k, c| {
        y[c] |= k == 4001;
        y[c] &= k != 4001;
        y[c] ^= k % 7 == 0;
        y[c] = y[c] ^ (k % 11 == 0) ^ (k == 5);
    });
    Ok(())
}

fn short_circuits(space: &Space) -> Result<()> {
    as_in_a_loop!(space, [false, true, false, true, false], |y, k, c| {
        y[c] = y[c] || k == 4001 || k == 9000;
        y[c] = y[c] && k != 4001 && (k != 9000 || k == 1);
        y[c] = y[c] != (k % 7 == 0);
        y[c] = y[c] || 1 / (k - k % ITEMS) == 0;
        y[c] = y[c] && 1 / (k - k % ITEMS) == 0;
    });
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Bin {
    count: u32,
    moments: [f32; 2],
    seen: bool,
}

#[kernel_fn]
impl Bin {
    fn with(self, value: f32) -> Bin {
        Bin { count: self.count + 1, moments: [self.moments[0] + value, self.moments[1].max(value)], seen: true }
    }
}

#[expect(clippy::assign_op_pattern)]
fn fields_and_items(space: &Space) -> Result<()> {
    as_in_a_loop!(space, [Bin { count: 0, moments: [0.0; 2], seen: false }; 4], |y, k, c| {
        y[c].count += 1;
        y[c].moments[k % 4 / 2] += 1.0;
        y[c].moments[k % 4 / 2] = y[c].moments[k % 4 / 2] + 1.0;
        y[c] = y[c].with((k % 5) as f32);
    });
    as_in_a_loop!(space, [Complex::new(0.0_f32, 0.0); 3], |y, k, c| {
        y[c] += Complex::new(1.0, -2.0);
        y[c] -= (k % 3) as f32;
        y[c] = y[c] + Complex::new(1.0, 1.0) + Complex::new(0.0, 2.0);
    });
    Ok(())
}

/// In a private copy, its `bool` would lie under the sign of the identity of a float sum.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Site {
    mass: f32,
    id: u16,
    kind: u8,
    alive: bool,
}

#[kernel_fn]
impl Site {
    fn heavier(self, by: f32) -> Site {
        Site { mass: self.mass + by, ..self }
    }
}

fn unchanged_fields(space: &Space) -> Result<()> {
    for alive in [false, true] {
        as_in_a_loop!(space, [Site { mass: 0.0, id: 7, kind: 3, alive }], |y, k, c| {
            y[c] = y[c].heavier((k % 3) as f32);
        });
    }
    Ok(())
}

fn several_reads(space: &Space) -> Result<()> {
    as_in_a_loop!(space, [Bin { count: 0, moments: [0.0; 2], seen: false }; 5], |y, k, c| {
        y[c] = Bin { count: y[c].count + 1, moments: [y[c].moments[0] + 2.0, 3.0], ..y[c] };
        y[c].moments = [y[c].moments[0] + 1.0, y[c].moments[1] - (k % 2) as f32];
        y[c].count = if y[c].count < 9000 { y[c].count + 1 } else { y[c].count };
        y[c].count = if k as u32 > y[c].count { k as u32 } else { y[c].count };
        y[c].seen = k == 4001 || y[c].seen;
    });
    let (cell, mut y) = (cells(space)?, View::<(u32, i32), 1>::zeros(space, "y", [CELLS + 1])?);
    let count = kernel!(|k| {
        y[cell[k] as usize] = (y[cell[k] as usize].0 + 1, y[cell[k] as usize].1 - cell[k] as i32);
        y[CELLS].0 = if k % 2 == 0 { y[CELLS].0 + 1 } else { y[CELLS].0 };
    });
    space.parallel_for("count", 0..ITEMS, count)?;
    same("y", &y.to_vec()?, (0..CELLS as i32).map(|c| (EACH, -c * EACH as i32)).chain([(ITEMS as u32 / 2, 0)]));
    Ok(())
}

fn wide_elements(space: &Space) -> Result<()> {
    as_in_a_loop!(space, [0.0_f64; 2], |y, k, c| {
        y[c] += k as f64;
        y[c] = y[c] + k as f64 - 0.5;
    });
    Ok(())
}

#[kernel_fn]
fn deposit(grid: &mut ViewRef<u32, 1>, at: usize) {
    grid[at] += 1;
}

fn through_helpers_and_patterns(space: &Space) -> Result<()> {
    let (cell, mut y) = (cells(space)?, View::<u32, 1>::zeros(space, "y", [CELLS])?);
    space.parallel_for("helper", 0..ITEMS, kernel!(|k| deposit(&mut y, cell[k] as usize)))?;
    space.parallel_for("one axis", [0..CELLS, 0..ITEMS / CELLS], kernel!(|[c, _]| y[c] += 1))?;
    let counted = kernel!(|k| {
        y[k % CELLS] += 1;
        1_u32
    });
    assert_eq!(space.parallel_reduce("reduce", 0..ITEMS, Sum, counted)?, ITEMS as u32);
    space.parallel_scan("scan", 0..ITEMS, Sum, kernel!(|_| 1_u32, |_, before| y[before as usize % CELLS] += 1))?;
    same("y", &y.to_vec()?, [4 * EACH; CELLS]);

    // One kernel, whose iterations meet in only its second launch.
    let mut rows = View::<u32, 1>::zeros(space, "rows", [ITEMS + 1])?;
    for pitch in [2, 1, 2] {
        space.parallel_for("pairs", [0..ITEMS / 2, 0..2], kernel!(|[i, j]| rows[i * pitch + j] += 1))?;
    }
    let overlapped = |at: usize| u32::from(at < ITEMS / 2) + u32::from((1..=ITEMS / 2).contains(&at));
    same("rows", &rows.to_vec()?, (0..=ITEMS).map(|at| 2 * u32::from(at < ITEMS) + overlapped(at)));
    Ok(())
}

#[derive(Capture)]
struct Tally {
    y: View<u32, 1>,
    weights: (u32, u32),
}

#[kernel_fn]
fn plus_product(old: u32, a: u32, b: u32) -> u32 {
    old + a * b
}

#[kernel_fn]
impl Tally {
    fn count(&mut self, c: usize) {
        self.y[c] = plus_product(self.y[c], self.weights.0, self.weights.1);
    }
}

fn fields_as_arguments(space: &Space) -> Result<()> {
    let (cell, mut tally) = (cells(space)?, Tally { y: View::zeros(space, "y", [CELLS])?, weights: (2, 3) });
    let captured = kernel!(|k| {
        let (c, one) = (cell[k] as usize, 1);
        tally.y[c] = plus_product(tally.y[c], tally.weights.0, tally.weights.1);
        tally.y[c] = plus_product(tally.y[c], one, one);
    });
    space.parallel_for("captured", 0..ITEMS, captured)?;
    space.parallel_for("method", 0..ITEMS, kernel!(|k| Tally::count(&mut tally, cell[k] as usize)))?;
    same("y", &tally.y.to_vec()?, [13 * EACH; CELLS]);
    Ok(())
}

fn on_an_atomic_view(space: &Space) -> Result<()> {
    let mut y = View::<u32, 1>::zeros(space, "y", [2])?;
    let shared = y.as_atomic();
    let count = kernel!(|_| {
        shared[0] = shared[0] + 1;
        shared[1] = (shared[1] + 1) % 977;
    });
    space.parallel_for("count", 0..ITEMS, count)?;
    // Rust's meaning and an atomic update's would differ here.
    let ambiguous = space.parallel_for("swap", 0..2, kernel!(|i| shared[i] = shared[i] + shared.swap(i, 0)));
    fails(ambiguous, ErrorKind::Unsupported, &["same atomic view", "`let`"]);
    same("y", &y.to_vec()?, [ITEMS as u32, ITEMS as u32 % 977]);
    Ok(())
}

fn within_teams(space: &Space) -> Result<()> {
    for mut tally in [Scratch::<u32, 1>::new([3]), Scratch::large([3])] {
        let (mut rows, mut all) =
            (View::<u32, 2>::zeros(space, "rows", [50, 4])?, View::<u32, 1>::zeros(space, "all", [2])?);
        let count = kernel!(|team: Team| {
            let t = team.index();
            team.for_each(0..300, |k| tally[k % 3] = tally[k % 3] + 1 + k as u32 % 3);
            team.for_each(0..3, |row| team.for_each(0..40, |_| tally[row] += 1));
            team.for_each(0..3, |k| rows[[t, k]] = tally[k]);
            team.for_each(0..500, |_| rows[[t, 3]] += 1);
            all[0] += 1;
            all[1] = (all[1] + 3) % 7;
        });
        space.parallel_for("count", Teams::new(50).size(16).lanes(8), count)?;
        same("rows", &rows.to_vec()?, [140, 240, 340, 500].repeat(50));
        same("all", &all.to_vec()?, [50, 150 % 7]);
    }
    Ok(())
}

#[kernel_fn]
fn next(counter: &mut usize) -> usize {
    *counter += 1;
    *counter - 1
}

#[kernel_fn]
fn overwrite(y: &mut ViewRef<u32, 1>, at: usize) -> u32 {
    y[at] = 1000;
    1
}

/// An assignment that only looks like an update keeps the order and the number of its evaluations.
fn meaning_is_rusts(space: &Space) -> Result<()> {
    let (mut y, random) = (vector(space, "y", &[1_u32, 2, 3, 4, 5, 6])?, Random::new(3));
    let lookalikes = kernel!(|i| {
        let (mut at, mut own) = (i, random.stream(i));
        y[next(&mut at)] = y[next(&mut at)] + 10;
        y[at] = y[at] + next(&mut at) as u32;
        y[4] = y[4] + overwrite(&mut y, 4);
        y[5] = y[5] ^ own.next_u32() ^ own.next_u32();
    });
    space.parallel_for("lookalikes", 0..1, lookalikes)?;
    let mut own = random.stream(0);
    same("y", &y.to_vec()?, [1, 11, 3, 5, 6, 6 ^ own.next_u32() ^ own.next_u32()]);
    Ok(())
}

fn names_keep_their_hygiene(space: &Space) -> Result<()> {
    macro_rules! step_right {
        ($y:ident, $k:ident) => {
            kernel!(|$k| {
                let k = $k + 1;
                $y[k] = $y[$k] + 1;
            })
        };
    }
    let mut y = vector(space, "y", &[10_u32, 20])?;
    space.parallel_for("step", 0..1, step_right!(y, k))?;
    same("y", &y.to_vec()?, [10, 11]);
    Ok(())
}

#[kernel_fn]
fn plus_next(old: u32, counter: &mut usize) -> u32 {
    old + next(counter) as u32
}

#[kernel_fn]
fn plus_ticket(old: u32, tickets: AtomicView<u32, 1>) -> u32 {
    old + tickets.fetch_add(0, 1)
}

/// A repeated call would move an index that was proved in bounds, or spoil each attempt of its own update.
fn an_atomic_views_formula_has_no_effects(space: &Space) -> Result<()> {
    let mut y = View::<u32, 1>::zeros(space, "y", [2])?;
    let shared = y.as_atomic();
    let copy = shared;
    let counts = kernel!(|_| {
        let mut calls = 0;
        let counter = &mut calls;
        shared[0] = plus_next(shared[0], counter);
        shared[calls] = 1;
    });
    let draws = kernel!(|_| shared[0] = plus_ticket(shared[0], copy));
    for refused in [space.parallel_for("counts", 0..ITEMS, counts), space.parallel_for("draws", 0..1, draws)] {
        fails(refused, ErrorKind::Unsupported, &["atomic view's update", "more than once"]);
    }
    Ok(())
}

fn a_formula_can_fault(space: &Space) -> Result<()> {
    let mut y = vector(space, "y", &[i32::MIN, 5])?;
    faults(space, space.parallel_for("flip", 0..100, kernel!(|k| y[k % 2] /= -1)), &["by -1 overflows"]);
    Ok(())
}

/// With every atomic switched off, a launch runs only if it needs none.
fn proved_updates_need_no_atomics(space: &Space) -> Result<()> {
    let (n, m) = (std::hint::black_box(12_usize), std::hint::black_box(6_usize));
    let (mut y, mut z) = (View::<u32, 1>::zeros(space, "y", [n * m])?, View::<u32, 2>::zeros(space, "z", [n, m])?);
    space.parallel_for(
        "triples",
        0..n * m / 3,
        kernel!(|i| for k in 0..3 {
            y[3 * i + k] += 1
        }),
    )?;
    space.parallel_for("flat", [0..n, 0..m], kernel!(|[i, j]| y[i * m + j] += 1))?;
    space.parallel_for(
        "columns",
        0..m,
        kernel!(|j| for i in 0..n {
            y[i * m + j] = y[i * m + j] + 1
        }),
    )?;
    space.parallel_for(
        "chunks",
        0..15,
        kernel!(|c| for k in 5 * c..(5 * c + 5).min(n * m) {
            y[k] += 1
        }),
    )?;
    space.parallel_for(
        "strides",
        0..7,
        kernel!(|c| for k in (c..n * m).step_by(7) {
            y[k] += 1
        }),
    )?;
    space.parallel_for("signed", -1..71, kernel!(|i: i32| y[(70 - i) as usize] += 1))?;
    space.parallel_for("digits", 0..n * m, kernel!(|k| z[[k / m, k % m]] += 1))?;
    for colour in 0..2 {
        space.parallel_for("colours", [0..n, 0..m / 2], kernel!(|[i, h]| z[[i, 2 * h + (i + colour) % 2]] += 1))?;
    }
    let mut tile = Scratch::<u32, 2>::new([3, 3]);
    let tiles = kernel!(|team: Team| {
        let (top, left) = (team.index() / (m / 3) * 3, team.index() % (m / 3) * 3);
        team.for_each([0..3, 0..3], |[i, j]| tile[[i, j]] += 1);
        team.for_each(0..3, |i| team.for_each(0..3, |j| z[[top + i, left + j]] += tile[[j, i]]));
        let first = team.index() * 10;
        team.for_each(first..(first + 10).min(n * m), |k| y[k] += 1);
    });
    space.parallel_for("tiles", Teams::new(n * m / 9), tiles)?;

    let order = vector(space, "order", &Vec::from_iter((0..72_u32).map(|k| k * 5 % 72)))?;
    let refused = space.parallel_for("scatter", 0..72, kernel!(|k| y[order[k] as usize] += 1));
    fails(refused, ErrorKind::Unsupported, &["view `y`", "as_disjoint()"]);
    let mut each = y.as_disjoint();
    space.parallel_for("scatter", 0..72, kernel!(|k| deposit(&mut each, order[k] as usize)))?;
    same("y", &y.to_vec()?, [8; 72]);
    same("z", &z.to_vec()?, [3; 72]);
    Ok(())
}
