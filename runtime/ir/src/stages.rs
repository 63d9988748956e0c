//! Splits a reduction of wide values into launches that keep those values in memory.
//!
//! Each stage has the reduction's views, and then one of rank 1 whose elements are *rows*. A row has a slot for each scalar
//! of a value. A stage's parameters follow the reduction's. They are `usize`s, except where it says otherwise.

use crate::rewrite::{Writer, each_statement};
use crate::{Access, Address, Binary, Closure, Domain, ElementId, Expr, Kernel, Pattern, Reducer, Scalar, Site};
use crate::{Steps, Stmt, Var, ViewId, ViewParam};

/// A device joins values of up to this size in its registers, with a copy of the code for each scalar.
const NARROW_BYTES: u32 = 1 << 10;
/// Up to this size it also has room for every level of the tree.
const NARROW_REPRODUCIBLE_BYTES: u32 = 256;

/// Even a short run in a row is worth a loop.
const LEAST_RUN: usize = 16;

/// The kernels that stand for one reduction.
#[doc(hidden)]
pub struct Stages {
    /// Stores the value of a position in a row. Its range has one dimension, which starts at 0 and moves both on.
    ///
    /// It takes the first row and the first position. For each axis it then takes the start in the index's type, the length,
    /// and the positions in one step.
    pub map: Kernel,
    /// Replaces a row by its join to an earlier one. It runs over [`Self::lanes`] and then over the joins.
    ///
    /// It takes the rows of the result, of the earlier value and of the later one. Each is a first row and a step.
    pub join: Kernel,
    pub lanes: u64,
    /// Runs once, and gives the reduction's sink the row that it takes.
    pub sink: Option<Kernel>,
    pub slot_bytes: u32,
    /// A constant or a parameter for each scalar.
    pub identity: Vec<Expr>,
}

impl Kernel {
    /// Whether this is a reduction that a device should run in [`Stages`].
    #[doc(hidden)]
    pub fn is_wide_reduction(&self, is_reproducible: bool) -> bool {
        let most = if is_reproducible { NARROW_REPRODUCIBLE_BYTES } else { NARROW_BYTES };
        let bytes = |&var: &Var| self.ty(var).size().max(4);
        self.pattern.is_reduction() && self.pattern.map().results.iter().map(bytes).sum::<u32>() > most
    }

    /// There are none unless it is a wide reduction, whose identity needs no computing.
    #[doc(hidden)]
    pub fn stages(&self, is_reproducible: bool) -> Option<Stages> {
        let reducer = self.pattern.reducer().filter(|_| self.is_wide_reduction(is_reproducible))?;
        let (definitions, scalars) = (self.definitions(), &reducer.identity.results);
        let known = |var: &Var| definitions[var.index()].filter(|expr| matches!(expr, Expr::Const(_) | Expr::Param(_)));
        let identity = scalars.iter().map(|var| known(var).cloned()).collect::<Option<_>>()?;
        let slot_bytes = scalars.iter().map(|&var| self.ty(var).size()).fold(4, u32::max);
        let mut join = self.stage(Domain::Range(2), slot_bytes, |stage, index| stage.join(reducer, index[1]));
        // Only the built-in reducers are known to join each item of an array by itself.
        let lanes = if reducer.commutative { join.spread_loops() } else { 1 };
        let domain = if self.domain == Domain::Teams { Domain::Teams } else { Domain::Range(1) };
        let map = self.stage(domain, slot_bytes, |stage, index| stage.map(self.pattern.map(), index[0]));
        let sink = self.sink.as_ref().map(|sink| self.stage(Domain::Range(1), slot_bytes, |stage, _| stage.sink(sink)));
        Some(Stages { map, join, lanes, sink, slot_bytes, identity })
    }

    fn stage(&self, domain: Domain, slot_bytes: u32, write: impl FnOnce(&mut Stage, &[Var])) -> Self {
        let (mut vars, element_size) = (self.vars.clone(), slot_bytes * self.pattern.map().results.len() as u32);
        let mut stage = Stage {
            writer: Writer { vars: &mut vars, block: Vec::new() },
            params: self.params.clone(),
            setup: self.setup.clone(),
            rows: ViewId(self.views.len() as u32),
            next_element: self.free_element(),
            slot_bytes,
        };
        let index = Vec::from_iter((0..domain.rank()).map(|_| stage.writer.var(Scalar::Usize)));
        write(&mut stage, &index);
        let Stage { writer: Writer { block: body, .. }, params, setup, .. } = stage;
        let views = [&self.views[..], &[ViewParam { rank: 1, element_size, access: Access::Write }]].concat();
        let pattern = Pattern::For(Closure { params: index, body, results: Vec::new() });
        let mut kernel = Self { vars, arrays: self.arrays.clone(), params, views, domain, setup, pattern, sink: None };
        kernel.prune();
        kernel.roll(LEAST_RUN);
        kernel
    }

