//! Starts this program again, or an example, under Open MPI's `mpirun`, on this machine alone.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

/// Tells a rank what to run.
pub const ROLE: &str = "EINKORN_MPI_TEST_ROLE";

const NO_MPIRUN: &str = "cannot start mpirun; install Open MPI (on Debian or Ubuntu, openmpi-bin)";

/// Messages go through shared memory, and the launcher's own through loopback. Nothing looks for another host, a network
/// card or a display.
const THIS_MACHINE: [(&str, &str); 9] = [
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_btl", "self,vader"),
    ("OMPI_MCA_osc", "sm"),
    ("OMPI_MCA_plm", "isolated"),
    ("OMPI_MCA_oob_tcp_if_include", "lo"),
    ("PMIX_MCA_ptl_base_if_include", "lo"),
    ("HWLOC_COMPONENTS", "-gl,-opencl"),
    // Containers forbid reading another process's memory.
    ("OMPI_MCA_btl_vader_single_copy_mechanism", "none"),
    // There may be more ranks than cores.
    ("OMPI_MCA_mpi_yield_when_idle", "1"),
];

pub fn mpirun(size: usize, role: &str) -> Output {
    command(size, &std::env::current_exe().unwrap(), role, &[]).output().expect(NO_MPIRUN)
}

fn command(size: usize, program: &Path, role: &str, arguments: &[&str]) -> Command {
    // SAFETY: the call has no preconditions.
    let is_root = unsafe { libc::geteuid() } == 0;
    let mut command = Command::new("mpirun");
    command
        .args(is_root.then_some("--allow-run-as-root"))
        // The timeout turns a hang into a failure.
        .args(["--host", "localhost", "--oversubscribe", "--bind-to", "none", "--timeout", "300"])
        .args(["-n", &size.to_string()])
        .arg(program)
        .args(arguments)
        .envs(THIS_MACHINE)
        .env(ROLE, role)
        .env("EINKORN_NUM_THREADS", "2");
    command
}

pub fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

/// Returns what the ranks printed.
pub fn expect_success(size: usize, role: &str) -> String {
    succeeded(&mpirun(size, role), size, role)
}

/// `cargo test` builds it beside the tests.
fn example(size: usize, name: &str, arguments: &[&str]) -> Command {
    let program = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples").join(name);
    assert!(program.exists(), "{} is missing; run `cargo test -p einkorn-mpi --no-run`", program.display());
    command(size, &program, name, arguments)
}

/// As [`expect_success`], for an example.
pub fn run_example(size: usize, name: &str, arguments: &[&str]) -> String {
    succeeded(&example(size, name, arguments).output().expect(NO_MPIRUN), size, name)
}

/// Runs an example over TCP on loopback, and kills its last rank a little after its first line.
pub fn kill_a_rank_of_example(size: usize, name: &str, arguments: &[&str]) -> Output {
    let mut job = example(size, name, arguments);
    job.envs([("OMPI_MCA_btl", "self,tcp"), ("OMPI_MCA_btl_tcp_if_include", "lo")]);
    let mut job = job.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect(NO_MPIRUN);
    BufReader::new(job.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    std::thread::sleep(Duration::from_millis(500));
    let ranks = Command::new("pgrep").args(["-P", &job.id().to_string()]).output().expect("cannot start pgrep");
    let last = text(&ranks).lines().last().expect("the job has ranks").parse().unwrap();
    // SAFETY: the call has no preconditions, and the process is a child of the job's.
    assert_eq!(unsafe { libc::kill(last, libc::SIGKILL) }, 0);
    job.wait_with_output().unwrap()
}

fn succeeded(output: &Output, size: usize, role: &str) -> String {
    assert!(output.status.success(), "`{role}` on {size} ranks: {}\n{}", output.status, text(output));
    text(output)
}
