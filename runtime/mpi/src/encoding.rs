//! Elements as bytes: their scalars in the order of declaration, with no padding.
//!
//! An enum is its tag and the fields of its variant, and then zeros up to the size of the largest.

use crate::invalid;
use einkorn::__kernel::{Kind, Type, fingerprint};
use einkorn::{Capture, Element, Result};
use einkorn_ir::Scalar;
use std::marker::PhantomData;
use std::sync::Arc;

const CUSTOM: &str = "reducer!";

/// Neighbouring scalars of an element, or an enum.
#[derive(Clone, PartialEq)]
struct Run {
    offset: usize,
    /// The number of bytes in its encoding.
    len: usize,
    content: Content,
}

#[derive(Clone, PartialEq)]
enum Content {
    Numbers,
    Bools,
    /// The bytes of each variant's tag, and its runs, of which the tag is the start.
    Variants(Arc<[(Vec<u8>, Vec<Run>)]>),
}

pub(crate) struct Encoding<T> {
    /// Each lies inside a `T`, and together they cover its scalars and nothing else.
    runs: Vec<Run>,
    /// The sum of their lengths.
    size: usize,
    element: PhantomData<T>,
}

fn total(runs: &[Run]) -> usize {
    runs.iter().map(|run| run.len).sum()
}

/// Whether the runs are all the bytes of a type of this size, in order.
fn is_plain(runs: &[Run], size: usize) -> bool {
    matches!(runs, [Run { len, content: Content::Numbers | Content::Bools, .. }] if *len == size)
}

fn runs(ty: &Type) -> Vec<Run> {
    let mut merged = Vec::<Run>::new();
    let mut append = |start: usize, runs: &[Run]| {
        for run in runs {
            match (merged.last_mut(), &run.content) {
                (Some(last), Content::Numbers | Content::Bools)
                    if last.offset + last.len == start + run.offset && last.content == run.content =>
                {
                    last.len += run.len
                }
                _ => merged.push(Run { offset: start + run.offset, ..run.clone() }),
            }
        }
    };
    match ty {
        Type::Scalar(scalar) => {
            let content = if *scalar == Scalar::Bool { Content::Bools } else { Content::Numbers };
            append(0, &[Run { offset: 0, len: ty.size(), content }])
        }
        Type::Record { kind: Kind::Enum(tags), fields, .. } => {
            let (tag, mut len) = (&fields[0].1, 0);
            let variants = tags.iter().zip(&fields[1..]).map(|((_, own), (_, fields))| {
                let runs = [runs(tag), runs(fields)].concat();
                len = len.max(total(&runs));
                (own.to_le_bytes()[..tag.size()].to_vec(), runs)
            });
            let content = Content::Variants(variants.collect());
            append(0, &[Run { offset: 0, len, content }])
        }
        Type::Record { fields, .. } => fields.iter().for_each(|(offset, field)| append(*offset, &runs(field))),
        Type::Array { item, len } => match &runs(item)[..] {
            runs if is_plain(runs, item.size()) => append(0, &[Run { len: ty.size(), ..runs[0].clone() }]),
            runs => (0..*len).for_each(|index| append(index * item.size(), runs)),
        },
        _ => unreachable!("an element is plain data"),
    }
    merged
}

/// # Safety
///
/// The runs are those of a valid value at `from`.
unsafe fn encode(runs: &[Run], from: *const u8, into: &mut Vec<u8>) {
    for run in runs {
        // SAFETY: these cover only tags and the scalars of present variants, whose bytes are all initialised.
        unsafe {
            let bytes = |len| std::slice::from_raw_parts(from.add(run.offset), len);
            let Content::Variants(variants) = &run.content else {
                into.extend_from_slice(bytes(run.len));
                continue;
            };
            let (_, runs) = variants.iter().find(|(tag, _)| tag == bytes(tag.len())).expect("an enum has a variant");
            encode(runs, from.add(run.offset), into);
            into.resize(into.len() + run.len - total(runs), 0);
        }
    }
}

