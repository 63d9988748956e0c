//! Teams, their threads and their vector lanes.

use crate::case::{Case, Need, case};
use crate::check::{MARKER, filled, indices, marked, same};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(each_team_runs_once),
        case!(hints_change_nothing),
        case!(several_dimensions),
        case!(three_levels),
        case!(outer_levels_act_once, Need::atomic_add("u32")),
        case!(barriers_in_loops),
        case!(written_memory_steers_the_team),
        case!(reduction_over_teams),
        case!(nested_extremes_skip_nan),
        case!(the_smallest_teams),
    ]
}

/// The automatic size, and hints that are odd, or more than any device has.
fn hinted(count: usize) -> [Teams; 6] {
    let teams = Teams::new(count);
    [teams, teams.size(1), teams.size(3).lanes(2), teams.size(64).lanes(3), teams.size(2048), teams.size(5).lanes(999)]
}

fn each_team_runs_once(space: &Space) -> Result<()> {
    for count in [0, 1, 1025, 65_536] {
        let mut visits = marked::<u32, 1>(space, "visits", [count + 1])?;
        space.parallel_for(
            "visit",
            Teams::new(count),
            kernel!(|team: Team| {
                visits[team.index()] += (team.count() - team.index()) as u32;
            }),
        )?;
        same("visits", &visits.to_vec()?, (0..=count as u32).rev().map(|left| MARKER + left));
    }
    Ok(())
}

fn hints_change_nothing(space: &Space) -> Result<()> {
    for teams in hinted(7) {
        let mut out = filled(space, "out", [7], (7_u32, 7_u32, 7_u32))?;
        space.parallel_for(
            "sums",
            teams,
            kernel!(|team: Team| {
                let end = 211 * team.index();
                let (sum, least) = team.reduce(5..end, (Sum, MinLoc), |i| (i as u32, (i + 1) as u32 % 100));
                out[team.index()] = (sum, least.is_some() as u32, least.unwrap_or((0, 0)).1 as u32);
            }),
        )?;
        let expected = (0..7).map(|team| if team == 0 { (0, 0, 0) } else { ((5..211 * team).sum(), 1, 99) });
        same(&format!("{teams:?}"), &out.to_vec()?, expected);
    }
    Ok(())
}

fn several_dimensions(space: &Space) -> Result<()> {
    for teams in hinted(3) {
        let (mut cells, mut sums) =
            (marked::<u32, 4>(space, "cells", [3, 4, 5, 7])?, marked::<i32, 1>(space, "sums", [3])?);
        space.parallel_for(
            "boxes",
            teams,
            kernel!(|team: Team| {
                let t = team.index();
                team.for_each([1..4, 0..5, 2..7], |[i, j, k]| cells[[t, i, j, k]] += (t + i * j + k) as u32);
                team.scan([0..5, 0..7], Sum, |[_, _]| 1_u32, |[j, k], before| cells[[t, 0, j, k]] = before);
                sums[t] = team.reduce([-2..=2, 1..=3], Sum, |[i, j]: [i32; 2]| i * i * j) + cells[[t, 0, 4, 6]] as i32;
            }),
        )?;
        let cell = |[t, i, j, k]: [usize; 4]| match (i, k) {
            (0, _) => (7 * j + k) as u32,
            (_, 0 | 1) => MARKER,
            _ => MARKER + (t + i * j + k) as u32,
        };
        same(&format!("{teams:?}"), &cells.to_vec()?, indices([3, 4, 5, 7]).map(cell));
        assert_eq!(sums.to_vec()?, [94; 3], "{teams:?}");
    }
    Ok(())
}

/// Rows differ in length, so the threads of a team do not keep step.
fn three_levels(space: &Space) -> Result<()> {
    for teams in hinted(3).into_iter().chain([Teams::new(1031).size(4).lanes(4)]) {
        let count = space.parallel_reduce("count", teams, Max, kernel!(|team: Team| team.count()))?;
        let mut cells = marked::<u32, 3>(space, "cells", [count, 11, 41])?;
        let mut sums = marked::<u32, 1>(space, "sums", [count])?;
        space.parallel_for(
            "rows",
            teams,
            kernel!(|team: Team| {
                let t = team.index();
                team.for_each(0..11, |row| {
                    team.for_each(0..4 * row, |k| cells[[t, row, k]] = 2);
                    let total =
                        team.scan(0..4 * row, Sum, |k| cells[[t, row, k]], |k, before| cells[[t, row, k]] = before);
                    cells[[t, row, 40]] += total;
                });
                sums[t] = team.reduce(0..11, Sum, |row| team.reduce(0..4 * row, Max, |k| cells[[t, row, k]]));
            }),
        )?;
        let cell = |[_, row, k]: [usize; 3]| match k {
            40 => MARKER + 8 * row as u32,
            _ if k < 4 * row => 2 * k as u32,
            _ => MARKER,
        };
        same(&format!("{teams:?}"), &cells.to_vec()?, indices([count, 11, 41]).map(cell));
        same("sums", &sums.to_vec()?, vec![420; count]);
    }
    Ok(())
}

