//! What the elaborator keeps as it walks the tree.

use super::blocks::{Emits, Join};
use super::emitter::Emitter;
use super::flow::{Flow, ill_typed, refuse};
use super::limits::{Budget, check_scalars};
use super::value::{Place, Value};
use crate::syntax::{Local, Slot, Target};
use crate::{Description, Fact, Format, Type};
use einkorn_ir::{Label, Scalar, Var};
use std::collections::HashMap;

/// The state of one inlined body.
pub(super) struct Frame {
    pub body: Description,
    pub locals: HashMap<Local, Place>,
    pub targets: HashMap<Target, (Label, Join)>,
    /// Where the caller goes if this function gives `None`. A `?` goes straight there, so that what the function gives
    /// otherwise need not be a choice, and may hold references.
    pub on_none: Option<(Target, Label)>,
}

impl Frame {
    /// Checks even the values that are never reached, as the host's code has room for them on its stack.
    pub fn new(body: Description) -> Flow<Self> {
        for fact in body.facts.iter() {
            match fact {
                Fact::Type(ty) | Fact::Constant(ty, _) => check_scalars(ty)?,
                Fact::Refusal(reason) => return refuse(reason),
                _ => {}
            }
        }
        Ok(Self::with(body, HashMap::new()))
    }

    pub fn with(body: Description, locals: HashMap<Local, Place>) -> Self {
        Self { body, locals, targets: HashMap::new(), on_none: None }
    }

    pub fn fact(&self, slot: Slot) -> Flow<&Fact> {
        self.body.facts.get(slot as usize).map_or_else(ill_typed, Ok)
    }

    pub fn ty(&self, slot: Slot) -> Flow<Type> {
        if let Fact::Type(ty) = self.fact(slot)? { Ok(ty.clone()) } else { ill_typed() }
    }

    pub fn scalar(&self, slot: Slot) -> Flow<Scalar> {
        if let Type::Scalar(scalar) = self.ty(slot)? { Ok(scalar) } else { ill_typed() }
    }

    pub fn local(&self, local: Local) -> Flow<Place> {
        self.locals.get(&local).cloned().map_or_else(ill_typed, Ok)
    }
}

/// The prints of one kernel.
#[derive(Default)]
pub(super) struct Prints {
    pub formats: Vec<(Format, Vec<Scalar>)>,
    /// The buffer and the first tag, which follow the user's views and parameters. The tag is no constant, as it depends
    /// on the kernels before, and would spoil the disk cache.
    pub arguments: Option<(Value, Var)>,
}

pub(super) struct Elaborator {
    pub ir: Emitter,
    pub frame: Frame,
    pub budget: Budget,
    pub prints: Prints,
}

impl Emits for Elaborator {
    fn ir(&mut self) -> &mut Emitter {
        &mut self.ir
    }
}
