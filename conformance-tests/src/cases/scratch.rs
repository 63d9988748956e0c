//! Scratch: its sizes, its layouts and its limits.

use crate::case::{Case, F64, case};
use crate::check::{fails, filled, indices, marked, same};
use einkorn::prelude::*;
use einkorn::{Complex, DeviceKind, ErrorKind, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(strided, F64),
        case!(padding, F64),
        case!(exact_limit),
        case!(large),
        case!(starts_as_zeros),
        case!(zeros_where_not_stored),
    ]
}

fn strided(space: &Space) -> Result<()> {
    let gapped = Layout::strided([3, 3, 4], [1, 5, 20])?;
    assert_eq!((gapped.span(), Scratch::<f64, 3>::shmem_size(gapped)), (73, 592));
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let layout = Layout::ordered([3, 4, 5], order)?;
        assert_eq!((Scratch::<f32, 3>::shmem_size(layout), Scratch::<Complex<f64>, 3>::shmem_size(layout)), (248, 976));
        let (mut a, mut b) = (Scratch::<f64, 3>::new(gapped), Scratch::<f32, 3>::new(layout));
        let (mut c, mut out) = (Scratch::<Complex<f64>, 3>::new(layout), marked::<f64, 4>(space, "out", [5, 3, 4, 5])?);
        space.parallel_for(
            "orders",
            Teams::new(5),
            kernel!(|team: Team| {
                let t = team.index();
                team.for_each([0..3, 0..3, 0..4], |[i, j, k]| a[[i, j, k]] = (t + 9 * i + 3 * j + 27 * k) as f64);
                team.for_each([0..3, 0..4, 0..5], |[i, j, k]| {
                    b[[i, j, k]] = (20 * i + 5 * j + k) as f32;
                    c[[2 - i, 3 - j, 4 - k]] = Complex::new(1000.0, (20 * i + 5 * j + k) as f64);
                });
                team.for_each([0..3, 0..4, 0..5], |[i, j, k]| {
                    out[[t, i, j, k]] = a[[i, k % 3, j]] + c[[i, j, k]].re * (b[[i, j, k]] as f64 + c[[i, j, k]].im);
                });
            }),
        )?;
        let expected = indices([5, 3, 4, 5]).map(|[t, i, j, k]| (t + 9 * i + 3 * (k % 3) + 27 * j + 59_000) as f64);
        same(&format!("order {order:?}"), &out.to_vec()?, expected);
    }
    Ok(())
}

fn padding(space: &Space) -> Result<()> {
    let (mut bytes, mut doubles) = (Scratch::<u8, 1>::new([3]), Scratch::<f64, 1>::new([2]));
    let mut shorts = Scratch::<i16, 2>::new(Layout::strided([2, 2], [1, 5])?);
    let mut out = filled(space, "out", [9], ([7_u8; 3], [7.0_f64; 2], [7_i16; 2]))?;
    space.parallel_for(
        "neighbours",
        Teams::new(9),
        kernel!(|team: Team| {
            team.for_each(0..2, |i| doubles[i] = 0.1 + i as f64);
            team.for_each([0..2, 0..2], |[i, j]| shorts[[i, j]] = -1 - (2 * i + j) as i16);
            team.for_each(0..3, |i| bytes[i] = 253 + i as u8);
            out[team.index()] =
                ([bytes[0], bytes[1], bytes[2]], [doubles[0], doubles[1]], [shorts[[0, 0]], shorts[[1, 1]]]);
        }),
    )?;
    same("out", &out.to_vec()?, [([253, 254, 255], [0.1, 1.1], [-1, -4]); 9]);
    Ok(())
}

/// Each team writes its own pattern and counts the cells that kept it, so teams that share memory are caught.
fn intact_cells(space: &Space, teams: usize, mut cells: Scratch<u32, 1>) -> Result<usize> {
    space.parallel_reduce(
        "pattern",
        Teams::new(teams),
        Sum,
        kernel!(|team: Team| {
            let (n, salt) = (cells.len(), 7919 * team.index());
            team.for_each(0..n, |i| cells[i] = (i + salt) as u32);
            let intact = team.reduce(0..n, Sum, |i| (cells[i] == (i + salt) as u32) as usize);
            // The reduction's own workspace must lie elsewhere.
            intact.min(team.reduce(0..n, Sum, |i| (cells[n - 1 - i] == (n - 1 - i + salt) as u32) as usize))
        }),
    )
}

