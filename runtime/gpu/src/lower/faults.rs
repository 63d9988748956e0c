//! Faults. A work-item that faults notes why, leaves its share of the work, and still takes part in every barrier.

use super::{Binding, Lowering};
use crate::code::{Address, AtomicOp, Expr, Scalar, Stmt};
use crate::control::{ANY_RECORD, FAULTED, RECORD_WORDS, SKIPPED};
use crate::plan::Word;
use einkorn_ir::{self as ir, Site};

#[derive(Default)]
pub(super) struct State {
    /// The variable that holds the site plus 1, or 0.
    site: Option<Expr>,
    /// The variables that hold the words of the fault's values.
    words: Vec<Expr>,
    /// The block that a fault leaves.
    pub exit: u32,
    /// While code runs speculatively, the variable that a failed check sets in place of faulting.
    pub missed: Option<Expr>,
}

impl Lowering<'_> {
    /// Code that does not run if work that the launch depends on has failed. That work has ended, so every work-item
    /// decides alike.
    pub(super) fn unless_skipped(&mut self, build: impl FnOnce(&mut Self)) {
        if !self.variant.is_dependent {
            return build(self);
        }
        // A volatile load would take every warp past its cache to one address. Earlier launches' stores are seen anyway.
        let load = |this: &mut Self, word: Expr| {
            let at = this.control_word(Binding::Records, word);
            this.read(Address { volatile: false, ..at })
        };
        let (failed, any) = (self.variable(&Expr::u32(0)), load(self, Expr::u32(ANY_RECORD)));
        self.when(any.differs(0), |this| {
            for pair in 0..Word::DEPENDENCY_PAIRS {
                let both = this.argument(Word::Dependencies(pair), Scalar::U32);
                for ticket in [&both & 0xffff, &both >> 16] {
                    let site = load(this, ticket * RECORD_WORDS);
                    this.assign(&failed, &failed | site);
                }
            }
            this.when(failed.differs(0) & (Expr::group_id() | Expr::local_id()).equals(0), |this| {
                let record = this.argument(Word::Ticket, Scalar::U32) * RECORD_WORDS;
                let at = this.control_word(Binding::Records, record);
                this.push(Stmt::Store(at, Expr::u32(SKIPPED)));
            });
        });
        self.when(failed.equals(0), build);
    }

    pub(super) fn prepare_faults(&mut self) {
        let values = self
            .kernel
            .statements()
            .into_iter()
            .filter(|stmt| self.faults_itself(stmt))
            .map(|stmt| stmt.operands().len());
        if let Some(most) = values.max() {
            self.faults.site = Some(self.variable(&Expr::u32(0)));
            self.faults.words = self.variables(&vec![Expr::u32(0); 2 * most]);
        }
    }

    pub(super) fn faults_itself(&self, stmt: &ir::Stmt) -> bool {
        self.variant.can_fault
            && match stmt {
                ir::Stmt::Locate { view, .. } => !self.views[view.index()].in_bounds,
                other => matches!(other, ir::Stmt::Fail { .. }),
            }
    }

    pub(super) fn has_faulted(&self) -> Expr {
        self.faults.site.as_ref().map_or(Expr::constant(Scalar::Bool, 0), |site| site.differs(0))
    }

    /// Code that a fault leaves.
    pub(super) fn guarded(&mut self, build: impl FnOnce(&mut Self)) {
        self.labelled(|this, label| {
            let outer = std::mem::replace(&mut this.faults.exit, label);
            build(this);
            this.faults.exit = outer;
        });
    }

    pub(super) fn fail(&mut self, site: Site, values: &[Expr]) {
        // Without a site variable, the proof has shown that this is never reached.
        let Some(noted) = self.faults.site.clone() else { return };
        self.when(noted.equals(0), |this| {
            this.assign(&noted, Expr::u32(site.0 + 1));
            for (variables, value) in this.faults.words.clone().chunks(2).zip(values) {
                this.assign_all(variables, &padded_words(value));
            }
        });
        self.push(Stmt::Exit(self.faults.exit));
    }

    /// Writes this work-item's fault to the launch's record, unless another has.
    pub(super) fn report_fault(&mut self) {
        let Some(site) = self.faults.site.clone() else { return };
        self.when(site.differs(0), |this| {
            let record = this.argument(Word::Ticket, Scalar::U32) * RECORD_WORDS;
            let claim = this.control_word(Binding::Records, record.clone());
            let earlier = this.compare_exchange(&claim, Expr::u32(0), site);
            this.when(earlier.equals(0), |this| {
                for (position, word) in (2_u32..).zip(this.faults.words.clone()) {
                    let at = this.control_word(Binding::Records, &record + position);
                    this.produce(Scalar::U32, |old| Stmt::Atomic { old, op: AtomicOp::Or, at, value: word });
                }
                for (binding, word) in [(Binding::Records, ANY_RECORD), (Binding::Mailbox, FAULTED)] {
                    let flag = this.control_word(binding, Expr::u32(word));
                    this.push(Stmt::Store(flag, Expr::u32(1)));
                }
                if this.target.warps {
                    this.push(Stmt::Fence { host: true });
                }
            });
        });
    }
}

/// The two words of a value, with a signed one extended so that the host can read it at any width.
pub(super) fn padded_words(value: &Expr) -> Vec<Expr> {
    let mut words = value.words();
    if words.len() == 1 {
        words.push(if value.ty.is_signed() { (value >> 31).bits() } else { Expr::u32(0) });
    }
    words
}
