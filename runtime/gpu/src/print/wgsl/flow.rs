//! Statements, and labelled exits in a language without labels.
//!
//! An exit becomes nothing, `return`, `break` or `continue` wherever one of those lands in the right place. Otherwise
//! its block becomes a loop that runs once. An exit that crosses a loop sets a flag, which is tested after that loop.
//!
//! To WGSL, work-items that part in a loop do not meet again before its end, nor after it if it has a `return`. So an exit that
//! they take each on its own is never the `continue` of a loop that has a barrier, and in a program with barriers no loop has a `return`.

use super::Printer;
use crate::code::Stmt;

#[derive(Clone, Copy)]
enum Jump {
    Return,
    Break,
    Continue,
}

/// Where control goes from the end of a statement.
#[derive(Clone, Default)]
struct Next {
    /// The blocks that end there too.
    labels: Vec<u32>,
    /// A jump that goes to the same place.
    jump: Option<Jump>,
}

/// A WGSL `loop` that is being printed.
#[derive(Default)]
struct OpenLoop {
    breaks: Vec<u32>,
    continues: Vec<u32>,
    /// Whether it repeats a barrier, or an exit that skips one.
    is_collective: bool,
    /// The labels further out that are exited from inside, each with its flag.
    flags: Vec<(u32, String)>,
}

/// The labels that a jump can reach from the current statement.
#[derive(Default)]
pub(super) struct Scopes {
    returns: Vec<u32>,
    loops: Vec<OpenLoop>,
}