    /// Gives each round of a join's loops to a lane of its own, and all else to the first. Returns the number of lanes.
    fn spread_loops(&mut self) -> u64 {
        let (definitions, Closure { params, body, .. }) = (self.definitions(), self.pattern.map());
        let rounds = |stmt: &Stmt| match *stmt {
            Stmt::For { steps: Steps::Below { end, .. }, .. }
                if let Some(&Expr::Const(rounds)) = definitions[end.index()] =>
            {
                rounds
            }
            _ => 1,
        };
        let (lanes, lane) = (body.iter().map(rounds).fold(1, u64::max), params[0]);
        let located = body.iter().rposition(|stmt| matches!(stmt, Stmt::Locate { .. })).map_or(0, |last| last + 1);
        let (mut bodies, vars) = self.bodies_mut();
        let (work, mut others) = (bodies[0].split_off(located), Vec::new());
        let mut writer = Writer { vars, block: Vec::new() };
        for stmt in work {
            let Stmt::For { index, steps: Steps::Below { end, .. }, body } = stmt else {
                others.push(stmt);
                continue;
            };
            let has_round = writer.binary(Binary::Lt, lane, end);
            let body = [Stmt::Let(index, Expr::Cast(lane))].into_iter().chain(body);
            writer.when(has_round, |writer| writer.block.extend(body));
        }
        let first = writer.constant(Scalar::Usize, 0);
        let is_first = writer.binary(Binary::Eq, lane, first);
        writer.when(is_first, |writer| writer.block.extend(others));
        bodies[0].extend(writer.block);
        lanes
    }
}

struct Stage<'a> {
    writer: Writer<'a>,
    params: Vec<Scalar>,
    setup: Vec<Stmt>,
    rows: ViewId,
    next_element: u32,
    slot_bytes: u32,
}

impl Stage<'_> {
    fn param(&mut self, ty: Scalar) -> Var {
        let var = self.writer.var(ty);
        self.setup.push(Stmt::Let(var, Expr::Param(self.params.len() as u32)));
        self.params.push(ty);
        var
    }

    /// The next parameter, plus `distance`.
    fn moved_param(&mut self, distance: Var) -> Var {
        let first = self.param(self.writer.ty(distance));
        self.writer.binary(Binary::Add, first, distance)
    }

    fn locate(&mut self, row: Var) -> ElementId {
        let element = ElementId(self.next_element);
        self.next_element += 1;
        // Each row is in bounds, so any site will do.
        self.writer.block.push(Stmt::Locate { element, view: self.rows, indices: vec![row], site: Site(0) });
        element
    }

    fn slots(&self, element: ElementId) -> impl Iterator<Item = Address> + use<> {
        (0..).step_by(self.slot_bytes as usize).map(move |offset| Address { element, offset, dynamic: None })
    }

    fn load(&mut self, row: ElementId, scalars: &[Var]) {
        self.writer.block.extend(scalars.iter().zip(self.slots(row)).map(|(&into, at)| Stmt::Load { into, at }));
    }

    fn store(&mut self, row: ElementId, scalars: &[Var]) {
        self.writer.block.extend(scalars.iter().zip(self.slots(row)).map(|(&value, at)| Stmt::Store { at, value }));
    }

    fn map(&mut self, map: &Closure, index: Var) {
        let (row, position) = (self.moved_param(index), self.moved_param(index));
        for &coordinate in &map.params {
            let ty = self.writer.ty(coordinate);
            let (start, len, stride) = (self.param(ty), self.param(Scalar::Usize), self.param(Scalar::Usize));
            // The one length of a launch over teams is their number.
            let count = Expr::Param(self.params.len() as u32 - 2);
            each_statement(&mut self.setup, &mut |stmt| {
                if let Stmt::Let(_, expr @ Expr::TeamCount) = stmt {
                    *expr = count.clone();
                }
            });
            let mut steps = position;
            if map.params.len() > 1 {
                let outer = self.writer.binary(Binary::Div, position, stride);
                steps = self.writer.binary(Binary::Rem, outer, len);
            }
            let steps = self.writer.cast(steps, ty);
            self.writer.block.push(Stmt::Let(coordinate, Expr::Binary(Binary::Add, start, steps)));
        }
        self.writer.block.extend(map.body.iter().cloned());
        let row = self.locate(row);
        self.store(row, &map.results);
    }

    fn join(&mut self, Reducer { join, .. }: &Reducer, number: Var) {
        let [result, earlier, later] = [(); 3].map(|()| {
            let (first, step) = (self.param(Scalar::Usize), self.param(Scalar::Usize));
            let distance = self.writer.binary(Binary::Mul, number, step);
            let row = self.writer.binary(Binary::Add, first, distance);
            self.locate(row)
        });
        let operands = join.params.split_at(join.results.len());
        self.load(earlier, operands.0);
        self.load(later, operands.1);
        self.writer.block.extend(join.body.iter().cloned());
        self.store(result, &join.results);
    }

    fn sink(&mut self, sink: &Closure) {
        let row = self.param(Scalar::Usize);
        let row = self.locate(row);
        self.load(row, &sink.params);
        self.writer.block.extend(sink.body.iter().cloned());
    }
}
