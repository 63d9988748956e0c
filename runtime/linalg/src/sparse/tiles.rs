//! The product on a device. A team multiplies a run of entries into scratch, whatever rows they are in, so that
//! neighbouring threads load neighbouring entries. One thread then adds up each segment.
//!
//! Every index from memory is clamped, though it is in range. The launch can then prove each access, so loads overlap.

use super::pattern::Pattern;
use super::segments::deliver;
use crate::Scalar;
use einkorn::Result;
use einkorn::prelude::*;

const THREADS: usize = 128;
const ENTRIES: u32 = 1024;

/// A tile's loads start at a multiple of this, and so at a cache line.
const ALIGNMENT: u32 = 16;

/// This many segments weigh as much as an entry, so that a run of empty rows is shared out too.
const SEGMENTS_PER_ENTRY: usize = 8;

/// The first segment and the first entry of each tile, and last the numbers of both.
pub(super) struct Tiles(View<[u32; 2], 1>);

impl Tiles {
    pub fn fit<T: Scalar>(space: &Space) -> bool {
        Scratch::<T, 1>::shmem_size([ENTRIES as usize]) <= space.limits().scratch_bytes
    }

    /// A tile has the segments that start within one step of weight, which leaves room for the last to end.
    pub fn new(space: &Space, starts: &ViewRef<u32, 1>, entries: usize, longest: u32) -> Result<Self> {
        let (segments, step) = (starts.len() - 1, (ENTRIES - ALIGNMENT - longest) as usize);
        let count = (entries + segments / SEGMENTS_PER_ENTRY) / step + 1;
        let mut firsts = View::<[u32; 2], 1>::zeros(space, "csr tiles", [count + 1])?;
        let mark = kernel!(|segment| {
            let tile = |segment: usize| (starts[segment] as usize + segment / SEGMENTS_PER_ENTRY) / step;
            if tile(segment) != tile(segment - 1) {
                firsts[tile(segment)] = [segment as u32, starts[segment]];
            }
            if segment == segments {
                firsts[count] = [segment as u32, starts[segment]];
            }
        });
        space.parallel_for("csr: tiles", 1..segments + 1, mark)?;
        Ok(Self(firsts))
    }

    /// There must be an entry.
    pub fn multiply<T: Scalar>(
        &self,
        space: &Space,
        (pattern, values): (&Pattern, &ViewRef<T, 1>),
        (starts, targets): (&ViewRef<u32, 1>, &ViewRef<u32, 1>),
        x: &ViewRef<T, 1>,
        y: &mut ViewRef<T, 1>,
        next: &mut ViewRef<T, 1>,
    ) -> Result<()> {
        let (firsts, columns) = (&self.0, pattern.columns());
        let [last_entry, last_column, segments] = [values.len(), x.len(), starts.len()].map(|len| len as u32 - 1);
        let mut products = Scratch::<T, 1>::new([ENTRIES as usize]).labelled("products");
        let multiply = kernel!(|team: Team| {
            let ([first_segment, first_entry], [end_segment, end_entry]) =
                (firsts[team.index()], firsts[team.index() + 1]);
            let (origin, last) = (first_entry & const { !(ALIGNMENT - 1) }, (end_entry.max(1) - 1).min(last_entry));
            // A bare name would be captured, and a device unrolls only a loop of constant length.
            team.for_each(0..const { ENTRIES }, |place: u32| {
                let entry = (origin + place).min(last) as usize;
                products[place as usize] = values[entry] * x[columns[entry].min(last_column) as usize];
            });
            team.for_each(first_segment..end_segment.min(segments), |segment: u32| {
                let segment = segment as usize;
                let mut sum = T::ZERO;
                for place in starts[segment] - origin..(starts[segment + 1] - origin).min(ENTRIES) {
                    sum += products[place as usize];
                }
                deliver(sum, segment, targets, y, next);
            });
        });
        space.parallel_for("spmv: tiles", Teams::new(firsts.len() - 1).size(THREADS), multiply)
    }
}
