//! A case, what it needs of a device, and how its outcome is judged.

use einkorn::{AtomicKind, AtomicRoute, DeviceKind, ErrorKind, Result, Space, Sum, kernel};
use serde::{Deserialize, Serialize};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "status", content = "reason", rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    PassedByFallback(String),
    /// The backend declares that it lacks something, and refused the case.
    Unsupported(String),
    Skipped(String),
    Failed(String),
}

/// Something that a backend may declare that it lacks. It must then refuse the case.
#[derive(Clone, Copy)]
pub enum Need {
    /// A scalar type, by name.
    Type(&'static str),
    /// Atomics on a type, in `global` or `scratch` memory. No operation stands for all of them.
    Atomics { operation: Option<&'static str>, element: &'static str, memory: &'static str },
    /// A view of this many bytes.
    Allocation(usize),
    /// Reproducible launches, with floats or with none.
    Reproducible { floats: bool },
}

pub const F64: Need = Need::Type("f64");
pub const I64: Need = Need::Type("i64");

impl Need {
    pub const fn atomic_add(element: &'static str) -> Self {
        Self::Atomics { operation: Some("add"), element, memory: "global" }
    }

    fn routes(self, space: &Space) -> Vec<AtomicRoute> {
        let Self::Atomics { operation, element, memory } = self else { return Vec::new() };
        let mut routes = space.atomic_routes();
        routes.retain(|route| {
            route.element == element && route.memory == memory && operation.is_none_or(|name| route.operation == name)
        });
        assert!(!routes.is_empty(), "no atomic route is declared for {element} in {memory} memory");
        routes
    }

    fn is_met(self, space: &Space) -> bool {
        match self {
            Self::Type("f64") => space.limits().has_f64,
            Self::Type("i64" | "u64" | "isize" | "usize") => space.limits().has_i64,
            Self::Type(_) => true,
            Self::Atomics { element, .. } => {
                Self::Type(element).is_met(space)
                    && self.routes(space).iter().all(|route| route.kind != AtomicKind::Unsupported)
            }
            Self::Allocation(bytes) => bytes <= space.limits().max_allocation_bytes,
            Self::Reproducible { floats } => {
                let tried = match floats {
                    true => space.reproducible().parallel_reduce("probe", 0..1, Sum, kernel!(|i| i as f32)).map(drop),
                    false => space.reproducible().parallel_reduce("probe", 0..1, Sum, kernel!(|i: u32| i)).map(drop),
                };
                !tried.is_err_and(|error| error.kind() == ErrorKind::Unsupported)
            }
        }
    }
}

pub type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// Runs a case in a new process, with an environment variable set to a path. It fails unless the case passes.
pub type Rerun<'a> = &'a (dyn Fn(&str, &Path) -> Outcome + Sync);

/// A wrong answer is a panic, and an error is one that the case did not expect.
pub struct Case {
    pub feature: &'static str,
    pub name: String,
    run: fn(&Space) -> Result<()>,
    needs: Vec<Need>,
    only_on_gpus: bool,
    in_child: bool,
    /// The value of `EINKORN_ATOMICS` in the child process.
    pub atomic_rules: Option<&'static str>,
    /// Starts the case's child processes, and checks what they leave behind.
    pub supervisor: Option<fn(Rerun) -> Outcome>,
    /// Checks what the child process wrote, to both streams, if the case passed.
    pub output: Option<fn(&str) -> Outcome>,
}

/// Makes a case named after its function.
macro_rules! case {
    ($run:ident $(, $need:expr)*) => {
        $crate::case::Case::new(stringify!($run), $run)$(.needs($need))*
    };
}
pub(crate) use case;

impl Case {
    pub fn new(name: impl Into<String>, run: fn(&Space) -> Result<()>) -> Self {
        let (name, needs) = (name.into(), Vec::new());
        Self {
            feature: "",
            name,
            run,
            needs,
            only_on_gpus: false,
            in_child: false,
            atomic_rules: None,
            supervisor: None,
            output: None,
        }
    }

    pub fn needs(mut self, need: Need) -> Self {
        self.needs.push(need);
        self
    }

    pub fn of_feature(self, feature: &'static str) -> Self {
        Self { feature, ..self }
    }

    pub fn only_on_gpus(self) -> Self {
        Self { only_on_gpus: true, ..self }
    }

    pub fn in_child(self) -> Self {
        Self { in_child: true, ..self }
    }

    /// A device reads the rules when it opens, so they take a process of their own.
    pub fn with_atomic_rules(self, rules: &'static str) -> Self {
        Self { atomic_rules: Some(rules), ..self.in_child() }
    }

    pub fn supervised_by(self, supervisor: fn(Rerun) -> Outcome) -> Self {
        Self { supervisor: Some(supervisor), ..self.in_child() }
    }

    pub fn with_output(self, check: fn(&str) -> Outcome) -> Self {
        Self { output: Some(check), ..self.in_child() }
    }

    pub fn is_isolated(&self) -> bool {
        self.in_child
    }

    pub fn path(&self) -> String {
        format!("{}::{}", self.feature, self.name)
    }

    pub fn judge(&self, space: &Space) -> Verdict {
        if self.only_on_gpus && space.device_kind() != DeviceKind::Gpu {
            return Verdict::Skipped("it is too large for anything but a real GPU".into());
        }
        let verdict = panic::catch_unwind(AssertUnwindSafe(|| self.weigh(space, (self.run)(space))));
        // A fault left by a failed case must not be blamed on this thread's next one.
        if !self.in_child && !matches!(verdict, Ok(Verdict::Passed | Verdict::PassedByFallback(_))) {
            _ = space.fence();
        }
        verdict.unwrap_or_else(|_| Verdict::Failed(LAST_PANIC.take()))
    }

    fn weigh(&self, space: &Space, outcome: Result<()>) -> Verdict {
        let is_supported = self.needs.iter().all(|need| need.is_met(space));
        let lacks_room = self.needs.iter().any(|need| matches!(need, Need::Allocation(_)) && !need.is_met(space));
        let is_refusal = |kind| kind == ErrorKind::Unsupported || (lacks_room && kind == ErrorKind::OutOfMemory);
        match outcome {
            Ok(()) if is_supported => self.pass(space),
            Ok(()) => Verdict::Failed("the backend ran what it declares unsupported".into()),
            Err(error) if !is_supported && is_refusal(error.kind()) => Verdict::Unsupported(error.to_string()),
            Err(error) => Verdict::Failed(format!("{error:?}")),
        }
    }

    /// No device has an instruction for every operation, so addition decides how a pass is counted.
    fn pass(&self, space: &Space) -> Verdict {
        let mut routes: Vec<_> = self.needs.iter().flat_map(|need| need.routes(space)).collect();
        if self.atomic_rules == Some("fallback")
            && let Some(native) = routes.iter().find(|route| route.kind == AtomicKind::Native)
        {
            return Verdict::Failed(format!("EINKORN_ATOMICS=fallback left {native:?}"));
        }
        routes.retain(|route| route.operation == "add" && route.kind == AtomicKind::Fallback);
        routes.pop().map_or(Verdict::Passed, |route| Verdict::PassedByFallback(route.reason))
    }
}

thread_local! {
    static LAST_PANIC: Cell<String> = const { Cell::new(String::new()) };
}

/// Keeps each panic's place and message for the verdict, so that threads do not print over each other.
pub fn record_panics() {
    panic::set_hook(Box::new(|panic| _ = LAST_PANIC.try_with(|last| last.set(panic.to_string()))));
}
