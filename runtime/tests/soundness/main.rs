//! Safe programs that try to race, to dangle, or to pass a bounds check. Each is refused, or does no harm.
#![forbid(unsafe_code)]

/// Past the end of the view that the kernels index, but inside its allocation, so that a failure is only a failure.
const BEYOND: usize = 999;

/// Launches each closure once, with a view of 256 elements, and expects an error of such a kind.
macro_rules! assert_each_fails {
    ($($kind:ident)|+, |$x:ident| [$($closure:expr),* $(,)?]) => {
        let whole = View::<u32, 1>::zeros(&threads(), "whole", [BEYOND + 1])?;
        let $x = whole.subview((..256,))?;
        let kinds = [$(Err(ErrorKind::$kind)),+];
        $(
            let outcome = threads().parallel_reduce("stray", 0..1, Sum, kernel!($closure));
            let kind = outcome.as_ref().map(drop).map_err(|error| error.kind());
            assert!(kinds.contains(&kind), "{} gave {outcome:?}", stringify!($closure));
        )*
    };
}

mod coercions;
mod features;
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
