//! Whether host kernels may run as vector code, the LLVM that compiles it, and the threads on which that runs.

use crate::device::process;
use crate::{Error, Result, embedding};
use einkorn_abi::settings;
use einkorn_cpu::Llvm;
use einkorn_host::forks;
use std::num::NonZero;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Policy {
    Never,
    /// For a kernel that has run long enough, and for as long as that is quicker.
    WhereItPays,
    Always,
}

static POLICY: LazyLock<Result<Policy>> = LazyLock::new(|| {
    let Some(value) = settings::JIT.get() else { return Ok(Policy::WhereItPays) };
    if !value.switch().map_err(Error::invalid)? {
        return Ok(Policy::Never);
    }
    llvm()
        .map(|_| Policy::Always)
        .map_err(|reason| Error::invalid(format_args!("{} is on, but {reason}", settings::JIT)))
});

static LLVM: LazyLock<Result<&Llvm, String>> = LazyLock::new(|| {
    process::before_each_fork(skip_destructors_in_orphan);
    let (own, cache) = embedding::get().map(|package| (&*package.llvm, package.cache)).unzip();
    // SAFETY: the file is the toolchain's LLVM, or one that the user or a package has named, and only this opens it.
    let opened = Llvm::path(own).and_then(|path| unsafe { Llvm::open(&path, cache) });
    get_ahead_of_destructors();
    opened.map_err(|reason| format!("{reason}; set {} to a libLLVM file", settings::LLVM))
});

pub(crate) static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// No space opens unless this passes.
pub(crate) fn check_settings() -> Result<()> {
    // The thread that opens a space is usually the one that ends the process.
    _ = THREAD_END.try_with(|_| ());
    POLICY.clone().map(drop)
}

#[inline]
pub(crate) fn policy() -> Policy {
    *POLICY.as_ref().unwrap_or(&Policy::Never)
}

/// Why there is no [`Permit`].
pub(crate) const TOO_LATE: &str = "this process is ending, or was forked during a compile";

/// It is loaded at the first call. The error has the remedy.
pub(crate) fn llvm() -> Result<&'static Llvm, &'static str> {
    let _permit = Permit::take(usize::MAX).ok_or(TOO_LATE)?;
    LLVM.as_ref().copied().map_err(String::as_str)
}

/// The compiles under way, and the forks that there had been when they began.
static COMPILES: AtomicUsize = AtomicUsize::new(0);
static COMPILES_FORKS: AtomicU32 = AtomicU32::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// A child has none of its parent's threads, and has LLVM's locks as they held them.
fn is_orphaned() -> bool {
    COMPILES.load(SeqCst) > 0 && COMPILES_FORKS.load(SeqCst) != forks()
}

/// Exit handlers run in reverse order, so one that is added now comes before the destructors that LLVM has added so far.
pub(crate) fn get_ahead_of_destructors() {
    // LLVM has made all its statics after a few compiles, and handlers are never freed.
    static HANDLERS: AtomicU32 = AtomicU32::new(0);
    if HANDLERS.fetch_add(1, SeqCst) < 16 {
        process::at_exit(|_| {
            IS_EXITING.store(true, SeqCst);
            await_compiles();
        });
    }
}

/// They would meet whatever the parent's compile had half done.
extern "C" fn skip_destructors_in_orphan() {
    if COMPILES.load(SeqCst) > 0 {
        process::at_exit(|status| {
            if is_orphaned() {
                process::exit_at_once(status);
            }
        });
    }
}

/// Leave to use LLVM, for whose end the process's exit waits.
pub(crate) struct Permit(());

impl Permit {
    /// None if `most` others are in use, or it is too late.
    pub fn take(most: usize) -> Option<Self> {
        if is_orphaned() {
            return None;
        }
        COMPILES_FORKS.store(forks(), SeqCst);
        let (others, permit) = (COMPILES.fetch_add(1, SeqCst), Self(()));
        (others < most && !IS_EXITING.load(SeqCst)).then_some(permit)
    }

    /// Runs a compile on a thread of its own, and says whether that could be started.
    pub fn spawn(self, compile: impl FnOnce() + Send + 'static) -> bool {
        _ = THREAD_END.try_with(|_| ());
        let thread = std::thread::Builder::new().name("einkorn-compiler".into()).stack_size(8 << 20);
        let work = move || {
            compile();
            drop(self);
        };
        thread.spawn(work).is_ok()
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        COMPILES.fetch_sub(1, SeqCst);
    }
}

fn await_compiles() {
    while COMPILES.load(SeqCst) > 0 && !is_orphaned() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// LLVM adds destructors as it works, and would crash if those ran under it. `exit` drops this before it runs any.
struct ThreadEnd;

impl Drop for ThreadEnd {
    fn drop(&mut self) {
        await_compiles();
    }
}

thread_local! {
    static THREAD_END: ThreadEnd = const { ThreadEnd };
}
