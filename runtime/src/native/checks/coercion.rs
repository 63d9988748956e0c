//! Checks the types to which Rust may have coerced a value, which the IR does not.
//!
//! As a trait object, a value could run the user's own `Deref`. No bound can say that a generic type holds none, so the
//! first launch reads the type's name.

use crate::slots::{Callee, Slot};
use einkorn_front::Fact;
use std::any::type_name;
use std::marker::PhantomData;

pub struct Coerced<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Callee for Coerced<T> {
    fn fact() -> Fact {
        without_objects(type_name::<T>())
    }
}

#[inline(never)]
fn without_objects(name: &str) -> Fact {
    if name.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == "dyn") {
        return Fact::Refusal(format!(
            "it uses the type `{name}`, and kernels have no `dyn`; use a generic type or an enum"
        ));
    }
    Fact::Nothing
}

pub fn coerced<T>(_: &T, _: Slot<Coerced<T>>) {}

/// A value of the written type, for code under `if false`.
pub fn coerced_value<T>(_: Slot<Coerced<T>>) -> T {
    unreachable!("only inference looks at this call")
}

/// The IR gives a method what its receiver refers to, so a copy would stand for a `Self` that is a `&mut`.
pub struct Receiver<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Callee for Receiver<T> {
    fn fact() -> Fact {
        match type_name::<T>() {
            name if name.starts_with("&mut ") => Fact::Refusal(format!(
                "it calls a method whose `Self` is `{name}`; implement it for the type behind the reference"
            )),
            _ => Fact::Nothing,
        }
    }
}

pub fn owned_self<T>(_: &T, _: Slot<Receiver<T>>) {}

pub fn borrowed_self<R: std::ops::Deref>(_: &R, _: Slot<Receiver<R::Target>>) {}