/// Unless it fails, it leaves a valid value at `to`.
///
/// # Safety
///
/// `to` has room for the type that has these runs.
unsafe fn decode(runs: &[Run], mut bytes: &[u8], to: *mut u8) -> Result<()> {
    for run in runs {
        let (own, to) = (bytes.split_off(..run.len).expect("the length has been checked"), to.wrapping_add(run.offset));
        match &run.content {
            Content::Variants(variants) => {
                let Some((_, runs)) = variants.iter().find(|(tag, _)| own.starts_with(tag)) else {
                    let tag = &own[..variants[0].0.len()];
                    return Err(invalid(format_args!("the bytes {tag:?} are no variant of the enum")));
                };
                // SAFETY: the variant lies in the enum.
                unsafe { decode(runs, own, to) }?;
            }
            Content::Bools if let Some(byte) = own.iter().find(|&&byte| byte > 1) => {
                return Err(invalid(format_args!("the byte {byte} is not a `bool`")));
            }
            // SAFETY: the run lies in the type.
            _ => unsafe { to.copy_from_nonoverlapping(own.as_ptr(), run.len) },
        }
    }
    Ok(())
}

/// Names an element type or a reducer by its structure, which is the same in every build.
pub(crate) fn describe(ty: &Type) -> String {
    let list = |parts: Vec<String>| parts.join(", ");
    match ty {
        Type::Scalar(scalar) => format!("{scalar:?}").to_lowercase(),
        Type::Array { item, len } => format!("[{}; {len}]", describe(item)),
        Type::Record { kind, fields, .. } => {
            let mut fields = fields.iter().map(|(_, field)| describe(field));
            match kind {
                Kind::Struct(names) => {
                    format!("{{ {} }}", list(names.iter().zip(fields).map(|(a, b)| format!("{a}: {b}")).collect()))
                }
                Kind::Enum(variants) => format!("enum {variants:?} ({})", list(fields.collect())),
                Kind::Complex => format!("Complex<{}>", fields.next().unwrap_or_default()),
                Kind::Fold(operation) => format!("{operation:?}").to_lowercase(),
                Kind::Custom(_) => CUSTOM.to_owned(),
                Kind::SkipNan => format!("{}.skip_nan()", list(fields.collect())),
                Kind::Commutative => format!("{}.commutative()", list(fields.collect())),
                _ => format!("({})", list(fields.collect())),
            }
        }
        _ => unreachable!("elements and reducers are plain data"),
    }
}

/// Names a reducer. A `reducer!` has no name of its own, so a number stands for its code and its identity.
pub(crate) fn describe_reducer<R: Capture>(reducer: &R) -> String {
    let name = describe(&R::ty());
    if name.contains(CUSTOM) { format!("`{name}` number {:016x}", fingerprint(reducer)) } else { format!("`{name}`") }
}

impl<T: Element> Encoding<T> {
    pub fn new() -> Self {
        let runs = runs(&T::ty());
        Self { size: total(&runs), runs, element: PhantomData }
    }

    /// The one run of a slice of elements, if that is its own encoding.
    fn plain(&self, len: usize) -> Option<[Run; 1]> {
        is_plain(&self.runs, size_of::<T>()).then(|| [Run { len: len * self.size, ..self.runs[0].clone() }])
    }

    pub fn count_in(&self, bytes: &[u8]) -> usize {
        bytes.len() / self.size.max(1)
    }

    pub fn encode(&self, elements: &[T], into: &mut Vec<u8>) {
        into.reserve(elements.len() * self.size);
        // SAFETY: the runs are those of the slice, or of each element.
        unsafe {
            match self.plain(elements.len()) {
                Some(all) => encode(&all, elements.as_ptr().cast(), into),
                None => {
                    elements.iter().for_each(|element| encode(&self.runs, std::ptr::from_ref(element).cast(), into))
                }
            }
        }
    }

