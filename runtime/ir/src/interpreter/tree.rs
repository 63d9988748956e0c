//! Joins values in the tree of `docs/reductions.md`.

use crate::MAX_RANK;

type Value = Vec<u64>;

/// The values in a strip, and the strips in a block.
const STRIP: usize = 16;

/// How the values of a range become the leaves of its tree.
#[derive(Clone, Copy, Debug)]
pub struct Leaves {
    /// For each coordinate of the index, how slowly it is visited. Equals go in row-major order.
    pub slowness: [usize; MAX_RANK],
    /// Whether they are strips of 16 values.
    pub are_strips: bool,
}

impl Leaves {
    /// Single values in row-major order.
    pub const ROW_MAJOR: Self = Self { slowness: [0; MAX_RANK], are_strips: false };

    /// Each value comes with its row-major position in the range.
    pub(super) fn arrange<E>(
        self,
        values: &mut Vec<(u64, Value)>,
        range: &[(i128, u64)],
        mut join: impl FnMut(&[u64], &[u64]) -> Result<Value, E>,
    ) -> Result<(), E> {
        let visit = |&(mut position, _): &(u64, Value)| {
            let mut index = Vec::from_iter(
                range
                    .iter()
                    .zip(self.slowness)
                    .rev()
                    .map(|(&(_, len), slowness)| (slowness, (position % len, position /= len).0)),
            );
            index.sort_by_key(|&(slowness, _)| slowness);
            Vec::from_iter(index.into_iter().rev())
        };
        if range.len() > 1 {
            values.sort_by_cached_key(visit);
        }
        if self.are_strips {
            let strips =
                values.chunks(STRIP * STRIP).flat_map(|block| (0..block.len().min(STRIP)).map(|first| &block[first..]));
            let mut total = |strip: &[(u64, Value)]| {
                strip
                    .iter()
                    .step_by(STRIP)
                    .skip(1)
                    .try_fold(strip[0].clone(), |(first, total), (_, value)| Ok((first, join(&total, value)?)))
            };
            *values = strips.map(&mut total).collect::<Result<_, E>>()?;
        }
        Ok(())
    }
}

pub(super) struct Tree {
    identity: Value,
    /// Without floats the grouping cannot show, so one subtotal does.
    has_floats: bool,
    /// One for each bit of `count`, from the earliest.
    subtotals: Vec<Value>,
    count: u64,
}

impl Tree {
    pub fn new(identity: Value, has_floats: bool) -> Self {
        Self { identity, has_floats, subtotals: Vec::new(), count: 0 }
    }

    pub fn push<E>(
        &mut self,
        value: &[u64],
        mut join: impl FnMut(&[u64], &[u64]) -> Result<Value, E>,
    ) -> Result<(), E> {
        let mut value = join(&self.identity, value)?;
        let kept = if self.has_floats { self.subtotals.len() - self.count.trailing_ones() as usize } else { 0 };
        for earlier in self.subtotals.drain(kept..).rev() {
            value = join(&earlier, &value)?;
        }
        self.subtotals.push(value);
        self.count += 1;
        Ok(())
    }

    pub fn total<E>(&self, mut join: impl FnMut(&[u64], &[u64]) -> Result<Value, E>) -> Result<Value, E> {
        let (last, others) = self.subtotals.split_last().unwrap_or((&self.identity, &[]));
        others.iter().rev().try_fold(last.clone(), |later, earlier| join(earlier, &later))
    }
}
