//! Safe programs that try to race, to dangle, or to pass a bounds check. Each is refused, or does no harm.
#![forbid(unsafe_code)]

mod lifetimes;
mod proofs;
mod races;
mod variants;

use einkorn::Space;

fn threads() -> Space {
    Space::open("threads").expect("threads is built in")
}

/// rustc stops after the first pass that fails, so each file holds what one pass finds.
#[test]
fn some_do_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/soundness/refused/*.rs");
}
