//! Raises the lints that std's methods would.

use crate::types::Primitive;

/// The result of a method with a numeric name, in a statement that drops it.
pub struct Dropped<T>(pub T);

impl<T: Primitive> Dropped<T> {
    #[must_use = "this method gives a new number, and leaves the old one as it is"]
    #[inline(always)]
    pub fn result(self) -> T {
        self.0
    }
}

pub trait AnyDropped {
    #[inline(always)]
    fn result(&self) {}
}

impl<T> AnyDropped for Dropped<T> {}
