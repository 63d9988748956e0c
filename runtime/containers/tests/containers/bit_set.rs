use crate::{fails, long, shapes, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use einkorn_containers::BitSet;
use fastrand::Rng;
use std::collections::BTreeSet;

/// Gives the number of calls that changed the set.
fn change(space: &Space, set: &mut BitSet, inserts: bool, indices: &[usize]) -> Result<usize> {
    let (bits, indices) = (set.as_atomic(), vector(space, "indices", indices)?);
    let change = kernel!(|i| {
        let has_changed = if inserts { bits.insert(indices[i]) } else { bits.remove(indices[i]) };
        assert!(bits.contains(indices[i]) == inserts);
        has_changed as usize
    });
    space.parallel_reduce("change", 0..indices.len(), Sum, change)
}

pub fn agrees_with_std(space: &Space) -> Result<()> {
    let mut random = Rng::with_seed(7);
    for len in shapes(space, [0, 1], [64, long(space, 1001)]) {
        let (mut set, mut expected) = (BitSet::new(space, "set", len)?, BTreeSet::new());
        for inserts in [true, false, true] {
            let indices = Vec::from_iter((0..len).map(|_| random.usize(..len)));
            let changes = indices.iter().filter(|&&i| if inserts { expected.insert(i) } else { expected.remove(&i) });
            assert_eq!(change(space, &mut set, inserts, &indices)?, changes.count());
        }
        assert!(set.indices()?.to_vec()? == Vec::from_iter(expected.iter().copied()), "{len} bits");
        let last = space.parallel_reduce("last", 0..len, Max, kernel!(|i| if set.contains(i) { i } else { 0 }))?;
        assert_eq!(last, expected.last().copied().unwrap_or(0));
        set.fill()?;
        assert_eq!((set.count()?, set.capacity()), (len, len));
        set.clear()?;
        assert_eq!(set.count()?, 0);
    }
    fails(change(space, &mut BitSet::new(space, "set", 5)?, true, &[5]), ErrorKind::Fault, &["index 5", "length 5"]);
    Ok(())
}
