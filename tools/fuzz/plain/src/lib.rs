//! The *twin* of a random kernel is its text as plain Rust, with std's iterators, options and operators.
//!
//! Einkorn's library gives both rustc's body and the IR, so only a twin shows a mistake in it.
//! The workspace's profiles turn this crate's overflow checks off, as a kernel's integers wrap.

#![allow(warnings, overflowing_literals, unconditional_panic, arithmetic_overflow, clippy::all)]

mod stand_ins;

use inputs::Inputs;
use observe::{Observed, Run, observe, shown};
use packs::Store;
use prelude::*;
use stand_ins::Result;
use stand_ins::prelude::*;
use std::cell::Cell;
use std::panic;
use std::sync::Once;

include!(concat!(env!("OUT_DIR"), "/twins.rs"));

thread_local!(static IS_IN_TWIN: Cell<bool> = const { Cell::new(false) });

/// What the kernel's twin gives, if it has one. A panic gives its message, and prints nothing.
pub fn run(number: usize) -> Option<Result<Observed>> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_IN_TWIN.get() {
                report(panic);
            }
        }));
    });
    let (twin, inputs) = (TWINS[number]?, Inputs::new(&Space).expect("no stand-in fails"));
    IS_IN_TWIN.set(true);
    let outcome = panic::catch_unwind(|| twin(&Space, &inputs));
    IS_IN_TWIN.set(false);
    Some(outcome.unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
        Err(text.or_else(|| payload.downcast_ref().cloned()).unwrap_or_default())
    }))
}
