//! Pinned views, and copies of ordinary memory that are long enough to go in pieces.

use crate::case::{Case, case};
use crate::check::{same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Pinned, Result};

pub fn cases() -> Vec<Case> {
    vec![case!(pipeline), case!(layouts), case!(faults), case!(long_copies)]
}

/// Each frame goes up on one instance, is worked on by another, and comes down on a third, with no fence.
fn pipeline(space: &Space) -> Result<()> {
    const LEN: usize = 100_000;
    let mut up = Pinned::<u32, 1>::zeros(&space.instance(1)?, "up", [LEN])?;
    let mut down = Pinned::<u32, 1>::zeros(&space.instance(2)?, "down", [LEN])?;
    let (mut x, mut y) = (View::<u32, 1>::zeros(space, "x", [LEN])?, View::<u32, 1>::zeros(space, "y", [LEN])?);
    for frame in 1..=5 {
        up.view_mut()?.fill(frame)?;
        up.copy_to(&mut x)?;
        space.parallel_for("add", 0..LEN, kernel!(|i| y[i] += x[i] * i as u32))?;
        same("down", down.view()?.as_slice()?, (0..LEN as u32).map(|i| i * frame * (frame - 1) / 2));
        down.copy_from(&y)?;
    }
    drop((x, y, up));
    same("down", down.view()?.as_slice()?, (0..LEN as u32).map(|i| 15 * i));
    Ok(())
}

fn layouts(space: &Space) -> Result<()> {
    let values = Vec::from_iter(0..35_u16);
    let rows = View::from_slice(space, "rows", Layout::right([5, 7]), &values)?;
    let mut columns = Pinned::zeros(space, "columns", Layout::left([5, 7]))?;
    columns.copy_from(&rows)?;
    assert_eq!((columns.view()?.to_vec()?, columns.view()?[[1, 2]]), (values.clone(), 9));
    for other in [space, &Space::open("serial")?] {
        let mut wide = View::<u16, 2>::zeros(other, "wide", [5, 9])?;
        columns.copy_to(&mut *wide.subview_mut([0..5, 1..8])?)?;
        assert_eq!(wide.subview([0..5, 1..8])?.to_vec()?, values);
    }
    let error = columns.copy_from(&*rows.subview([0..5, 0..6])?).expect_err("the extents differ");
    assert!(error.to_string().contains("`columns`"), "{error}");
    assert!(Pinned::<u8, 1>::zeros(space, "empty", [0])?.view()?.is_empty());
    Ok(())
}

/// What a kernel wrote before it faulted never passes for good.
fn faults(space: &Space) -> Result<()> {
    let (at, mut x) = (vector(space, "at", &[0_u32, 9])?, View::<u32, 1>::zeros(space, "x", [2])?);
    for queue in [space.clone(), space.instance(1)?] {
        let mut frame = Pinned::<u32, 1>::zeros(&queue, "frame", [2])?;
        let launched = space.parallel_for("stray", 0..2, kernel!(|i| x[at[i] as usize] = 1));
        let read = launched.and_then(|()| frame.copy_from(&x)).and_then(|()| frame.view().map(drop));
        assert_eq!(read.map_err(|error| error.kind()), Err(ErrorKind::Fault));
        x.fill(7)?;
        frame.copy_from(&x)?;
        assert_eq!(frame.view()?.as_slice()?, [7, 7]);
    }
    Ok(())
}

fn long_copies(space: &Space) -> Result<()> {
    for len in [1_048_577, 1_500_001] {
        let values = Vec::from_iter((0..len as u32).map(|i| i.wrapping_mul(0x9e37_79b9)));
        let mut x = View::<u32, 1>::zeros(space, "x", [len + 2])?;
        x.subview_mut((1..=len,))?.copy_from_slice(&values)?;
        assert!(x.to_vec()? == [&[0], &values[..], &[0]].concat());
    }
    Ok(())
}
