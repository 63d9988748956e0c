//! Makes views atomic, so that no update to them is lost.
//!
//! An *update* is the run of a block's statements from the first load of a located element to the last store to it. If
//! it applies one operation to each scalar, that becomes the atomic operation. Any other is repeated until a
//! compare-and-swap finds each scalar unchanged.

use crate::rewrite::Writer;
use crate::{
    Access, Address, ArrayId, AtomicOp, Binary, Block, ElementId, Expr, Kernel, Label, Scalar, Stmt, Var, ViewId,
};
use std::collections::{HashMap, HashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Var(Var),
    Array(ArrayId),
    Element(ElementId),
}

/// How often each name is read or changed.
#[derive(Default)]
struct Uses(HashMap<Name, u32>);

impl Uses {
    fn add(&mut self, names: impl IntoIterator<Item = Name>) {
        names.into_iter().for_each(|name| *self.0.entry(name).or_default() += 1);
    }

    fn add_statement(&mut self, stmt: &Stmt) {
        self.add(stmt.operands().into_iter().map(Name::Var));
        match stmt {
            Stmt::Set { target, .. } => self.add([Name::Var(*target)]),
            Stmt::SetItem { array, .. } | Stmt::Let(_, Expr::Item(array, _)) => self.add([Name::Array(*array)]),
            Stmt::Load { at, .. } | Stmt::Store { at, .. } | Stmt::Atomic { at, .. } => {
                self.add([Name::Element(at.element)]);
            }
            Stmt::Nested { pattern, .. } => {
                self.add(pattern.closures().flat_map(|closure| &closure.results).copied().map(Name::Var));
            }
            _ => {}
        }
    }

    fn of(&self, name: Name) -> u32 {
        self.0.get(&name).copied().unwrap_or(0)
    }
}

/// One scalar that an update stores.
struct Change {
    at: Address,
    /// What it was loaded into, unless the new value does not depend on it.
    old: Option<Var>,
    new: Var,
}

/// Adds what is computed from the `reached` variables and `arrays`, or is set under a branch on them, as all is if the
/// block `is_decided` by them. Returns whether they decide a jump out of it.
fn spread(block: &[Stmt], reached: &mut HashSet<Var>, arrays: &mut HashSet<ArrayId>, is_decided: bool) -> bool {
    let mut jumps = false;
    for stmt in block {
        let (reads, is_decided) =
            (stmt.operands().iter().any(|operand| reached.contains(operand)), is_decided || jumps);
        match *stmt {
            Stmt::Let(var, Expr::Item(array, _)) if arrays.contains(&array) => reached.extend([var]),
            Stmt::Let(var, _) => reached.extend(reads.then_some(var)),
            Stmt::Set { target, .. } => reached.extend((reads || is_decided).then_some(target)),
            Stmt::SetItem { array, .. } => arrays.extend((reads || is_decided).then_some(array)),
            Stmt::Exit(_) => jumps |= is_decided,
            _ => {
                let (mut leaves, is_loop) = (false, matches!(stmt, Stmt::Loop(_) | Stmt::For { .. }));
                loop {
                    let before = (reached.len(), arrays.len(), leaves);
                    for inner in stmt.blocks() {
                        leaves |= spread(inner, reached, arrays, is_decided || reads || (is_loop && leaves));
                    }
                    if !is_loop || before == (reached.len(), arrays.len(), leaves) {
                        break;
                    }
                }
                jumps |= leaves && stmt.can_leave();
            }
        }
    }
    jumps
}

/// Whether one scalar's old value flows into another's new one, where both change.
fn mixes_scalars(update: &[Stmt], changes: &[Change]) -> bool {
    let changed = || changes.iter().filter(|change| change.old != Some(change.new));
    changed().any(|source| {
        let mut reached = HashSet::<Var>::from_iter(source.old);
        spread(update, &mut reached, &mut HashSet::new(), false);
        changed().any(|other| other.at != source.at && reached.contains(&other.new))
    })
}

