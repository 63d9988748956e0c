//! What the elaborator keeps as it walks the tree.

use super::blocks::{Emits, Join};
use super::emitter::Emitter;
use super::flow::{Flow, Stop, ill_typed};
use super::limits::{Budget, check_scalars};
use super::taken_ranges::TakenRanges;
use super::value::{Place, Value};
use crate::syntax::{Expr, Local, Node, Position, Slot, Stmt, Target};
use crate::{Description, Fact, Format, Type};
use einkorn_ir::{Label, Scalar, Var};
use std::collections::HashMap;
use std::sync::Arc;

/// The position of an expression, or of the first statement of a block that has none.
fn start(expr: &Expr) -> Option<Position> {
    expr.at.or_else(|| {
        let Node::Block { stmts, tail } = &expr.node else { return None };
        let values = stmts.iter().filter_map(|stmt| match stmt {
            Stmt::Let { value, .. } | Stmt::Expr(value) => Some(value),
            Stmt::Declare(..) => None,
        });
        values.chain(tail.as_deref()).find_map(start)
    })
}

/// The file and the line at which a body starts.
pub(super) fn source_of(body: &Description) -> Option<(Arc<str>, u32)> {
    let at = start(&body.unit.functions.first()?.body)?;
    Some((body.unit.files.get(at.file as usize)?.as_str().into(), at.line))
}

/// What comes of elaborating a body. One with a refusal among its facts is elaborated only to find the line.
pub(super) fn verdict<T>(body: &Description, outcome: Flow<T>) -> Flow<T> {
    let mut refusals =
        body.facts.iter().filter_map(|fact| if let Fact::Refusal(reason) = fact { Some(reason) } else { None });
    match (refusals.clone().next(), &outcome) {
        (_, Err(Stop::Refused(found, _))) if refusals.any(|reason| reason == found) => outcome,
        (Some(reason), _) => Err(Stop::Refused(reason.clone(), source_of(body))),
        (None, _) => outcome,
    }
}

/// The state of one inlined body.
pub(super) struct Frame {
    pub body: Description,
    pub locals: HashMap<Local, Place>,
    pub targets: HashMap<Target, (Label, Join)>,
    /// Where the caller goes if this function gives `None`. A `?` goes straight there, so that what the function gives
    /// otherwise need not be a choice, and may hold references.
    pub on_none: Option<(Target, Label)>,
    pub is_closure: bool,
}

impl Frame {
    /// Checks even the values that are never reached, as the host's code has room for them on its stack.
    pub fn new(body: Description) -> Flow<Self> {
        for fact in body.facts.iter() {
            if let Fact::Type(ty) | Fact::Constant(ty, ..) = fact {
                check_scalars(ty)?;
            }
        }
        Ok(Self { is_closure: false, ..Self::of_closure(body, HashMap::new()) })
    }

    pub fn of_closure(body: Description, locals: HashMap<Local, Place>) -> Self {
        Self { body, locals, targets: HashMap::new(), on_none: None, is_closure: true }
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
    pub taken: TakenRanges,
}

impl Emits for Elaborator {
    fn ir(&mut self) -> &mut Emitter {
        &mut self.ir
    }
}
