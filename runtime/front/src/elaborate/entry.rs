//! From a launch's types to its kernel.

use super::draws::SharedDraws;
use super::emitter::Emitter;
use super::flow::{Flow, Stop, refuse};
use super::limits::{Budget, STACK_BYTES, check_finished};
use super::state::{Elaborator, Frame, Prints, source_of, verdict};
use super::taken_ranges::TakenRanges;
use crate::site::{Site, Source, located};
use crate::{Description, Format, Formula, Type};
use einkorn_ir::{Access, Domain, Kernel, Scalar, Stmt, Var};

/// How often elaboration starts again to unroll a loop. Later loops pick their views at run time.
const MAX_RESTARTS: usize = 64;

/// Everything about a launch that its types decide.
pub struct Request {
    pub description: Description,
    pub captures: Type,
    /// A tuple of nothing, of the reducer, or of the reducer and the view for its result.
    pub extra: Type,
    pub domain: Domain,
    pub location: Type,
}

/// A kernel, with what turns its faults and its prints into text.
pub struct Elaborated {
    pub kernel: Kernel,
    pub sites: Vec<Site>,
    /// Where each operation on floats was written.
    pub origins: Vec<(Var, Source)>,
    /// If there are any, the kernel's last view is the buffer of [`crate::records`], and its last parameter the first tag.
    pub prints: Vec<(Format, Vec<Scalar>)>,
    pub shared_draws: SharedDraws,
    /// The views to whose elements the host's code holds references, so that no other thread may meet it in one.
    pub lent: Vec<usize>,
    /// For each atomic view, the offset and the size of each scalar of an element.
    pub atomic_scalars: Vec<Vec<(u32, u32)>>,
}

pub enum Outcome {
    Kernel(Box<Elaborated>),
    /// The kernel picks from a list of `len` views by this index, and is built anew for each value up to `len`.
    Question {
        index: Formula,
        len: usize,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It cannot be a kernel. The reason speaks of the kernel as "it".
    #[error("{0}")]
    Refused(String),
    #[error("cannot start a thread to build it: {0}")]
    NoThread(#[from] std::io::Error),
}

/// Builds the IR for one `shape` of the captures, given the answer to each [question](Outcome::Question) so far.
///
/// It runs on a thread of its own, as the work is recursive and nothing is known of the caller's stack.
pub fn elaborate(request: &Request, shape: &[usize], answers: &[(Formula, usize, usize)]) -> Result<Outcome, Error> {
    let work = || {
        let mut unrolled = Vec::new();
        for restarts in 0.. {
            let mut ir = Emitter::default();
            (ir.answers, ir.unrolled, ir.may_unroll) = (answers.to_vec(), unrolled.clone(), restarts < MAX_RESTARTS);
            let (budget, prints, taken) = (Budget::default(), Prints::default(), TakenRanges::default());
            let built = Frame::new(request.description.clone())
                .and_then(|frame| Elaborator { ir, frame, budget, prints, taken }.kernel(request, shape));
            match verdict(&request.description, built) {
                Ok(kernel) => return Ok(Outcome::Kernel(kernel.into())),
                Err(Stop::Ask(index, len)) => return Ok(Outcome::Question { index, len }),
                Err(Stop::Refused(reason, source)) => {
                    return Err(Error::Refused(match source.or_else(|| source_of(&request.description)) {
                        Some((file, line)) => located(reason, &file, line),
                        None => reason,
                    }));
                }
                Err(Stop::Diverged) => break,
                Err(Stop::Unroll(number)) => {
                    // Unrolling renumbers the loops that follow.
                    unrolled.retain(|&earlier| earlier < number);
                    unrolled.push(number);
                }
            }
        }
        Err(Error::Refused("it never returns".to_owned()))
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// A view that is never stored to is only read. Its type may allow more, and may allow it to overlap another.
fn narrow_access(kernel: &mut Kernel) {
    let (views, mut is_stored) = (kernel.element_views(), vec![false; kernel.views.len()]);
    for stmt in kernel.statements() {
        if let Stmt::Store { at, .. } = stmt {
            is_stored[views[&at.element].index()] = true;
        }
    }
    for (view, is_stored) in kernel.views.iter_mut().zip(is_stored) {
        if view.access == Access::Write && !is_stored {
            view.access = Access::Read;
        }
    }
}

impl Elaborator {
    fn kernel(mut self, request: &Request, shape: &[usize]) -> Flow<Elaborated> {
        let (pattern, sink) = self.launch(request, shape)?;
        let Emitter { vars, arrays, params, views, sites, origins, atomic_scalars, setup, draws, lent, .. } = self.ir;
        let mut kernel = Kernel { vars, arrays, params, views, domain: request.domain, setup, pattern, sink };
        check_finished(&kernel)?;
        narrow_access(&mut kernel);
        let shared_draws = SharedDraws::find(&kernel, &draws);
        kernel.prune();
        let has_atomic_views = kernel.views.iter().any(|view| view.access == Access::Atomic);
        let written = has_atomic_views.then(|| kernel.clone());
        // A local array counts as one number, so the items of a short one are told apart by unrolling.
        if !kernel.make_atomic(|_| false).is_empty()
            && written.is_some_and(|written| !written.unrolled().make_atomic(|_| false).is_empty())
        {
            return refuse(
                "an update of an atomic view has no atomic form, as one number that it changes depends on another; use a \
                 reduction, or if no iterations meet there, drop `as_atomic()`",
            );
        }
        Ok(Elaborated {
            kernel,
            sites,
            origins,
            atomic_scalars,
            prints: self.prints.formats,
            shared_draws,
            lent: lent.iter().map(|view| view.index()).collect(),
        })
    }
}
