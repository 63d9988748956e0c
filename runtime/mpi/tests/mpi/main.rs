//! Each test runs this program under `mpirun`, on the backend that `EINKORN_BACKEND` names.

mod collectives;
mod halos;
mod launcher;
mod messages;
mod reductions;
mod solvers;

use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use einkorn_mpi::{Ranks, mpi};
use launcher::{expect_success, mpirun, run_example, text};
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

type Case = fn(&Ranks, &Space) -> Result<()>;

/// They share a job, since starting one takes longer than they do.
const CASES: [&[Case]; 4] = [messages::CASES, collectives::CASES, reductions::CASES, halos::CASES];

#[track_caller]
fn expect_error<T: std::fmt::Debug>(outcome: Result<T>, kind: ErrorKind, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(words), "expected {kind:?} with `{words}`: {error:?}");
}

/// Spoils a view on a device, where the fault is found only by the next read.
fn spoil(space: &Space, view: &mut ViewRef<u32, 1>) -> Result<()> {
    let len = view.len();
    space.parallel_for("overrun", 0..len, kernel!(|i| view[i + 1] = 1))
}

/// What the ranks of a test do.
fn play(role: &str) -> ExitCode {
    match role {
        "cases" => einkorn_mpi::run(|ranks| {
            let space = Space::auto()?;
            Ok(CASES.concat().iter().try_for_each(|case| case(ranks, &space))?)
        }),
        "solvers" => einkorn_mpi::run(|ranks| Ok(solvers::poisson_on_a_line(ranks, &Space::auto()?)?)),
        "huge" => einkorn_mpi::run(|ranks| Ok(messages::above_two_gibibytes(ranks)?)),
        "error" | "panic" => einkorn_mpi::run(|ranks| match ranks.rank() {
            0 => Ok(ranks.all_reduce_value(1, Sum).map(drop)?),
            _ if role == "panic" => panic!("on purpose"),
            _ => Ok(Space::open("nonesuch").map(drop)?),
        }),
        "fault" => einkorn_mpi::run(|_| {
            let space = Space::auto()?;
            let mut view = View::zeros(&space, "spoilt", [9])?;
            spoil(&space, &mut view)?;
            Err("a later error".into())
        }),
        "lifetime" => {
            let world = mpi::topology::SimpleCommunicator::world();
            expect_error(Ranks::new(&world), ErrorKind::Unavailable, "MPI is not running");
            let universe = mpi::initialize();
            let ranks = Ranks::new(&world).unwrap();
            drop(universe);
            expect_error(ranks.all_reduce_value(1, Sum), ErrorKind::Unavailable, "MPI is not running");
        }
        _ => panic!("there is no role `{role}`"),
    }
    ExitCode::SUCCESS
}

fn heat_is_identical_on_1_2_and_4_ranks() {
    let checksums = [1, 2, 4].map(|size| {
        let output = run_example(size, "heat_mpi", &["37", "30"]);
        assert!(output.contains(&format!("30 steps, {size} x ")), "{output}");
        output.lines().find(|line| line.starts_with("checksum")).expect(&output).to_owned()
    });
    assert!(checksums.iter().all(|checksum| *checksum == checksums[0]), "{checksums:?}");
}

fn a_killed_rank_ends_the_job() {
    let output = launcher::kill_a_rank_of_example(3, "heat_mpi", &["400", "1000000000"]);
    assert!(!output.status.success() && text(&output).contains("signal 9"), "{}: {}", output.status, text(&output));
}

fn one_rank_ends_the_job(role: &str, words: &str) {
    let output = mpirun(2, role);
    assert!(output.status.code() == Some(1) && text(&output).contains(words), "{}: {}", output.status, text(&output));
}

fn main() -> ExitCode {
    if let Ok(role) = std::env::var(launcher::ROLE) {
        return play(&role);
    }
    // Only the tests named `backend::` depend on the backend.
    let tests: [(&str, fn()); 12] = [
        ("backend::heat_is_identical_on_1_2_and_4_ranks", heat_is_identical_on_1_2_and_4_ranks),
        ("backend::cases_on_4_ranks", || drop(expect_success(4, "cases"))),
        ("backend::a_failure_shows_an_unreported_fault", || one_rank_ends_the_job("fault", "kernel `overrun`")),
        ("cases_on_1_rank", || drop(expect_success(1, "cases"))),
        ("cases_on_2_ranks", || drop(expect_success(2, "cases"))),
        ("cases_on_7_ranks", || drop(expect_success(7, "cases"))),
        ("solvers_on_3_ranks", || drop(expect_success(3, "solvers"))),
        ("a_message_above_two_gibibytes", || drop(expect_success(2, "huge"))),
        ("calls_outside_mpi_are_errors", || drop(expect_success(1, "lifetime"))),
        ("an_error_ends_the_job", || one_rank_ends_the_job("error", "rank 1 ends the job: backend `nonesuch`")),
        ("a_killed_rank_ends_the_job", a_killed_rank_ends_the_job),
        ("a_panic_ends_the_job", || one_rank_ends_the_job("panic", "rank 1 ends the job: it panicked")),
    ];
    let trials = tests.map(|(name, test)| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    });
    // Waiting ranks spin, so jobs side by side would only slow each other.
    libtest_mimic::run(&Arguments { test_threads: Some(1), ..Arguments::from_args() }, trials.into()).exit_code()
}
