//! Translates the kernel language. Each construct's two forms are made side by side, so that they can be compared.
//!
//! The native form never leaves a meaning to user code that the IR lacks: names are resolved here, operators and
//! methods go through hidden twins, and whatever the front end cannot type from its operands passes through a slot.

mod assign;
mod block;
mod borrow;
mod call;
mod control;
mod effect_free;
mod expansion;
mod expr;
mod flatten;
mod function;
mod literal;
mod loops;
mod message;
mod method;
mod operator;
mod pattern;
mod place;
mod print;
mod scope;
mod slots;
mod state;
mod sugar;
mod update;
mod variants;

pub use expansion::refuse_cfg;
pub use state::{Mode, Translator};
