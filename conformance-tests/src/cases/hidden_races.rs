//! A race that only the data shows is found at a kernel's first launch, which then changes nothing.

use crate::case::{Case, case};
use crate::check::{fails, faults, noise, same, vector};
use einkorn::prelude::*;
use einkorn::{Complex, ErrorKind, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(packing_in_place),
        case!(a_scans_load_counts_where_it_is_used),
        case!(both_iterations_are_named),
        case!(updates_that_are_not_atomic),
        case!(between_teams_and_within_them),
        case!(sweeps_and_phases_are_not_blamed),
        case!(fields_and_counters_are_not_blamed),
        case!(counts_that_steer_are_not_blamed),
        case!(a_fault_stays_a_fault),
    ]
}

#[track_caller]
fn refused<T>(launch: Result<T>, parts: &[&str]) {
    fails(launch, ErrorKind::InvalidArgument, &[&["it has a race"], parts].concat());
}

fn packing_in_place(space: &Space) -> Result<()> {
    let start = Vec::from_iter((0..100_000).map(|i| noise(i) as u32));
    let mut y = vector(space, "y", &start)?;
    // A refused launch does not count as the first.
    for _ in 0..2 {
        let pack = kernel!(|i| y[i] % 2, |i, before, is_kept| if is_kept == 1 {
            y[before as usize] = y[i]
        });
        refused(space.parallel_scan("pack", 0..start.len(), Sum, pack), &["`pack`", "view `y`", "a second view"]);
    }
    same("y", &y.to_vec()?, start);
    Ok(())
}

/// Every iteration loads from the next one's element. Those that store are neighbours only if all do.
fn a_scans_load_counts_where_it_is_used(space: &Space) -> Result<()> {
    let next = vector(space, "next", &[1_u32, 2, 3, 0])?;
    let shift = |y: &mut View<u32, 1>, every: u32| {
        let scan = kernel!(|_| 1_u32, |i, before| {
            let later = y[next[i]];
            if before % every == 0 {
                y[i] = later;
            }
        });
        space.parallel_scan("shift", 0..4, Sum, scan)
    };
    let mut y = vector(space, "y", &[10, 11, 12, 13])?;
    refused(shift(&mut y, 1), &["`shift`", "view `y`"]);
    shift(&mut y, 2)?;
    same("y", &y.to_vec()?, [11, 11, 13, 13]);
    Ok(())
}

fn both_iterations_are_named(space: &Space) -> Result<()> {
    // Only the iteration of column 9 in row 4 looks at another's element.
    let from = Vec::from_iter((0..60).map(|at| if at == 57 { 3 } else { at % 12 }));
    let (from, mut grid) =
        (View::from_slice(space, "from", [5, 12], &from)?, View::<u8, 2>::zeros(space, "grid", [5, 12])?);
    let line = line!();
    let copy = kernel!(|[i, j]| {
        let value = grid[[i, from[[i, j]] as usize]];
        grid[[i, j]] = value + 1;
    });
    let message = format!(
        "iteration [4, 3] writes element [4, 3] of view `grid` (at {file}:{}), which iteration [4, 9] reads (at {file}:{})",
        line + 3,
        line + 2,
        file = file!()
    );
    refused(space.parallel_for("copy", [(2..5).step_by(1), (0..12_usize).step_by(3)], copy), &[&message]);
    Ok(())
}

