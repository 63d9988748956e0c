//! Builds typed IR from a kernel's syntax tree and the types that rustc inferred.
//!
//! Helpers are inlined, and tuples, structs and options are split into scalars. The order of effects and checks here
//! must be that of the native body, as a proof may rely on a check to bound what comes after it.

mod access;
mod assign;
mod builder;
mod call;
mod control;
mod draws;
mod expr;
mod launch;
mod limits;
mod nested_range;
mod pattern;
mod place;
mod print;
mod reducer;
mod value;

use crate::slots::Fact;
use builder::Builder;
pub(crate) use draws::SharedDraws;
use einkorn_ir::{Label, syntax};
pub(crate) use launch::{Elaborated, Request, elaborate};
use limits::Budget;
pub(crate) use limits::{MAX_CALLS, is_small_enough};
use place::Place;
use print::Prints;
use std::collections::HashMap;
use value::Value;

/// Why an expression gives no value.
enum Stop {
    /// Control never gets past it.
    Diverged,
    /// It is Rust that a device cannot run, in a way that the macros cannot see.
    Refused(String),
}

type Flow<T = Value> = Result<T, Stop>;

fn refuse<T>(reason: impl std::fmt::Display) -> Flow<T> {
    Err(Stop::Refused(reason.to_string()))
}

/// For what rustc has already ruled out.
fn ill_typed<T>() -> Flow<T> {
    refuse("it uses a type in a way that kernels do not support")
}

/// Variables that take the value of whichever branch or jump arrives.
#[derive(Default)]
struct Join(Option<Value>);

/// The state of one inlined body.
#[derive(Default)]
struct Frame {
    facts: Vec<Fact>,
    locals: HashMap<syntax::Local, Place>,
    targets: HashMap<syntax::Target, (Label, Join)>,
}

impl Frame {
    /// Checks even the values that are never reached, as the native body has room for them on its stack.
    fn new(facts: Vec<Fact>) -> Flow<Self> {
        for fact in &facts {
            if let Fact::Type(ty) | Fact::Constant(ty, _) = fact {
                limits::check_scalars(ty)?;
            }
        }
        Ok(Self { facts, ..Self::default() })
    }
}

#[derive(Default)]
struct Elaborator {
    builder: Builder,
    frame: Frame,
    budget: Budget,
    prints: Prints,
}
