//! A reproducible space gives the bits that `serial` does, or refuses the launch.

use crate::case::{Case, F64, Need, case};
use crate::check::{fails, noise, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Random, Result};

pub fn cases() -> Vec<Case> {
    let with_floats = Need::Reproducible { floats: true };
    vec![
        case!(maths, with_floats, F64),
        case!(sums_of_any_length_and_layout, with_floats),
        case!(scans_and_teams, with_floats),
        case!(nans_sort_last),
        case!(atomics_that_could_show_their_order, Need::Reproducible { floats: false }),
    ]
}

/// `program` gets a number that changes whatever must not matter.
fn agrees_with_serial(space: &Space, program: fn(&Space, usize) -> Result<Vec<u64>>) -> Result<()> {
    let expected = program(&Space::open("serial")?.reproducible(), 0)?;
    for variant in 1..3 {
        same("bits", &program(&space.reproducible(), variant)?, expected.clone());
    }
    Ok(())
}

/// Numbers of many sizes, whose sum shows its grouping.
#[kernel_fn]
fn term(at: usize) -> f32 {
    let mixed = (at as u32).wrapping_mul(0x9e37_79b9);
    ((mixed >> 8) as f32 - 8_388_608.0) / (1 + mixed % 251) as f32
}

fn maths(space: &Space) -> Result<()> {
    agrees_with_serial(space, |space, _| {
        let (mut out, random) = (View::<([f32; 4], [f64; 4]), 1>::zeros(space, "out", [500])?, Random::new(5));
        let compute = kernel!(|i| {
            let (x, y) = (term(i) * 1e-4, f64::from(term(i + 500)) * 1e-3);
            let single = [x.sin(), (x - 100.0).exp(), x.abs().powf(0.3), x / 3.0 + x.abs().sqrt()];
            out[i] = (single, [y.cos(), y.abs().ln(), y.tanh().powi(5), random.stream(i).normal::<f64>()]);
        });
        space.parallel_for("maths", 0..500, compute)?;
        // Rust leaves open which of two zeros is the greater.
        let zeros = vector(space, "zeros", &[0.0_f32, -0.0])?;
        let choose = kernel!(|i| out[i].0 =
            [zeros[i].max(zeros[1 - i]), zeros[i].min(zeros[1 - i]), zeros[i].max(0.0), 0.0_f32.min(zeros[i])]);
        space.parallel_for("choose", 0..2, choose)?;
        let bits =
            |(single, double): ([f32; 4], [f64; 4])| [single.map(|x| x.to_bits().into()), double.map(f64::to_bits)];
        Ok(out.to_vec()?.into_iter().flat_map(bits).flatten().collect())
    })
}

fn sums_of_any_length_and_layout(space: &Space) -> Result<()> {
    agrees_with_serial(space, |space, variant| {
        let mut sums = Vec::new();
        for len in [700, 40_000, (1 << 22) + 300] {
            sums.push(space.parallel_reduce("light", 0..len, Sum, kernel!(|i| term(i)))?);
            let looping = kernel!(|i| (0..i % 2).fold(term(i), |sum, k| sum + k as f32));
            sums.push(space.parallel_reduce("looping", 0..len, Sum, looping)?);
        }
        let layout = [Layout::right, Layout::left][variant % 2]([90, 70]);
        let grid = View::from_slice(space, "grid", layout, &Vec::from_iter((0..6300).map(term)))?;
        sums.push(space.parallel_reduce("grid", [0..90, 0..70], Sum, kernel!(|[i, j]| grid[[i, j]]))?);
        Ok(sums.into_iter().map(|sum| sum.to_bits().into()).collect())
    })
}

fn scans_and_teams(space: &Space) -> Result<()> {
    agrees_with_serial(space, |space, variant| {
        let mut out = View::<f32, 1>::zeros(space, "out", [3000])?;
        let scanned = space.parallel_scan("scan", 0..2000, Sum, kernel!(|i| term(i), |i, before| out[i] = before))?;
        let rows = kernel!(|team: Team| {
            let first = 2000 + 100 * team.index();
            team.scan(0..100, Sum, |k| term(first + k), |k, before| out[first + k] = before);
            team.reduce(0..77, Sum, |row| team.reduce(0..19, Sum, |k| term(first + row * k)))
        });
        let total =
            space.parallel_reduce("teams", Teams::new(10).size(1 << (3 * variant)).lanes(1 << variant), Sum, rows)?;
        Ok(out.to_vec()?.into_iter().chain([scanned, total]).map(|x| x.to_bits().into()).collect())
    })
}

fn nans_sort_last(space: &Space) -> Result<()> {
    let space = space.reproducible();
    let mut keys = vector(&space, "keys", &[f32::from_bits(0x7fc0_0002), 2.0, -f32::NAN, -1.0, f32::NAN])?;
    let mut order = vector(&space, "order", &[0_u32, 1, 2, 3, 4])?;
    einkorn::sort_by_key(&space, &mut keys, &mut order)?;
    same("order", &order.to_vec()?, [3, 1, 0, 2, 4]);
    Ok(())
}

fn atomics_that_could_show_their_order(ordinary: &Space) -> Result<()> {
    let space = ordinary.reproducible();
    let refused =
        |launch, parts: &[&str]| fails::<()>(launch, ErrorKind::Unsupported, &[&["not reproducible"], parts].concat());
    let cell = vector(&space, "cell", &Vec::from_iter((0..64).map(|i| noise(i) as u32 % 4)))?;
    let (mut mass, mut count) = (vector(&space, "mass", &[0.0_f32; 4])?, vector(&space, "count", &[0_u32; 4])?);
    refused(
        space.with_fast_math().parallel_for("deposit", 0..64, kernel!(|i| mass[cell[i] as usize] += 0.1)),
        &["`mass`", "fixed point", file!()],
    );
    let within = kernel!(|team: Team| team.for_each(0..64, |k| mass[team.index()] += k as f32));
    refused(space.parallel_for("within", Teams::new(4), within), &["`mass`"]);
    let next = count.as_atomic();
    let draw = kernel!(|i| mass[next.fetch_add(0, 1) as usize] = i as f32);
    refused(space.parallel_for("draw", 0..4, draw), &["`count`", "ordinary()"]);

    space.parallel_for("count", 0..64, kernel!(|i| count[cell[i] as usize] += 1))?;
    assert_eq!(count.to_vec()?.iter().sum::<u32>(), 64);
    let (mut tally, mut tallies) = (Scratch::<u32, 1>::new([4]), vector(&space, "tallies", &[0_u32; 2])?);
    let histogram = kernel!(|team: Team| {
        team.for_each(0..64, |k| tally[cell[k] as usize] += 1);
        tallies[team.index()] = team.reduce(0..4, Sum, |k| tally[k]);
    });
    space.parallel_for("histogram", Teams::new(2), histogram)?;
    same("tallies", &tallies.to_vec()?, [64; 2]);
    let added = count.as_atomic();
    let doubled = added;
    let both = kernel!(|i| if i == 0 { added[0] += 1 } else { doubled[0] *= 2 });
    refused(space.parallel_for("both", 0..2, both), &["`count`"]);
    let scatter = kernel!(|i| count[cell[i] as usize] = i as u32);
    fails(space.parallel_for("scatter", 0..64, scatter), ErrorKind::InvalidArgument, &["a race"]);
    space.ordinary().parallel_for("deposit", 0..64, kernel!(|i| mass[cell[i] as usize] += 1.0))?;
    assert_eq!(mass.to_vec()?.iter().sum::<f32>(), 64.0);
    Ok(())
}
