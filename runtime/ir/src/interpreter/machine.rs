//! The state of a run, and what each statement and pattern does to it.

use super::arithmetic::{binary, cast, integer, math, unary, update, wrapped};
use super::collisions::{AccessKind, Log};
use super::storage::{Arrays, Scratch};
use super::tree::Tree;
use super::{Fault, Halt, Launch, Memory, Options, Outcome, Place};
use crate::{Access, Address, AtomicOp, Block, Closure, Domain, ElementId, Expr, Kernel, Label, MAX_RANK, Pattern};
use crate::{Reducer, Scalar, Site, Steps, Stmt, Var, ViewId};

/// Why control leaves a block before its end.
enum Jump {
    Exit(Label),
    Fault,
    Halt(Halt),
}

impl From<Halt> for Jump {
    fn from(halt: Halt) -> Self {
        Self::Halt(halt)
    }
}

type Flow<T = ()> = Result<T, Jump>;

/// The first value and the number of values, for each dimension.
type Range = [(i128, u64)];

struct Located {
    id: ElementId,
    view: usize,
    element: u64,
    /// The offsets of the loads that have gone through it.
    loaded: Vec<u32>,
}

pub(super) struct Machine<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch,
    memory: &'a mut dyn Memory,
    options: Options,
    /// The type of each variable on this device.
    types: Vec<Scalar>,
    words: Vec<u64>,
    arrays: Arrays,
    scratch: Scratch,
    /// The elements in scope.
    located: Vec<Located>,
    /// One for each running pattern, from the outermost.
    logs: Vec<Log>,
    outcome: Outcome,
}

impl<'a> Machine<'a> {
    pub fn new(kernel: &'a Kernel, launch: &'a Launch, memory: &'a mut dyn Memory, options: Options) -> Self {
        let on_device = |ty: &Scalar| match ty {
            Scalar::Usize if !launch.wide_usize => Scalar::U32,
            Scalar::Isize if !launch.wide_usize => Scalar::I32,
            _ => *ty,
        };
        Self {
            kernel,
            launch,
            memory,
            options,
            types: kernel.vars.iter().map(on_device).collect(),
            words: vec![0; kernel.vars.len()],
            arrays: Arrays::new(kernel),
            scratch: Scratch::new(kernel, launch, options.fresh_scratch),
            located: Vec::new(),
            logs: Vec::new(),
            outcome: Outcome::default(),
        }
    }

    pub fn run(mut self) -> Outcome {
        match self.kernel() {
            Ok(results) => self.outcome.results = results,
            Err(Jump::Halt(halt)) => self.outcome.halt = Some(halt),
            Err(Jump::Fault | Jump::Exit(_)) => {}
        }
        self.outcome
    }

    fn kernel(&mut self) -> Flow<Vec<u64>> {
        let Kernel { setup, pattern, sink, .. } = self.kernel;
        self.block(setup)?;
        let range = self.launch.range.iter().zip(&pattern.map().params);
        let range: Vec<_> = range.map(|(&(first, len), &index)| (integer(self.ty(index), first), len)).collect();
        let total = self.pattern(pattern, &range)?;
        match sink {
            Some(sink) => self.call(sink, &[&total]).map(|_| Vec::new()),
            None => {
                Ok(total.into_iter().zip(&pattern.map().results).map(|(word, &var)| self.widened(var, word)).collect())
            }
        }
    }

    fn ty(&self, var: Var) -> Scalar {
        self.types[var.index()]
    }

    fn word(&self, var: Var) -> u64 {
        self.words[var.index()]
    }

    fn integer(&self, var: Var) -> i128 {
        integer(self.ty(var), self.word(var))
    }

    /// A word as the host takes it, whose `isize` always has 64 bits.
    fn widened(&self, var: Var, word: u64) -> u64 {
        if self.kernel.ty(var) == Scalar::Isize { cast(self.ty(var), Scalar::Isize, word) } else { word }
    }

    /// A word of the host, or from memory, as a variable holds it.
    fn narrowed(&self, var: Var, word: u64) -> u64 {
        match self.kernel.ty(var) {
            Scalar::Bool => (word != 0).into(),
            host @ (Scalar::Usize | Scalar::Isize) => cast(host, self.ty(var), word),
            _ => word,
        }
    }

    fn step(&mut self) -> Flow {
        self.options.steps = self.options.steps.checked_sub(1).ok_or(Halt::OutOfSteps)?;
        Ok(())
    }

