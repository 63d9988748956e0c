//! Einkorn's front end: it turns a kernel's syntax tree, and the types that go with it, into IR.
//!
//! A kernel or a helper comes as a [`Description`]. The macros make one from Rust, with rustc filling in the [`Fact`]s,
//! and any other language makes one with a [`Builder`]. [`elaborate`] inlines the helpers, splits values into scalars,
//! and inserts every check, so no tree can make IR that reaches outside its views.

#![forbid(unsafe_code)]

mod alternatives;
mod builder;
mod elaborate;
mod formula;
mod intrinsic;
pub mod records;
pub mod site;
pub mod syntax;
mod types;

pub use builder::Builder;
pub use elaborate::{Elaborated, Error, MAX_CALLS, MAX_INDICES_LOG2, Outcome, Request, SharedDraws};
pub use elaborate::{elaborate, is_small_enough};
pub use formula::Formula;
pub use intrinsic::Intrinsic;
pub use types::{Comparer, Description, Fact, Format, Helper, Kind, ORDERINGS, Type};
