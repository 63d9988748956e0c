//! Guesses at what a kernel costs to run and to compile.

use einkorn_ir::{Expr, Kernel, Steps, Stmt, Var};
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
        let kernel = kernel.unrolled();
        let statements = kernel.statements();
        let constants = statements.iter().filter_map(|stmt| match **stmt {
            Stmt::Let(var, Expr::Const(word)) => Some((var, kernel.ty(var).integer(word))),
            _ => None,
        });
        let mut counter = Counter { constants: constants.collect(), is_open_ended: false };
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

struct Counter {
    constants: HashMap<Var, i128>,
    is_open_ended: bool,
}

impl Counter {
    fn rounds(&mut self, ends: Option<(Var, Var)>) -> u64 {
        let known =
            ends.and_then(|(start, end)| u64::try_from(self.constants.get(&end)? - self.constants.get(&start)?).ok());
        self.is_open_ended |= known.is_none();
        known.unwrap_or(ASSUMED_ROUNDS)
    }

    fn block(&mut self, block: &[Stmt], weight: fn(&Stmt) -> u64) -> u64 {
        block.iter().fold(0_u64, |total, stmt| {
            let rounds = match *stmt {
                Stmt::For { steps: Steps::Below { start, end }, .. } => self.rounds(Some((start, end))),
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
