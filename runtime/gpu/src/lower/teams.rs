//! Teams. A group runs one team at a time.
//!
//! All its work-items run the team's body together, and all lanes of a thread run a nested closure together. They hold
//! the same values, so their control flow is uniform. For that, one leader does each write, a read that might differ
//! between them is broadcast, and barriers part any two accesses that could conflict.

use super::collective::Tuple;
use super::{Lowering, Purpose};
use crate::analysis::repeats;
use crate::code::{Address, AtomicOp, Binary, Expr, Memory, Scalar, Stmt, Storage};
use einkorn_abi::Memory as Home;
use einkorn_ir::{self as ir, Access, Closure};

/// Which work-items run the present code together.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Cooperation {
    #[default]
    Alone,
    Lanes,
    Group,
}

/// An access to a view that the kernel writes.
#[derive(Clone, Copy)]
pub(super) struct ViewAccess {
    /// `None` for an atomic view, any two of which may overlap.
    view: Option<usize>,
    writes: bool,
    by_leader: bool,
    memory: Home,
}

#[derive(Default)]
pub(super) struct State {
    pub cooperation: Cooperation,
    /// What the group has touched since its last barrier.
    pub touched: Vec<ViewAccess>,
}

impl Lowering<'_> {
    /// A lone work-item has nobody to wait for.
    fn meet(&mut self, buffers: bool) {
        if self.variant.group_size > 1 {
            self.push(Stmt::Barrier { buffers });
        }
    }

    /// A barrier for shared memory.
    pub(super) fn barrier(&mut self) {
        self.team.touched.retain(|touch| touch.memory != Home::Scratch);
        self.meet(false);
    }

    fn halt_flag(&mut self) -> Address {
        let cell = Scalar::U32;
        let memory = self.memory(Purpose::Halt, |_| Memory {
            storage: Storage::Shared(8),
            cell,
            written: true,
            atomic: true,
            unshared: false,
        });
        Address { memory, cell, index: Expr::u32(0), volatile: false }
    }

    pub(super) fn prepare_teams(&mut self) {
        if self.has_faulted().word().is_none() && self.analysis.nesting > 0 {
            let flag = self.halt_flag();
            self.when(Expr::local_id().equals(0), |this| this.push(Stmt::Store(flag, Expr::u32(0))));
            self.barrier();
        }
    }

    pub(super) fn run_team(&mut self, body: &Closure, index: &[Expr]) -> Tuple {
        self.team.cooperation = Cooperation::Group;
        let result = self.call(body, index);
        // The next team reuses the scratch, and has no order with this one otherwise.
        self.team.touched.retain(|touch| touch.memory != Home::Global);
        self.settle();
        self.team.cooperation = Cooperation::Alone;
        result
    }

    pub(super) fn is_leader(&self) -> Expr {
        match self.team.cooperation {
            Cooperation::Alone => Expr::constant(Scalar::Bool, 1),
            Cooperation::Lanes => (Expr::local_id() % self.variant.lanes).equals(0),
            Cooperation::Group => Expr::local_id().equals(0),
        }
    }

    /// Whether the whole group can load from a view and be sure to get one value.
    fn is_settled(&self, view: usize) -> bool {
        let is_own = self.views[view].memory != Home::Global || self.analysis.usage[view].exclusive;
        self.kernel.views[view].access == Access::Write && is_own
    }

    /// Gives all who run together the one value that `read` gets from a view.
    pub(super) fn read_for_team(&mut self, view: usize, ty: Scalar, read: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let cooperation = self.team.cooperation;
        let uniform = self.kernel.views[view].access == Access::Read
            || (cooperation == Cooperation::Group && self.is_settled(view));
        if uniform || cooperation == Cooperation::Alone {
            return read(self);
        }
        let value = self.variable(&self.literal(ty, 0));
        self.when(self.is_leader(), |this| {
            let found = read(this);
            this.assign(&value, found);
        });
        let lanes = self.variant.lanes;
        if cooperation == Cooperation::Group {
            self.broadcast(&[value]).remove(0)
        } else {
            self.shuffle(&[value], &(Expr::local_id() & (self.target.warp_size - lanes)), lanes).remove(0)
        }
    }

    pub(super) fn touches(&self, stmt: &ir::Stmt) -> Vec<ViewAccess> {
        let (mut touches, nested) = (Vec::new(), !stmt.blocks().is_empty());
        stmt.walk(&mut |inner| {
            let (ir::Stmt::Load { at, .. } | ir::Stmt::Store { at, .. } | ir::Stmt::Atomic { at, .. }) = inner else {
                return;
            };
            let (view, writes) =
                (self.analysis.element_views[&at.element].index(), !matches!(inner, ir::Stmt::Load { .. }));
            let (access, by_leader) = (self.kernel.views[view].access, !nested && (writes || !self.is_settled(view)));
            touches.extend((access != Access::Read).then_some(ViewAccess {
                view: (access == Access::Write).then_some(view),
                writes,
                by_leader,
                memory: self.views[view].memory,
            }));
        });
        touches
    }

    fn settle(&mut self) {
        if self.team.cooperation == Cooperation::Group && !self.team.touched.is_empty() {
            let buffers = self.team.touched.drain(..).any(|touch| touch.memory != Home::Scratch);
            self.meet(buffers);
        }
    }

    /// Places a barrier before a statement of the team's body, if it needs one.
    pub(super) fn order_within_team(&mut self, stmt: &ir::Stmt) {
        if self.team.cooperation != Cooperation::Group {
            return;
        }
        let touches = self.touches(stmt);
        let conflict = |a: &ViewAccess, b: &ViewAccess| {
            a.view == b.view && (a.writes || b.writes) && !(a.by_leader && b.by_leader)
        };
        match stmt {
            // Control flow starts and ends with nothing outstanding, so that its paths agree.
            ir::Stmt::If { .. }
            | ir::Stmt::Loop(_)
            | ir::Stmt::For { .. }
            | ir::Stmt::Block(..)
            | ir::Stmt::Exit(_) => {
                if !touches.is_empty()
                    || stmt.contains(|inner| matches!(inner, ir::Stmt::Exit(_) | ir::Stmt::Nested { .. }))
                {
                    self.settle();
                }
            }
            _ => {
                if touches.iter().any(|a| self.team.touched.iter().any(|b| conflict(a, b))) {
                    self.settle();
                }
                self.team.touched.extend(touches);
            }
        }
    }

    /// What is outstanding at a block that needs no barrier stays so after it.
    pub(super) fn enter_block(&mut self) -> Vec<ViewAccess> {
        std::mem::take(&mut self.team.touched)
    }

    pub(super) fn leave_block(&mut self, outer: Vec<ViewAccess>) {
        self.settle();
        self.team.touched = outer;
    }

    /// Stops all who run together if one has faulted in `nested`, as its missing results could keep a loop going for
    /// ever or cause a misleading second fault. The team's body needs no stop if its `rest` can do neither.
    pub(super) fn halt_after(&mut self, nested: &ir::Stmt, rest: Option<&[ir::Stmt]>) {
        let is_at_risk = |stmt: &ir::Stmt| stmt.contains(|inner| repeats(inner) || self.faults_itself(inner));
        let is_safe =
            self.team.cooperation == Cooperation::Group && rest.is_some_and(|rest| !rest.iter().any(is_at_risk));
        if !is_safe && nested.contains(|inner| self.faults_itself(inner)) {
            self.halt_together();
        }
    }

    /// Leaves the guarded code if any of those who run together has faulted.
    pub(super) fn halt_together(&mut self) {
        let faulted = self.has_faulted();
        let halted = match self.team.cooperation {
            _ if faulted.word().is_some() => return,
            Cooperation::Alone => faulted,
            Cooperation::Lanes => self.across_lanes(Binary::Or, faulted, self.variant.lanes),
            Cooperation::Group => self.group_has_faulted(|_| ()),
        };
        self.exit_if(halted, self.faults.exit);
    }

    /// Takes two barriers, between which `meanwhile` runs.
    pub(super) fn group_has_faulted(&mut self, meanwhile: impl FnOnce(&mut Self)) -> Expr {
        let faulted = self.has_faulted();
        let flag = faulted.word().is_none().then(|| self.halt_flag());
        if let Some(at) = flag.clone() {
            let raise = |old| Stmt::Atomic { old, op: AtomicOp::Or, at, value: Expr::u32(1) };
            self.when(faulted.clone(), |this| _ = this.produce(Scalar::U32, raise));
        }
        self.barrier();
        let halted = flag.map_or(faulted, |at| self.read(at).differs(0));
        meanwhile(self);
        self.barrier();
        halted
    }
}
