//! A hash map with open addressing, which kernels fill without locks.

mod access;
mod key;
mod slots;

pub use access::{Finder, Inserter, Insertion, Updater};
pub use key::Key;

use einkorn::prelude::*;
use einkorn::{Error, ErrorKind, Result};
use slots::{MAX_PARTS, is_taken};
use std::marker::PhantomData;

/// A hash has 32 bits, and there are two slots for each key.
const MAX_CAPACITY: usize = 1 << 30;

/// A map in the memory of a space. Kernels reach it through an [`Inserter`], an [`Updater`] or a [`Finder`].
///
/// It never grows by itself. An insertion that finds no room is counted, and until [`take_failures`](Self::take_failures)
/// has returned that count, every method that reads the entries is an error of kind `OutOfMemory`.
#[derive(Debug)]
pub struct HashMap<K: Key, V: Element> {
    /// An ordinary handle, as the map's own launches insert too.
    space: Space,
    rows: View<u32, 2>,
    keys: View<K, 1>,
    values: View<V, 1>,
    failures: View<u32, 1>,
}

impl<K: Key, V: Element> HashMap<K, V> {
    /// An empty map with room for at least `capacity` keys, which is at most 2^30.
    pub fn new(space: &Space, label: &str, capacity: usize) -> Result<Self> {
        const { assert!(K::PARTS <= MAX_PARTS, "the key of a hash map has at most 31 parts") };
        if capacity > MAX_CAPACITY {
            let message = format!("map `{label}` cannot have room for {capacity} keys, as the limit is {MAX_CAPACITY}");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let slots = 2 * capacity.next_power_of_two();
        Ok(Self {
            space: space.ordinary(),
            rows: View::zeros(space, label, Layout::right([slots, K::PARTS + 1]))?,
            keys: View::zeros(space, label, [slots])?,
            values: View::zeros(space, label, [slots])?,
            failures: View::zeros(space, label, [1])?,
        })
    }

    /// The number of keys that are sure to fit. Up to twice as many may, more slowly.
    pub fn capacity(&self) -> usize {
        self.keys.len() / 2
    }

    /// Borrows the map for kernels that add entries.
    pub fn inserter(&mut self) -> Inserter<'_, K, V> {
        Inserter {
            rows: self.rows.as_atomic(),
            keys: self.keys.as_atomic(),
            values: self.values.as_atomic(),
            failures: self.failures.as_atomic(),
        }
    }

    /// Borrows the map for kernels that look keys up. It waits for the device, to learn of failures.
    pub fn finder(&self) -> Result<Finder<'_, K, V>> {
        self.check_complete()?;
        Ok(Finder { rows: self.rows.subview((.., ..))?, values: self.values.subview((..,))?, key: PhantomData })
    }

    /// The number of insertions and updates that have found no room since the last call. It stops counting near 2^31.
    pub fn take_failures(&mut self) -> Result<usize> {
        let failures = self.failures()?;
        self.failures.fill(0).map(|()| failures)
    }

    /// The number of entries, which a kernel counts.
    pub fn len(&self) -> Result<usize> {
        self.check_complete()?;
        count(&self.space, &self.rows)
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.len()? == 0)
    }

    /// Copies the keys and their values to new views. Their order can differ from run to run.
    pub fn entries(&self) -> Result<(View<K, 1>, View<V, 1>)> {
        let (len, label) = (self.len()?, self.rows.label());
        let mut keys = View::<K, 1>::zeros(&self.space, label, [len])?;
        let mut values = View::<V, 1>::zeros(&self.space, label, [len])?;
        let pack = kernel!(|slot| is_taken(&self.rows, slot) as usize, |slot, before, own| if own == 1 {
            keys[before] = self.keys[slot];
            values[before] = self.values[slot];
        });
        self.space.parallel_scan("map: entries", 0..self.keys.len(), Sum, pack)?;
        Ok((keys, values))
    }

    /// Removes every entry, and forgets the failures.
    pub fn clear(&mut self) -> Result<()> {
        self.rows.fill(0)?;
        self.failures.fill(0)
    }

    /// Makes room for at least `capacity` keys in all. It keeps the entries and the failures, also after an error.
    pub fn grow(&mut self, capacity: usize) -> Result<()> {
        if capacity <= self.capacity() { Ok(()) } else { self.rebuild(capacity, kernel!(|_key: K, _value: V| true)) }
    }

    /// Removes the entries that fail a test, which runs once for each. After an error the map is as it was.
    pub fn retain(&mut self, test: impl KernelFn<fn(K, V) -> bool>) -> Result<()> {
        self.rebuild(self.capacity().max(count(&self.space, &self.rows)?), test)
    }

    fn rebuild(&mut self, capacity: usize, test: impl KernelFn<fn(K, V) -> bool>) -> Result<()> {
        let mut rebuilt = Self::new(&self.space, self.rows.label(), capacity)?;
        let inserter = rebuilt.inserter();
        let copy = kernel!(|slot| if is_taken(&self.rows, slot) && test.call(self.keys[slot], self.values[slot]) {
            inserter.insert(self.keys[slot], self.values[slot]);
        });
        self.space.parallel_for("map: rebuild", 0..self.keys.len(), copy)?;
        rebuilt.check_complete()?;
        std::mem::swap(&mut rebuilt.failures, &mut self.failures);
        *self = rebuilt;
        Ok(())
    }

    fn failures(&self) -> Result<usize> {
        Ok(self.failures.to_vec()?[0] as usize)
    }

    fn check_complete(&self) -> Result<()> {
        let (failures, label, capacity) = (self.failures()?, self.rows.label(), self.capacity());
        if failures == 0 {
            return Ok(());
        }
        let message = format!(
            "map `{label}` with a capacity of {capacity} is full, and {failures} insertions have failed; \
             call `take_failures`, then `grow` it and insert them again"
        );
        Err(Error::new(ErrorKind::OutOfMemory, message))
    }
}

/// Only one number can change atomically, so a larger value could be seen half changed.
impl<K: Key, V: Number> HashMap<K, V> {
    /// Borrows the map for kernels that combine the values of equal keys. A new key starts with the value `initial`.
    pub fn updater(&mut self, initial: V) -> Result<Updater<'_, K, V>> {
        // No iteration can wait for the one that adds a key, so its value must be there beforehand.
        let prepare = kernel!(|slot| if !is_taken(&self.rows, slot) {
            self.values[slot] = initial
        });
        self.space.parallel_for("map: prepare", 0..self.keys.len(), prepare)?;
        Ok(Updater { map: self.inserter() })
    }
}

fn count(space: &Space, rows: &ViewRef<u32, 2>) -> Result<usize> {
    space.parallel_reduce("map: count", 0..rows.extent(0), Sum, kernel!(|slot| is_taken(rows, slot) as usize))
}