    /// Takes any bytes, and makes `len` valid elements or an error.
    pub fn decode(&self, bytes: &[u8], len: usize) -> Result<Vec<T>> {
        if len.checked_mul(self.size) != Some(bytes.len()) {
            return Err(invalid(format_args!("{} bytes are not {len} elements of {} bytes", bytes.len(), self.size)));
        }
        let mut elements = Vec::<T>::with_capacity(len);
        let first = elements.as_mut_ptr();
        // SAFETY: the vector has room, and each element is valid once it is decoded.
        unsafe {
            if let Some(all) = self.plain(len) {
                decode(&all, bytes, first.cast())?;
            } else {
                // Copies to a device read padding too, so it must not be uninitialised.
                first.write_bytes(0, len);
                (0..len)
                    .try_for_each(|index| decode(&self.runs, &bytes[index * self.size..], first.add(index).cast()))?;
            }
            elements.set_len(len);
        }
        Ok(elements)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use einkorn::Complex;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    type Padded = (u8, [(bool, u32); 2], u64, [bool; 2]);

    fn encoded<T: Element>(elements: &[T]) -> Vec<u8> {
        let mut bytes = Vec::new();
        Encoding::new().encode(elements, &mut bytes);
        bytes
    }

    #[test]
    fn scalars_go_in_order_without_padding() {
        assert_eq!(encoded(&[(1_u8, u32::from_ne_bytes([2, 3, 4, 5]), true)]), [1, 2, 3, 4, 5, 1]);
    }

    #[test]
    fn bad_bytes_are_refused() {
        let refusal = |bytes, len| Encoding::<(u8, bool)>::new().decode(bytes, len).unwrap_err().to_string();
        assert_eq!(refusal(&[7, 1, 7, 2], 2), "the byte 2 is not a `bool`");
        assert_eq!(refusal(&[7, 1, 7], 2), "3 bytes are not 2 elements of 2 bytes");
        assert!(Encoding::<[bool; 2]>::new().decode(&[0, 1, 1, 255], 2).is_err());
    }

    #[derive(Clone, Copy, Debug, PartialEq, Element)]
    enum Side {
        Left,
        Right = 2,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Element)]
    #[repr(u8)]
    enum Edge {
        Open,
        Small(u8) = 5,
        Large(u16, u8),
    }

    #[test]
    fn enums_carry_one_variant_and_have_valid_tags() {
        let all = [(Edge::Open, Side::Right), (Edge::Small(9), Side::Left), (Edge::Large(0x0101, 3), Side::Left)];
        let bytes = encoded(&all);
        assert_eq!(bytes, [0, 0, 0, 0, 2, 5, 9, 0, 0, 0, 6, 1, 1, 3, 0]);
        assert_eq!(Encoding::<(Edge, Side)>::new().decode(&bytes, 3).unwrap(), all);
        for tag in 0..=u8::MAX {
            assert_eq!(Encoding::<Edge>::new().decode(&[tag, 0, 0, 0], 1).is_ok(), [0, 5, 6].contains(&tag));
            assert_eq!(Encoding::<[Side; 2]>::new().decode(&[0, tag], 1).is_ok(), [0, 2].contains(&tag));
        }
    }

    #[test]
    fn types_are_named_by_structure() {
        assert_eq!(describe(&<(usize, [Complex<f32>; 2])>::ty()), "(usize, [Complex<f32>; 2])");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn elements_come_back(elements: Vec<Padded>) {
            prop_assert_eq!(Encoding::<Padded>::new().decode(&encoded(&elements), elements.len()).unwrap(), elements);
        }

        #[test]
        fn bytes_decode_exactly_when_their_bools_are_valid(bytes in prop::collection::vec(0_u8..3, 21)) {
            let decoded = Encoding::<Padded>::new().decode(&bytes, 1);
            let is_valid = [1, 6, 19, 20].iter().all(|&at| bytes[at] < 2);
            prop_assert_eq!(decoded.ok().map(|elements| encoded(&elements)), is_valid.then_some(bytes));
        }
    }
}
