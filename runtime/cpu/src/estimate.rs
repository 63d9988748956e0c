//! Guesses at what a kernel costs to run and to compile.

use crate::Launch;
use einkorn_ir::{Binary, Expr, Kernel, Steps, Stmt, Var};
use std::collections::HashMap;

/// What a loop of unknown length is taken to run.
const ASSUMED_ROUNDS: u64 = 16;

/// The statements that a call of `exp` or the like counts as.
const CALL_WEIGHT: u64 = 60;

/// What LLVM takes for any kernel, and for each statement.
const COMPILE_SECONDS: f64 = 10e-3;
const STATEMENT_COMPILE_SECONDS: f64 = 0.12e-3;

pub struct Estimate {
    /// Those that one iteration runs, and the atomic operations among them.
    pub statements: u64,
    pub atomics: u64,
    /// Whether it has a loop of unknown length, and so may run far more.
    pub is_open_ended: bool,
    pub compile_seconds: f64,
}

fn weight(stmt: &Stmt) -> u64 {
    match stmt {
        Stmt::Let(_, Expr::Math(function, _)) if function.is_in_library() => CALL_WEIGHT,
        Stmt::Let(_, Expr::Const(_)) => 0,
        _ => 1,
    }
}

impl Estimate {
    pub fn of(kernel: &Kernel) -> Self {
        Self::new(kernel, None)
    }

    /// Also knows the loops whose ends follow from the launch's numbers, in the middle of its range.
    pub fn of_launch(kernel: &Kernel, launch: Launch) -> Self {
        Self::new(kernel, Some(launch))
    }

    fn new(kernel: &Kernel, launch: Option<Launch>) -> Self {
        let kernel = kernel.unrolled();
        let statements = kernel.statements();
        let mut counter = Counter { constants: known_integers(&kernel, launch), is_open_ended: false };
        let mut count = |weight| {
            kernel
                .pattern
                .closures()
                .fold(0_u64, |run, closure| run.saturating_add(counter.block(&closure.body, weight)))
        };
        let (run, atomics) = (count(weight), count(|stmt| matches!(stmt, Stmt::Atomic { .. }).into()));
        let len: u64 = statements.into_iter().map(weight).sum();
        let compile_seconds = COMPILE_SECONDS + len as f64 * STATEMENT_COMPILE_SECONDS;
        Self { statements: run, atomics, is_open_ended: counter.is_open_ended, compile_seconds }
    }
}

fn known_integers(kernel: &Kernel, launch: Option<Launch>) -> HashMap<Var, i128> {
    let mut known = HashMap::new();
    for closure in kernel.pattern.indexed_closures() {
        for dimension in launch.iter().flat_map(|launch| launch.range) {
            let index = closure.params[dimension.axis as usize];
            known.insert(index, kernel.ty(index).integer(dimension.start) + i128::from(dimension.len / 2));
        }
    }
    for stmt in kernel.statements() {
        let Stmt::Let(var, ref expr) = *stmt else { continue };
        let value = || match *expr {
            _ if kernel.ty(var).is_float() => None,
            Expr::Const(word) => Some(kernel.ty(var).integer(word)),
            Expr::Param(param) => Some(kernel.ty(var).integer(launch?.params[param as usize])),
            Expr::Extent(view, axis) => Some(launch?.views[view.index()].extents[usize::from(axis)].into()),
            Expr::Cast(from) => known.get(&from).copied(),
            Expr::Binary(op, a, b) => {
                let (a, b): (i128, i128) = (*known.get(&a)?, *known.get(&b)?);
                match op {
                    Binary::Add => a.checked_add(b),
                    Binary::Sub => a.checked_sub(b),
                    Binary::Mul => a.checked_mul(b),
                    Binary::Div => a.checked_div(b),
                    Binary::Min => Some(a.min(b)),
                    Binary::Max => Some(a.max(b)),
                    _ => None,
                }
            }
            _ => None,
        };
        known.extend(value().map(|value| (var, value)));
    }
    known
}

struct Counter {
    constants: HashMap<Var, i128>,
    is_open_ended: bool,
}

impl Counter {
    fn rounds(&mut self, ends: Option<(Var, Var)>) -> u64 {
        let known = ends.and_then(|(start, end)| {
            u64::try_from(self.constants.get(&end)?.checked_sub(*self.constants.get(&start)?)?).ok()
        });
        self.is_open_ended |= known.is_none();
        known.unwrap_or(ASSUMED_ROUNDS)
    }

    fn block(&mut self, block: &[Stmt], weight: fn(&Stmt) -> u64) -> u64 {
        block.iter().fold(0_u64, |total, stmt| {
            let rounds = match *stmt {
                Stmt::For { steps: Steps::Below { start, end }, .. } => self.rounds(Some((start, end))),
                Stmt::For { steps: Steps::Through { first, last, step, descending }, .. } => {
                    let step = self.constants.get(&step).and_then(|&step| u64::try_from(step).ok()).unwrap_or(1);
                    (self.rounds(Some(if descending { (last, first) } else { (first, last) })) / step.max(1))
                        .saturating_add(1)
                }
                Stmt::For { .. } | Stmt::Loop(_) => self.rounds(None),
                Stmt::Nested { ref ranges, .. } => {
                    ranges.iter().fold(1_u64, |rounds, &ends| rounds.saturating_mul(self.rounds(Some(ends))))
                }
                _ => 1,
            };
            let inner = stmt
                .blocks()
                .into_iter()
                .fold(weight(stmt), |inner, block| inner.saturating_add(self.block(block, weight)));
            total.saturating_add(rounds.saturating_mul(inner))
        })
    }
}
