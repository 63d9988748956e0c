//! A kernel's IR and what follows from it, built at its first launch and kept.

use super::chain::Chain;
use super::form::Form;
use super::guide::Guide;
use crate::types::{Arguments, Treatment};
use crate::{Error, ErrorKind, Result, print};
use einkorn_front::site::{Check, Site, Source};
use einkorn_front::{Elaborated, Formula, Outcome, Request, SharedDraws, elaborate};
use einkorn_ir::check::{Trial, Watch};
use einkorn_ir::{Kernel, Prover, Scalar, Var};
use smallvec::SmallVec;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

/// The programs of one `kernel!`. A `static` in a generic function is shared by all its instantiations, so they are keyed
/// on the address of the function that describes each, and then on the shape of the captures.
#[doc(hidden)]
pub struct Programs(Chain<usize, Shapes>);

/// Programs are never freed, so a kernel whose captures keep changing their shape must be stopped.
const MAX_BUILDS: usize = 1024;

/// The programs of one instantiation.
struct Shapes {
    choices: Chain<usize, Result<Choice>>,
    builds: AtomicUsize,
}

/// A program, or a choice among programs by the index with which the kernel picks from a list of views.
enum Choice {
    Made(Box<Program>),
    Open { index: Formula, len: usize, by_answer: Chain<usize, Result<Self>> },
}

impl Programs {
    #[expect(clippy::new_without_default)]
    pub const fn new() -> Self {
        Self(Chain::new())
    }

    /// The first program comes before `gather`, as it refuses captures that are too large for that.
    pub(super) fn get(
        &'static self,
        (request, shape): (fn() -> Request, &[usize]),
        gather: &dyn Fn(&mut Arguments),
        arguments: &mut Arguments,
    ) -> Result<&'static Program> {
        let shapes = self.0.get(&[request as usize], || Ok(Shapes { choices: Chain::new(), builds: 0.into() }))?;
        let build = |answers: &[_]| {
            if shapes.builds.load(Relaxed) >= MAX_BUILDS {
                return Err(Error::unsupported(format_args!(
                    "it has been built for {MAX_BUILDS} shapes of its lists and options, which is the most; keep those the same between launches, or join the views into one"
                )));
            }
            Choice::new(request, shape, answers).inspect(|_| _ = shapes.builds.fetch_add(1, Relaxed))
        };
        let mut choice = shapes.choices.get(shape, || build(&[]))?.as_ref().map_err(Error::clone)?;
        gather(arguments);
        let mut answers = SmallVec::<[_; 4]>::new();
        loop {
            let (index, len, by_answer) = match choice {
                Choice::Made(program) => return Ok(program),
                Choice::Open { index, len, by_answer } => (index, *len, by_answer),
            };
            // Every index that is out of bounds has one program, which faults.
            let answer = index.evaluate(&arguments.words).map_or(len, |index| index.min(len as u64) as usize);
            answers.push((index.clone(), len, answer));
            choice = by_answer.get(&[answer], || build(&answers))?.as_ref().map_err(Error::clone)?;
        }
    }
}

impl Choice {
    /// Only a refusal is kept, as another error may pass.
    fn new(request: fn() -> Request, shape: &[usize], answers: &[(Formula, usize, usize)]) -> Result<Result<Self>> {
        Ok(match elaborate(&request(), shape, answers) {
            Ok(Outcome::Kernel(built)) => Program::new(*built).map(|program| Self::Made(program.into())),
            Ok(Outcome::Question { index, len }) => Ok(Self::Open { index, len, by_answer: Chain::new() }),
            Err(refusal @ einkorn_front::Error::Refused(_)) => Err(build_error(refusal)),
            Err(other) => return Err(build_error(other)),
        })
    }
}

pub(super) fn build_error(error: einkorn_front::Error) -> Error {
    match error {
        einkorn_front::Error::Refused(reason) => Error::unsupported(reason),
        other => Error::new(ErrorKind::OutOfMemory, other),
    }
}

