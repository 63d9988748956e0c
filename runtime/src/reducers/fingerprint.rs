//! A number that tells reducers apart, and is the same in every process that has the same one.

use crate::Capture;
use crate::types::gathered_words;
use einkorn_front::{Comparer, Description, Fact, Kind, Type};
use std::hash::{Hash, Hasher};

/// Covers each join's code, with its helpers and constants, and each identity.
pub fn fingerprint<R: Capture>(reducer: &R) -> u64 {
    let mut hash = Fnv(0xcbf2_9ce4_8422_2325);
    hash.ty(&R::ty());
    gathered_words(reducer).hash(&mut hash);
    hash.finish()
}

/// FNV-1a. The standard library's hasher may change between releases of Rust.
struct Fnv(u64);

impl Hasher for Fnv {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl Fnv {
    fn helper(&mut self, Description { unit, facts }: Description) {
        unit.functions.hash(self);
        for fact in facts.iter() {
            match fact {
                Fact::Type(ty) => self.ty(ty),
                Fact::Constant(ty, words, shape) => {
                    self.ty(ty);
                    (words, shape).hash(self);
                }
                Fact::Helper(describe) => self.helper(describe()),
                Fact::Intrinsic(intrinsic) => format!("{intrinsic:?}").hash(self),
                Fact::Compared(comparison, comparer) => {
                    format!("{comparison:?}").hash(self);
                    self.comparer(comparer);
                }
                Fact::Format(_) | Fact::Refusal(_) | Fact::Nothing => {}
            }
        }
    }

    fn comparer(&mut self, comparer: &Comparer) {
        match comparer {
            Comparer::Scalars => 0_u8.hash(self),
            Comparer::Helper(describe) => self.helper(describe()),
            Comparer::Parts(parts) => parts.iter().for_each(|part| self.comparer(part)),
        }
    }

    fn ty(&mut self, ty: &Type) {
        match ty {
            Type::Scalar(scalar) => scalar.hash(self),
            Type::Record { kind, fields, .. } => {
                match kind {
                    Kind::Custom(describe) | Kind::Function(describe) => self.helper(describe()),
                    other => format!("{other:?}").hash(self),
                }
                fields.len().hash(self);
                fields.iter().for_each(|(_, field)| self.ty(field));
            }
            Type::Array { item, len } => {
                len.hash(self);
                self.ty(item);
            }
            Type::View { element: inner, .. } | Type::Reference { target: inner, .. } => self.ty(inner),
            Type::List(_) | Type::Variants(..) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::fingerprint;
    use crate::prelude::*;

    #[kernel_fn]
    fn mix<const BY: u32>(a: u32, b: u32) -> u32 {
        a * BY + b
    }

    #[test]
    fn only_the_same_reducer_has_the_same_fingerprint() {
        let sum = fingerprint(&reducer!(0_u32, |a, b| a + b));
        assert_eq!(sum, fingerprint(&reducer!(0_u32, |x, y| x + y)));
        let all = [
            sum,
            fingerprint(&reducer!(1_u32, |a, b| a + b)),
            fingerprint(&reducer!(0_i32, |a, b| a + b)),
            fingerprint(&reducer!(0_u32, |a, b| a ^ b)),
            fingerprint(&reducer!(0_u32, |a, b| a + b + 1)),
            fingerprint(&reducer!(0_u32, |a, b| a + b + 2)),
            fingerprint(&reducer!(0_u32, |a, b| mix::<1>(a, b))),
            fingerprint(&reducer!(0_u32, |a, b| mix::<2>(a, b))),
            fingerprint(&reducer!(0_u32, |a, b| mix::<2>(b, a))),
        ];
        assert_eq!(std::collections::HashSet::from(all).len(), all.len());
    }
}
