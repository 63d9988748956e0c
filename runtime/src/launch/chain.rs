//! A list that only grows, and is read without a lock.

use crate::Result;
use std::sync::OnceLock;

pub(super) struct Chain<K, V>(OnceLock<Box<(Vec<K>, V, Self)>>);

impl<K: Clone + PartialEq, V> Chain<K, V> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub fn find(&self, key: &[K]) -> Option<&V> {
        let mut entries = std::iter::successors(self.0.get(), |entry| entry.2.0.get());
        entries.find(|entry| entry.0.iter().eq(key)).map(|entry| &entry.1)
    }

    /// An error is not kept, as its cause may pass. Threads that race may each make a value, and one is kept.
    #[inline]
    pub fn get(&self, key: &[K], make: impl Fn() -> Result<V>) -> Result<&V> {
        let mut link = self;
        loop {
            let (found, value, next) = &**match link.0.get() {
                Some(entry) => entry,
                None => make().map(|value| link.0.get_or_init(|| Box::new((key.to_vec(), value, Self::new()))))?,
            };
            // `==` calls `memcmp`, which on some processors is slow for the dangling pointer of an empty list.
            if found.iter().eq(key) {
                return Ok(value);
            }
            link = next;
        }
    }
}
