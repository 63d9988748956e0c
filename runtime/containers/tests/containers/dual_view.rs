use crate::fails;
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use einkorn_containers::DualView;
use fastrand::Rng;

fn add_to_row(space: &Space, dual: &mut DualView<u32, 2>, row: usize) -> Result<()> {
    let table = dual.device_mut()?;
    space.parallel_for("add", 0..3, kernel!(|column| table[[row, column]] += 1))
}

/// Reads and writes on both sides, in a random order.
pub fn is_never_stale(space: &Space) -> Result<()> {
    let (mut random, mut expected) = (Rng::with_seed(8), [1, 2, 3, 4, 5, 6]);
    let mut dual = DualView::from_slice(space, "table", [2, 3], &expected)?;
    for _ in 0..100 {
        let (row, column) = (random.usize(..2), random.usize(..3));
        match random.u8(..4) {
            0 => assert_eq!(dual.host()?[[row, column]], expected[3 * row + column]),
            1 => assert_eq!(dual.device()?.to_vec()?, expected),
            2 => {
                dual.host_mut()?[[row, column]] ^= 0x55;
                expected[3 * row + column] ^= 0x55;
            }
            _ => {
                add_to_row(space, &mut dual, row)?;
                expected[3 * row..][..3].iter_mut().for_each(|item| *item += 1);
            }
        }
        assert_eq!(dual.extents(), [2, 3]);
    }

    // A copy that fails must not make the host's side current.
    add_to_row(space, &mut dual, 0)?;
    let outcome = add_to_row(space, &mut dual, 2).and_then(|()| dual.host().map(drop));
    fails(outcome, ErrorKind::Fault, &["`table`"]);
    assert_eq!(dual.host()?.to_vec()?, dual.device()?.to_vec()?);
    Ok(())
}