    fn pattern(&mut self, pattern: &Pattern, range: &Range) -> Flow<Vec<u64>> {
        self.logs.push(Log::default());
        let total = match self.options.part.filter(|_| self.logs.len() == 1) {
            Some((first, end)) => self.stream(pattern, range, first..end),
            None => self.iterate(pattern, range),
        };
        let log = self.logs.pop().unwrap_or_default();
        log.finish(self.logs.len(), &mut self.outcome.collisions);
        total
    }

    /// An iteration that faults gives no value. The others still run, and then the pattern as a whole has faulted.
    fn iterate(&mut self, pattern: &Pattern, range: &Range) -> Flow<Vec<u64>> {
        let count = range.iter().fold(1, |count: u64, &(_, len)| count.saturating_mul(len));
        let (mut values, mut has_faulted) = (Vec::new(), false);
        for position in self.options.order.positions(count) {
            match self.iteration(pattern.map(), range, position, &[])? {
                Some(value) if !value.is_empty() => values.push((position, value)),
                value => has_faulted |= value.is_none(),
            }
        }
        let mut total = Vec::new();
        if let Some(reducer) = pattern.reducer() {
            values.sort_unstable();
            let mut tree = self.tree(reducer)?;
            if let (Pattern::Reduce { .. }, 1, Domain::Range(_)) = (pattern, self.logs.len(), self.kernel.domain) {
                self.options.leaves.arrange(&mut values, range, self.joining(reducer))?;
            }
            for (_, value) in &mut values {
                // What a scan's second closure takes: the join of those before, and then the value.
                let before = if pattern.is_reduction() { Vec::new() } else { tree.total(self.joining(reducer))? };
                tree.push(value, self.joining(reducer))?;
                value.splice(..0, before);
            }
            total = tree.total(self.joining(reducer))?;
        }
        if let Pattern::Scan { apply, .. } = pattern {
            for next in self.options.order.positions(values.len() as u64) {
                let (position, arguments) = &values[next as usize];
                has_faulted |= self.iteration(apply, range, *position, arguments)?.is_none();
            }
        }
        if has_faulted { Err(Jump::Fault) } else { Ok(total) }
    }

    fn stream(&mut self, pattern: &Pattern, range: &Range, positions: std::ops::Range<u64>) -> Flow<Vec<u64>> {
        let mut tree = pattern.reducer().map(|reducer| self.tree(reducer).map(|tree| (tree, reducer))).transpose()?;
        for position in positions {
            let value = self.iteration(pattern.map(), range, position, &[])?.ok_or(Jump::Fault)?;
            let Some((tree, reducer)) = &mut tree else { continue };
            if let Pattern::Scan { apply, .. } = pattern {
                let arguments = [tree.total(self.joining(reducer))?, value.clone()].concat();
                self.iteration(apply, range, position, &arguments)?.ok_or(Jump::Fault)?;
            }
            tree.push(&value, self.joining(reducer))?;
        }
        tree.map_or(Ok(Vec::new()), |(tree, reducer)| tree.total(self.joining(reducer)))
    }

    fn tree(&mut self, reducer: &Reducer) -> Flow<Tree> {
        let has_floats = reducer.identity.results.iter().any(|&var| self.ty(var).is_float());
        Ok(Tree::new(self.call(&reducer.identity, &[])?, has_floats))
    }

    fn joining(&mut self, reducer: &Reducer) -> impl FnMut(&[u64], &[u64]) -> Flow<Vec<u64>> {
        |earlier, later| self.call(&reducer.join, &[earlier, later])
    }

    fn iteration(&mut self, closure: &Closure, range: &Range, position: u64, rest: &[u64]) -> Flow<Option<Vec<u64>>> {
        self.step()?;
        let (mut index, mut outer) = ([0; MAX_RANK], position);
        for (axis, &(first, len)) in range.iter().enumerate().rev() {
            index[axis] = wrapped(self.ty(closure.params[axis]), first + i128::from(outer % len));
            outer /= len;
        }
        if self.logs.len() == 1 {
            self.scratch.start_team();
        }
        self.logs.last_mut().into_iter().for_each(|log| log.iteration = position);
        match self.call(closure, &[&index[..range.len()], rest]) {
            Err(Jump::Fault) if !self.options.stops_at_fault => Ok(None),
            value => value.map(Some),
        }
    }

