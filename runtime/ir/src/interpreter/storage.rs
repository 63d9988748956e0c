//! Local arrays and scratch, which know what has been written to them.

use super::{Halt, Launch, Place};
use crate::{ArrayId, Kernel};

/// The items of all local arrays. What a closure sets is gone when it returns, as another work-item may run the next.
pub(super) struct Arrays {
    items: Vec<Vec<Option<Item>>>,
    /// What the running closures have replaced.
    replaced: Vec<(ArrayId, usize, Option<Item>)>,
    /// For each running closure, the length of `replaced` at its start.
    marks: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Item {
    word: u64,
    /// The number of closures that were running when it was set.
    depth: usize,
}

impl Arrays {
    pub fn new(kernel: &Kernel) -> Self {
        let items = kernel.arrays.iter().map(|array| vec![None; array.len as usize]).collect();
        Self { items, replaced: Vec::new(), marks: Vec::new() }
    }

    pub fn enter_closure(&mut self) {
        self.marks.push(self.replaced.len());
    }

    pub fn leave_closure(&mut self) {
        for (array, index, item) in self.replaced.drain(self.marks.pop().unwrap_or(0)..) {
            self.items[array.index()][index] = item;
        }
    }

    fn item(&mut self, array: ArrayId, index: u64) -> Result<&mut Option<Item>, Halt> {
        let item = usize::try_from(index).ok().and_then(|index| self.items[array.index()].get_mut(index));
        item.ok_or(Halt::Undefined("the index of a local array is out of bounds"))
    }

    pub fn get(&mut self, array: ArrayId, index: u64) -> Result<u64, Halt> {
        let item = self.item(array, index)?.ok_or(Halt::Undefined("an item of a local array is read before it is set"));
        item.map(|item| item.word)
    }

    pub fn set(&mut self, array: ArrayId, index: u64, word: u64) -> Result<(), Halt> {
        let depth = self.marks.len();
        let old = self.item(array, index)?.replace(Item { word, depth });
        if old.is_none_or(|old| old.depth != depth) {
            self.replaced.push((array, index as usize, old));
        }
        Ok(())
    }
}

/// The scratch of the running team.
pub(super) struct Scratch {
    /// For each view, its element size and the bytes up to the last that has been written.
    views: Vec<(usize, Vec<Option<u8>>)>,
    fresh: u8,
}

impl Scratch {
    pub fn new(kernel: &Kernel, launch: &Launch, fresh: u8) -> Self {
        let count = launch.views.iter().rposition(|view| view.is_scratch).map_or(0, |last| last + 1);
        Self {
            views: kernel.views[..count].iter().map(|view| (view.element_size as usize, Vec::new())).collect(),
            fresh,
        }
    }

    pub fn start_team(&mut self) {
        self.views.iter_mut().for_each(|(_, bytes)| bytes.clear());
    }

    fn range(&self, at: Place) -> std::ops::Range<usize> {
        let start = at.element as usize * self.views[at.view].0 + at.offset as usize;
        start..start + at.size as usize
    }

    /// Also tells whether the team has written every byte.
    pub fn load(&self, at: Place) -> (u64, bool) {
        let bytes = self.range(at).map(|position| self.views[at.view].1.get(position).copied().flatten());
        bytes.rfold((0, true), |(word, written), byte| {
            (word << 8 | u64::from(byte.unwrap_or(self.fresh)), written && byte.is_some())
        })
    }

    pub fn store(&mut self, at: Place, word: u64) {
        let (range, bytes) = (self.range(at), &mut self.views[at.view].1);
        bytes.resize(bytes.len().max(range.end), None);
        bytes[range].copy_from_slice(&word.to_le_bytes().map(Some)[..at.size as usize]);
    }
}
