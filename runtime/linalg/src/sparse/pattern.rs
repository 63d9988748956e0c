//! Where a sparse matrix has entries.

use crate::error::{check_extents, invalid};
use einkorn::prelude::*;
use einkorn::{Error, ErrorKind, Result};
use std::ops::Range;

/// The most rows, columns or entries. Indices have 32 bits, and a product needs some numbers beyond the last.
pub(crate) const MOST_INDICES: usize = 4_000_000_000;

/// The places of a [`Csr`](crate::Csr) matrix's entries. Each row's columns ascend. Kernels can capture it.
#[derive(Capture, Debug)]
pub struct Pattern {
    pub(super) starts: View<u32, 1>,
    pub(super) columns: View<u32, 1>,
    pub(super) width: usize,
}

#[kernel_fn]
impl Pattern {
    /// The numbers of a row's entries, which index the columns and the matrix's values.
    pub fn entries(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }

    /// The column of an entry.
    pub fn column(&self, entry: usize) -> usize {
        self.columns[entry] as usize
    }

    /// The number of the entry in a row and a column, if there is one. It is found by bisection.
    pub fn find(&self, row: usize, column: usize) -> Option<usize> {
        let entries = self.entries(row);
        let entry = last_at_most(&self.columns, entries.start, entries.end, column as u32);
        (entry < entries.end && self.column(entry) == column).then_some(entry)
    }
}

/// The last position in `first..end` whose number is at most `bound`, or else `first`.
#[kernel_fn]
pub(super) fn last_at_most(ascending: &ViewRef<u32, 1>, first: usize, end: usize, bound: u32) -> usize {
    let (mut position, mut left) = (first, end - first);
    while left > 1 {
        let half = left / 2;
        position += if ascending[position + half] <= bound { half } else { 0 };
        left -= half;
    }
    position
}

pub(super) fn check_size([rows, columns]: [usize; 2], entries: usize) -> Result<()> {
    if rows.max(columns).max(entries) <= MOST_INDICES {
        return Ok(());
    }
    let size = format!("{rows} rows, {columns} columns and {entries} entries");
    Err(Error::new(ErrorKind::Unsupported, format_args!("a sparse matrix has {size}; the limit is {MOST_INDICES}")))
}

impl Pattern {
    /// The number of each row's first entry, and last the number of entries.
    pub fn starts(&self) -> &ViewRef<u32, 1> {
        &self.starts
    }

    /// The column of each entry.
    pub fn columns(&self) -> &ViewRef<u32, 1> {
        &self.columns
    }

    pub(super) fn height(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn checked(
        space: &Space,
        [height, width]: [usize; 2],
        starts: View<u32, 1>,
        columns: View<u32, 1>,
    ) -> Result<Self> {
        let count = columns.len();
        check_size([height, width], count)?;
        check_extents("the starts of a sparse matrix's rows", &starts, [height + 1])?;
        let is_wrong = kernel!(|row| {
            let start = starts[row] as usize;
            let is_in_order = if row == 0 { start == 0 } else { start >= starts[row - 1] as usize };
            if is_in_order && start <= count && (row < height || start == count) { u32::MAX } else { row as u32 }
        });
        let row = space.parallel_reduce("csr: check starts", 0..height + 1, Min, is_wrong)?;
        if row != u32::MAX {
            return Err(invalid(format_args!(
                "the starts of a sparse matrix's rows must rise from 0 to its {count} entries, and start {row} is {}",
                starts.read(row as usize)?
            )));
        }
        let pattern = Self { starts, columns, width };
        pattern.check_columns(space).map(|()| pattern)
    }

    fn check_columns(&self, space: &Space) -> Result<()> {
        let Self { starts, columns, width } = self;
        let width = *width;
        let is_wrong = kernel!(|entry| {
            let follows = entry == 0
                || columns[entry - 1] < columns[entry]
                || starts[last_at_most(starts, 0, starts.len(), entry as u32)] as usize == entry;
            if follows && (columns[entry] as usize) < width { u32::MAX } else { entry as u32 }
        });
        let entry = space.parallel_reduce("csr: check columns", 0..columns.len(), Min, is_wrong)?;
        if entry == u32::MAX {
            return Ok(());
        }
        let column = columns.read(entry as usize)?;
        let cause = match (column as usize) < width {
            true => "each row's columns must ascend; `Csr::from_triplets` takes any order".to_owned(),
            false => format!("there are {width} columns"),
        };
        Err(invalid(format_args!("entry {entry} of a sparse matrix is in column {column}, and {cause}")))
    }
}