    fn call(&mut self, closure: &Closure, arguments: &[&[u64]]) -> Flow<Vec<u64>> {
        for (param, &word) in closure.params.iter().zip(arguments.iter().copied().flatten()) {
            self.words[param.index()] = word;
        }
        self.arrays.enter_closure();
        let flow = self.block(&closure.body);
        self.arrays.leave_closure();
        flow.map(|()| closure.results.iter().map(|&result| self.word(result)).collect())
    }

    fn block(&mut self, block: &Block) -> Flow {
        self.step()?;
        let visible = self.located.len();
        let flow = block.iter().try_for_each(|stmt| self.statement(stmt));
        self.located.truncate(visible);
        flow
    }

    fn statement(&mut self, stmt: &Stmt) -> Flow {
        self.step()?;
        match stmt {
            Stmt::Let(var, expr) => self.words[var.index()] = self.expression(*var, expr)?,
            Stmt::Declare(var) => self.words[var.index()] = 0,
            Stmt::Set { target, value } => self.words[target.index()] = self.word(*value),
            Stmt::SetItem { array, index, value } => self.arrays.set(*array, self.word(*index), self.word(*value))?,
            Stmt::Locate { element, view, indices, site } => self.locate(*element, *view, indices, *site)?,
            Stmt::Load { into, at } => {
                let (place, loaded) = self.place(at, *into)?;
                if !loaded.contains(&place.offset) {
                    loaded.push(place.offset);
                }
                self.record(place, AccessKind::Read);
                self.words[into.index()] = self.load(place, *into);
            }
            Stmt::Store { at, value } => {
                let (place, loaded) = self.place(at, *value)?;
                let touch = if loaded.contains(&place.offset) { AccessKind::Update } else { AccessKind::Write };
                self.record(place, touch);
                self.store(place, *value, self.word(*value));
            }
            Stmt::Atomic { old, op, at, operands } => self.words[old.index()] = self.atomic(*old, *op, at, operands)?,
            Stmt::If { condition, then, otherwise } => {
                self.block(if self.word(*condition) != 0 { then } else { otherwise })?;
            }
            Stmt::Loop(body) => loop {
                self.block(body)?;
            },
            Stmt::For { index, steps, body } => self.repeat(*index, *steps, body)?,
            Stmt::Block(label, body) => match self.block(body) {
                Err(Jump::Exit(exit)) if exit == *label => {}
                flow => flow?,
            },
            Stmt::Exit(label) => return Err(Jump::Exit(*label)),
            Stmt::Fail { site, values } => return Err(self.fault(*site, None, values)),
            Stmt::Nested { ranges, pattern, results } => {
                let ends = ranges.iter().map(|&(start, end)| (self.integer(start), self.integer(end)));
                let range: Vec<_> = ends.map(|(start, end)| (start, (end - start).max(0) as u64)).collect();
                let total = self.pattern(pattern, &range)?;
                results.iter().zip(total).for_each(|(result, word)| self.words[result.index()] = word);
            }
        }
        Ok(())
    }

    fn expression(&mut self, var: Var, expr: &Expr) -> Result<u64, Halt> {
        let ty = self.ty(var);
        Ok(match *expr {
            Expr::Const(word) => self.narrowed(var, word),
            Expr::Param(param) => self.narrowed(var, self.launch.params[param as usize]),
            Expr::Extent(view, axis) => self.narrowed(var, self.launch.views[view.index()].extents[usize::from(axis)]),
            Expr::TeamCount => self.narrowed(var, self.launch.range[0].1),
            Expr::Get(a) | Expr::Bitcast(a) => self.word(a),
            Expr::Item(array, index) => self.arrays.get(array, self.word(index))?,
            Expr::Unary(op, a) => unary(op, self.ty(a), self.word(a))?,
            Expr::Binary(op, a, b) => binary(op, self.ty(a), self.word(a), self.word(b))?,
            Expr::Math(function, ref operands) => {
                math(function, ty, std::array::from_fn(|at| operands.get(at).map_or(0, |&operand| self.word(operand))))?
            }
            Expr::Cast(a) => cast(self.ty(a), ty, self.word(a)),
            Expr::Select(condition, a, b) => self.word(if self.word(condition) != 0 { a } else { b }),
        })
    }

