//! Turns long runs of stores back into loops.
//!
//! A value is split into scalars before it reaches the IR, so a copy of a long array is a statement for each item. A
//! device's compiler would take minutes over those.

mod runs;

use crate::rewrite::{Writer, each_statement};
use crate::{Address, ArrayId, Binary, Block, ElementId, Expr, Kernel, LocalArray, Scalar, Steps, Stmt, Var, ViewId};
use runs::{Cell, Memory, Run, Scan, Source};
use std::collections::HashMap;

impl Kernel {
    /// Rolls up each run of at least `least` stores. The kernel does what it did, with the same indices.
    #[doc(hidden)]
    pub fn roll(&mut self, least: usize) {
        let words = self.statements().into_iter().filter_map(|stmt| match *stmt {
            Stmt::Let(var, Expr::Const(word)) => Some((var, word)),
            _ => None,
        });
        let (words, views, mut arrays) = (words.collect(), self.element_views(), self.arrays.clone());
        let (bodies, vars) = self.bodies_mut();
        let writer = Writer { vars, block: Vec::new() };
        let mut roller = Roller { writer, least, views, words, constants: HashMap::new(), prelude: Vec::new() };
        for body in bodies {
            roller.gather_variables(body, &mut arrays);
            roller.block(body);
        }
        let prelude = roller.prelude;
        if !prelude.is_empty() {
            self.arrays = arrays;
            self.setup.splice(0..0, prelude);
            self.prune();
        }
    }
}

struct Roller<'a> {
    writer: Writer<'a>,
    least: usize,
    views: HashMap<ElementId, ViewId>,
    /// The value of every constant.
    words: HashMap<Var, u64>,
    /// The new ones, and their definitions.
    constants: HashMap<(Scalar, u64), Var>,
    prelude: Block,
}

impl Roller<'_> {
    fn constant(&mut self, ty: Scalar, word: u64) -> Var {
        *self.constants.entry((ty, word)).or_insert_with(|| {
            let var = self.writer.var(ty);
            self.prelude.push(Stmt::Let(var, Expr::Const(word)));
            self.words.insert(var, word);
            var
        })
    }

    /// A long array that comes out of a branch is a variable for each item. Those move into an array for each type.
    fn gather_variables(&mut self, body: &mut Block, arrays: &mut Vec<LocalArray>) {
        let (mut blocks, mut items) = (vec![&*body], HashMap::new());
        body.iter().for_each(|stmt| stmt.walk(&mut |stmt| blocks.extend(stmt.blocks())));
        let runs = blocks.iter().flat_map(|block| block.split(|stmt| !matches!(stmt, Stmt::Declare(_))));
        for run in Vec::from_iter(runs.filter(|run| run.len() >= self.least)) {
            let mut by_type = HashMap::new();
            for stmt in run {
                let &Stmt::Declare(var) = stmt else { continue };
                let item = self.writer.ty(var);
                let array = *by_type.entry(item).or_insert_with(|| {
                    arrays.push(LocalArray { item, len: 0 });
                    ArrayId(arrays.len() as u32 - 1)
                });
                let index = self.constant(Scalar::Usize, arrays[array.index()].len.into());
                arrays[array.index()].len += 1;
                items.insert(var, (array, index, self.constant(item, 0)));
            }
        }
        each_statement(body, &mut |stmt| match *stmt {
            Stmt::Declare(var) if let Some(&(array, index, value)) = items.get(&var) => {
                *stmt = Stmt::SetItem { array, index, value }
            }
            Stmt::Set { target, value } if let Some(&(array, index, _)) = items.get(&target) => {
                *stmt = Stmt::SetItem { array, index, value }
            }
            Stmt::Let(into, Expr::Get(var)) if let Some(&(array, index, _)) = items.get(&var) => {
                *stmt = Stmt::Let(into, Expr::Item(array, index))
            }
            _ => {}
        });
    }

    fn block(&mut self, block: &mut Block) {
        block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| self.block(inner));
        if block.len() < self.least {
            return;
        }
        let (scan, mut rest) = (Scan::of(block, self.writer.vars, &self.words, &self.views), 0);
        for (position, stmt) in std::mem::take(block).into_iter().enumerate() {
            if position < rest {
                continue;
            }
            match scan.run_from(position, self.least) {
                Some(run) => {
                    rest = position + run.period * run.rounds;
                    block.push(self.rolled(&scan, position, run));
                }
                None => block.push(stmt),
            }
        }
    }

    fn rolled(&mut self, scan: &Scan, first: usize, Run { period, rounds }: Run) -> Stmt {
        let round = self.writer.var(Scalar::Usize);
        let [start, end] = [0, rounds as u64].map(|word| self.constant(Scalar::Usize, word));
        for position in first..first + period {
            let [(cell, value), (next_cell, next)] = [position, position + period].map(|at| scan.stores[&at]);
            let value = self.value(scan, (value, next), round, &mut HashMap::new());
            let at = self.position(cell, next_cell, round);
            self.writer.block.push(match cell.memory {
                Memory::Array(array) => Stmt::SetItem { array, index: at, value },
                Memory::Element(element) => {
                    Stmt::Store { at: Address { element, offset: 0, dynamic: Some(at) }, value }
                }
            });
        }
        Stmt::For { index: round, steps: Steps::Below { start, end }, body: std::mem::take(&mut self.writer.block) }
    }

    /// Computes for any round what is `first` in the first, and `second` in the second.
    fn value(&mut self, scan: &Scan, pair: (Var, Var), round: Var, made: &mut HashMap<(Var, Var), Var>) -> Var {
        let (first, second) = pair;
        if first == second {
            return first;
        }
        if let Some(&var) = made.get(&pair) {
            return var;
        }
        let var = self.writer.var(self.writer.ty(first));
        let stmt = match (&scan.sources[&first], &scan.sources[&second]) {
            (&Source::Read { cell, .. }, &Source::Read { cell: next, .. }) => {
                let at = self.position(cell, next, round);
                match cell.memory {
                    Memory::Array(array) => Stmt::Let(var, Expr::Item(array, at)),
                    Memory::Element(element) => {
                        Stmt::Load { into: var, at: Address { element, offset: 0, dynamic: Some(at) } }
                    }
                }
            }
            (Source::Computed(expr), Source::Computed(next)) => {
                let mut others = next.operands().into_iter();
                let operand = |own| self.value(scan, (own, others.next().expect("both have one form")), round, made);
                Stmt::Let(var, expr.with_operands(operand))
            }
            _ => unreachable!("the values of a run have one form"),
        };
        self.writer.block.push(stmt);
        made.insert(pair, var);
        var
    }

    fn position(&mut self, first: Cell, second: Cell, round: Var) -> Var {
        let [start, step] =
            [first.position, first.position.abs_diff(second.position)].map(|word| self.constant(Scalar::Usize, word));
        let distance = self.writer.binary(Binary::Mul, round, step);
        self.writer.binary(if second.position < first.position { Binary::Sub } else { Binary::Add }, start, distance)
    }
}
