//! The borrows of a hash map that kernels capture. Each either writes values or reads them, so none sees half of one.

use super::key::Key;
use super::slots::{claim, find};
use einkorn::Subview;
use einkorn::prelude::*;

/// What became of a key that a kernel has offered to a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Element)]
pub enum Insertion {
    /// This call has added the key. Of all the calls with a missing key, just one gets this.
    New,
    /// The map had the key, or another iteration has added it.
    Present,
    /// There was no room. The map has counted a failure.
    Full,
}

/// Adds entries to a map. It comes from [`HashMap::inserter`](super::HashMap::inserter).
#[derive(Capture, Clone, Copy, Debug)]
pub struct Inserter<'a, K: Key, V: Element> {
    pub(super) rows: AtomicView<'a, u32, 2>,
    pub(super) keys: AtomicView<'a, K, 1>,
    pub(super) values: AtomicView<'a, V, 1>,
    pub(super) failures: AtomicView<'a, u32, 1>,
}

/// Adds entries to a map and changes their values. It comes from [`HashMap::updater`](super::HashMap::updater).
#[derive(Capture, Clone, Copy, Debug)]
pub struct Updater<'a, K: Key, V: Number> {
    pub(super) map: Inserter<'a, K, V>,
}

/// Looks keys up in a map. It comes from [`HashMap::finder`](super::HashMap::finder).
#[derive(Capture, Clone, Copy, Debug)]
pub struct Finder<'a, K: Key, V: Element> {
    pub(super) rows: Subview<'a, u32, 2>,
    pub(super) values: Subview<'a, V, 1>,
    pub(super) key: std::marker::PhantomData<K>,
}

/// The count of failures stops near this, as it must never wrap to 0.
const MOST_FAILURES: u32 = 1 << 31;

#[kernel_fn]
impl<K: Key, V: Element> Inserter<'_, K, V> {
    /// Adds an entry unless the map has its key. If several iterations offer one key, any one's whole value is kept.
    pub fn insert(&self, key: K, value: V) -> Insertion {
        let (slot, insertion) = self.enter(key);
        if insertion == Insertion::New {
            self.values.store(slot, value);
        }
        insertion
    }

    /// The slot means nothing if the map is full.
    fn enter(&self, key: K) -> (usize, Insertion) {
        let Some((slot, is_new)) = claim(self.rows, key) else {
            if self.failures.load(0) < MOST_FAILURES {
                self.failures.fetch_add(0, 1);
            }
            return (0, Insertion::Full);
        };
        if is_new {
            self.keys.store(slot, key);
        }
        (slot, if is_new { Insertion::New } else { Insertion::Present })
    }
}

#[kernel_fn]
impl<K: Key, V: Number> Updater<'_, K, V> {
    /// Replaces a key's value by `change` of it, atomically. A missing key is first added, with the initial value.
    ///
    /// As in the update `y[k] = change(y[k])`, the function is repeated if another iteration has come between.
    pub fn update(&self, key: K, change: impl Fn(V) -> V) -> Insertion {
        let ((slot, insertion), values) = (self.map.enter(key), self.map.values);
        if insertion != Insertion::Full {
            values[slot] = change(values[slot]);
        }
        insertion
    }
}

#[kernel_fn]
impl<K: Key, V: Element> Finder<'_, K, V> {
    /// The value of a key.
    pub fn get(&self, key: K) -> Option<V> {
        let slot = find(&self.rows, key)?;
        Some(self.values[slot])
    }

    /// Whether the map has a key.
    pub fn contains_key(&self, key: K) -> bool {
        find(&self.rows, key).is_some()
    }
}
