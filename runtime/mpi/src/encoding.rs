//! Elements as bytes: their scalars in the order of declaration, with no padding.

use crate::invalid;
use einkorn::__kernel::{Kind, Type, fingerprint};
use einkorn::{Capture, Element, Result};
use einkorn_ir::Scalar;
use std::marker::PhantomData;

const CUSTOM: &str = "reducer!";

/// Neighbouring scalars of an element.
#[derive(Clone, Copy)]
struct Run {
    offset: usize,
    len: usize,
    /// Whether they are `bool`s, the only scalars that some bytes are not.
    bools: bool,
}

pub(crate) struct Encoding<T> {
    /// Each lies inside a `T`, and together they cover its scalars and nothing else.
    runs: Vec<Run>,
    /// The sum of their lengths.
    size: usize,
    element: PhantomData<T>,
}

fn runs(ty: &Type) -> Vec<Run> {
    let mut merged = Vec::<Run>::new();
    let mut append = |start: usize, runs: &[Run]| {
        for &run in runs {
            match merged.last_mut() {
                Some(last) if last.offset + last.len == start + run.offset && last.bools == run.bools => {
                    last.len += run.len
                }
                _ => merged.push(Run { offset: start + run.offset, ..run }),
            }
        }
    };
    match ty {
        Type::Scalar(scalar) => append(0, &[Run { offset: 0, len: ty.size(), bools: *scalar == Scalar::Bool }]),
        Type::Record { fields, .. } => fields.iter().for_each(|(offset, field)| append(*offset, &runs(field))),
        Type::Array { item, len } => match runs(item)[..] {
            [run] if run.len == item.size() => append(0, &[Run { len: ty.size(), ..run }]),
            ref runs => (0..*len).for_each(|index| append(index * item.size(), runs)),
        },
        _ => unreachable!("an element is plain data"),
    }
    merged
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
        Self { size: runs.iter().map(|run| run.len).sum(), runs, element: PhantomData }
    }

    /// Whether a slice of elements is its own encoding.
    fn is_plain(&self) -> bool {
        self.runs.len() == 1 && self.size == size_of::<T>()
    }

    pub fn encode(&self, elements: &[T], into: &mut Vec<u8>) {
        let first = elements.as_ptr().cast::<u8>();
        into.reserve(elements.len() * self.size);
        // SAFETY: each call below covers only scalars of the elements, whose bytes are all initialised.
        let mut put =
            |offset, len| into.extend_from_slice(unsafe { std::slice::from_raw_parts(first.add(offset), len) });
        if self.is_plain() {
            return put(0, size_of_val(elements));
        }
        for index in 0..elements.len() {
            self.runs.iter().for_each(|run| put(index * size_of::<T>() + run.offset, run.len));
        }
    }

    /// Takes any bytes, and makes `len` valid elements or an error.
    pub fn decode(&self, mut bytes: &[u8], len: usize) -> Result<Vec<T>> {
        if len.checked_mul(self.size) != Some(bytes.len()) {
            return Err(invalid(format_args!("{} bytes are not {len} elements of {} bytes", bytes.len(), self.size)));
        }
        let mut elements = Vec::<T>::with_capacity(len);
        let first = elements.as_mut_ptr().cast::<u8>();
        let mut take = |Run { offset, len, bools }| {
            let scalars;
            (scalars, bytes) = bytes.split_at(len);
            if bools && let Some(byte) = scalars.iter().find(|&&byte| byte > 1) {
                return Err(invalid(format_args!("the byte {byte} is not a `bool`")));
            }
            // SAFETY: each call below stays inside the vector's capacity.
            unsafe { first.add(offset).copy_from_nonoverlapping(scalars.as_ptr(), len) };
            Ok(())
        };
        if self.is_plain() {
            take(Run { len: len * self.size, ..self.runs[0] })?;
        } else {
            // SAFETY: the vector has room. Copies to a device read padding too, so it must not be uninitialised.
            unsafe { first.write_bytes(0, len * size_of::<T>()) };
            for index in 0..len {
                self.runs
                    .iter()
                    .try_for_each(|&run| take(Run { offset: index * size_of::<T>() + run.offset, ..run }))?;
            }
        }
        // SAFETY: every scalar has been written, and every `bool` checked.
        unsafe { elements.set_len(len) };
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
