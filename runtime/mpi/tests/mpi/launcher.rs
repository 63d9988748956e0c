//! Starts this program again, or an example, under Open MPI's `mpirun`, on this machine alone.

use std::path::Path;
use std::process::{Command, Output};

/// Tells a rank what to run.
pub const ROLE: &str = "EINKORN_MPI_TEST_ROLE";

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
    start(size, &std::env::current_exe().unwrap(), role, &[])
}

fn start(size: usize, program: &Path, role: &str, arguments: &[&str]) -> Output {
    // SAFETY: the call has no preconditions.
    let is_root = unsafe { libc::geteuid() } == 0;
    Command::new("mpirun")
        .args(is_root.then_some("--allow-run-as-root"))
        // The timeout turns a hang into a failure.
        .args(["--host", "localhost", "--oversubscribe", "--bind-to", "none", "--timeout", "300"])
        .args(["-n", &size.to_string()])
        .arg(program)
        .args(arguments)
        .envs(THIS_MACHINE)
        .env(ROLE, role)
        .env("EINKORN_NUM_THREADS", "2")
        .output()
        .expect("cannot start mpirun; install Open MPI (on Debian or Ubuntu, openmpi-bin)")
}

pub fn text(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

/// Returns what the ranks printed.
pub fn expect_success(size: usize, role: &str) -> String {
    succeeded(&mpirun(size, role), size, role)
}

/// As [`expect_success`], for an example, which `cargo test` builds beside the tests.
pub fn run_example(size: usize, name: &str, arguments: &[&str]) -> String {
    let program = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples").join(name);
    assert!(program.exists(), "{} is missing; run `cargo test -p einkorn-mpi --no-run`", program.display());
    succeeded(&start(size, &program, name, arguments), size, name)
}

fn succeeded(output: &Output, size: usize, role: &str) -> String {
    assert!(output.status.success(), "`{role}` on {size} ranks: {}\n{}", output.status, text(output));
    text(output)
}
