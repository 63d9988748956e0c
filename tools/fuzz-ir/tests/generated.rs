//! A short campaign, which in a debug build also shows any overflow in the prover.

use einkorn_fuzz_ir::{Case, Claim, Tally, check, generate};
use einkorn_ir::Kernel;
use std::path::Path;

#[test]
fn every_claim_holds_and_each_verdict_occurs() {
    let mut tally = Tally::default();
    for number in 0..600 {
        if let Err(failure) = check(&generate(2, number), &mut tally) {
            panic!("kernel {number}: {}\n{}\n{}", failure.what, failure.details, failure.case);
        }
    }
    for claim in Claim::ALL {
        assert!(tally.shares(claim).iter().all(|&share| share > 0.005), "{claim:?} is one-sided:\n{tally}");
    }
    assert!(tally.unfinished * 20 < tally.launches, "{tally}");
}

#[test]
fn text_gives_back_the_kernel_and_its_launch() {
    for number in 0..400 {
        let case = generate(3, number);
        let read: Case = case.to_string().parse().unwrap_or_else(|error| panic!("{error}\n{case}"));
        assert_eq!((&read.kernel, &read.launch), (&case.kernel, &case.launch));

        let mut pruned = case.kernel;
        pruned.prune();
        assert_eq!(pruned.to_string().parse::<Kernel>(), Ok(pruned));
    }
}

/// Each file is a kernel with a launch, as a failure prints them.
#[test]
fn the_kept_cases_pass() -> Result<(), Box<dyn std::error::Error>> {
    let mut tally = Tally::default();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").read_dir()? {
        let path = entry?.path();
        if let Err(failure) = check(&std::fs::read_to_string(&path)?.parse()?, &mut tally) {
            panic!("{}: {}\n{}", path.display(), failure.what, failure.details);
        }
    }
    assert!(tally.launches > 0);
    Ok(())
}
