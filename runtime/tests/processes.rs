//! What becomes of errors, and of Einkorn itself, when a process exits, loses its output or unloads a library. Each test
//! runs again in a process of its own for every backend.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::process::{Command, exit};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

const IS_CHILD: &str = "PROCESSES_TEST_IS_CHILD";

static SPACES: LazyLock<Vec<Space>> =
    LazyLock::new(|| einkorn::discover().backends.into_iter().filter_map(|backend| backend.space.ok()).collect());

/// Runs `program` in a child for each backend, and has `judge` look at the space, the status and the standard error.
fn on_each_backend(program: fn() -> Result<()>, judge: impl Fn(&Space, i32, &str) -> bool) {
    if std::env::var_os(IS_CHILD).is_some() {
        // SAFETY: this only asks for a signal, which ends a test that hangs.
        unsafe { libc::alarm(120) };
        program().unwrap();
        exit(0);
    }
    let failures = SPACES.iter().filter_map(|space| {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--nocapture", "--exact", thread::current().name().expect("a test's thread has its name")]);
        child.envs([(IS_CHILD, "1"), ("EINKORN_BACKEND", space.backend()), ("EINKORN_NUM_THREADS", "4")]);
        let ended = child.output().unwrap();
        let errors = String::from_utf8_lossy(&ended.stderr);
        let passes = ended.status.code().is_some_and(|status| judge(space, status, &errors));
        (!passes).then(|| format!("{}: {}\n{errors}", space.backend(), ended.status))
    });
    let failures = Vec::from_iter(failures);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn succeeds(_: &Space, status: i32, errors: &str) -> bool {
    status == 0 && !errors.contains("einkorn:")
}

/// Leaves a fault on a device, after about this much work. The host returns it at once.
fn leave_a_fault(space: &Space, delay: Duration) -> Result<()> {
    let mut x = View::<u32, 1>::zeros(space, "x", [1])?;
    let mut churn = |rounds: u32, past: usize| {
        let slow = kernel!(|i| {
            let mut state = x[i] | 1;
            for round in 0..rounds {
                state = (state ^ state >> 7) * 31 + round;
            }
            x[i + past + (state == 0) as usize * past] = state;
        });
        space.parallel_for("stray", 0..1, slow)
    };
    // The first launch of each compiled form waits.
    _ = churn(0, 1).and(space.fence());
    let (mut rounds, mut took) = (1_u32 << 10, Duration::ZERO);
    while took < delay / 8 && rounds < 1 << 28 && !space.limits().host_memory {
        let start = Instant::now();
        rounds *= 2;
        _ = churn(rounds, 1).and(space.fence());
        took = start.elapsed();
    }
    let launched = churn(8 * rounds, 1);
    assert_eq!(launched.is_err(), space.limits().host_memory);
    Ok(())
}

/// The fault is shown exactly if it was left on a device, and the status is `host` or `device`.
fn ends_with(host: i32, device: i32) -> impl Fn(&Space, i32, &str) -> bool {
    move |space, status, errors| {
        let is_shown = errors.contains("einkorn: unreported at exit: kernel `stray`");
        (status, is_shown) == if space.limits().host_memory { (host, false) } else { (device, true) }
    }
}

#[test]
fn an_unreported_fault_fails_the_process() {
    on_each_backend(|| leave_a_fault(&Space::auto()?, Duration::ZERO), ends_with(0, 1));
}

#[test]
fn an_unreported_fault_keeps_a_panics_status() {
    on_each_backend(
        || leave_a_fault(&Space::auto()?, Duration::ZERO).map(|()| panic!("on purpose")),
        ends_with(101, 101),
    );
}

#[test]
fn a_fault_is_shown_while_another_thread_waits_at_exit() {
    let program = || {
        let space = Space::auto()?;
        leave_a_fault(&space, Duration::from_secs(2))?;
        thread::spawn(move || space.fence());
        thread::sleep(Duration::from_millis(50));
        Ok(())
    };
    on_each_backend(program, ends_with(0, 1));
}

#[test]
fn a_fault_that_any_call_returned_is_not_repeated_at_exit() {
    let program = || {
        let (space, (done, is_done)) = (Space::auto()?, std::sync::mpsc::channel());
        let own = space.clone();
        // Like a pool's worker, this thread neither fences nor ends.
        thread::spawn(move || {
            done.send(leave_a_fault(&own, Duration::ZERO)).unwrap();
            loop {
                thread::park();
            }
        });
        is_done.recv().unwrap()?;
        assert_eq!(space.fence().is_ok(), space.limits().host_memory);
        space.fence()
    };
    on_each_backend(program, succeeds);
}

#[test]
fn a_forked_child_cannot_open_a_backend_whose_driver_has_started() {
    let program = || {
        let name = std::env::var("EINKORN_BACKEND").unwrap();
        let is_host = Space::open(&format!("{name}:99")).is_err() && matches!(&*name, "serial" | "threads");
        for _opened in [false, true] {
            // SAFETY: the child exits at once, and the parent waits for it with a valid pointer.
            unsafe {
                let (child, mut status) = (libc::fork(), -1);
                if child == 0 {
                    libc::alarm(60);
                    exit(i32::from(
                        Space::auto()
                            .map_or_else(|error| error.to_string().contains("`fork`") == is_host, |_| !is_host),
                    ));
                }
                assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
            }
            Space::auto()?;
        }
        Ok(())
    };
    on_each_backend(program, succeeds);
}

fn print_to_a_full_disk(space: &Space) -> Result<()> {
    let full = File::options().write(true).open("/dev/full").unwrap();
    // SAFETY: both descriptors are open.
    assert_eq!(unsafe { libc::dup2(full.as_raw_fd(), libc::STDOUT_FILENO) }, libc::STDOUT_FILENO);
    space.parallel_for("say", 0..3, kernel!(|i| println!("{i}")))
}

#[test]
fn a_print_to_a_full_disk_is_an_error() {
    let program = || {
        let space = Space::auto()?;
        let error = print_to_a_full_disk(&space).and_then(|()| space.fence()).unwrap_err();
        assert!(error.kind() == ErrorKind::Fault && error.to_string().contains("No space left"), "{error:?}");
        space.fence()
    };
    on_each_backend(program, succeeds);
}

#[test]
fn a_print_that_is_lost_at_exit_fails_the_process() {
    on_each_backend(
        || print_to_a_full_disk(&Space::auto()?),
        |_, status, errors| status != 0 && errors.contains("No space left"),
    );
}

#[test]
fn a_library_that_uses_einkorn_can_be_closed_and_loaded_again() {
    let program = || {
        let path = std::env::current_exe().unwrap().with_file_name("libeinkorn_fixture_module.so");
        for len in [60_000, 50_000, 40_000] {
            // SAFETY: the library is the fixture, whose function has this type.
            unsafe {
                let library = libloading::Library::new(&path).unwrap();
                let sum = *library.get::<extern "C" fn(u32) -> u32>("einkorn_fixture_sum").unwrap();
                // The locals of a live thread would keep the library loaded.
                assert_eq!(thread::spawn(move || sum(len)).join().unwrap(), len / 2 * (len - 1));
                library.close().unwrap();
            }
        }
        Ok(())
    };
    on_each_backend(program, succeeds);
}

#[test]
fn a_device_records_a_graph_once_its_kernels_have_run() {
    let program = || {
        let space = Space::auto()?;
        let mut graph = einkorn::Graph::new(&space, |space, x: &mut View<u32, 1>| {
            (0..5).try_for_each(|_| space.parallel_for("count", 0..x.len(), kernel!(|i| x[i] += 1)))
        });
        let mut x = View::zeros(&space, "x", [2])?;
        (0..3).try_for_each(|_| graph.run(&mut x))?;
        assert_eq!((graph.is_recorded(), x.to_vec()?), (!space.limits().host_memory, vec![15; 2]));
        Ok(())
    };
    on_each_backend(program, succeeds);
}