    fn repeat(&mut self, index: Var, steps: Steps, body: &Block) -> Flow {
        let (mut next, last, step) = match steps {
            Steps::Below { start, end } => (self.integer(start), self.integer(end) - 1, 1),
            Steps::Through { first, last, step, descending } => {
                let step = if descending { -self.integer(step) } else { self.integer(step) };
                let (first, last) = (self.integer(first), self.integer(last));
                if step == 0 || (last - first).signum() == -step.signum() {
                    return Err(Halt::Undefined("a loop has a step of 0, or starts past its last value").into());
                }
                (first, last, step)
            }
        };
        while if step > 0 { next <= last } else { next >= last } {
            self.words[index.index()] = wrapped(self.ty(index), next);
            self.block(body)?;
            next += step;
        }
        Ok(())
    }

    fn fault(&mut self, site: Site, view: Option<ViewId>, values: &[Var]) -> Jump {
        if !self.outcome.faults.iter().any(|fault| (fault.site, fault.view) == (site, view)) {
            let values = values.iter().map(|&var| self.widened(var, self.word(var))).collect();
            self.outcome.faults.push(Fault { site, view, values });
        }
        Jump::Fault
    }

    fn locate(&mut self, id: ElementId, view: ViewId, indices: &[Var], site: Site) -> Flow {
        let layout = &self.launch.views[view.index()];
        if indices.iter().zip(layout.extents).any(|(&index, extent)| self.word(index) >= extent) {
            return Err(self.fault(site, Some(view), indices));
        }
        let mut terms = indices.iter().zip(layout.strides);
        let element =
            terms.try_fold(0, |sum: u64, (&index, stride)| sum.checked_add(self.word(index).checked_mul(stride)?));
        let element = element.ok_or(Halt::Undefined("a view spans 2^64 elements or more"))?;
        self.located.push(Located { id, view: view.index(), element, loaded: Vec::new() });
        Ok(())
    }

    /// The place of a scalar with the type of `like`, and the loads so far through its element.
    fn place(&mut self, at: &Address, like: Var) -> Result<(Place, &mut Vec<u32>), Halt> {
        let size = self.kernel.ty(like).size();
        let offset = u64::from(at.offset).saturating_add(at.dynamic.map_or(0, |bytes| self.word(bytes)));
        let located = self.located.iter_mut().rfind(|located| located.id == at.element);
        let Located { view, element, loaded, .. } = located.ok_or(Halt::Undefined("an element is out of scope"))?;
        let end = offset.saturating_add(size.into());
        if end > self.kernel.views[*view].element_size.into() || !offset.is_multiple_of(size.into()) {
            return Err(Halt::Undefined("an offset leaves its element, or is not aligned"));
        }
        Ok((Place { view: *view, element: *element, offset: offset as u32, size }, loaded))
    }

    fn record(&mut self, at: Place, touch: AccessKind) {
        if self.options.finds_collisions && self.kernel.views[at.view].access != Access::Read {
            // Teams never meet in scratch.
            let private = usize::from(self.launch.views[at.view].is_scratch);
            self.logs.iter_mut().skip(private).for_each(|log| log.record(at, touch));
        }
    }

    fn load(&mut self, at: Place, like: Var) -> u64 {
        let (word, is_written) =
            if self.launch.views[at.view].is_scratch { self.scratch.load(at) } else { (self.memory.load(at), true) };
        let view = ViewId(at.view as u32);
        if !is_written && !self.outcome.unwritten_reads.contains(&view) {
            self.outcome.unwritten_reads.push(view);
        }
        self.narrowed(like, word)
    }

    fn store(&mut self, at: Place, like: Var, word: u64) {
        let word = self.widened(like, word);
        if self.launch.views[at.view].is_scratch { self.scratch.store(at, word) } else { self.memory.store(at, word) }
    }

    fn atomic(&mut self, old: Var, op: AtomicOp, at: &Address, operands: &[Var]) -> Result<u64, Halt> {
        let place = self.place(at, old)?.0;
        loop {
            let found = if op == AtomicOp::Store { 0 } else { self.load(place, old) };
            let operand = |position: usize| self.word(operands[position]);
            let new = match (op, op.binary()) {
                (_, Some(op)) => Some(update(op, self.ty(old), found, operand(0))?),
                (AtomicOp::Load, _) => None,
                (AtomicOp::CompareExchange, _) => (found == operand(0)).then(|| operand(1)),
                _ => Some(operand(0)),
            };
            match new {
                Some(new) if op == AtomicOp::Store || self.launch.views[place.view].is_scratch => {
                    self.store(place, old, new)
                }
                Some(new) if !self.memory.replace(place, self.widened(old, found), self.widened(old, new)) => continue,
                _ => {}
            }
            self.record(place, if new.is_some() { AccessKind::Write } else { AccessKind::Read });
            return Ok(found);
        }
    }
}