impl Kernel {
    /// Makes the chosen views atomic, and turns each plain load and store of an atomic view into an atomic one.
    ///
    /// Returns the elements with an update that has no atomic form: it has another effect, or one scalar's new value
    /// depends on another that it changes, as in a complex product.
    #[doc(hidden)]
    pub fn make_atomic(&mut self, is_chosen: impl Fn(usize) -> bool) -> Vec<ElementId> {
        (0..self.views.len()).filter(|&view| is_chosen(view)).for_each(|view| self.views[view].access = Access::Atomic);
        let mut elements = self.element_views();
        elements.retain(|_, view| self.views[view.index()].access == Access::Atomic);
        if elements.is_empty() {
            return Vec::new();
        }
        let (mut uses, mut next_label) = (Uses::default(), 0);
        uses.add(self.closures().flat_map(|closure| &closure.results).copied().map(Name::Var));
        for stmt in self.statements() {
            uses.add_statement(stmt);
            if let Stmt::Block(label, _) = stmt {
                next_label = next_label.max(label.0 + 1);
            }
        }
        let (bodies, vars) = self.bodies_mut();
        let mut pass =
            Pass { writer: Writer { vars, block: Vec::new() }, elements, uses, next_label, inexact: Vec::new() };
        for body in bodies {
            pass.replace_updates(body);
            pass.replace_accesses(body);
        }
        pass.inexact
    }
}

struct Pass<'a> {
    writer: Writer<'a>,
    /// Those of atomic views.
    elements: HashMap<ElementId, ViewId>,
    /// Those whose update has no atomic form.
    inexact: Vec<ElementId>,
    uses: Uses,
    next_label: u32,
}

