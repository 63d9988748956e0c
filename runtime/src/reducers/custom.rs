//! A user's own reducer.

use super::{Reducer, sealed};
use crate::slots::{Called, Callee, intrinsics};
use crate::types::{Arguments, Kind, Type};
use crate::{Capture, Value};
use einkorn_front::{Description, Fact, Intrinsic};
use std::marker::PhantomData;

/// What `reducer!` makes.
pub struct Custom<V, F, C, const COMMUTES: bool = false> {
    identity: V,
    join: F,
    callee: PhantomData<fn() -> C>,
}

#[doc(hidden)]
pub fn custom<V: Value, F: Fn(V, V) -> Called<C, V> + Copy + Sync, C: Callee>(identity: V, join: F) -> Custom<V, F, C> {
    Custom { identity, join, callee: PhantomData }
}

type Commutative<V, F, C> = Custom<V, F, C, true>;

impl<V, F, C> Custom<V, F, C> {
    /// Declares that the join gives the same result with its operands swapped, so that values may be joined in any order.
    #[must_use]
    #[inline(always)]
    pub fn commutative(self) -> Commutative<V, F, C> {
        Custom { identity: self.identity, join: self.join, callee: PhantomData }
    }

    intrinsics! {
        pub fn commutative_marked_kernel_fn(self) -> Commutative<V, F, C> = Intrinsic::Commutative => { self.commutative() }
    }
}

impl<V: Copy, F: Copy, C, const COMMUTES: bool> Clone for Custom<V, F, C, COMMUTES> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<V: Copy, F: Copy, C, const COMMUTES: bool> Copy for Custom<V, F, C, COMMUTES> {}

impl<V, F, C, const COMMUTES: bool> sealed::Sealed<V> for Custom<V, F, C, COMMUTES> {}

// SAFETY: the identity is its only data.
unsafe impl<V: Value, F: Sync, C: Callee, const COMMUTES: bool> Capture for Custom<V, F, C, COMMUTES> {
    const WORDS: Option<usize> = V::WORDS;
    type Storage = ();

    fn ty() -> Type {
        let describe: fn() -> Description = || match C::fact() {
            Fact::Helper(describe) => describe(),
            _ => unreachable!("`reducer!` describes its closure as a helper"),
        };
        let ordered = Type::record::<Self>(Kind::Custom(describe), [(0, V::ty())]);
        if COMMUTES { Type::record::<Self>(Kind::Commutative, [(0, ordered)]) } else { ordered }
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        self.identity.gather(into);
    }
}

impl<V: Value, L, F: Fn(V, V) -> Called<C, V> + Copy + Sync, C: Callee, const COMMUTES: bool> Reducer<V, L>
    for Custom<V, F, C, COMMUTES>
{
    type Output = V;
    const ROUNDS: bool = V::HAS_FLOAT;
    const COMMUTES: bool = COMMUTES;

    #[inline(always)]
    fn identity(&self) -> V {
        self.identity
    }

    #[inline(always)]
    fn lift(&self, value: V, _: L) -> V {
        value
    }

    /// A user's join may skip NaN, by a comparison that only its second operand can win.
    #[inline(always)]
    fn lead(&self, lifted: V) -> V {
        (self.join)(self.identity, lifted).into_result()
    }

    #[inline(always)]
    fn join(&self, earlier: V, later: V) -> V {
        (self.join)(earlier, later).into_result()
    }
}
