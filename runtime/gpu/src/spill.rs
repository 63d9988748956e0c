//! Chooses the local arrays that lie in a buffer, as a work-item's private memory cannot hold them all.

use crate::Target;
use einkorn_ir::{ArrayId, Expr, Kernel, Stmt};
use std::collections::{HashMap, HashSet};

/// The most memory for the arrays of all the work-items in a launch.
const BUFFER_BYTES: u64 = 256 << 20;

/// Few work-items fit that. In small groups they reach more of the compute units.
const GROUP_SIZE: u32 = 64;
const GROUPS_PER_UNIT: u64 = 8;

#[derive(Default)]
pub struct Spill {
    /// The first of each such array's 32-bit words, among those of a work-item.
    pub offsets: HashMap<ArrayId, u32>,
    pub words: u32,
    /// The bytes of the other arrays, where no item has under 4.
    pub private_bytes: u64,
}

impl Spill {
    /// If the arrays do not all fit, the smallest stay, in half of the room. The rest is for stacks of subtotals.
    pub fn of(kernel: &Kernel, target: &Target) -> Self {
        let used = kernel.statements().into_iter().filter_map(|stmt| match *stmt {
            Stmt::SetItem { array, .. } | Stmt::Let(_, Expr::Item(array, _)) => Some(array),
            _ => None,
        });
        let words =
            |array: ArrayId| kernel.arrays[array.index()].len * kernel.arrays[array.index()].item.size().div_ceil(4);
        let mut arrays = Vec::from_iter(used.collect::<HashSet<_>>());
        arrays.sort_by_key(|&array| (words(array), array.0));
        let fits = arrays.iter().map(|&array| 4 * words(array)).sum::<u32>() <= target.max_array_bytes;
        let mut spill = Self::default();
        for array in arrays {
            let bytes = spill.private_bytes + u64::from(4 * words(array));
            if fits || bytes <= (target.max_array_bytes / 2).into() {
                spill.private_bytes = bytes;
            } else {
                spill.offsets.insert(array, spill.words);
                spill.words += words(array);
            }
        }
        spill
    }

    pub fn group_bytes(&self, group_size: u32) -> u64 {
        4 * u64::from(self.words) * u64::from(group_size)
    }

    pub fn max_group_size(&self) -> u32 {
        if self.words == 0 { u32::MAX } else { GROUP_SIZE }
    }

    /// The groups that the buffer has room for.
    pub fn max_groups(&self, target: &Target, group_size: u32) -> u64 {
        let room = BUFFER_BYTES.min(target.max_allocation_bytes / 2).checked_div(self.group_bytes(group_size));
        room.map_or(u64::MAX, |room| room.min(GROUPS_PER_UNIT * u64::from(target.compute_units)))
    }
}