impl Pass<'_> {
    fn replace_updates(&mut self, block: &mut Block) {
        block.iter_mut().flat_map(Stmt::blocks_mut).for_each(|inner| self.replace_updates(inner));
        let mut last_stores = HashMap::new();
        for (position, stmt) in block.iter().enumerate() {
            if let Stmt::Store { at, .. } = stmt
                && self.elements.contains_key(&at.element)
            {
                last_stores.insert(at.element, position);
            }
        }
        if last_stores.is_empty() {
            return;
        }
        let (old, mut next) = (std::mem::take(block), 0);
        while let Some(stmt) = old.get(next) {
            let update = match stmt {
                Stmt::Load { at, .. }
                    if let Some(last) = last_stores.remove(&at.element).filter(|&last| last > next) =>
                {
                    let replacement = self.replacement(&old[next..=last], at.element);
                    self.inexact.extend(replacement.is_none().then_some(at.element));
                    replacement.map(|stmts| (stmts, last))
                }
                _ => None,
            };
            let (stmts, last) = update.unwrap_or_else(|| (vec![stmt.clone()], next));
            block.extend(stmts);
            next = last + 1;
        }
    }

    fn replacement(&mut self, update: &[Stmt], element: ElementId) -> Option<Block> {
        let changes = self.changes(update, element)?;
        self.inexact.extend(mixes_scalars(update, &changes).then_some(element));
        self.as_operations(update, &changes).or_else(|| self.as_exchanges(update, &changes))
    }

    /// What the update stores, if it loads and stores each of those at most once, in that order, and has no other effect.
    fn changes(&self, update: &[Stmt], element: ElementId) -> Option<Vec<Change>> {
        let (mut loaded, mut changes): (Vec<(Address, Var)>, Vec<Change>) = Default::default();
        let overlap = |(a, x): (Address, Var), (b, y): (Address, Var)| {
            let end = |at: Address, var| at.offset + self.writer.ty(var).size();
            a.dynamic != b.dynamic || (a.offset < end(b, y) && b.offset < end(a, x))
        };
        let interferes = |stmt: &Stmt| match stmt {
            Stmt::Load { at, .. } => at.element == element,
            _ => matches!(stmt, Stmt::Store { .. } | Stmt::Atomic { .. } | Stmt::Nested { .. }),
        };
        for stmt in update {
            let is_stored = |access| changes.iter().any(|change| overlap((change.at, change.new), access));
            match *stmt {
                Stmt::Load { into, at } if at.element == element => {
                    (!is_stored((at, into))).then_some(())?;
                    loaded.push((at, into));
                }
                Stmt::Store { at, value } if at.element == element => {
                    let mut loads = loaded.iter().copied().filter(|&load| overlap(load, (at, value)));
                    let load = loads.next();
                    let fits = |(from, old): (Address, Var)| from == at && self.writer.ty(old) == self.writer.ty(value);
                    (!is_stored((at, value)) && load.is_none_or(fits) && loads.next().is_none()).then_some(())?;
                    changes.push(Change { at, old: load.map(|(_, old)| old), new: value });
                }
                // Stores are put off to the update's end, so nothing may read after one, or skip one.
                _ if stmt.contains(interferes) || stmt.can_leave() => return None,
                _ if !changes.is_empty() && !matches!(stmt, Stmt::Let(..)) => return None,
                _ => {}
            }
        }
        Some(changes)
    }

    /// The update as atomic operations, if each old value serves only as an operand of its new one.
    fn as_operations(&mut self, update: &[Stmt], changes: &[Change]) -> Option<Block> {
        use Binary::{Add, And, Max, Min, Mul, Or, Xor};
        let (mut dropped, mut operations) = (Vec::new(), Vec::new());
        for &Change { at, old, new } in changes.iter().filter(|change| change.old != Some(change.new)) {
            let Some(old) = old else {
                operations.push((AtomicOp::Store, at, new, new));
                continue;
            };
            let (op, operand) = update.iter().find_map(|stmt| match *stmt {
                Stmt::Let(var, Expr::Binary(op, a, b)) if var == new && a == old => Some((op, b)),
                Stmt::Let(var, Expr::Binary(op @ (Add | Mul | Min | Max | And | Or | Xor), a, b)) => {
                    (var == new && b == old).then_some((op, a))
                }
                _ => None,
            })?;
            let op = *AtomicOp::ALL.iter().find(|atomic| atomic.binary() == Some(op))?;
            [old, new].into_iter().all(|var| self.uses.of(Name::Var(var)) == 1).then_some(())?;
            dropped.extend([old, new]);
            operations.push((op, at, new, operand));
        }
        Some(self.writer.inner(|writer| {
            let is_kept = |stmt: &&Stmt| match stmt {
                Stmt::Load { into: var, .. } | Stmt::Let(var, _) => !dropped.contains(var),
                _ => !matches!(stmt, Stmt::Store { .. }),
            };
            writer.block.extend(update.iter().filter(is_kept).cloned());
            for (op, at, like, operand) in operations {
                let old = writer.var(writer.ty(like));
                writer.atomic(op, at, &[operand], old, false);
            }
        }))
    }

    /// Whether nothing that the update defines or changes is used outside it, so that it can be repeated.
    fn is_self_contained(&self, update: &[Stmt], element: ElementId) -> bool {
        let (mut inside, mut own, mut declared) = (Uses::default(), Vec::new(), HashSet::new());
        let mut sets_only_its_own = true;
        for stmt in update {
            stmt.walk(&mut |stmt| {
                inside.add_statement(stmt);
                match *stmt {
                    Stmt::Let(var, _) | Stmt::Load { into: var, .. } => own.push(Name::Var(var)),
                    Stmt::Declare(var) => (_, ()) = (declared.insert(var), own.push(Name::Var(var))),
                    Stmt::Set { target, .. } => sets_only_its_own &= declared.contains(&target),
                    Stmt::SetItem { array, .. } => own.push(Name::Array(array)),
                    Stmt::Locate { element: other, .. } if other != element => own.push(Name::Element(other)),
                    _ => {}
                }
            });
        }
        sets_only_its_own && own.into_iter().all(|name| inside.of(name) == self.uses.of(name))
    }

    /// The update as a loop, in which a scalar that has been exchanged keeps its old value and is left alone.
    fn as_exchanges(&mut self, update: &[Stmt], changes: &[Change]) -> Option<Block> {
        if !self.is_self_contained(update, changes[0].at.element) {
            return None;
        }
        let label = Label(self.next_label);
        self.next_label += 1;
        Some(self.writer.inner(|writer| {
            let mut exchanges = Vec::new();
            for &Change { at, old, new } in changes {
                let Some(old) = old.filter(|&old| old != new) else { continue };
                let [first, latest, done] = [writer.ty(old), writer.ty(old), Scalar::Bool].map(|ty| writer.var(ty));
                writer.atomic(AtomicOp::Load, at, &[], first, true);
                writer.block.extend([
                    Stmt::Declare(latest),
                    Stmt::Set { target: latest, value: first },
                    Stmt::Declare(done),
                ]);
                exchanges.push((at, old, new, latest, done));
            }
            let attempt = writer.inner(|writer| {
                for stmt in update.iter().filter(|stmt| !matches!(stmt, Stmt::Store { .. })) {
                    let reloaded = exchanges.iter().find_map(|&(_, old, _, latest, _)| {
                        matches!(stmt, Stmt::Load { into, .. } if *into == old)
                            .then_some(Stmt::Let(old, Expr::Get(latest)))
                    });
                    writer.block.push(reloaded.unwrap_or_else(|| stmt.clone()));
                }
                let mut all_done = writer.define(Scalar::Bool, Expr::Const(1));
                for &(at, old, new, latest, done) in &exchanges {
                    let condition = writer.define(Scalar::Bool, Expr::Get(done));
                    let otherwise = writer.inner(|writer| {
                        let found = writer.var(writer.ty(old));
                        writer.atomic(AtomicOp::CompareExchange, at, &[old, new], found, true);
                        let same = writer.same_bits(found, old);
                        writer.block.extend([
                            Stmt::Set { target: latest, value: found },
                            Stmt::Set { target: done, value: same },
                        ]);
                    });
                    writer.block.push(Stmt::If { condition, then: Vec::new(), otherwise });
                    let is_done = writer.define(Scalar::Bool, Expr::Get(done));
                    all_done = writer.define(Scalar::Bool, Expr::Binary(Binary::And, all_done, is_done));
                }
                let stores = changes.iter().filter(|change| change.old.is_none());
                let then =
                    stores.map(|change| Stmt::Store { at: change.at, value: change.new }).chain([Stmt::Exit(label)]);
                writer.block.push(Stmt::If { condition: all_done, then: then.collect(), otherwise: Vec::new() });
            });
            writer.block.push(Stmt::Block(label, vec![Stmt::Loop(attempt)]));
        }))
    }

    fn replace_accesses(&mut self, block: &mut Block) {
        let elements = &self.elements;
        self.writer.rewrite(block, &mut |writer, stmt| match stmt {
            Stmt::Load { into, at } if elements.contains_key(&at.element) => {
                writer.atomic(AtomicOp::Load, at, &[], into, true);
            }
            Stmt::Store { at, value } if elements.contains_key(&at.element) => {
                let unused = writer.var(writer.ty(value));
                writer.atomic(AtomicOp::Store, at, &[value], unused, false);
            }
            other => writer.block.push(other),
        });
    }
}

