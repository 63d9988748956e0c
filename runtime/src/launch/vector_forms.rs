//! The vector code of one form of a kernel, for each set of facts that its launches have, and when to use it.
//!
//! It gives the same bits as the native body, so the choice between the two is only one of time.

use super::chain::Chain;
use super::timings::Timings;
use crate::jit::{self, Permit, Policy};
use crate::{Error, ErrorKind, Result};
use einkorn_abi::settings;
use einkorn_cpu::{Code, Estimate, Facts, Launch};
use einkorn_ir::{Candidate, Kernel};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

/// After this many, small extents, strides and parameters are no longer compiled in.
const MAX_SIZED: usize = 8;

/// A guess at what one core needs for a statement of a native body, until a launch has been timed.
const STATEMENT_SECONDS: f64 = if cfg!(debug_assertions) { 10e-9 } else { 0.1e-9 };

/// What the interpreter needs for a statement.
const STEP_SECONDS: f64 = if cfg!(debug_assertions) { 200e-9 } else { 10e-9 };

/// A launch that should take one core less than this is not even timed.
const BRIEF_SECONDS: f64 = 10e-6;

/// A compile starts once the native body has run for this share of the time that the compile will take.
const PATIENCE: f64 = 1.0 / 16.0;

pub(super) struct VectorForms {
    estimate: OnceLock<Estimate>,
    candidates: OnceLock<Vec<Candidate>>,
    forms: Chain<Facts, VectorForm>,
    count: AtomicUsize,
}

#[derive(Default)]
struct VectorForm {
    /// The error is `Unsupported` if the kernel can have no such code.
    code: OnceLock<Result<Code>>,
    is_requested: AtomicBool,
    native_nanos: AtomicU64,
    timings: Timings,
}

/// What one host launch runs. The default is the native body, untimed.
#[derive(Default)]
pub(super) struct Choice<'a> {
    pub code: Option<&'a Code>,
    timed: Option<(&'a VectorForm, Instant)>,
}

impl Choice<'_> {
    /// For a launch that has run to its end.
    pub fn note_time(&self, items: u64) {
        let Some((form, start)) = self.timed else { return };
        let time = start.elapsed();
        form.timings.note(items, self.code.is_some(), time);
        if self.code.is_none() {
            form.native_nanos.fetch_add(time.as_nanos() as u64, Relaxed);
        }
    }
}

impl VectorForms {
    pub const fn new() -> Self {
        Self { estimate: OnceLock::new(), candidates: OnceLock::new(), forms: Chain::new(), count: AtomicUsize::new(0) }
    }