pub(super) struct Program {
    pub prover: Prover,
    pub sites: Arc<[Site]>,
    /// Whether one of those checks a slice.
    pub has_slices: bool,
    pub origins: Arc<[(Var, Source)]>,
    /// For each view, whether the kernel reaches its elements.
    pub is_indexed: Vec<bool>,
    /// The tag of its first print, if it has any.
    pub first_tag: Option<u32>,
    pub shared_draws: SharedDraws,
    /// The views to whose elements the native body holds references.
    pub lent: Vec<usize>,
    /// Whether it is a reduction whose bits depend on the grouping of its joins.
    pub rounds: bool,
    /// For each atomic view, the offset and the size of each scalar of an element.
    pub atomic_scalars: Arc<[Vec<(u32, u32)>]>,
    /// Whether it is another program's trial.
    pub is_trial: bool,
    pub guide: Option<Guide>,
    forms: Chain<Treatment, Form>,
    pub trials: Chain<Watch, TrialCache>,
    stepped: OnceLock<Box<Self>>,
}

/// The trials of a program that watch the same views.
pub(super) struct TrialCache {
    /// By the shadow's word. There is none if no accesses could meet.
    pub by_word: Chain<Scalar, Option<BuiltTrial>>,
    /// The devices on which no more are due.
    pub passed: Chain<usize, ()>,
}

pub(super) struct BuiltTrial {
    pub trial: Trial,
    pub program: Program,
}

impl Program {
    pub fn new(
        Elaborated { kernel, sites, origins, prints, shared_draws, lent, atomic_scalars }: Elaborated,
    ) -> Result<Self> {
        kernel.validate().map_err(Error::unsupported)?;
        let first_tag = (!prints.is_empty()).then(|| print::register(prints));
        Ok(Self {
            origins: origins.into(),
            atomic_scalars: atomic_scalars.into(),
            first_tag,
            shared_draws,
            lent,
            ..Self::of(kernel, sites.into())
        })
    }

    pub fn of_trial(kernel: Kernel, sites: Arc<[Site]>) -> Self {
        Self { is_trial: true, ..Self::of(kernel, sites) }
    }

    fn of(kernel: Kernel, sites: Arc<[Site]>) -> Self {
        Self {
            has_slices: sites
                .iter()
                .any(|site| matches!(site.check, Check::SliceIndex { .. } | Check::SliceRange { .. })),
            rounds: kernel.pattern.is_reduction()
                && kernel.pattern.reducer().is_some_and(|reducer| kernel.rounds(reducer)),
            guide: Guide::of(&kernel),
            is_indexed: kernel.indexed_views(),
            prover: Prover::new(kernel),
            sites,
            origins: Arc::default(),
            shared_draws: SharedDraws::default(),
            lent: Vec::new(),
            atomic_scalars: Arc::default(),
            is_trial: false,
            first_tag: None,
            forms: Chain::new(),
            trials: Chain::new(),
            stepped: OnceLock::new(),
        }
    }

    /// The same kernel for a range with steps. Its last parameters are those of [`Kernel::step_index`].
    pub fn stepped(&self) -> &Self {
        self.stepped.get_or_init(|| {
            let (mut kernel, &Self { first_tag, shared_draws, .. }) = (self.kernel().clone(), self);
            kernel.step_index();
            let (origins, lent, atomic_scalars) =
                (self.origins.clone(), self.lent.clone(), self.atomic_scalars.clone());
            Self { origins, atomic_scalars, first_tag, shared_draws, lent, ..Self::of(kernel, self.sites.clone()) }
                .into()
        })
    }

    pub fn kernel(&self) -> &Kernel {
        self.prover.kernel()
    }

    pub fn form(&self, treatments: &[Treatment]) -> Result<&Form> {
        self.forms.get(treatments, || Form::new(self.kernel(), treatments))
    }
}
