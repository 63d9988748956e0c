//! When a program with no settings gets vector code, and what becomes of a compile when it exits or forks. Each test runs
//! again in a process of its own. They need the toolchain's LLVM, so `cargo xtask test` runs them if that loads.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use einkorn::Result;
use einkorn::prelude::*;
use std::process::{Command, exit};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use tracing::span::{Attributes, Id};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

const IS_CHILD: &str = "VECTOR_CODE_TEST_IS_CHILD";

static BEGUN: AtomicU32 = AtomicU32::new(0);
static IN_BACKGROUND: AtomicU32 = AtomicU32::new(0);

struct Compiles;

impl<S: tracing::Subscriber> Layer<S> for Compiles {
    fn on_new_span(&self, span: &Attributes, _: &Id, _: Context<S>) {
        if span.metadata().name() == "compile" {
            IN_BACKGROUND.fetch_add((thread::current().name() == Some("einkorn-compiler")).into(), SeqCst);
            BEGUN.fetch_add(1, SeqCst);
        }
    }
}

fn in_a_child(settings: &[(&str, &str)], program: fn(&Space) -> Result<()>) {
    if std::env::var_os(IS_CHILD).is_some() {
        // SAFETY: this only asks for a signal, which ends a test that hangs.
        unsafe { libc::alarm(120) };
        tracing::subscriber::set_global_default(tracing_subscriber::registry().with(Compiles)).unwrap();
        program(&Space::open("threads").unwrap()).unwrap();
        exit(0);
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--include-ignored", "--nocapture", "--exact", thread::current().name().unwrap()]);
    let ended = child.env_remove("EINKORN_JIT").env(IS_CHILD, "1").envs(settings.iter().copied()).output().unwrap();
    assert!(ended.status.success(), "{}: {}", ended.status, String::from_utf8_lossy(&ended.stderr));
}

fn sum_of_waves(space: &Space, len: usize) -> Result<f64> {
    space.parallel_reduce("waves", 0..len, Sum, kernel!(|i| (i as f64).sin() * (-0.001 * i as f64).exp()))
}

/// Gives the sum, which is the same each time.
fn launch_until_a_compile_begins(space: &Space) -> Result<f64> {
    let first = sum_of_waves(space, 1000)?;
    assert_eq!(BEGUN.load(SeqCst), 0, "a first short launch compiles nothing");
    while BEGUN.load(SeqCst) == 0 {
        assert_eq!(sum_of_waves(space, 1000)?, first);
    }
    Ok(first)
}

#[test]
#[ignore = "needs LLVM"]
fn short_launches_get_it_from_another_thread_with_the_same_bits() {
    in_a_child(&[], |space| {
        let first = launch_until_a_compile_begins(space)?;
        (0..3000).try_for_each(|_| sum_of_waves(space, 1000).map(|sum| assert_eq!(sum, first)))?;
        assert_eq!((BEGUN.load(SeqCst), IN_BACKGROUND.load(SeqCst)), (1, 1));
        Ok(())
    });
}

#[test]
#[ignore = "needs LLVM"]
fn a_first_launch_waits_for_it_only_if_its_loops_are_long() {
    in_a_child(&[], |space| {
        let pairs = |rounds: usize| {
            // It ends early, which an estimate cannot know.
            space.parallel_reduce("pairs", 0..4, Sum, kernel!(|i| (i + 1..rounds).find(|j| j % 7 == 0).unwrap_or(0)))
        };
        let short = kernel!(|i| (i..i + 40).find(|j| j % 7 == 0).unwrap_or(0));
        assert_eq!((space.parallel_reduce("short", 1..5, Sum, short)?, BEGUN.load(SeqCst)), (28, 0));
        assert_eq!((pairs(1 << 40)?, BEGUN.load(SeqCst), IN_BACKGROUND.load(SeqCst)), (28, 1, 0));
        Ok(())
    });
}

#[test]
#[ignore = "needs LLVM"]
fn a_process_can_exit_during_a_compile() {
    (0..5).for_each(|_| in_a_child(&[], |space| launch_until_a_compile_begins(space).map(drop)));
}

#[test]
#[ignore = "needs LLVM"]
fn a_child_that_is_forked_during_a_compile_works_and_exits() {
    in_a_child(&[], |space| {
        let (first, mut status) = (launch_until_a_compile_begins(space)?, -1);
        // SAFETY: the child only launches on the host and exits, and the parent waits for its own child.
        unsafe {
            match libc::fork() {
                0 => exit((0..100).any(|_| sum_of_waves(space, 1000).ok() != Some(first)).into()),
                child => libc::waitpid(child, &mut status, 0),
            }
        };
        assert_eq!(status, 0);
        Ok(())
    });
}

#[test]
fn without_llvm_kernels_run_and_the_configuration_says_why() {
    in_a_child(&[("EINKORN_LLVM", "/nowhere/libLLVM.so")], |space| {
        let first = launch_until_a_compile_begins(space)?;
        assert_eq!(sum_of_waves(space, 1000)?, first);
        let configuration = space.configuration().to_string();
        assert!(configuration.contains("slows many kernels: cannot load LLVM from /nowhere"), "{configuration}");
        Ok(())
    });
}