impl Printer<'_> {
    pub(super) fn function_body(&mut self) {
        self.block(&self.program.body, &Next { labels: Vec::new(), jump: Some(Jump::Return) });
    }

    fn block(&mut self, block: &[Stmt], next: &Next) {
        let middle = Next::default();
        for (position, stmt) in block.iter().enumerate() {
            self.stmt(stmt, if position + 1 == block.len() { next } else { &middle });
        }
    }

    fn stmt(&mut self, stmt: &Stmt, next: &Next) {
        self.shared.clear();
        match stmt {
            Stmt::Assign(var, value) => {
                let value = self.expr(value);
                self.line(format_args!("v{} = {value};", var.0));
            }
            Stmt::AssignItem(array, index, value) => {
                let (index, value) = (self.index(index, self.program.arrays[*array as usize].1), self.expr(value));
                self.line(format_args!("a{array}[{index}] = {value};"));
            }
            Stmt::Load(into, at) => self.load(*into, at),
            Stmt::Store(at, value) => self.store(at, value),
            Stmt::Atomic { old, op, at, value } => self.atomic(*old, *op, at, value),
            Stmt::CompareExchange { old, at, expected, new } => self.compare_exchange(*old, at, expected, new),
            Stmt::If(condition, then, otherwise) => {
                let ends_loop =
                    matches!((&then[..], &otherwise[..]), ([Stmt::Exit(_)], [])) && !self.scopes.loops.is_empty();
                let condition = match ends_loop {
                    _ if self.uniformity.is_doubted(stmt) => self.uniform(condition),
                    true => self.loop_test(condition),
                    false => self.expr(condition),
                };
                self.branch(&condition, then, otherwise, next);
            }
            Stmt::Loop(body) => self.repeat(body, next, self.uniformity.is_collective(stmt)),
            Stmt::Block(label, body) => self.labelled(*label, body, next),
            Stmt::Exit(label) => self.exit(*label, next),
            Stmt::Barrier { buffers } => self.barrier(*buffers),
            Stmt::RunningLanes(into) => self.line(format_args!("v{} = subgroupBallot(true).x;", into.0)),
            Stmt::Ballot { into, condition, mask } => {
                let (condition, mask) = (self.expr(condition), self.expr(mask));
                self.line(format_args!("v{} = subgroupBallot({condition}).x & {mask};", into.0));
            }
            Stmt::Shuffle { into, value, from, .. } => {
                let (value, from) = (self.expr(value), self.expr(from));
                self.line(format_args!("v{} = subgroupShuffle({value}, {from});", into.0));
            }
            Stmt::WarpBarrier(_) | Stmt::Fence { .. } => unreachable!("WGSL has no warps"),
        }
    }

    fn branch(&mut self, condition: &str, then: &[Stmt], otherwise: &[Stmt], next: &Next) {
        self.line(format_args!("if {condition} {{"));
        self.indented(|this| this.block(then, next));
        if !otherwise.is_empty() {
            self.line("} else {");
            self.indented(|this| this.block(otherwise, next));
        }
        self.line("}");
    }

    fn repeat(&mut self, body: &[Stmt], next: &Next, is_collective: bool) {
        // With the closing assignments in `continuing`, `continue` exits the block before them.
        let (body, step) = match body.iter().rposition(|stmt| !matches!(stmt, Stmt::Assign(..))) {
            Some(last) if matches!(body[last], Stmt::Block(..)) => body.split_at(last + 1),
            _ => (body, &[][..]),
        };
        self.wgsl_loop(next, is_collective, |this| {
            this.block(body, &Next { labels: Vec::new(), jump: Some(Jump::Continue) });
            if !step.is_empty() {
                this.braces("continuing", |this| this.block(step, &Next::default()));
            }
        });
    }

    fn labelled(&mut self, label: u32, body: &[Stmt], next: &Next) {
        let mut next = next.clone();
        next.labels.push(label);
        match (next.jump, self.scopes.loops.last_mut()) {
            (Some(Jump::Return), _) => self.scopes.returns.push(label),
            (Some(Jump::Break), Some(open)) => open.breaks.push(label),
            (Some(Jump::Continue), Some(open)) if !(open.is_collective && self.uniformity.is_divergent(label)) => {
                open.continues.push(label)
            }
            _ if exits_early(body, label) => {
                return self.wgsl_loop(&next, false, |this| {
                    this.block(body, &Next { labels: next.labels.clone(), jump: Some(Jump::Break) });
                    this.line("break;");
                });
            }
            _ => {}
        }
        self.block(body, &next);
    }

    fn wgsl_loop(&mut self, next: &Next, is_collective: bool, inside: impl FnOnce(&mut Self)) {
        // The flags are declared before the loop, but known only after it.
        let before = std::mem::take(&mut self.text);
        self.scopes.loops.push(OpenLoop { breaks: next.labels.clone(), is_collective, ..OpenLoop::default() });
        self.braces("loop", inside);
        let mut flags = self.scopes.loops.pop().unwrap_or_default().flags;
        // Whatever follows a divergent exit is divergent too.
        flags.sort_by_key(|&(label, _)| self.uniformity.is_divergent(label));
        let printed = std::mem::replace(&mut self.text, before);
        for (_, flag) in &flags {
            self.line(format_args!("var {flag} = false;"));
        }
        self.text += &printed;
        for (label, flag) in flags {
            self.braces(format_args!("if {flag}"), |this| this.exit(label, &Next::default()));
        }
    }

    fn exit(&mut self, label: u32, next: &Next) {
        if next.labels.contains(&label) {
            return;
        }
        if self.scopes.returns.contains(&label) && (self.scopes.loops.is_empty() || !self.uniformity.has_barriers()) {
            return self.line("return;");
        }
        let mut open = self.scopes.loops.pop().expect("an exit lies inside its block");
        if open.continues.contains(&label) {
            self.line("continue;");
        } else if open.breaks.contains(&label) {
            self.line("break;");
        } else {
            let known = open.flags.iter().position(|(flagged, _)| *flagged == label);
            let position = known.unwrap_or_else(|| {
                open.flags.push((label, self.fresh_name("leave")));
                open.flags.len() - 1
            });
            self.line(format_args!("{} = true;", open.flags[position].1));
            self.line("break;");
        }
        self.scopes.loops.push(open);
    }
}

/// Whether an exit to `label` has to skip statements of `block` that no closing loop lets it break out of.
fn exits_early(block: &[Stmt], label: u32) -> bool {
    let Some((last, rest)) = block.split_last() else { return false };
    rest.iter().any(|stmt| stmt.contains(&|inner| matches!(inner, Stmt::Exit(to) if *to == label)))
        || (!matches!(last, Stmt::Loop(_)) && last.blocks().any(|inner| exits_early(inner, label)))
}
