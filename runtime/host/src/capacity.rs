//! How much memory the host has for this process.

use std::sync::LazyLock;
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

/// The memory that this process can have: the machine's, or less where a container or a batch system limits it.
pub fn memory_bytes() -> u64 {
    static BYTES: LazyLock<u64> = LazyLock::new(|| {
        let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
        let (mut system, own) = (System::new_with_specifics(ram), std::process::id());
        let (own, nothing) = (sysinfo::Pid::from_u32(own), ProcessRefreshKind::nothing().without_tasks());
        keeping_the_file_limit(|| {
            _ = system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing)
        });
        // Some containers show their own cgroup only as the system's.
        let cgroups = [system.process(own).and_then(sysinfo::Process::cgroup_limits), system.cgroup_limits()];
        cgroups.iter().flatten().map(|limits| limits.total_memory).fold(system.total_memory(), u64::min)
    });
    *BYTES
}

/// `sysinfo` raises the limit on open files when it first looks at a process, which is not a library's to change.
#[cfg(target_os = "linux")]
fn keeping_the_file_limit(call: impl FnOnce()) {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a valid limit.
    let is_known = unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) } == 0;
    call();
    if is_known {
        // SAFETY: as above.
        unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &limit) };
    }
}

/// Only Linux has cgroups to look for.
#[cfg(not(target_os = "linux"))]
fn keeping_the_file_limit(_: impl FnOnce()) {}
