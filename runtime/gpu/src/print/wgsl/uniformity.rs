//! Finds what WGSL must be told before it accepts a program's barriers.
//!
//! The lowering lets a whole group reach each barrier or none of it. WGSL wants that to be plain from the text, and trusts
//! no value from memory that can be written. So a branch that decides whether a barrier is reached, and that rests on such
//! a value, takes its condition from the group's first work-item.

use crate::code::{Expr, Node, Program, Stmt, Storage};
use std::collections::HashSet;
use std::ptr::from_ref;
use std::rc::Rc;

#[derive(Default)]
pub(super) struct Uniformity {
    /// The statements that hold a barrier, or an exit that skips one.
    collective: HashSet<*const Stmt>,
    /// The branches among them whose conditions WGSL does not know to be uniform.
    doubted: HashSet<*const Stmt>,
    /// The labels that work-items may exit each on its own.
    divergent: HashSet<u32>,
}

impl Uniformity {
    pub fn of(program: &Program) -> Self {
        let mut walk =
            Walk { program, found: Self::default(), labels: Vec::new(), flows: Vec::new(), tests: Vec::new() };
        if program.body.iter().any(|stmt| walk.is_collective(stmt, 0)) {
            walk.block(&program.body, 0);
        }
        let Walk { mut found, mut flows, tests, .. } = walk;
        flows.reverse();
        let mut varying = HashSet::new();
        loop {
            let before = flows.len();
            flows.retain(|flow| {
                let varies = flow.varies(&varying) || flow.last_in.iter().any(|label| found.divergent.contains(label));
                varying.extend(flow.writes.iter().filter(|_| varies));
                !varies
            });
            if flows.len() == before {
                break;
            }
        }
        found.doubted.extend(tests.iter().filter(|(_, test)| test.varies(&varying)).map(|(stmt, _)| stmt));
        found
    }

    pub fn is_collective(&self, stmt: &Stmt) -> bool {
        self.collective.contains(&from_ref(stmt))
    }

    pub fn is_doubted(&self, branch: &Stmt) -> bool {
        self.doubted.contains(&from_ref(branch))
    }

    pub fn is_divergent(&self, label: u32) -> bool {
        self.divergent.contains(&label)
    }

    pub fn has_barriers(&self) -> bool {
        !self.collective.is_empty()
    }

    pub fn has_doubts(&self) -> bool {
        !self.doubted.is_empty()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Variable(u32),
    Array(u32),
}

/// A statement that is not collective, taken as a whole: all that it writes varies if anything that it reads does.
#[derive(Default)]
struct Flow {
    reads: Vec<Holder>,
    writes: Vec<Holder>,
    /// Whether it reads a work-item's number, or memory that can be written.
    has_source: bool,
    /// The blocks in which nothing collective follows it, so that an exit from them may have come before.
    last_in: Vec<u32>,
    seen: HashSet<*const Node>,
}

impl Flow {
    fn varies(&self, varying: &HashSet<Holder>) -> bool {
        self.has_source || self.reads.iter().any(|holder| varying.contains(holder))
    }

    fn read(&mut self, expr: &Expr) {
        if !self.seen.insert(Rc::as_ptr(&expr.node)) {
            return;
        }
        match &*expr.node {
            Node::Const(_) | Node::Param(_) | Node::GroupId => {}
            Node::LocalId | Node::Lane => self.has_source = true,
            Node::Var(var) => self.reads.push(Holder::Variable(var.0)),
            Node::Item(array, index) => {
                self.reads.push(Holder::Array(*array));
                self.read(index);
            }
            Node::Unary(_, a) | Node::Convert(a) | Node::Bitcast(a) => self.read(a),
            Node::Binary(_, a, b) => [a, b].into_iter().for_each(|operand| self.read(operand)),
            Node::Select(a, b, c) => [a, b, c].into_iter().for_each(|operand| self.read(operand)),
            Node::Math(_, operands) => operands.iter().for_each(|operand| self.read(operand)),
        }
    }
}

struct Walk<'a> {
    program: &'a Program,
    found: Uniformity,
    /// Those of the blocks around the present statement, from the outermost.
    labels: Vec<u32>,
    /// From the last in the text.
    flows: Vec<Flow>,
    /// The conditions of collective branches.
    tests: Vec<(*const Stmt, Flow)>,
}

