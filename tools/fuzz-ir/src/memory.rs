//! Views of any size, which hold only the words that a run has touched.

use crate::random::Random;
use einkorn_ir::interpreter::{Memory, Place};
use einkorn_ir::{Kernel, Scalar, Stmt};
use std::collections::BTreeMap;

/// A view, an element, and which 8 bytes of it.
type Key = (usize, u64, u32);

#[derive(Clone)]
pub struct SparseMemory {
    /// The views from which the kernel loads a `bool`, whose bytes must be 0 or 1.
    bools: Vec<usize>,
    words: BTreeMap<Key, Word>,
}

#[derive(Clone)]
struct Word {
    bits: u64,
    is_stored: bool,
}

/// Most numbers are small whatever their type, so that they serve as indices that meet.
fn initial(bools: &[usize], (view, element, part): Key) -> u64 {
    let mut random = Random::of(&[view as u64, element, part.into()]);
    let masks: &[u64] =
        if bools.contains(&view) { &[0x0101_0101_0101_0101] } else { &[3, 7, 7, 7, 0x7_0000_0007, u64::MAX] };
    random.word() & random.pick(masks)
}

impl SparseMemory {
    pub fn new(kernel: &Kernel) -> Self {
        let views = kernel.element_views();
        let bools = kernel.statements().into_iter().filter_map(|stmt| match stmt {
            Stmt::Load { into, at } if kernel.ty(*into) == Scalar::Bool => Some(views[&at.element].index()),
            _ => None,
        });
        Self { bools: bools.collect(), words: BTreeMap::new() }
    }

    /// The word that holds a scalar, and the scalar's position and mask in it.
    fn word(&mut self, at: Place) -> (&mut Word, u32, u64) {
        let key = (at.view, at.element, at.offset / 8);
        let word = self.words.entry(key).or_insert_with(|| Word { bits: initial(&self.bools, key), is_stored: false });
        (word, at.offset % 8 * 8, u64::MAX >> (64 - 8 * at.size))
    }

    /// The elements of a view that have been touched, and whether each was stored to.
    pub fn touched(&self, view: usize) -> impl Iterator<Item = (u64, bool)> {
        self.words.range((view, 0, 0)..(view + 1, 0, 0)).map(|(&(_, element, _), word)| (element, word.is_stored))
    }

    /// The words that differ from what they started as.
    pub fn changes(&self) -> impl Iterator<Item = (Key, u64)> {
        self.words.iter().map(|(&key, word)| (key, word.bits)).filter(|&(key, bits)| bits != initial(&self.bools, key))
    }
}

impl Memory for SparseMemory {
    fn load(&mut self, at: Place) -> u64 {
        let (word, shift, mask) = self.word(at);
        word.bits >> shift & mask
    }

    fn store(&mut self, at: Place, bits: u64) {
        let (word, shift, mask) = self.word(at);
        *word = Word { bits: word.bits & !(mask << shift) | (bits & mask) << shift, is_stored: true };
    }
}
