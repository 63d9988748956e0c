//! A list that only grows, and is read without a lock.

use crate::Result;
use std::borrow::Borrow;
use std::sync::OnceLock;

pub(super) struct Chain<K, V>(OnceLock<Box<(K, V, Self)>>);

impl<K, V> Chain<K, V> {
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// An error is not kept, as its cause may pass. Threads that race may each make a value, and one is kept.
    #[inline]
    pub fn get<Q>(&self, key: &Q, make: impl Fn() -> Result<V>) -> Result<&V>
    where
        Q: ToOwned<Owned = K> + PartialEq + ?Sized,
        K: Borrow<Q>,
    {
        let mut link = self;
        loop {
            let (found, value, next) = &**match link.0.get() {
                Some(entry) => entry,
                None => make().map(|value| link.0.get_or_init(|| Box::new((key.to_owned(), value, Self::new()))))?,
            };
            if found.borrow() == key {
                return Ok(value);
            }
            link = next;
        }
    }
}