impl Walk<'_> {
    /// An exit to one of the first `skipping` labels skips something collective.
    fn is_collective(&self, stmt: &Stmt, skipping: usize) -> bool {
        stmt.contains(&|inner| match inner {
            Stmt::Exit(label) => self.labels[..skipping].contains(label),
            _ => matches!(inner, Stmt::Barrier { .. }),
        })
    }

    fn block(&mut self, block: &[Stmt], mut skipping: usize) {
        for stmt in block.iter().rev() {
            if !self.is_collective(stmt, skipping) {
                let mut flow = Flow { last_in: self.labels[skipping..].to_vec(), ..Flow::default() };
                self.follow(stmt, &mut flow);
                self.flows.push(flow);
                continue;
            }
            self.found.collective.insert(from_ref(stmt));
            match stmt {
                Stmt::If(condition, then, otherwise) => {
                    let mut test = Flow::default();
                    test.read(condition);
                    self.tests.push((from_ref(stmt), test));
                    [otherwise, then].into_iter().for_each(|arm| self.block(arm, skipping));
                }
                Stmt::Loop(body) => self.block(body, self.labels.len()),
                Stmt::Block(label, body) => {
                    self.labels.push(*label);
                    self.block(body, skipping);
                    self.labels.pop();
                }
                _ => {}
            }
            skipping = self.labels.len();
        }
    }

    fn follow(&mut self, stmt: &Stmt, flow: &mut Flow) {
        match stmt {
            Stmt::Assign(var, value) => {
                flow.writes.push(Holder::Variable(var.0));
                flow.read(value);
            }
            Stmt::AssignItem(array, index, value) => {
                flow.writes.push(Holder::Array(*array));
                [index, value].into_iter().for_each(|operand| flow.read(operand));
            }
            Stmt::Load(into, at) => {
                let memory = &self.program.memories[at.memory as usize];
                flow.has_source |= memory.written || memory.storage != Storage::Buffer;
                flow.writes.push(Holder::Variable(into.0));
                flow.read(&at.index);
            }
            Stmt::Atomic { old: into, .. }
            | Stmt::CompareExchange { old: into, .. }
            | Stmt::RunningLanes(into)
            | Stmt::Ballot { into, .. }
            | Stmt::Shuffle { into, .. } => {
                flow.has_source = true;
                flow.writes.push(Holder::Variable(into.0));
            }
            Stmt::If(condition, ..) => flow.read(condition),
            Stmt::Exit(label) => _ = self.found.divergent.insert(*label),
            _ => {}
        }
        stmt.blocks().flatten().for_each(|inner| self.follow(inner, flow));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::{Block, Scalar, Var};

    const BARRIER: Stmt = Stmt::Barrier { buffers: false };

    fn value(node: Node) -> Expr {
        Expr { ty: Scalar::Bool, node: Rc::new(node) }
    }

    fn exit_if(condition: Node, label: u32) -> Stmt {
        Stmt::If(value(condition), vec![Stmt::Exit(label)], Vec::new())
    }

    fn doubts(body: Block) -> usize {
        let (name, memories, vars, arrays) = Default::default();
        let program = Program {
            name,
            group_size: 2,
            least_groups: None,
            params: 1,
            memories,
            vars,
            arrays,
            fast_math: false,
            body,
        };
        Uniformity::of(&program).doubted.len()
    }

    #[test]
    fn an_exit_is_doubted_only_if_it_varies_and_skips_a_barrier() {
        let block = |body| vec![Stmt::Block(0, body), BARRIER];
        assert_eq!(doubts(block(vec![exit_if(Node::LocalId, 0), BARRIER])), 1);
        assert_eq!(doubts(block(vec![exit_if(Node::GroupId, 0), BARRIER])), 0);
        assert_eq!(doubts(block(vec![BARRIER, exit_if(Node::LocalId, 0)])), 0);
        assert_eq!(doubts(block(vec![Stmt::Loop(vec![BARRIER, exit_if(Node::LocalId, 0)])])), 1);
        let skips_an_exit = Stmt::Block(1, vec![exit_if(Node::LocalId, 1), exit_if(Node::GroupId, 0)]);
        assert_eq!(doubts(block(vec![skips_an_exit, BARRIER])), 1);
    }

    #[test]
    fn a_value_varies_through_later_rounds_and_through_exits() {
        let set = |var, node| Stmt::Assign(Var(var), value(node));
        let rounds = |last: Block| {
            let start = vec![exit_if(Node::Var(Var(0)), 0), set(0, Node::Var(Var(1))), BARRIER];
            vec![Stmt::Block(0, vec![Stmt::Loop([start, last].concat())])]
        };
        assert_eq!(doubts(rounds(vec![set(1, Node::GroupId)])), 0);
        assert_eq!(doubts(rounds(vec![set(1, Node::LocalId)])), 1);
        assert_eq!(
            doubts(rounds(vec![Stmt::Block(1, vec![BARRIER, exit_if(Node::LocalId, 1), set(1, Node::GroupId)])])),
            1
        );
    }
}
