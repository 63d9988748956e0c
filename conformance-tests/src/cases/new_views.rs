//! A new view has zeros wherever its first launch or copy leaves any, although its memory has just held something else.

use crate::case::{Case, case};
use crate::check::{same, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![case!(partly_written), case!(after_a_fault)]
}

const SIDE: usize = 150;

type Grid = View<[u32; 2], 2>;

fn recycled(space: &Space) -> Result<Grid> {
    Grid::zeros(space, "used", [SIDE; 2])?.fill([9; 2])?;
    Grid::zeros(space, "new", [SIDE; 2])
}

fn partly_written(space: &Space) -> Result<()> {
    let check = |what: &str, write: &dyn Fn(&mut Grid) -> Result<()>, ones: usize| {
        let mut grid = recycled(space)?;
        write(&mut grid)?;
        let words = grid.to_vec()?.concat();
        assert_eq!((words.iter().sum::<u32>() as usize, words.iter().max() <= Some(&1)), (ones, true), "{what}");
        Ok(())
    };
    let (all, rows) = (|| [0..SIDE, 0..SIDE], || [1..SIDE, 0..SIDE]);
    let (whole, most) = (2 * SIDE * SIDE, 2 * SIDE * (SIDE - 1));
    check("nothing", &|_| Ok(()), 0)?;
    check("all", &|x| space.parallel_for("all", all(), kernel!(|[i, j]| x[[j, i]] = [1; 2])), whole)?;
    check("rows", &|x| space.parallel_for("rows", rows(), kernel!(|[i, j]| x[[i, j]] = [1; 2])), most)?;
    check("field", &|x| space.parallel_for("field", all(), kernel!(|[i, j]| x[[i, j]][1] = 1)), whole / 2)?;
    check("diagonal", &|x| space.parallel_for("diagonal", 0..SIDE, kernel!(|i| x[[i, i]] = [1; 2])), 2 * SIDE)?;
    check(
        "update",
        &|x| space.parallel_for("update", all(), kernel!(|[i, j]| x[[i, j]] = [x[[i, j]][0] + 1; 2])),
        whole,
    )?;
    let early = |x: &mut Grid| {
        space.parallel_for(
            "early",
            all(),
            kernel!(|[i, j]| {
                if i == 3 {
                    return;
                }
                x[[i, j]] = [1; 2];
            }),
        )
    };
    check("early", &early, most)?;
    check("subview", &|x| x.subview_mut(rows())?.fill([1; 2]), most)?;
    check("upload", &|x| x.subview_mut([0..1, 0..1])?.copy_from_slice(&[[1; 2]]), 2)?;
    check("source", &|x| deep_copy(x, &*recycled(space)?), 0)?;
    let elsewhere = |x: &mut Grid| space.instance(1)?.parallel_for("elsewhere", 0..1, kernel!(|i| x[[i, i]] = [1; 2]));
    check("elsewhere", &elsewhere, 2)
}

/// The launch that would have written it all is skipped.
fn after_a_fault(space: &Space) -> Result<()> {
    let (mut grid, mut source) = (recycled(space)?, vector(space, "source", &[0_u32])?);
    let faulted = space.parallel_for("stray", 0..1, kernel!(|i| source[i] = 1 / source[i]));
    let skipped = faulted
        .and_then(|()| space.parallel_for("all", [0..SIDE, 0..SIDE], kernel!(|[i, j]| grid[[i, j]] = [source[0]; 2])));
    assert!(skipped.and_then(|()| space.fence()).is_err());
    same("grid", &grid.to_vec()?, vec![[0; 2]; SIDE * SIDE]);
    Ok(())
}