impl Writer<'_> {
    /// An operation on a scalar of the type of `old`, which gets the value found if it `is_read`. A `bool` is a byte to it.
    fn atomic(&mut self, op: AtomicOp, at: Address, operands: &[Var], old: Var, is_read: bool) {
        let ty = Some(self.ty(old)).filter(|&ty| ty != Scalar::Bool).unwrap_or(Scalar::U8);
        let mut as_stored = |&var: &Var| if self.ty(var) == ty { var } else { self.define(ty, Expr::Cast(var)) };
        let operands = operands.iter().map(&mut as_stored).collect();
        let found = if self.ty(old) == ty { old } else { self.var(ty) };
        self.block.push(Stmt::Atomic { old: found, op, at, operands });
        if found != old && is_read {
            let zero = self.define(ty, Expr::Const(0));
            self.block.push(Stmt::Let(old, Expr::Binary(Binary::Ne, found, zero)));
        }
    }

    fn same_bits(&mut self, a: Var, b: Var) -> Var {
        let ty = self.ty(a);
        let [a, b] = [a, b].map(|var| if ty.is_float() { self.define(ty.unsigned(), Expr::Bitcast(var)) } else { var });
        self.define(Scalar::Bool, Expr::Binary(Binary::Eq, a, b))
    }
}
