//! A number that tells reducers apart, and is the same in every process that has the same one.

use crate::Capture;
use crate::slots::{Description, Fact};
use crate::types::{Kind, Type, gathered_words};
use std::collections::HashMap;

/// Covers each join's code, with its helpers and constants, and each identity.
pub fn fingerprint<R: Capture>(reducer: &R) -> u64 {
    hash([Helpers::default().ty(&R::ty()), hash(gathered_words(reducer))])
}

/// FNV-1a. The standard library's hasher may change between releases of Rust.
fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    let bytes = words.into_iter().flat_map(u64::to_le_bytes);
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

fn hash_bytes(bytes: &[u8]) -> u64 {
    hash(bytes.iter().copied().map(u64::from))
}

/// The hashes so far, by the address of the function that describes each helper.
#[derive(Default)]
struct Helpers(HashMap<usize, u64>);

impl Helpers {
    fn helper(&mut self, describe: fn() -> Description) -> u64 {
        if let Some(&known) = self.0.get(&(describe as usize)) {
            return known;
        }
        let Description { syntax, facts } = describe();
        let whole = hash(facts.iter().map(|fact| self.fact(fact)).chain([hash_bytes(syntax)]));
        self.0.insert(describe as usize, whole);
        whole
    }

    fn fact(&mut self, fact: &Fact) -> u64 {
        match fact {
            Fact::Type(ty) | Fact::Builtin(ty) => self.ty(ty),
            Fact::Constant(ty, words) => hash([self.ty(ty), hash(words.iter().copied())]),
            Fact::Helper(describe) | Fact::Kernel(describe) => self.helper(*describe),
            Fact::Format(_) => 0,
        }
    }

    fn ty(&mut self, ty: &Type) -> u64 {
        match ty {
            Type::Scalar(scalar) => *scalar as u64,
            Type::Record { kind, fields, .. } => {
                let kind = match kind {
                    Kind::Custom(describe) => self.helper(*describe),
                    other => hash_bytes(format!("{other:?}").as_bytes()),
                };
                hash(fields.iter().map(|(_, field)| self.ty(field)).chain([kind]))
            }
            Type::Array { item, len } => hash([self.ty(item), *len as u64]),
            Type::View { element: inner, .. } | Type::Reference { target: inner, .. } => self.ty(inner),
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