fn exact_limit(space: &Space) -> Result<()> {
    let limit = space.limits().scratch_bytes;
    let n = (limit - 8) / 4;
    assert!(limit - Scratch::<u32, 1>::shmem_size([n]) < 4);
    assert_eq!(intact_cells(space, 3, Scratch::new([n]))?, 3 * n);
    let sizes = [Scratch::<u32, 1>::shmem_size([n + 1]).to_string(), limit.to_string()];
    fails(intact_cells(space, 3, Scratch::new([n + 1])), ErrorKind::Unsupported, &[&sizes[0], &sizes[1]]);
    assert_eq!(intact_cells(space, 1500, Scratch::new([131]))?, 1500 * 131);
    Ok(())
}

fn large(space: &Space) -> Result<()> {
    let limit = space.limits().large_scratch_bytes;
    for (teams, n) in [(3, 100_003.min((limit - 8) / 4)), (1500, 131)] {
        assert_eq!(intact_cells(space, teams, Scratch::large([n]))?, teams * n);
    }
    fails(intact_cells(space, 1, Scratch::large([limit / 4])), ErrorKind::Unsupported, &[&limit.to_string()]);
    Ok(())
}

/// More teams than the device runs at once, so that some come after one that has left its scratch full.
fn many_teams(space: &Space) -> usize {
    if space.device_kind() == DeviceKind::Gpu { 20_000 } else { 160 }
}

fn starts_as_zeros(space: &Space) -> Result<()> {
    for (mut words, mut mixed, mut single) in [
        (Scratch::<u32, 1>::new([70]), Scratch::<(bool, [u8; 3], f32), 2>::new([2, 3]), Scratch::<i32, 0>::new([])),
        (Scratch::large([70]), Scratch::large([2, 3]), Scratch::large([])),
    ] {
        let (unwritten, shared) = (Scratch::<u32, 1>::new([70]), single.as_atomic());
        let left_over = kernel!(|team: Team| {
            let found = team.reduce(0..70, Sum, |k| {
                let (flag, bytes, number) =
                    (mixed[[k % 2, k % 3]].0, mixed[[k % 2, k % 3]].1[k % 3], mixed[[k % 2, k % 3]].2);
                words[k] + unwritten[k] + u32::from(flag || bytes != 0 || number != 0.0)
            });
            team.for_each(0..70, |k| words[k] = 9);
            team.for_each([0..2, 0..3], |[i, j]| mixed[[i, j]] = (true, [9; 3], 9.0));
            found + shared.fetch_add([], 9) as u32
        });
        assert_eq!(space.parallel_reduce("left over", Teams::new(many_teams(space)), Sum, left_over)?, 0);
    }
    Ok(())
}

/// Each first access looks as if it stored everything, which would spare the zeros.
fn zeros_where_not_stored(space: &Space) -> Result<()> {
    let (tile, teams) = (|| Scratch::<(u32, u32), 1>::new([8]), many_teams(space));
    for stored in [8, 5, 8] {
        let (mut short, mut half, mut some) = (tile(), tile(), tile());
        let total = kernel!(|team: Team| {
            team.for_each(0..stored, |k| short[k] = (1, 1));
            team.for_each(0..8, |k| half[k].0 = 1);
            if team.index() % 2 == 0 {
                team.for_each(0..8, |k| some[k] = (1, 1));
            }
            let sum = team.reduce(0..8, Sum, |k| short[k].0 + half[k].0 + half[k].1 + some[k].1);
            team.for_each(0..8, |k| (short[k], half[k], some[k]) = ((9, 9), (9, 9), (9, 9)));
            sum
        });
        assert_eq!(space.parallel_reduce("total", Teams::new(teams), Sum, total)? as usize, teams * (stored + 12));
    }
    Ok(())
}
