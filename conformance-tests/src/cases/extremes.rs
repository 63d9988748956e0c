//! `Min`, `Max` and their `Loc` forms, on NaN and on the two zeros.

use crate::case::{Case, F64, case};
use crate::check::{filled, same, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![case!(one_nan_shows), case!(in_wide_fields, F64), case!(in_scans), case!(in_teams), case!(two_zeros)]
}

/// Numbers from 1 to 100, with NaN at some places.
fn spoilt(len: usize, places: &[usize]) -> Vec<f32> {
    Vec::from_iter((0..len).map(|i| if places.contains(&i) { f32::NAN } else { (1 + i * 7 % 100) as f32 }))
}

fn one_nan_shows(space: &Space) -> Result<()> {
    let rows: [(usize, &[usize]); 6] =
        [(1, &[0]), (3, &[1]), (40, &[0, 39]), (1025, &[1024]), (70_001, &[33_333, 33_349, 60_000]), (17, &[15, 16])];
    for (len, places) in rows {
        let x = vector(space, "x", &spoilt(len, places))?;
        assert!(space.parallel_reduce("max", 0..len, Max, kernel!(|i| x[i]))?.is_nan(), "{len}: {places:?}");
        let all = kernel!(|i| (-x[i], x[i], x[i]));
        let (least, low, high) = space.parallel_reduce("ends", 0..len, (Min, MinLoc, MaxLoc), all)?;
        let found = [low, high].map(|found| found.map(|(value, at)| (value.is_nan(), at)));
        assert_eq!((least.is_nan(), found), (true, [Some((true, places[0])); 2]), "{len}: {places:?}");
    }
    Ok(())
}

/// Only the field that has a NaN gives one. The first NaN is the first in row-major order.
fn in_wide_fields(space: &Space) -> Result<()> {
    let x = View::from_slice(space, "x", Layout::left([30, 40]), &spoilt(1200, &[239, 241]))?;
    let fields = kernel!(|[i, j]| (([x[[i, j]] as f64, j as f64], i as u32), x[[i, j]] as f64));
    let (([spoilt, last], row), first) = space.parallel_reduce("fields", [0..30, 0..40], (Max, MinLoc), fields)?;
    assert_eq!((spoilt.is_nan(), last, row, first.map(|(_, at)| at)), (true, 39.0, 29, Some([5, 39])));
    Ok(())
}

fn in_scans(space: &Space) -> Result<()> {
    for (len, place) in [(5, 0), (3000, 1234), (70_001, 65_999)] {
        let values = spoilt(len, &[place]);
        let (x, mut out) = (vector(space, "x", &values)?, filled(space, "out", [len], (7.0_f32, 7.0_f32))?);
        let both = (Max, Max.skip_nan());
        let total =
            space.parallel_scan("peaks", 0..len, both, kernel!(|i| (x[i], x[i]), |i, before| out[i] = before))?;
        let peaks =
            values.iter().scan(f32::NEG_INFINITY, |peak, &value| Some(std::mem::replace(peak, peak.max(value))));
        let expected = Vec::from_iter(peaks.enumerate().map(|(i, peak)| ((i <= place).then_some(peak), peak)));
        let shown =
            |found: Vec<(f32, f32)>| Vec::from_iter(found.iter().map(|&(a, b)| ((!a.is_nan()).then_some(a), b)));
        assert!(total.0.is_nan() && !total.1.is_nan(), "{total:?}");
        same("in a launch", &shown(out.to_vec()?), expected.iter().copied());

        out.fill((7.0, 7.0))?;
        let nested = kernel!(|team: Team| {
            team.scan(0..len, both, |i| (x[i], x[i]), |i, before| out[i] = before);
        });
        space.parallel_for("team peaks", Teams::new(1), nested)?;
        same("in a team", &shown(out.to_vec()?), expected);
    }
    Ok(())
}

/// Each team has its NaN at another place, and the last ones have none.
fn in_teams(space: &Space) -> Result<()> {
    let (nan, mut found) = (f32::NAN, filled(space, "found", [45], (false, false, 7_u32))?);
    let ends = kernel!(|team: Team| {
        let place = team.index();
        let greatest = team.reduce(0..42, Max, |k| if k == place { nan } else { k as f32 });
        let least = team.reduce(0..6, Min, |i| team.reduce(0..7, Min, |k| if 7 * i + k == place { nan } else { 1.0 }));
        if let Some((_, at)) = team.reduce(0..42, MinLoc, |k| if k >= place { nan } else { k as f32 }) {
            found[place] = (greatest.is_nan(), least.is_nan(), at as u32);
        }
        greatest
    });
    assert!(space.parallel_reduce("ends", Teams::new(45), Max, ends)?.is_nan());
    same(
        "found",
        &found.to_vec()?,
        (0..45).map(|place| if place < 42 { (true, true, place) } else { (false, false, 0) }),
    );
    Ok(())
}

fn two_zeros(space: &Space) -> Result<()> {
    for values in [[0.0_f32, -0.0, 0.0], [-0.0, 0.0, -0.0], [-0.0, -0.0, 0.0], [0.0, 0.0, -0.0]] {
        let (x, ends) = (vector(space, "x", &values)?, (Min, Max, Min.skip_nan(), Max.skip_nan()));
        let found: [f32; 4] = space.parallel_reduce("zeros", 0..3, ends, kernel!(|i| (x[i], x[i], x[i], x[i])))?.into();
        assert_eq!(found.map(f32::is_sign_negative), [true, false, true, false], "{values:?}");
    }
    Ok(())
}
