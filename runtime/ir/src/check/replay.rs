//! A scan's first closure cannot write, even to the shadow. So its second begins with a copy of it, whose loads are recorded.

use crate::rewrite::each_statement;
use crate::{Address, Closure, ElementId, Expr, Kernel, Pattern, Scalar, Steps, Stmt, Var};
use std::collections::HashMap;

impl Kernel {
    pub(super) fn replay_scans(&mut self) {
        let mut next_element = self.free_element();
        let mut replay = |pattern: &mut Pattern, vars: &mut Vec<Scalar>| {
            let Pattern::Scan { map, apply, .. } = pattern else { return };
            let renamed = map.params.iter().copied().zip(apply.params.iter().copied()).collect();
            let mut renamer = Renamer { vars, renamed, elements: HashMap::new(), next_element: &mut next_element };
            let mut copy = map.body.clone();
            copy.iter_mut().for_each(|stmt| renamer.statement(stmt));
            apply.body.splice(..0, copy);
        };
        replay(&mut self.pattern, &mut self.vars);
        let (bodies, vars) = self.bodies_mut();
        for body in bodies {
            each_statement(body, &mut |stmt| {
                if let Stmt::Nested { pattern, .. } = stmt {
                    replay(pattern, vars);
                }
            });
        }
    }
}

/// Gives a new name to all that some statements introduce.
struct Renamer<'a> {
    vars: &'a mut Vec<Scalar>,
    renamed: HashMap<Var, Var>,
    elements: HashMap<ElementId, ElementId>,
    next_element: &'a mut u32,
}

impl Renamer<'_> {
    fn introduce<'v>(&mut self, vars: impl IntoIterator<Item = &'v mut Var>) {
        for var in vars {
            self.vars.push(self.vars[var.index()]);
            self.renamed.insert(*var, Var(self.vars.len() as u32 - 1));
            *var = self.renamed[var];
        }
    }

    fn read<'v>(&self, vars: impl IntoIterator<Item = &'v mut Var>) {
        vars.into_iter().for_each(|var| *var = self.renamed.get(var).copied().unwrap_or(*var));
    }

    fn address(&self, at: &mut Address) {
        at.element = self.elements.get(&at.element).copied().unwrap_or(at.element);
        self.read(&mut at.dynamic);
    }

    fn closure(&mut self, closure: &mut Closure) {
        self.introduce(&mut closure.params);
        closure.body.iter_mut().for_each(|stmt| self.statement(stmt));
        self.read(&mut closure.results);
    }

    fn statement(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Let(var, expr) => {
                match expr {
                    Expr::Const(_) | Expr::Param(_) | Expr::Extent(..) | Expr::TeamCount => {}
                    Expr::Get(a) | Expr::Item(_, a) | Expr::Unary(_, a) | Expr::Cast(a) | Expr::Bitcast(a) => {
                        self.read([a])
                    }
                    Expr::Binary(_, a, b) => self.read([a, b]),
                    Expr::Math(_, operands) => self.read(operands),
                    Expr::Select(condition, a, b) => self.read([condition, a, b]),
                }
                self.introduce([var]);
            }
            Stmt::Declare(var) => self.introduce([var]),
            Stmt::Set { target: place, value } | Stmt::SetItem { index: place, value, .. } => self.read([place, value]),
            Stmt::Locate { element, indices, .. } => {
                self.read(indices);
                self.elements.insert(*element, ElementId(*self.next_element));
                (*element, *self.next_element) = (ElementId(*self.next_element), *self.next_element + 1);
            }
            Stmt::Load { into, at } => _ = (self.address(at), self.introduce([into])),
            Stmt::Store { at, value } => _ = (self.address(at), self.read([value])),
            Stmt::Atomic { old, at, operands, .. } => {
                _ = (self.address(at), self.read(operands), self.introduce([old]))
            }
            Stmt::If { condition, .. } => self.read([condition]),
            Stmt::For { index, steps, .. } => {
                match steps {
                    Steps::Below { start, end } => self.read([start, end]),
                    Steps::Through { first, last, step, .. } => self.read([first, last, step]),
                }
                self.introduce([index]);
            }
            Stmt::Loop(_) | Stmt::Block(..) | Stmt::Exit(_) => {}
            Stmt::Fail { values, .. } => self.read(values),
            Stmt::Nested { ranges, pattern, results } => {
                self.read(ranges.iter_mut().flat_map(|(start, end)| [start, end]));
                pattern.closures_mut().into_iter().for_each(|closure| self.closure(closure));
                return self.introduce(results);
            }
        }
        stmt.blocks_mut().into_iter().flatten().for_each(|inner| self.statement(inner));
    }
}
