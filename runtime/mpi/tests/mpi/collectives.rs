//! Broadcasts, gathers, and items that each go to their own rank.

use crate::messages::LONG;
use crate::{Case, expect_error};
use einkorn::ErrorKind::InvalidArgument;
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_mpi::Ranks;

pub const CASES: &[Case] = &[broadcasts, gathers, migration, disagreements];

fn broadcasts(ranks: &Ranks, space: &Space) -> Result<()> {
    for (root, len) in (0..ranks.size()).map(|root| (root, 3)).chain([(ranks.size() / 2, LONG), (0, 0)]) {
        let mut view = View::from_slice(space, "table", [len], &vec![ranks.rank() as u32; len])?;
        ranks.broadcast(&mut view, root)?;
        assert!(view.to_vec()? == vec![root as u32; len]);
    }
    Ok(())
}

fn gathers(ranks: &Ranks, space: &Space) -> Result<()> {
    let (root, values) =
        (ranks.size() - 1, |rank: usize| Vec::from_iter((0..2 * rank).map(|k| (k % 2 == 0, rank as u16))));
    let own = View::from_slice(space, "own", Layout::left([ranks.rank(), 2]), &values(ranks.rank()))?;
    let views = ranks.gather(&own, root)?;
    assert_eq!(views.len(), if ranks.rank() == root { ranks.size() } else { 0 });
    for (rank, view) in views.iter().enumerate() {
        assert_eq!((view.extents(), view.to_vec()?), ([rank, 2], values(rank)));
    }
    Ok(())
}

fn migration(ranks: &Ranks, space: &Space) -> Result<()> {
    // The first rank has more than a message holds, and the second has nothing.
    let items = |rank: usize| Vec::from_iter((0..[LONG / 2, 0, 5][rank.min(2)]).map(|k| (rank as u32, k as u32)));
    let destination = |&(rank, k): &(u32, u32)| if k < 20 { (rank + k * k) % ranks.size() as u32 } else { 0 };
    let own = items(ranks.rank());
    let destinations = View::from_slice(space, "to", [own.len()], &Vec::from_iter(own.iter().map(destination)))?;
    let arrived = ranks.all_to_all(space, &*View::from_slice(space, "items", [own.len()], &own)?, &destinations)?;
    let expected = (0..ranks.size()).flat_map(items).filter(|item| destination(item) as usize == ranks.rank());
    assert!(arrived.to_vec()?.into_iter().eq(expected));
    Ok(())
}

/// The last rank is the odd one, and every rank is told.
fn disagreements(ranks: &Ranks, space: &Space) -> Result<()> {
    let odd = usize::from(ranks.rank() == ranks.size() - 1);
    let mut view = View::from_slice(space, "own", [1], &[99 * odd as u32])?;
    expect_error(ranks.all_to_all(space, &view, &view), InvalidArgument, "there is no rank 99");
    expect_error(
        ranks.all_to_all(space, &view, &view.subview([odd..])?),
        InvalidArgument,
        "1 items, but 0 destinations",
    );
    expect_error(ranks.broadcast(&mut view, 99), InvalidArgument, "there is no rank 99");
    if ranks.size() > 1 {
        expect_error(ranks.broadcast(&mut view, odd), InvalidArgument, "from rank 1");
        expect_error(ranks.gather(&view, odd), InvalidArgument, "for rank 1");
    }
    assert_eq!(view.to_vec()?, [99 * odd as u32]);
    Ok(())
}
