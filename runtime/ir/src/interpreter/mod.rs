//! Runs a kernel one statement at a time, and checks every access.
//!
//! It is the check on the proofs, so it shares no code with them, nor with the folding of constants: its arithmetic is
//! Rust's own. A fault ends only the iteration that has it, so one run shows all that a launch can do.

#![forbid(unsafe_code)]

pub mod arithmetic;
mod collisions;
mod machine;
mod order;
mod storage;
mod tree;

pub use collisions::{AccessKind, Collision};
pub use order::Order;
pub use tree::Leaves;

use crate::{Kernel, MAX_RANK, Site, ViewId};

/// The views that outlive a launch. The interpreter asks only for scalars that lie inside them.
pub trait Memory {
    /// Reads a scalar, as its bits.
    fn load(&mut self, at: Place) -> u64;

    /// Writes a scalar, which is in the low bits of `word`.
    fn store(&mut self, at: Place, word: u64);

    /// Ends an atomic operation that has loaded `_found`. Memory that other threads share refuses if that has changed.
    fn replace(&mut self, at: Place, _found: u64, word: u64) -> bool {
        self.store(at, word);
        true
    }
}

/// A scalar in a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// A position in [`Kernel::views`].
    pub view: usize,
    /// The sum of the element's indices, each times its stride.
    pub element: u64,
    /// Bytes from the element's start.
    pub offset: u32,
    /// The scalar's bytes, at most 8.
    pub size: u32,
}

/// The layout of a captured view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Whether each team has its own, which the interpreter keeps.
    pub is_scratch: bool,
    /// The number of indices in each dimension.
    pub extents: [u64; MAX_RANK],
    /// The distance between neighbours in each dimension, in elements.
    pub strides: [u64; MAX_RANK],
}

/// The numbers of one launch.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    /// For each coordinate of the index, the bits of its first value and the number of its values.
    pub range: Vec<(u64, u64)>,
    /// The bits of each of the kernel's parameters.
    pub params: Vec<u64>,
    /// One for each of the kernel's views.
    pub views: Vec<View>,
    /// If not, `usize` and `isize` have 32 bits.
    pub wide_usize: bool,
}

/// How to run a launch.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The order of the iterations, in every pattern. Values are joined in row-major order all the same, and in pairs.
    pub order: Order,
    /// The most statements and rounds of loops to run. It bounds the interpreter's own memory too, apart from scratch.
    pub steps: u64,
    /// Whether the first fault ends the run.
    pub stops_at_fault: bool,
    /// Whether to record who touches each element.
    pub finds_collisions: bool,
    /// What each byte of a team's scratch holds until it is written.
    pub fresh_scratch: u8,
    /// The leaves of a launch over a range whose reducer commutes, unless it is run in parts.
    pub leaves: Leaves,
    /// The first and the end of the only positions to run. They then run in order, up to the first fault, and no values are kept.
    pub part: Option<(u64, u64)>,
}

impl Default for Options {
    fn default() -> Self {
        let order = Order::Forward;
        Self {
            order,
            steps: u64::MAX,
            stops_at_fault: false,
            finds_collisions: false,
            fresh_scratch: 0xa5,
            leaves: Leaves::ROW_MAJOR,
            part: None,
        }
    }
}

/// A [`Stmt::Fail`](crate::Stmt::Fail) that was reached, or an index out of bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// The statement's site.
    pub site: Site,
    /// The view, if an index was out of bounds.
    pub view: Option<ViewId>,
    /// The bits of the statement's indices or values.
    pub values: Vec<u64>,
}

/// Why a run ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// The budget of [`Options::steps`] is spent.
    #[error("the kernel ran out of steps")]
    OutOfSteps,
    /// The kernel or its launch broke a rule that the IR leaves to whoever builds it. A device could do anything.
    #[error("the kernel has no defined meaning: {0}")]
    Undefined(&'static str),
}

/// What a launch did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The words that the launch returns. There are none after a fault or a halt.
    pub results: Vec<u64>,
    /// The first fault at each site and view, in the order of the run.
    pub faults: Vec<Fault>,
    /// One example of each sort of collision.
    pub collisions: Vec<Collision>,
    /// The scratch views from which a team read a byte that it had not written.
    pub unwritten_reads: Vec<ViewId>,
    /// If there is one, the rest tells of the run up to there.
    pub halt: Option<Halt>,
}

/// Runs a [valid](Kernel::validate) kernel.
pub fn run(kernel: &Kernel, launch: &Launch, memory: &mut dyn Memory, options: Options) -> Outcome {
    let counts = [launch.range.len(), launch.params.len(), launch.views.len()];
    if counts != [kernel.domain.rank(), kernel.params.len(), kernel.views.len()] {
        return Outcome { halt: Some(Halt::Undefined("the launch's arguments do not match it")), ..Outcome::default() };
    }
    machine::Machine::new(kernel, launch, memory, options).run()
}