fn updates_that_are_not_atomic(space: &Space) -> Result<()> {
    let (cell, mut top) = (vector(space, "cell", &[0_u32, 2, 1, 2])?, vector(space, "top", &[0_u32; 3])?);
    let apart = kernel!(|i| {
        let old = top[cell[i] as usize];
        top[cell[i] as usize] = old + 1;
    });
    refused(space.parallel_for("apart", 0..4, apart), &["element [2] of view `top`", "iteration 1", "iteration 3"]);
    let tested = kernel!(|i| if cell[i] > top[cell[i] as usize] {
        top[cell[i] as usize] = cell[i]
    });
    refused(space.parallel_for("tested", 0..4, tested), &["element [2]"]);
    let watched = kernel!(|i| {
        top[cell[i] as usize] += 1;
        top[cell[i] as usize]
    });
    refused(space.parallel_reduce("watched", 0..4, Sum, watched), &["updates element [2]"]);
    let mut z = vector(space, "z", &[Complex::new(1.0_f32, 0.0); 3])?;
    refused(space.parallel_for("turn", 0..4, kernel!(|i| z[cell[i] as usize] *= Complex::i())), &["no atomic form"]);
    let shared = z.as_atomic();
    let turn = kernel!(|i| shared[i % 3] = shared[i % 3] * Complex::i());
    fails(space.parallel_for("atomic", 0..4, turn), ErrorKind::Unsupported, &["no atomic form"]);
    let mut sums = vector(space, "sums", &[[0_u32; 3]; 2])?;
    let shared = sums.as_atomic();
    space.parallel_for("apart", 0..64, kernel!(|i| shared[i % 2] = plus(shared[i % 2], [1, 2, 3])))?;
    same("sums", &sums.to_vec()?, [[32, 64, 96]; 2]);
    same("top", &top.to_vec()?, [0; 3]);
    Ok(())
}

/// Its numbers pass through one array, and none depends on another.
#[kernel_fn]
fn plus(mut total: [u32; 3], term: [u32; 3]) -> [u32; 3] {
    for axis in 0..3 {
        total[axis] += term[axis];
    }
    total
}

fn between_teams_and_within_them(space: &Space) -> Result<()> {
    let next = vector(space, "next", &Vec::from_iter((0..40_u32).map(|k| if k == 30 { 7 } else { k })))?;
    let (mut u, mut line) = (View::<u32, 1>::zeros(space, "u", [40])?, Scratch::<u32, 1>::new([40]).labelled("line"));
    let teams = kernel!(|team: Team| team.for_each(0..10, |k| {
        let at = 10 * team.index() + k;
        u[at] = u[next[at] as usize] + 1;
    }));
    refused(
        space.parallel_for("teams", Teams::new(4), teams),
        &["team 0 writes element [7] of view `u`", "team 3 reads"],
    );
    let threads = kernel!(|team: Team| if team.index() == 2 {
        team.for_each(5..40, |k| line[k] = line[next[k] as usize] + 1)
    });
    let parts = ["in team 2, nested iteration 7 writes element [7] of scratch `line`", "nested iteration 30 reads"];
    refused(space.parallel_for("threads", Teams::new(3), threads), &parts);
    let lanes = kernel!(|team: Team| team.for_each(0..1, |_| team.for_each(0..40, |k| u[k] = u[next[k] as usize] + 1)));
    refused(space.parallel_for("lanes", Teams::new(1).lanes(8), lanes), &["nested iteration 7 writes", "30 reads"]);
    Ok(())
}

fn sweeps_and_phases_are_not_blamed(space: &Space) -> Result<()> {
    let n = 66;
    let mut expected = Vec::from_iter((0..n * n).map(|at| noise(at) as u32));
    let mut u = View::from_slice(space, "u", [n, n], &expected)?;
    for colour in 0..2 {
        let sweep = kernel!(|[i, half]| {
            let j = 2 * half + 1 + (i + colour) % 2;
            u[[i, j]] = u[[i - 1, j]] ^ u[[i + 1, j]] ^ u[[i, j - 1]] ^ u[[i, j + 1]];
        });
        space.parallel_for("sweep", [1..n - 1, 0..n / 2 - 1], sweep)?;
        for at in (1..n - 1).flat_map(|i| (1 + (i + colour) % 2..n - 1).step_by(2).map(move |j| i * n + j)) {
            expected[at] = expected[at - n] ^ expected[at + n] ^ expected[at - 1] ^ expected[at + 1];
        }
    }
    same("u", &u.to_vec()?, expected);

    // Each round of a butterfly gives an element to another iteration.
    let (mut line, mut sums) = (Scratch::<u32, 1>::new([64]), View::<u32, 1>::zeros(space, "sums", [5])?);
    let butterfly = kernel!(|team: Team| {
        team.for_each(0..64, |k| line[k] = (k + team.index()) as u32);
        for round in 0..6 {
            team.for_each(0..32_usize, |k| {
                let low = (k >> round << (round + 1)) + k % (1 << round);
                let sum = line[low] + line[low ^ (1 << round)];
                line[low] = sum;
                line[low ^ (1 << round)] = sum;
            });
        }
        sums[team.index()] = line[37];
    });
    space.parallel_for("butterfly", Teams::new(5), butterfly)?;
    same("sums", &sums.to_vec()?, (0..5).map(|team| 2016 + 64 * team));
    Ok(())
}

