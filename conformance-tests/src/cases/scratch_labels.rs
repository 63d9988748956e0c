//! Errors call scratch by its label.

use crate::case::{Case, case};
use crate::check::{fails, faults};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

pub fn cases() -> Vec<Case> {
    vec![case!(a_fault_names_its_scratch), case!(a_refusal_names_its_scratch)]
}

/// On a device the scratch and the text of its label are gone before the fault comes back.
fn a_fault_names_its_scratch(space: &Space) -> Result<()> {
    let launch = |make: fn([usize; 1]) -> Scratch<u32, 1>, [first, second]: [usize; 2]| {
        let mut tile = make([8]).labelled("replaced").labelled(&format!("tile {first}"));
        let mut halo = make([4]).labelled("halo");
        let fill = kernel!(|team: Team| {
            team.for_each(0..first, |i| tile[i] = 1);
            team.for_each(0..second, |i| halo[i] = 2);
            tile[0] + halo[0]
        });
        let mut total = View::zeros(space, "total", [])?;
        space.parallel_reduce_into("fill", Teams::new(3), Sum, &mut total, fill).map(|()| total)
    };
    for make in [Scratch::new, Scratch::large] {
        assert_eq!(launch(make, [8, 4])?.to_vec()?, [9]);
        faults(space, launch(make, [9, 4]).map(drop), &["`fill`", "index [8]", "`tile 9`"]);
        faults(space, launch(make, [8, 5]).map(drop), &["`fill`", "index [4]", "`halo`"]);
    }
    Ok(())
}

fn a_refusal_names_its_scratch(space: &Space) -> Result<()> {
    let mut tile = Scratch::<u32, 1>::new([9]).labelled("tile");
    let shift = kernel!(|team: Team| team.for_each(0..8, |i| tile[i] = tile[i + 1]));
    fails(space.parallel_for("shift", Teams::new(2), shift), ErrorKind::InvalidArgument, &["race", "scratch `tile`"]);
    let flat = space.parallel_for("flat", 0..9, kernel!(|i| tile[i] = 1));
    fails(flat, ErrorKind::InvalidArgument, &["scratch `tile`", "`Teams`"]);
    fails(tile.to_vec(), ErrorKind::InvalidArgument, &["scratch `tile`"]);
    Ok(())
}
