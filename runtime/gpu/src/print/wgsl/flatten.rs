//! Keeps control flow within the depth that drivers can run.
//!
//! lavapipe silently drops whatever lies inside 80 branches or 80 loops. Source that looks flat can get there, since Mesa
//! moves all that follows `if c { return; }` into an `else`, and may do so for `break` and `continue`.
//!
//! So a program that could get too deep is cut into steps, which stand in a row in the order of the text. A variable
//! holds the number of the step that comes next, and each step runs only if that is its own. Work-items that were
//! together before a branch are together after it, so barriers keep their meaning.

#[cfg(test)]
mod tests;

use crate::code::{Binary, Block, Expr, Node, Program, Scalar, Stmt, Var};
use einkorn_abi::{Failure, Result};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

/// Leaves room for the functions that a driver inlines, and for a loop that it unrolls into 32 nested branches.
const MAX_DEPTH: usize = 32;

/// Loops stay nested. At 60, naga overflows a thread's stack in a debug build.
const MAX_LOOPS: usize = 32;

/// The most statements of some kind that stand inside each other in the text.
fn written_depth(block: &[Stmt], counts: fn(&Stmt) -> bool) -> usize {
    let depths = block
        .iter()
        .flat_map(|stmt| stmt.blocks().map(move |inner| written_depth(inner, counts) + usize::from(counts(stmt))));
    depths.max().unwrap_or(0)
}

/// Refuses a program that no printing makes shallow enough.
pub fn check_wgsl_depth(program: &Program) -> Result {
    match written_depth(&program.body, |stmt| matches!(stmt, Stmt::Loop(_))) {
        ..=MAX_LOOPS => Ok(()),
        depth => Err(Failure::unsupported(format_args!(
            "its loops are {depth} deep with those that run its range, and this device runs {MAX_LOOPS}; merge some loops"
        ))),
    }
}

/// A program that does the same, if this one could get too deep. Steps are slower than early exits, so a real GPU gets
/// them only for a text that is deep itself, which naga cannot take.
pub(super) fn flattened(program: &Program, is_real_gpu: bool) -> Option<Program> {
    let depth =
        if is_real_gpu { written_depth(&program.body, |_| true) } else { Nesting::of_block(&program.body).depth };
    (depth > MAX_DEPTH).then(|| Program {
        name: program.name.clone(),
        memories: program.memories.clone(),
        vars: [&program.vars[..], &[Scalar::U32]].concat(),
        arrays: program.arrays.clone(),
        body: in_steps(&program.body, Var(program.vars.len() as u32), MAX_DEPTH),
        ..*program
    })
}

/// The worst that a driver can make of some code.
#[derive(Default)]
struct Nesting {
    /// The most branches and loops around any of its statements.
    depth: usize,
    /// How many of those may come to lie around the code that follows.
    around_rest: usize,
    /// The blocks around it that it may leave.
    exits: BTreeSet<u32>,
}

impl Nesting {
    fn of_block(block: &[Stmt]) -> Self {
        block.iter().map(Self::of).fold(Self::default(), |mut before, next| {
            before.depth = before.depth.max(before.around_rest + next.depth);
            before.around_rest += next.around_rest;
            before.exits.extend(next.exits);
            before
        })
    }

    fn of(stmt: &Stmt) -> Self {
        let mut whole = Self::default();
        for inner in stmt.blocks().map(|block| Self::of_block(block)) {
            whole.depth = whole.depth.max(1 + inner.depth);
            whole.around_rest = whole.around_rest.max(1 + inner.around_rest);
            whole.exits.extend(inner.exits);
        }
        match stmt {
            Stmt::Exit(label) => _ = whole.exits.insert(*label),
            Stmt::Block(label, _) => _ = whole.exits.remove(label),
            // Each exit from a loop has a flag, which is tested after it.
            Stmt::Loop(_) => whole.around_rest = whole.exits.len(),
            _ => {}
        }
        if whole.exits.is_empty() {
            whole.around_rest = 0;
        }
        whole
    }
}

