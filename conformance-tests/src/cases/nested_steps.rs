//! `step_by` on a team's nested range.

use crate::case::{Case, I64, case};
use crate::check::{faults, same, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![case!(patterns_get_the_indices_of_the_iterator, I64), case!(a_step_of_zero_faults)]
}

fn patterns_get_the_indices_of_the_iterator(space: &Space) -> Result<()> {
    let all = [(-7_i32, 200_i32, 3_usize), (0, 12, 4), (5, 5, 2), (9, 2, 1), (-3, 4, 1000), (-100, 99, 1)];
    let ranges = vector(space, "ranges", &all)?;
    let mut totals = View::<[i32; 2], 1>::zeros(space, "totals", [all.len()])?;
    let mut before = View::<i32, 2>::zeros(space, "before", [all.len(), 300])?;
    space.parallel_for(
        "stepped",
        Teams::new(all.len()),
        kernel!(|team: Team| {
            let (row, (start, end, step)) = (team.index(), ranges[team.index()]);
            let sum = team.reduce((start..=end).step_by(step), Sum, |i: i32| i * i);
            let grid = team.reduce([(start..end).step_by(step), (1..6).step_by(2)], Sum, |[i, j]: [i32; 2]| i + j);
            team.scan((start..end).step_by(step), Sum, |i: i32| i, |i: i32, earlier| before[[row, i + 100]] = earlier);
            team.for_each((start..end).step_by(step), |i: i32| before[[row, i + 100]] += 1);
            totals[row] = [sum, grid];
        }),
    )?;
    let expected = all.map(|(start, end, step)| {
        [(start..=end).step_by(step).map(|i| i * i).sum(), (start..end).step_by(step).map(|i| 3 * i + 9).sum()]
    });
    same("totals", &totals.to_vec()?, expected);
    let rows = all.map(|(start, end, step)| {
        let (mut row, mut earlier) = ([0; 300], 0);
        for i in (start..end).step_by(step) {
            (row[(i + 100) as usize], earlier) = (earlier + 1, earlier + i);
        }
        row
    });
    same("before", &before.to_vec()?, rows.concat());
    let least = space.parallel_reduce(
        "located",
        Teams::new(1),
        Sum,
        kernel!(|team: Team| { team.reduce((2..40).step_by(5), MinLoc, |i| i.abs_diff(21)).unwrap().1 }),
    )?;
    assert_eq!(least, 22);
    Ok(())
}

fn a_step_of_zero_faults(space: &Space) -> Result<()> {
    let mut marks = View::<u32, 1>::zeros(space, "marks", [4])?;
    let launch = space.parallel_for(
        "still",
        Teams::new(1),
        kernel!(|team: Team| {
            team.for_each((0..4).step_by(team.index()), |i| marks[i] = 1);
        }),
    );
    faults(space, launch, &["step"]);
    Ok(())
}