fn outer_levels_act_once(space: &Space) -> Result<()> {
    for teams in hinted(9) {
        let (mut counters, mut copies) =
            (marked::<u32, 1>(space, "counters", [3])?, marked::<u32, 2>(space, "copies", [9, 70])?);
        let counts = counters.as_atomic();
        space.parallel_for(
            "levels",
            teams,
            kernel!(|team: Team| {
                let ticket = counts.fetch_add(0, 1);
                team.for_each(0..70, |i| {
                    counts[1] += 1;
                    copies[[team.index(), i]] = ticket;
                    team.for_each(0..5, |_| counts[2] += 1);
                });
            }),
        )?;
        assert_eq!(counters.to_vec()?, [9, 630, 3150].map(|count| MARKER + count), "{teams:?}");
        let mut rows = Vec::from_iter(copies.to_vec()?.chunks(70).map(<[u32]>::to_vec));
        rows.sort();
        same("tickets", &rows, (0..9).map(|ticket| vec![MARKER + ticket; 70]));
    }
    Ok(())
}

fn barriers_in_loops(space: &Space) -> Result<()> {
    for (teams, n, sum) in hinted(5).into_iter().flat_map(|teams| [(teams, 8, 36), (teams, 512, 131_328)]) {
        let (mut tree, mut sums) = (Scratch::<u32, 1>::new([n]), marked::<u32, 1>(space, "sums", [5])?);
        space.parallel_for(
            "tree",
            teams,
            kernel!(|team: Team| {
                team.for_each(0..n, |i| tree[n - 1 - i] = i as u32 + 1);
                let mut half = n / 2;
                while half > 0 {
                    team.for_each(0..half, |i| tree[i] += tree[i + half]);
                    half /= 2;
                }
                sums[team.index()] = tree[0];
            }),
        )?;
        assert_eq!(sums.to_vec()?, [sum; 5], "{teams:?}");
    }
    Ok(())
}

/// A thread that read the counter after its update would leave the loop alone, and miss a barrier.
fn written_memory_steers_the_team(space: &Space) -> Result<()> {
    for teams in hinted(6) {
        let (mut rounds, mut cells) =
            (marked::<u32, 1>(space, "rounds", [6])?, marked::<u32, 2>(space, "cells", [6, 67])?);
        space.parallel_for(
            "steer",
            teams,
            kernel!(|team: Team| {
                let t = team.index();
                if t == 4 {
                    return;
                }
                while rounds[t] < MARKER + t as u32 {
                    rounds[t] += 1;
                    team.for_each(0..67, |i| cells[[t, i]] += 1);
                }
            }),
        )?;
        let expected = indices([6, 67]).map(|[t, _]| MARKER + if t == 4 { 0 } else { t as u32 });
        same(&format!("{teams:?}"), &cells.to_vec()?, expected);
    }
    Ok(())
}

fn reduction_over_teams(space: &Space) -> Result<()> {
    let mut row = Scratch::<u32, 1>::new([37]);
    for (count, expected) in [(2003, (74_111, Some((10, 10)))), (0, (0, None)), (3, (111, Some((2, 2))))] {
        let found = space.parallel_reduce(
            "teams",
            Teams::new(count),
            (Sum, MaxLoc),
            kernel!(|team: Team| {
                team.for_each(0..37, |i| row[i] = 1);
                (team.reduce(0..37, Sum, |i| row[36 - i]), team.index() as u32 % 11)
            }),
        )?;
        assert_eq!(found, expected);
    }
    Ok(())
}

/// Each team has another choice of NaNs among its ten values.
fn nested_extremes_skip_nan(space: &Space) -> Result<()> {
    let value = |[team, k]: [usize; 2]| if team >> k & 1 == 1 { f32::NAN } else { ((team + 3 * k) % 11) as f32 };
    let values = View::from_slice(space, "values", [1024, 10], &Vec::from_iter(indices([1024, 10]).map(value)))?;
    let mut found = filled(space, "found", [1024], (0.0_f32, 0.0_f32, 0.0_f32))?;
    space.parallel_for(
        "extremes",
        Teams::new(1024),
        kernel!(|team: Team| {
            let row = team.index();
            let (least, greatest) =
                team.reduce(0..10, (Min.skip_nan(), Max.skip_nan()), |k| (values[[row, k]], values[[row, k]]));
            found[row] = (least, greatest, team.reduce(0..10, Min.skip_nan(), |k| values[[row, k]]));
        }),
    )?;
    let fold = |row, from, join: fn(f32, f32) -> f32| (0..10).map(|k| value([row, k])).fold(from, join);
    let least = |row| fold(row, f32::INFINITY, f32::min);
    same(
        "found",
        &found.to_vec()?,
        (0..1024).map(|row| (least(row), fold(row, f32::NEG_INFINITY, f32::max), least(row))),
    );
    Ok(())
}

fn the_smallest_teams(space: &Space) -> Result<()> {
    let x = View::from_slice(space, "x", [1000], &Vec::from_iter((0..1000).map(|i: i32| (i - 321).abs())))?;
    for (size, lanes) in [(1, 1), (2, 1), (1, 2), (2, 2), (3, 1)] {
        let mut found = marked::<u32, 1>(space, "found", [2])?;
        let teams = Teams::new(1).size(size).lanes(lanes);
        let locate = kernel!(|team: Team| {
            if let Some((_, at)) = team.reduce(0..1000, MinLoc, |i| x[i]) {
                found[0] = at as u32;
            }
        });
        space.parallel_for("locate", teams, locate)?;
        let in_rows = kernel!(|team: Team| {
            found[1] = team.reduce(0..10, Min, |row| team.reduce(0..100, Sum, |k| x[100 * row + k] as u32));
        });
        space.parallel_for("rows", teams, in_rows)?;
        assert_eq!(found.to_vec()?, [321, 21 * 22 / 2 + 78 * 79 / 2]);
    }
    Ok(())
}
