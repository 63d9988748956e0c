//! std's `Ordering`, as the derive would describe it.

use super::sharing::exchange_scalar;
use super::{Arguments, Capture, Chosen, Comparer, Element, Exchange, Survey, Tags, Type, Value};
use einkorn_front::ORDERINGS;
use einkorn_ir::Scalar;
use std::cmp::Ordering;

const TAGS: Tags = Tags { scalar: Scalar::I8, variants: ORDERINGS };
const ALL: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

// SAFETY: its tag.
unsafe impl Capture for Ordering {
    const WORDS: Option<usize> = Some(1);
    type Storage = ();

    fn ty() -> Type {
        TAGS.ty::<Self>(vec![Type::record::<Self>(super::Kind::Struct(&[]), []); 3])
    }

    #[inline]
    fn gather(&self, into: &mut Arguments) {
        (*self as i8).gather(into);
    }

    fn each_variant(visit: &mut dyn FnMut(&'static str, Option<&Self>)) {
        ORDERINGS.iter().zip(&ALL).for_each(|((name, _), variant)| visit(name, Some(variant)));
    }
}

// SAFETY: it is documented to have `repr(i8)`.
unsafe impl Value for Ordering {
    const HAS_FLOAT: bool = false;

    #[inline]
    fn from_words(words: &mut impl Iterator<Item = u64>) -> Self {
        ALL[TAGS.position(words.next())]
    }

    fn comparer(_: &mut Survey) -> Comparer {
        Comparer::Scalars
    }

    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        self == other
    }

    #[inline(always)]
    fn order(&self, other: &Self) -> Option<Self> {
        self.partial_cmp(other)
    }

    #[inline(always)]
    fn each_part(&self, visit: &mut impl FnMut(*const u8, Exchange)) {
        visit(std::ptr::from_ref(self).cast(), exchange_scalar::<Self>);
    }

    #[inline(always)]
    unsafe fn load_relaxed(from: *mut Self) -> Self {
        // SAFETY: it is stored as its discriminant.
        unsafe { Tags::load(from) }
    }

    #[inline(always)]
    unsafe fn store_relaxed(to: *mut Self, value: Self) {
        // SAFETY: as above.
        unsafe { Tags::store(to, value) }
    }
}

impl Chosen for Ordering {}

// SAFETY: 0 is `Equal`.
unsafe impl Element for Ordering {}
