//! The IR finds a variant by the last name of its path, which an import may have changed. These confirm that name.

use super::once::Made;
use crate::slots::{Callee, Slot, conjured};
use crate::{Capture, Value};
use einkorn_front::Fact;
use std::marker::PhantomData;

/// A type's variants have only their own names, so it is enough that a path starts with a type and not a module.
pub trait HasVariants {
    fn __a_capitalised_name_must_be_a_type() -> Slot<Self> {
        Slot
    }
}

impl<T> HasVariants for T {}

/// The marker of any other path. Its closure gives the path's last name, and whether a value matches the path.
pub struct Named<T, F>(PhantomData<(T, F)>);

pub fn named<T: Made<Settled>, Settled, F: Fn(&T) -> (&'static str, bool) + Copy>(
    _: F,
    _: Slot<Named<Settled, F>>,
) -> Slot<T> {
    Slot
}

impl<T: Confirmed<F>, F> Callee for Named<T, F> {
    fn fact() -> Fact {
        T::fact()
    }
}

/// It keeps rustc from taking a type that `Made` has left open from the closure.
pub trait Confirmed<F> {
    fn fact() -> Fact;
}

impl<T: Capture, F: Fn(&T) -> (&'static str, bool) + Copy> Confirmed<F> for T {
    fn fact() -> Fact {
        let mut answers = Vec::new();
        T::each_variant(&mut |name, value| answers.push((name, value.map(conjured::<F>()))));
        verdict(&answers, std::any::type_name::<T>())
    }
}

/// The path means the variant that matched it, or else one of those that could not be tried.
fn verdict(answers: &[(&str, Option<(&str, bool)>)], ty: &str) -> Fact {
    let written = answers.iter().find_map(|(_, answer)| Some(answer.as_ref()?.0));
    let has_match = answers.iter().any(|(_, answer)| matches!(answer, Some((_, true))));
    let meant = answers.iter().filter(|(_, answer)| answer.map_or(!has_match, |(_, matches)| matches));
    match Vec::from_iter(meant.map(|(name, _)| *name))[..] {
        _ if answers.len() < 2 => Fact::Nothing,
        [name] if written == Some(name) => Fact::Nothing,
        [name] => Fact::Refusal(format!("it calls the variant `{name}` of `{ty}` by another name; write that name")),
        _ => Fact::Refusal(format!(
            "it names a variant of `{ty}` that holds views without its enum; write the enum's name and `::` before it"
        )),
    }
}

/// Gives a path's type to what is matched with it.
pub fn matched<T>(_: Slot<T>, _: &T) {}

/// Gives a path's type to what is made with it.
#[inline(always)]
pub fn constructed<T>(value: T, _: Slot<T>) -> T {
    value
}

/// A field for [`Capture::each_variant`]. The inherent function comes first, if its bound is known to hold.
pub struct Sample<T>(PhantomData<T>);

impl<T: Value> Sample<T> {
    pub fn get() -> Option<T> {
        Some(crate::types::zeros())
    }
}

pub trait NoSample<T> {
    fn get() -> Option<T> {
        None
    }
}

impl<T> NoSample<T> for Sample<T> {}
