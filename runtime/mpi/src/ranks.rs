//! The ranks of a job, and its start and end.

use crate::{during, invalid};
use einkorn::{Error, ErrorKind, Result};
use mpi::topology::SimpleCommunicator;
use mpi::traits::Communicator;
use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A group of MPI ranks that pass views to each other.
///
/// It has its own copies of a communicator, so its messages never meet the program's other ones. It stays on the thread
/// that made it. Every call blocks until this rank's part is done.
pub struct Ranks {
    /// None only while it is dropped.
    communicators: Option<Communicators>,
    rank: usize,
    size: usize,
    /// Some MPI libraries' handles are integers, which would be `Send`.
    one_thread: PhantomData<*const ()>,
}

pub(crate) struct Communicators {
    /// For messages with the user's tags.
    pub messages: SimpleCommunicator,
    /// For the calls that every rank makes.
    pub collectives: SimpleCommunicator,
}

/// Starts MPI, runs `program` on this rank, and ends MPI.
///
/// If `program` returns an error or panics, that is printed with any fault that no call has returned, and the whole job
/// ends with status 1, so that no rank is left waiting for this one. A program that starts MPI itself uses
/// [`Ranks::new`].
///
/// # Panics
///
/// If MPI has been started before.
pub fn run<T>(program: impl FnOnce(&Ranks) -> Result<T, Box<dyn std::error::Error>>) -> T {
    // An overlapped exchange calls MPI from a second thread.
    let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Serialized)
        .expect("MPI can start only once; use `Ranks::new` in a program that has started it");
    let world = universe.world();
    // After a failure nothing may be dropped: freeing a communicator and ending MPI both wait for the other ranks.
    let abort = |cause: &dyn fmt::Display| -> ! {
        eprintln!("einkorn-mpi: rank {} ends the job: {cause}", world.rank());
        // MPI ends the process without running its exit handlers, and a kernel's fault may be the real cause.
        einkorn::print_unreported_errors();
        world.abort(1)
    };
    let ranks = Ranks::new(&world).unwrap_or_else(|error| abort(&error));
    match catch_unwind(AssertUnwindSafe(|| program(&ranks))) {
        Ok(Ok(value)) => {
            // A tool may gather its results with MPI.
            einkorn::profile::finish();
            value
        }
        Ok(Err(error)) => abort(&error),
        Err(_) => abort(&"it panicked"),
    }
}

thread_local! {
    static IS_LENT: Cell<bool> = const { Cell::new(false) };
}

/// While this lives, another thread may be calling MPI, so no [`Ranks`] of this one does.
pub(crate) struct Loan(());

impl Loan {
    pub fn new() -> Self {
        IS_LENT.set(true);
        Self(())
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        IS_LENT.set(false);
    }
}

fn check_running() -> Result<()> {
    if IS_LENT.get() {
        return Err(invalid("the ranks are busy with a halo; use them after `exchange_halo_during` has returned"));
    }
    let is_running = mpi::is_initialized() && !mpi::is_finalized();
    let message = "MPI is not running; keep the `Universe` from `mpi::initialize` alive, or use `einkorn_mpi::run`";
    if is_running { Ok(()) } else { Err(Error::new(ErrorKind::Unavailable, message)) }
}

impl Ranks {
    /// The ranks of a communicator, each of which must call this.
    pub fn new(communicator: &impl Communicator) -> Result<Self> {
        check_running()?;
        if communicator.test_inter() {
            return Err(invalid("an intercommunicator has two groups of ranks; merge it first"));
        }
        let (messages, collectives) = (communicator.duplicate(), communicator.duplicate());
        Ok(Self {
            rank: messages.rank() as usize,
            size: messages.size() as usize,
            communicators: Some(Communicators { messages, collectives }),
            one_thread: PhantomData,
        })
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn communicators(&self) -> Result<&Communicators> {
        check_running().map(|()| self.communicators.as_ref().expect("only `drop` takes them"))
    }

    pub(crate) fn check_rank(&self, rank: usize) -> Result<()> {
        let missing = || invalid(format_args!("there is no rank {rank}; there are {}, numbered from 0", self.size));
        (rank < self.size).then_some(()).ok_or_else(missing)
    }

    /// Marks an error as this rank's, since others may come to report it.
    pub(crate) fn blame(&self, error: Error) -> Error {
        during(format_args!("on rank {}", self.rank), error)
    }
}

impl Drop for Ranks {
    fn drop(&mut self) {
        // MPI has freed them and would abort on any call, or is in another thread's hands.
        if IS_LENT.get() || mpi::is_finalized() {
            std::mem::forget(self.communicators.take());
        }
    }
}

impl fmt::Debug for Ranks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ranks").field("rank", &self.rank).field("size", &self.size).finish_non_exhaustive()
    }
}
