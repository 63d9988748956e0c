//! Float reductions and scans against a plain model of the tree in `docs/reductions.md`, bit for bit.

use crate::case::{Case, case};
use crate::check::{filled, indices, marked, noise, same, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(launches),
        case!(boxes),
        case!(over_teams),
        case!(in_teams_of_any_size),
        case!(wide_values),
        case!(scans),
        case!(scans_in_teams),
        case!(long_sums_are_accurate),
        case!(scans_never_fall),
    ]
}

fn tree(leaves: &[f32]) -> f32 {
    match leaves {
        [] => 0.0,
        [leaf] => *leaf,
        _ => {
            let (earlier, later) = leaves.split_at(leaves.len().next_power_of_two() / 2);
            tree(earlier) + tree(later)
        }
    }
}

/// The tree whose leaves are strips.
fn tree_of_strips(values: &[f32]) -> f32 {
    let len = 1 << (values.len() / 512).clamp(1, 16).ilog2();
    let strip = |block: &[f32], column| block.iter().skip(column).step_by(16).fold(0.0, |sum, value| sum + value);
    tree(&Vec::from_iter(values.chunks(16 * len).flat_map(|block| (0..16).map(move |column| strip(block, column)))))
}

/// What a launch over a range gives, with a short body and a reducer that commutes.
fn launch_total(space: &Space, values: &[f32]) -> f32 {
    if space.limits().host_memory || values.len() >= 1 << 22 { tree_of_strips(values) } else { tree(values) }
}

/// The tree of the values before each one, and then of them all.
fn prefixes(values: &[f32]) -> Vec<f32> {
    if values.len() <= 1 {
        return [&[0.0], values].concat();
    }
    let (earlier, later) = values.split_at(values.len().next_power_of_two() / 2);
    let total = tree(earlier);
    prefixes(earlier).into_iter().chain(prefixes(later).into_iter().skip(1).map(|rest| total + rest)).collect()
}

/// Of both signs and many sizes, so that almost every join rounds.
fn terms(len: usize) -> Vec<f32> {
    Vec::from_iter((0..len).map(|at| noise(at) as i32 as f32 / (977 << (at % 7)) as f32))
}

fn launches(space: &Space) -> Result<()> {
    let (values, ordered) =
        (terms(if space.limits().host_memory { 500_009 } else { (1 << 22) + 1234 }), reducer!(0.0_f32, |a, b| a + b));
    let x = vector(space, "x", &values)?;
    for n in [1, 3, 100, 1023, 1024, 2049, 5000, 16_385, 300_007, values.len()] {
        let sum = space.parallel_reduce("sum", 0..n, Sum, kernel!(|i| x[i]))?;
        assert_eq!(sum, launch_total(space, &values[..n]), "{n} terms");
        assert_eq!(
            space.parallel_reduce("ordered", 0..n, ordered, kernel!(|i| x[i]))?,
            tree(&values[..n]),
            "{n} terms"
        );
    }
    Ok(())
}

/// The values come in the order of the view's memory, unless the reducer needs row-major order.
fn boxes(space: &Space) -> Result<()> {
    let (values, ordered) = (terms(301 * 77), reducer!(0.0_f32, |a, b| a + b));
    let by_columns = Vec::from_iter(indices([77, 301]).map(|[j, i]| values[77 * i + j]));
    for (layout, in_memory) in [(Layout::right([301, 77]), &values), (Layout::left([301, 77]), &by_columns)] {
        let (x, all) = (View::from_slice(space, "x", layout, &values)?, || [0..301, 0..77]);
        assert_eq!(
            space.parallel_reduce("sum", all(), Sum, kernel!(|[i, j]| x[[i, j]]))?,
            launch_total(space, in_memory)
        );
        assert_eq!(space.parallel_reduce("ordered", all(), ordered, kernel!(|[i, j]| x[[i, j]]))?, tree(&values));
    }
    Ok(())
}

fn over_teams(space: &Space) -> Result<()> {
    let values = terms(20_011);
    let x = vector(space, "x", &values)?;
    for n in [1, 7, 300, values.len()] {
        let sum = space.parallel_reduce("sum", Teams::new(n), Sum, kernel!(|team: Team| x[team.index()]))?;
        assert_eq!(sum, tree(&values[..n]), "{n} teams");
    }
    Ok(())
}

const HINTS: [(usize, usize); 5] = [(0, 0), (1, 1), (32, 2), (8, 32), (256, 4)];

