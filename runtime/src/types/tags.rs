//! The tags of users' enums.

use super::{Capture, Kind, Type, Value};
use einkorn_ir::Scalar;
use std::alloc::Layout;
use std::mem::transmute_copy;

/// What tells an enum's variants apart: the discriminants, or with fields and no integer `repr`, the positions.
#[doc(hidden)]
pub struct Tags {
    pub scalar: Scalar,
    /// The name and the tag of each.
    pub variants: &'static [(&'static str, u64)],
}

pub fn field_layout<S, F>(_: fn(&S) -> &F) -> Layout {
    Layout::new::<F>()
}

macro_rules! by_size {
    ($E:ty, $B:ident => $body:expr) => {
        by_size!($E, $B => $body; 1 u8, 2 u16, 4 u32, _ u64)
    };
    ($E:ty, $B:ident => $body:expr; $($size:tt $bits:ty),*) => {
        match size_of::<$E>() {
            $($size => {
                type $B = $bits;
                $body
            })*
        }
    };
}

#[doc(hidden)]
impl Tags {
    pub const fn scalar_for(size: usize, mut values: &[i128]) -> Scalar {
        let (mut least, mut greatest) = (0, 0);
        while let [first, rest @ ..] = values {
            (least, greatest) =
                (if *first < least { *first } else { least }, if *first > greatest { *first } else { greatest });
            values = rest;
        }
        let signed = match size {
            1 => Scalar::I8,
            2 => Scalar::I16,
            4 => Scalar::I32,
            // One variant needs no bytes, however large its discriminant.
            0 if least >= i32::MIN as i128 && greatest <= u32::MAX as i128 => Scalar::I32,
            _ => Scalar::I64,
        };
        if least < 0 { signed } else { signed.unsigned() }
    }

    /// `variants` has the fields of each.
    pub fn ty<E: Capture>(&self, variants: Vec<Type>) -> Type {
        let kind = Kind::Enum(self.variants);
        if E::WORDS.is_none() {
            return Type::Variants(kind, variants);
        }
        Type::record::<E>(
            kind,
            Vec::from_iter([Type::Scalar(self.scalar)].into_iter().chain(variants).map(|part| (0, part))),
        )
    }

    /// The offsets of each variant's fields, as Rust defines them for an integer `repr`. A variant is a C struct that starts
    /// with the tag. With `C` in the `repr` too, all start after the tag at one offset, as a union does.
    pub fn offsets<const N: usize>(&self, is_c: bool, variants: [&[Layout]; N]) -> [Vec<usize>; N] {
        let widest = variants.iter().copied().flatten().map(Layout::align).max().filter(|_| is_c);
        let start = (self.scalar.size() as usize).next_multiple_of(widest.unwrap_or(1));
        variants.map(|fields| {
            let mut end = start;
            Vec::from_iter(fields.iter().map(|field| {
                end = end.next_multiple_of(field.align()) + field.size();
                end - field.size()
            }))
        })
    }

    /// The variant with a tag, or the first if none has it.
    #[inline(always)]
    pub fn position(&self, tag: Option<u64>) -> usize {
        self.variants.iter().position(|&(_, own)| Some(own) == tag).unwrap_or(0)
    }

    /// Stops the build unless zeros are a variant, and no race can make a tag that is none.
    pub const fn check_discriminants(size: usize, mut discriminants: &[i128]) {
        let mut has_zero = false;
        while let [first, rest @ ..] = discriminants {
            // Some devices store 64 bits as two halves.
            assert!(size < 8 || *first >> 32 == 0, "a 64-bit enum in a view needs discriminants from 0 to `u32::MAX`");
            (has_zero, discriminants) = (has_zero || *first == 0, rest);
        }
        assert!(
            has_zero,
            "a view starts as zeros, so one variant must be 0; for an enum that no view holds, derive `Capture`"
        );
    }

    /// Stops the build unless each variant of an enum without fields is stored as its discriminant.
    pub const fn check_element<E: Copy>(mut variants: &[(E, i128)]) {
        assert!(
            matches!(size_of::<E>(), 1 | 2 | 4 | 8) && align_of::<E>() == size_of::<E>(),
            "an enum in a view needs `#[repr(u8)]` or a wider integer"
        );
        while let [(variant, discriminant), rest @ ..] = variants {
            // SAFETY: the sizes are equal. A constant that reads padding does not compile.
            let is_stored = by_size!(E, B => unsafe { transmute_copy::<E, B>(variant) } == *discriminant as B);
            assert!(is_stored, "an enum in a view needs `#[repr(u8)]` or a wider integer");
            variants = rest;
        }
    }

    /// # Safety
    ///
    /// As for [`Value::load_relaxed`], of an enum that has passed [`Self::check_element`].
    #[inline(always)]
    pub unsafe fn load<E>(from: *mut E) -> E {
        // SAFETY: the enum is one integer, which is only ever written whole.
        by_size!(E, B => unsafe { transmute_copy(&B::load_relaxed(from.cast())) })
    }

    /// # Safety
    ///
    /// As for [`Self::load`].
    #[inline(always)]
    pub unsafe fn store<E>(to: *mut E, value: E) {
        // SAFETY: as in `load`.
        by_size!(E, B => unsafe { B::store_relaxed(to.cast(), transmute_copy(&value)) })
    }
}
