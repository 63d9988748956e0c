//! Raises the lints that std's methods would.

use crate::slots::{Callee, Slot};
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

/// A bound on the marker of a `#[must_use]` helper.
#[must_use = "this function is marked `#[must_use]`"]
pub trait MustUse {}

impl<C: Callee> MustUse for C {}

/// The marker of a call whose result is dropped, for code that never runs.
pub fn marker<C>(_: Slot<C>) -> C {
    super::never()
}