    #[inline]
    pub fn choose(
        &'static self,
        kernel: &'static Kernel,
        items: u64,
        launch: Launch,
        facts: impl FnOnce() -> Facts,
    ) -> Result<Choice<'static>> {
        let is_brief = || {
            let estimate = self.estimate(kernel);
            !estimate.is_open_ended && guessed_seconds(estimate, items) < BRIEF_SECONDS
        };
        match jit::policy() {
            Policy::Never => Ok(Choice::default()),
            Policy::WhereItPays if is_brief() => Ok(Choice::default()),
            policy => self.weigh(policy, kernel, items, launch, facts()),
        }
    }

    pub fn candidates(&self, kernel: &Kernel) -> &[Candidate] {
        self.candidates.get_or_init(|| kernel.constant_candidates())
    }

    fn estimate(&self, kernel: &Kernel) -> &Estimate {
        self.estimate.get_or_init(|| Estimate::of(kernel))
    }

    /// For a kernel with no native body: the interpreter's steps that take as long as a compile, unless it clearly has more.
    pub fn steps_worth_interpreting(&self, kernel: &Kernel, items: u64) -> Option<u64> {
        let estimate = self.estimate(kernel);
        let steps = (estimate.compile_seconds / STEP_SECONDS) as u64;
        let is_compiled = self.count.load(Relaxed) > 0;
        (jit::policy() == Policy::WhereItPays && !is_compiled && estimate.statements.saturating_mul(items) < steps)
            .then_some(steps)
    }

    pub fn seconds_to_interpret(&self, kernel: &Kernel, items: u64) -> f64 {
        self.estimate(kernel).statements as f64 * items as f64 * STEP_SECONDS
    }

    /// Waits for the code. The error says why there is none.
    pub fn compiled(&self, kernel: &Kernel, mut facts: Facts) -> Result<&Code> {
        if jit::policy() == Policy::Never {
            return Err(Error::unsupported(format_args!("{} is off", settings::JIT)));
        }
        let form = self.form(&mut facts)?;
        if form.code.get().is_none() {
            Permit::take(usize::MAX).into_iter().for_each(|_permit| form.compile(kernel, &facts));
        }
        form.code.get().ok_or_else(|| Error::unsupported(jit::TOO_LATE))?.as_ref().map_err(Error::clone)
    }

    fn form(&self, facts: &mut Facts) -> Result<&VectorForm> {
        if self.count.load(Relaxed) >= MAX_SIZED && self.forms.find(std::slice::from_ref(facts)).is_none() {
            facts.forget_sizes();
        }
        let add = || Ok(VectorForm::default()).inspect(|_| _ = self.count.fetch_add(1, Relaxed));
        self.forms.get(std::slice::from_ref(facts), add)
    }

    fn weigh(
        &'static self,
        policy: Policy,
        kernel: &'static Kernel,
        items: u64,
        launch: Launch,
        mut facts: Facts,
    ) -> Result<Choice<'static>> {
        let form = self.form(&mut facts)?;
        let guess = || guessed_seconds(self.estimate(kernel), items) / *jit::CORES as f64;
        if form.code.get().is_none() {
            let (estimate, spent) = (self.estimate(kernel), Duration::from_nanos(form.native_nanos.load(Relaxed)));
            let first_guess = || match estimate.is_open_ended {
                true => guessed_seconds(&Estimate::of_launch(kernel, launch), items) / *jit::CORES as f64,
                false => guess(),
            };
            // Only a launch that would outlast the compile waits for it.
            if policy == Policy::Always
                || form.timings.native_seconds(items).unwrap_or_else(first_guess) > estimate.compile_seconds
            {
                Permit::take(usize::MAX).into_iter().for_each(|_permit| form.compile(kernel, &facts));
            } else if spent.as_secs_f64() > PATIENCE * estimate.compile_seconds
                && !form.is_requested.swap(true, Relaxed)
            {
                let permit = Permit::take(jit::CORES.div_ceil(4));
                form.is_requested
                    .store(permit.is_some_and(|permit| permit.spawn(move || form.compile(kernel, &facts))), Relaxed);
            }
        }
        Ok(match form.code.get() {
            Some(Ok(code)) if policy == Policy::Always => Choice { code: Some(code), timed: None },
            Some(Err(error)) if policy == Policy::Always && error.kind() != ErrorKind::Unsupported => {
                return Err(error.clone());
            }
            Some(Err(_)) => Choice::default(),
            code => {
                let code =
                    code.and_then(|code| code.as_ref().ok()).filter(|_| form.timings.favour_vector(items, guess()));
                Choice { code, timed: Some((form, Instant::now())) }
            }
        })
    }
}

fn guessed_seconds(estimate: &Estimate, items: u64) -> f64 {
    estimate.statements as f64 * items as f64 * STATEMENT_SECONDS
}

impl VectorForm {
    /// Waits if another thread is doing so already.
    fn compile(&self, kernel: &Kernel, facts: &Facts) {
        self.code.get_or_init(|| {
            let _span = tracing::debug_span!("compile").entered();
            let compile = |llvm| Code::compile(llvm, kernel, facts).inspect(|_| jit::get_ahead_of_destructors());
            match jit::llvm().map_err(einkorn_cpu::Error::Refused).and_then(compile) {
                Ok(code) => Ok(code),
                Err(einkorn_cpu::Error::Refused(reason)) => {
                    tracing::debug!(reason, "the kernel has no vector code");
                    Err(Error::unsupported(reason))
                }
                Err(error) => {
                    tracing::warn!(%error, "the kernel has no vector code");
                    Err(Error::new(ErrorKind::Device, error))
                }
            }
        });
    }
}