fn in_teams_of_any_size(space: &Space) -> Result<()> {
    let (values, lens) = (terms(40_009), [0, 5, 27, 129, 1000, 40_009]);
    let (x, ends) = (vector(space, "x", &values)?, vector(space, "ends", &lens.map(|len| len as u32))?);
    for (size, lanes) in HINTS {
        let (mut rows, mut sums) =
            (marked::<f32, 2>(space, "rows", [6, 40])?, filled(space, "sums", [6], [7.0_f32; 2])?);
        let sum = kernel!(|team: Team| {
            let (t, len) = (team.index(), ends[team.index()] as usize);
            team.for_each(0..40, |row| rows[[t, row]] = team.reduce(0..row * t * t, Sum, |k| x[k]));
            let square = team.reduce([0..len / 7, 0..7], Sum, |[i, j]| if j < 7 { x[7 * i + j] } else { 0.0 });
            sums[t] = [team.reduce(0..len, Sum, |k| x[k]), square];
        });
        space.parallel_for("sums", Teams::new(6).size(size).lanes(lanes), sum)?;
        same("rows", &rows.to_vec()?, indices([6, 40]).map(|[t, row]| tree(&values[..row * t * t])));
        same("sums", &sums.to_vec()?, lens.map(|len| [tree(&values[..len]), tree(&values[..len / 7 * 7])]));
    }
    Ok(())
}

fn wide_values(space: &Space) -> Result<()> {
    let values = terms(5003 + 20);
    let x = vector(space, "x", &values)?;
    let each = |total: &dyn Fn(&[f32]) -> f32| std::array::from_fn::<_, 20, _>(|k| total(&values[k..k + 5003]));
    let launch = space.parallel_reduce("windows", 0..5003, Sum, kernel!(|i| window(&x, i)))?;
    assert_eq!(launch, each(&|values| launch_total(space, values)));
    let nested = kernel!(|team: Team| team.reduce(0..5003, Sum, |i| window(&x, i)));
    assert_eq!(space.parallel_reduce("team windows", Teams::new(1).size(32), Sum, nested)?, each(&tree));
    Ok(())
}

#[kernel_fn]
fn window(x: &ViewRef<f32, 1>, first: usize) -> [f32; 20] {
    let mut window = [0.0; 20];
    for k in 0..20 {
        window[k] = x[first + k];
    }
    window
}

fn scans(space: &Space) -> Result<()> {
    // On a device the last gives each group several tiles.
    for n in [1, 2, 77, 1024, 3001, 70_001, if space.limits().host_memory { 200_003 } else { 2_300_003 }] {
        let values = terms(n);
        let mut x = vector(space, "x", &values)?;
        let total = space.parallel_scan("sums", 0..n, Sum, kernel!(|i| x[i], |i, before| x[i] = before))?;
        same("prefixes", &[x.to_vec()?, vec![total]].concat(), prefixes(&values));
        assert_eq!(total, tree(&values));
    }
    Ok(())
}

fn scans_in_teams(space: &Space) -> Result<()> {
    let values = terms(5003);
    let x = vector(space, "x", &values)?;
    for (size, lanes) in HINTS {
        let (mut long, mut rows) =
            (marked::<f32, 1>(space, "long", [5004])?, marked::<f32, 2>(space, "rows", [5, 100])?);
        let scan = kernel!(|team: Team| {
            let total = team.scan(0..5003, Sum, |k| x[k], |k, before| long[k] = before);
            long[5003] = total;
            team.for_each(0..5, |row| {
                let total = team.scan(0..99, Sum, |k| x[row + k], |k, before| rows[[row, k]] = before);
                rows[[row, 99]] = total;
            });
        });
        space.parallel_for("scans", Teams::new(1).size(size).lanes(lanes), scan)?;
        same("long", &long.to_vec()?, prefixes(&values));
        same("rows", &rows.to_vec()?, (0..5).flat_map(|row| prefixes(&values[row..row + 99])));
    }
    Ok(())
}

/// Added one after another, even by each thread of a team, these are wrong in their fifth digit or sooner.
fn long_sums_are_accurate(space: &Space) -> Result<()> {
    let (n, tenth) = (if space.limits().host_memory { 900_000 } else { 42_000_000 }, 0.1_f32);
    let sums = [
        space.parallel_reduce("launch", 0..n, Sum, kernel!(|_| tenth))?,
        space.parallel_reduce("box", [0..n / 3, 0..3], Sum, kernel!(|[_, _]| tenth))?,
        space.parallel_reduce("team", Teams::new(1), Sum, kernel!(|team: Team| team.reduce(0..n, Sum, |_| tenth)))?,
    ];
    assert!(sums.iter().all(|&sum| (f64::from(sum) / n as f64 - 0.1).abs() < 5e-8), "{sums:?}");
    Ok(())
}

/// Most values are too small to change the sum, so a prefix that rounds otherwise than the one before it would show.
fn scans_never_fall(space: &Space) -> Result<()> {
    let n = 200_003;
    let values = Vec::from_iter((0..n).map(|at| [0.0_f32, 0.0, 1e-4, 0.1, 0.0, 33.3][noise(at) as usize % 6]));
    let (x, mut out) = (vector(space, "x", &values)?, marked::<f32, 1>(space, "out", [n])?);
    let total = space.parallel_scan("sums", 0..n, Sum, kernel!(|i| x[i], |i, before| out[i] = before))?;
    assert!([out.to_vec()?, vec![total]].concat().is_sorted());
    Ok(())
}
