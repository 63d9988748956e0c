//! An open device: its queues, the work in flight on each, and the faults that this has left.

mod fault;
mod ledger;
mod marks;
mod nesting;
mod prints;
pub(crate) mod process;
mod queue;
mod recording;
mod thread;

pub(crate) use fault::{IS_EXITING, peeking};
pub(crate) use ledger::{Checks, Work};
pub(crate) use marks::{Marks, Usage, Use};
pub(crate) use nesting::{inside_a_launch, outside_a_launch, run_deferred};
pub(crate) use recording::{is_recording, note_work};

use crate::{Error, ErrorKind, Result};
use einkorn_abi::{Capabilities, DeviceKind, ExecutionSpace, NativeHandles};
use ledger::Ledger;
use parking_lot::Mutex;
use prints::Records;
use std::fmt;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Names a queue other than a device's first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Instance {
    Numbered(usize),
    /// The user's own, by its handle.
    Adopted(usize),
}

/// One queue of one device of one backend. It is never closed, so views and kernels need not keep it alive.
pub(crate) struct Device {
    pub backend: &'static str,
    pub index: u32,
    pub kind: DeviceKind,
    pub path: Option<PathBuf>,
    pub space: Box<dyn ExecutionSpace>,
    pub capabilities: Capabilities,
    ledger: Mutex<Ledger>,
    pub records: Records,
    /// The device's first queue, unless this is it.
    first: Option<&'static Self>,
    /// The further queues, which the first one keeps.
    pub siblings: Mutex<Vec<(Instance, &'static Self)>>,
    /// Why the device stopped working, which the first queue keeps too.
    lost: OnceLock<Error>,
    /// Whether only a destructor has met that loss, so that the program knows nothing of it.
    is_loss_unheard: AtomicBool,
    /// The forks before it was opened.
    forks: u32,
}

impl Device {
    pub fn leak(
        backend: &'static str,
        index: u32,
        kind: DeviceKind,
        path: Option<PathBuf>,
        space: Box<dyn ExecutionSpace>,
    ) -> &'static Self {
        Box::leak(Box::new(Self::new(backend, index, kind, path, space)))
    }

    pub fn leak_sibling(&'static self, space: Box<dyn ExecutionSpace>) -> &'static Self {
        let sibling = Self::new(self.backend, self.index, self.kind, self.path.clone(), space);
        Box::leak(Box::new(Self { first: Some(self), ..sibling }))
    }

    fn new(
        backend: &'static str,
        index: u32,
        kind: DeviceKind,
        path: Option<PathBuf>,
        space: Box<dyn ExecutionSpace>,
    ) -> Self {
        let (capabilities, ledger, siblings) = (space.capabilities(), Mutex::default(), Mutex::default());
        Self {
            backend,
            index,
            kind,
            path,
            space,
            capabilities,
            ledger,
            records: Records::default(),
            first: None,
            siblings,
            lost: OnceLock::new(),
            is_loss_unheard: AtomicBool::new(false),
            forks: einkorn_host::forks(),
        }
    }

    pub fn first_queue(&self) -> &Self {
        self.first.unwrap_or(self)
    }

    /// Fails in a child of the process that opened the device. The host's backends work on there.
    pub fn check_not_inherited(&self) -> Result<()> {
        if self.capabilities.host_memory || self.forks == einkorn_host::forks() {
            Ok(())
        } else {
            Err(process::inherited(self))
        }
    }

    /// Calls the backend, unless the device is lost: its driver might then hang, or answer as if nothing had happened.
    pub fn ask<T>(&self, call: impl FnOnce(&dyn ExecutionSpace) -> einkorn_abi::Result<T>) -> Result<T> {
        self.check_not_inherited()?;
        note_work(Some(self));
        let Self { lost, is_loss_unheard, .. } = self.first_queue();
        if let Some(loss) = lost.get() {
            is_loss_unheard.store(false, Relaxed);
            return Err(loss.clone());
        }
        call(&*self.space).map_err(Error::from_backend).map_err(|error| match error.kind() {
            ErrorKind::DeviceLost => lost.get_or_init(|| error.during(format_args!("{self} is lost"))).clone(),
            _ => error,
        })
    }

    /// Makes calls whose errors reach nobody. A loss that they find is kept for the exit.
    pub fn unheard<T>(&self, calls: impl FnOnce() -> T) -> T {
        let Self { lost, is_loss_unheard, .. } = self.first_queue();
        let was_heard = lost.get().is_some() && !is_loss_unheard.load(Relaxed);
        let outcome = calls();
        if lost.get().is_some() && !was_heard {
            is_loss_unheard.store(true, Relaxed);
        }
        outcome
    }

    /// None if the device works. Otherwise its loss, unless a call has returned that.
    fn unheard_loss(&self) -> Option<Option<Error>> {
        self.first_queue().lost.get().map(|loss| self.is_loss_unheard.load(Relaxed).then(|| loss.clone()))
    }

    pub fn native_handles(&self) -> Result<&dyn NativeHandles> {
        self.check_usable()?;
        self.space.native_handles().ok_or_else(|| {
            Error::unsupported(format_args!(
                "{self} shares no queues or device pointers with other libraries; copy the data, or use `cuda`"
            ))
        })
    }

    pub fn shares_memory(&self, other: &Self) -> bool {
        std::ptr::eq(self.first_queue(), other.first_queue())
            || (self.capabilities.host_memory && other.capabilities.host_memory)
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}:{}`", self.backend, self.index)
    }
}
