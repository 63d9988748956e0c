//! Assembly from triplets, by stable sorts. With no atomic sum, every backend adds duplicates in the order given.

use super::pattern::{Pattern, check_size, last_at_most};
use crate::Scalar;
use crate::error::{check_extents, invalid};
use einkorn::prelude::*;
use einkorn::{Result, sort_by_key};

/// Which triplets make up each entry of a matrix.
pub(super) struct Groups {
    /// The triplets' numbers, by row, then by column, then as given.
    order: View<u32, 1>,
    /// Where each entry's triplets start in `order`. It is longer than it need be.
    firsts: View<u32, 1>,
    entries: usize,
}

impl Groups {
    pub fn sum<T: Scalar>(&self, space: &Space, values: &ViewRef<T, 1>) -> Result<View<T, 1>> {
        let mut sums = View::<T, 1>::zeros(space, "csr values", [self.entries])?;
        let add = kernel!(|entry| {
            let mut sum = T::ZERO;
            for place in self.firsts[entry]..self.firsts[entry + 1] {
                sum += values[self.order[place]];
            }
            sums[entry] = sum;
        });
        space.parallel_for("csr: add duplicates", 0..self.entries, add)?;
        Ok(sums)
    }
}

/// Tells whether the triplets are already in order.
fn check_indices(
    space: &Space,
    extents: [usize; 2],
    rows: &ViewRef<u32, 1>,
    columns: &ViewRef<u32, 1>,
) -> Result<bool> {
    check_extents("the columns of triplets", columns, rows.extents())?;
    check_size(extents, rows.len())?;
    let [height, width] = extents.map(|extent| extent as u32);
    let survey = kernel!(|k| {
        let (row, column, before) = (rows[k], columns[k], k.max(1) - 1);
        let follows = (rows[before], columns[before]) <= (row, column);
        (if row < height && column < width { u32::MAX } else { k as u32 }, follows)
    });
    match space.parallel_reduce("csr: check triplets", 0..rows.len(), (Min, All), survey)? {
        (u32::MAX, is_ordered) => Ok(is_ordered),
        (k, _) => Err(invalid(format_args!(
            "triplet {k} is in row {} and column {}, outside a matrix of {height} rows and {width} columns",
            rows.read(k as usize)?,
            columns.read(k as usize)?
        ))),
    }
}

pub(super) fn group(
    space: &Space,
    [height, width]: [usize; 2],
    rows: &ViewRef<u32, 1>,
    columns: &ViewRef<u32, 1>,
) -> Result<(Pattern, Groups)> {
    let is_ordered = check_indices(space, [height, width], rows, columns)?;
    let count = rows.len();
    let zeros = |label, len| View::<u32, 1>::zeros(space, label, [len]);
    let (mut keys, mut order) = (zeros("csr keys", count)?, zeros("csr order", count)?);
    for (pass, indices) in [columns, rows].into_iter().skip(usize::from(is_ordered)).enumerate() {
        let is_first = pass == 0;
        let fetch = kernel!(|place| {
            let triplet = if is_first { place as u32 } else { order[place] };
            order[place] = triplet;
            keys[place] = indices[triplet];
        });
        space.parallel_for("csr: keys", 0..count, fetch)?;
        if !is_ordered {
            sort_by_key(space, &mut keys, &mut order)?;
        }
    }

    let mut firsts = zeros("csr groups", count + 1)?;
    let mark = kernel!(
        |place| {
            let is_inner = place > 0 && place < count;
            !(is_inner && keys[place] == keys[place - 1] && columns[order[place]] == columns[order[place - 1]]) as u32
        },
        |place, before, is_first| if is_first == 1 {
            firsts[before] = place as u32
        }
    );
    let entries = space.parallel_scan("csr: groups", 0..count + 1, Sum, mark)? as usize - 1;

    let (mut entry_rows, mut entry_columns) = (zeros("csr rows", entries)?, zeros("csr columns", entries)?);
    let locate = kernel!(|entry| {
        entry_rows[entry] = keys[firsts[entry]];
        entry_columns[entry] = columns[order[firsts[entry]]];
    });
    space.parallel_for("csr: columns", 0..entries, locate)?;

    let mut starts = zeros("csr starts", height + 1)?;
    let count_earlier = kernel!(|row| if entries > 0 && (entry_rows[0] as usize) < row {
        starts[row] = last_at_most(&entry_rows, 0, entries, row as u32 - 1) as u32 + 1
    });
    space.parallel_for("csr: starts", 0..height + 1, count_earlier)?;
    Ok((Pattern { starts, columns: entry_columns, width }, Groups { order, firsts, entries }))
}

/// The row of each entry.
pub(super) fn rows_of(space: &Space, pattern: &Pattern) -> Result<View<u32, 1>> {
    let (starts, count) = (pattern.starts(), pattern.columns.len());
    let mut rows = View::<u32, 1>::zeros(space, "csr rows", [count])?;
    let search = kernel!(|entry| rows[entry] = last_at_most(starts, 0, starts.len(), entry as u32) as u32);
    space.parallel_for("csr: rows", 0..count, search)?;
    Ok(rows)
}