/// `next` is a new `U32` variable. A statement that nothing leaves stays whole if it keeps within `max_depth`.
fn in_steps(body: &[Stmt], next: Var, max_depth: usize) -> Block {
    let mut steps = Steps {
        next,
        room: max_depth,
        numbers: 0,
        labels: HashMap::new(),
        current: Some((0, Vec::new())),
        done: vec![Stmt::Assign(next, number(0))],
    };
    steps.block(body);
    let end = steps.fresh_number();
    steps.go_to(end);
    steps.done
}

struct Steps {
    next: Var,
    /// The depth that is left inside the open loops.
    room: usize,
    numbers: u32,
    /// The step that follows each labelled block.
    labels: HashMap<u32, u32>,
    /// The number and the statements of the step that is being filled. None after an exit.
    current: Option<(u32, Block)>,
    /// The finished steps of the innermost loop.
    done: Block,
}

impl Steps {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            let Some((_, step)) = &mut self.current else { return };
            let Nesting { depth, exits, .. } = Nesting::of(stmt);
            match stmt {
                _ if exits.is_empty() && depth < self.room => step.push(stmt.clone()),
                Stmt::If(condition, then, otherwise) => self.branch(condition, then, otherwise),
                Stmt::Loop(body) => self.repeat(body),
                Stmt::Block(label, body) => {
                    let after = self.fresh_number();
                    self.labels.insert(*label, after);
                    self.block(body);
                    self.go_on_in(after);
                }
                Stmt::Exit(label) => self.go_to(self.labels[label]),
                _ => step.push(stmt.clone()),
            }
        }
    }

    fn branch(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        let (after, mut apart) = (self.fresh_number(), Vec::new());
        let [then, otherwise] = [then, otherwise].map(|arm| {
            let (work, target) = match arm {
                [work @ .., Stmt::Exit(label)] => (work, self.labels[label]),
                _ => (arm, after),
            };
            // A simple arm, as that of a check is, needs no step of its own.
            let Nesting { depth, exits, .. } = Nesting::of_block(work);
            if exits.is_empty() && (work.is_empty() || depth + 1 < self.room) {
                return [work, &[self.jump(target)]].concat();
            }
            let first = self.fresh_number();
            apart.push((first, arm));
            vec![self.jump(first)]
        });
        self.end_step(Stmt::If(condition.clone(), then, otherwise));
        for (first, arm) in apart {
            self.go_on_in(first);
            self.block(arm);
            self.go_to(after);
        }
        self.go_on_in(after);
    }

    /// A work-item that is bound for a later step passes through the loop once, and runs none of it.
    fn repeat(&mut self, body: &[Stmt]) {
        let head = self.fresh_number();
        self.go_on_in(head);
        let (before, room) = (std::mem::take(&mut self.done), self.room);
        self.room = room.saturating_sub(2);
        self.block(body);
        self.go_to(head);
        // The program's own labels count up from 0, and some stay in statements that are kept whole.
        let label = u32::MAX - head;
        self.done.push(Stmt::If(self.next_is(Binary::Ne, head), vec![Stmt::Exit(label)], Vec::new()));
        let body = std::mem::replace(&mut self.done, before);
        self.done.push(Stmt::Block(label, vec![Stmt::Loop(body)]));
        self.room = room;
    }

    fn jump(&self, step: u32) -> Stmt {
        Stmt::Assign(self.next, number(step))
    }

    /// `last` says which step comes next.
    fn end_step(&mut self, last: Stmt) {
        if let Some((own, mut step)) = self.current.take() {
            step.push(last);
            self.done.push(Stmt::If(self.next_is(Binary::Eq, own), step, Vec::new()));
        }
    }

    fn go_to(&mut self, step: u32) {
        self.end_step(self.jump(step));
    }

    /// Starts a step, to which the current one leads.
    fn go_on_in(&mut self, step: u32) {
        self.go_to(step);
        self.current = Some((step, Vec::new()));
    }

    fn fresh_number(&mut self) -> u32 {
        self.numbers += 1;
        self.numbers
    }

    fn next_is(&self, comparison: Binary, step: u32) -> Expr {
        expr(Scalar::Bool, Node::Binary(comparison, expr(Scalar::U32, Node::Var(self.next)), number(step)))
    }
}

fn expr(ty: Scalar, node: Node) -> Expr {
    Expr { ty, node: Rc::new(node) }
}

fn number(value: u32) -> Expr {
    expr(Scalar::U32, Node::Const(value.into()))
}
