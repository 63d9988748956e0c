//! A set of small integers, with a bit for each.

use einkorn::Result;
use einkorn::prelude::*;

const BITS: usize = u32::BITS as usize;

/// A set of the integers below a fixed length. A kernel that captures it can call [`contains`](Self::contains).
///
/// To change it in a kernel, borrow it with [`as_atomic`](Self::as_atomic). An index past the length is a fault.
#[derive(Capture, Debug)]
pub struct BitSet {
    /// The bits past the length stay clear.
    words: View<u32, 1>,
    len: usize,
    #[capture(skip)]
    space: Space,
}

/// A [`BitSet`] that any iterations of a kernel can change at once.
#[derive(Capture, Clone, Copy, Debug)]
pub struct AtomicBitSet<'a> {
    words: AtomicView<'a, u32, 1>,
    len: usize,
}

/// The word of an index, and its bit there.
#[kernel_fn]
fn locate(index: usize, len: usize) -> (usize, u32) {
    assert!(index < len, "index {index} is past the end of a bit set of length {len}");
    (index / BITS, 1 << (index % BITS))
}

impl BitSet {
    /// An empty set for the indices `0..len`.
    pub fn new(space: &Space, label: &str, len: usize) -> Result<Self> {
        Ok(Self { words: View::zeros(space, label, [len.div_ceil(BITS)])?, len, space: space.clone() })
    }

    /// Borrows the set for a kernel that changes it.
    pub fn as_atomic(&mut self) -> AtomicBitSet<'_> {
        AtomicBitSet { words: self.words.as_atomic(), len: self.len }
    }

    /// The number of indices in the set. It waits for the device.
    pub fn count(&self) -> Result<usize> {
        let ones = kernel!(|word| self.words[word].count_ones() as usize);
        self.space.parallel_reduce("bit set: count", 0..self.words.len(), Sum, ones)
    }

    /// The indices in the set, from the least.
    pub fn indices(&self) -> Result<View<usize, 1>> {
        let mut indices = View::<usize, 1>::zeros(&self.space, self.words.label(), [self.count()?])?;
        let list = kernel!(|word| self.words[word].count_ones() as usize, |word, before, count| {
            let mut rest = self.words[word];
            for position in before..before + count {
                indices[position] = word * BITS + rest.trailing_zeros() as usize;
                rest &= rest - 1;
            }
        });
        self.space.parallel_scan("bit set: indices", 0..self.words.len(), Sum, list)?;
        Ok(indices)
    }

    /// Removes every index.
    pub fn clear(&mut self) -> Result<()> {
        self.words.fill(0)
    }

    /// Inserts every index.
    pub fn fill(&mut self) -> Result<()> {
        let (whole, rest) = (self.len / BITS, self.len % BITS);
        self.words.subview_mut((..whole,))?.fill(u32::MAX)?;
        self.words.subview_mut((whole..,))?.fill((1 << rest) - 1)
    }
}

#[kernel_fn]
impl BitSet {
    /// The number of indices that the set has room for.
    pub fn capacity(&self) -> usize {
        self.len
    }

    /// Whether the index is in the set. Outside a kernel this works in host memory, and panics in any other.
    pub fn contains(&self, index: usize) -> bool {
        let (word, bit) = locate(index, self.len);
        self.words[word] & bit != 0
    }
}

#[kernel_fn]
impl AtomicBitSet<'_> {
    /// Adds an index. Of all the iterations that add one that is missing, just one gets true.
    pub fn insert(&self, index: usize) -> bool {
        let (word, bit) = locate(index, self.len);
        self.words.fetch_or(word, bit) & bit == 0
    }

    /// Takes an index out. Of all the iterations that take out one that is there, just one gets true.
    pub fn remove(&self, index: usize) -> bool {
        let (word, bit) = locate(index, self.len);
        self.words.fetch_and(word, !bit) & bit != 0
    }

    /// Whether the index is in the set. It may miss what other iterations of this launch have done.
    pub fn contains(&self, index: usize) -> bool {
        let (word, bit) = locate(index, self.len);
        self.words.load(word) & bit != 0
    }
}
