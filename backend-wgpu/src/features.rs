//! The optional features that the backend uses, and the setting that leaves some off.

use einkorn_abi::settings::{Value, WGPU_DISABLE};
use einkorn_abi::{Failure, Result};
use wgpu::Features;

const OPTIONAL: [(&str, Features); 6] = [
    ("f64", Features::SHADER_F64),
    ("i64", Features::SHADER_INT64),
    ("i64-atomics", Features::SHADER_INT64_ATOMIC_ALL_OPS),
    ("f32-atomics", Features::SHADER_FLOAT32_ATOMIC),
    ("subgroups", Features::SUBGROUP),
    ("immediates", Features::IMMEDIATES),
];

/// A fused `fma` is no feature of wgpu's: the backend probes for it.
const FMA: &str = "fma";

/// Nor is a correctly rounded `f64` division, which the backend can make of a loose one.
const F64_DIVISION: &str = "f64-division";

/// What the user asked to do without.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disabled {
    features: Features,
    pub fma: bool,
    pub f64_division: bool,
}

impl Disabled {
    pub fn from_env() -> Result<Self> {
        Self::parse(WGPU_DISABLE.get())
    }

    fn parse(list: Option<Value>) -> Result<Self> {
        let mut disabled = Self::default();
        for name in list.iter().flat_map(Value::words) {
            match OPTIONAL.iter().find(|(known, _)| *known == name) {
                Some((_, feature)) => disabled.features |= *feature,
                None if name == FMA => disabled.fma = true,
                None if name == F64_DIVISION => disabled.f64_division = true,
                None => {
                    let known = names(Features::all(), true);
                    return Err(Failure::unsupported(format_args!(
                        "{WGPU_DISABLE}: `{name}` is not one of {known}, {F64_DIVISION}"
                    )));
                }
            }
        }
        Ok(disabled)
    }

    /// The features to ask of an adapter that offers these.
    pub fn select(self, offered: Features) -> Features {
        let wanted = OPTIONAL.iter().fold(Features::empty(), |all, (_, feature)| all | *feature);
        let mut selected = (offered & wanted) - self.features;
        // naga reaches the bits of an f64 only through a u64.
        if !selected.contains(Features::SHADER_INT64) {
            selected.remove(Features::SHADER_F64 | Features::SHADER_INT64_ATOMIC_ALL_OPS);
        }
        selected
    }
}

/// Lists features as the setting spells them.
pub fn names(features: Features, fma: bool) -> String {
    let present = OPTIONAL.iter().filter(|(_, feature)| features.contains(*feature)).map(|(name, _)| *name);
    let names: Vec<_> = present.chain(fma.then_some(FMA)).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left(list: &str) -> String {
        let disabled = Disabled::parse(WGPU_DISABLE.holding(list.as_ref())).unwrap();
        names(disabled.select(Features::all()), !disabled.fma)
    }

    #[test]
    fn a_feature_takes_with_it_those_that_need_it() {
        assert_eq!(left("F64, fma,"), "i64, i64-atomics, f32-atomics, subgroups, immediates");
        assert_eq!(left("i64"), "f32-atomics, subgroups, immediates, fma");
    }

    #[test]
    fn a_bad_name_is_reported_with_the_variable() {
        let message = Disabled::parse(WGPU_DISABLE.holding("f64,f65".as_ref())).unwrap_err().to_string();
        assert!(message.contains(WGPU_DISABLE.0) && message.contains("`f65`"), "{message}");
    }
}