fn fields_and_counters_are_not_blamed(space: &Space) -> Result<()> {
    let other = vector(space, "other", &[2_u32, 0, 0])?;
    let mut bodies = vector(space, "bodies", &[([1, 2], [0, 0]), ([3, 4], [0, 0]), ([5, 6], [0, 0])])?;
    let pull = kernel!(|i| {
        let mut own = bodies[i];
        own.1 = bodies[other[i] as usize].0;
        bodies[i] = own;
    });
    space.parallel_for("pull", 0..3, pull)?;
    let add = kernel!(|i| bodies[i].1[other[i] as usize / 2] += bodies[other[i] as usize].0[i % 2]);
    space.parallel_for("add", 0..3, add)?;
    same("bodies", &bodies.to_vec()?, [([1, 2], [5, 11]), ([3, 4], [3, 2]), ([5, 6], [2, 2])]);

    // The trial must draw its slots from a copy of the counter.
    let (mut count, mut list) = (vector(space, "count", &[2_u32])?, vector(space, "list", &[1_u32; 102])?);
    let next = count.as_atomic();
    let append = kernel!(|i: u32| {
        let slot = next.fetch_add(0, 1) as usize;
        let old = list[slot];
        list[slot] = old + i;
    });
    space.parallel_for("append", 0..100, append)?;
    assert_eq!((count.to_vec()?[0], list.to_vec()?.iter().sum::<u32>()), (102, 102 + 4950));
    Ok(())
}

/// The trial needs the counts to be right, as the indices come from them.
fn counts_that_steer_are_not_blamed(space: &Space) -> Result<()> {
    let bin = vector(space, "bin", &Vec::from_iter((0..900_u32).map(|k| k % 3)))?;
    let (mut counts, mut out) = (Scratch::<u32, 1>::new([303]), vector(space, "out", &[0_u32; 2])?);
    let count = kernel!(|team: Team| {
        team.for_each(0..900, |k| counts[bin[k] as usize] += 1);
        team.for_each(0..3, |k| counts[counts[k] as usize + k] = 7);
        out[team.index()] = counts[302];
    });
    space.parallel_for("count", Teams::new(2), count)?;
    same("out", &out.to_vec()?, [7; 2]);

    let (mut state, mut rounds) = (vector(space, "state", &[0_u32, 1, 0, 1])?, vector(space, "rounds", &[0_u32; 3])?);
    let watched = rounds.as_atomic();
    let advanced = watched;
    let spin = kernel!(|i| {
        state[0] += 1;
        while state[1 + i] > 0 && watched.load(i) < 5 {
            advanced[i] += 1;
        }
    });
    space.parallel_for("spin", 0..3, spin)?;
    assert_eq!((state.to_vec()?[0], rounds.to_vec()?), (3, vec![5, 0, 5]));
    Ok(())
}

fn a_fault_stays_a_fault(space: &Space) -> Result<()> {
    let (from, mut u) = (vector(space, "from", &[0_u32, 9])?, vector(space, "u", &[1, 2])?);
    faults(space, space.parallel_for("far", 0..2, kernel!(|i| u[i] = u[from[i] as usize] + 1)), &["index [9]", "`u`"]);
    Ok(())
}
