//! Branches and loops. Where lanes disagree, all paths run, each under a mask.

use super::function::{Exit, Function};
use super::value::{Value, WORD};
use super::writer::Block;
use einkorn_ir::{Binary, Expr, Label, Scalar, Steps, Stmt, Var};

/// A pure branch of up to this many statements runs even if no lane takes it, which is quicker than asking.
const SPECULATED: usize = 24;

impl Function<'_> {
    pub fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            let (mask, exits) = (self.group.mask.clone(), self.group.divergence.exits_of(stmt));
            if matches!(stmt, Stmt::Loop(_) | Stmt::For { .. }) && stmt.contains(|inner| self.is_unrepeatable(inner)) {
                self.group.retry = None;
            }
            match stmt {
                Stmt::If { condition, then, otherwise } => self.branch(&self.value(*condition), then, otherwise),
                Stmt::Loop(body) => {
                    let [top] = self.out.blocks();
                    self.out.enter(top);
                    self.drop_lanes(mask.clone(), &exits);
                    self.block(body);
                    self.out.jump(top);
                }
                Stmt::For { index, steps, body } => self.counted(*index, *steps, body, &exits),
                Stmt::Block(label, body) => self.labelled(*label, body),
                Stmt::Exit(label) => self.exit(*label),
                Stmt::Nested { ranges, pattern, results } => self.nested(ranges, pattern, results),
                other => self.simple(other),
            }
            self.drop_lanes(mask, &exits);
            if let Some(idle) = self.group.idle.filter(|_| !exits.is_empty()) {
                let any = self.out.any(&self.mask());
                self.out.jump_if(&any, false, idle);
            }
        }
    }

    /// Goes on with the lanes of `mask` that have taken none of these exits.
    fn drop_lanes(&mut self, mask: Option<Value>, exits: &[Label]) {
        self.group.mask = mask;
        for left in Vec::from_iter(exits.iter().filter_map(|label| self.exits[label].left.clone())) {
            let left = self.out.get(&left);
            let staying = self.out.not(&left);
            self.group.mask = Some(self.running_and(&staying));
        }
    }

    /// Runs a block that goes to `idle` as soon as it has no lanes left.
    fn parted(&mut self, block: &[Stmt], idle: Option<Block>) {
        let outer = std::mem::replace(&mut self.group.idle, idle);
        self.block(block);
        self.group.idle = outer;
    }

    fn is_speculated(&self, block: &[Stmt]) -> bool {
        let is_pure = |stmt: &Stmt| match stmt {
            Stmt::Let(_, Expr::Item(..)) => false,
            Stmt::Let(var, Expr::Binary(op @ (Binary::Div | Binary::Rem), ..)) => {
                *op == Binary::Div && self.plan.kernel.ty(*var).is_float()
            }
            Stmt::Let(_, Expr::Math(function, _)) => self.instruction(*function).is_some(),
            other => matches!(other, Stmt::Let(..) | Stmt::Declare(_) | Stmt::Set { .. } | Stmt::Exit(_)),
        };
        block.len() <= SPECULATED && block.iter().all(is_pure)
    }

    fn branch(&mut self, condition: &Value, then: &[Stmt], otherwise: &[Stmt]) {
        let mask = self.group.mask.clone();
        if condition.is_uniform() {
            let [other, end] = self.out.blocks();
            self.out.jump_if(condition, false, other);
            self.block(then);
            self.out.jump(end);
            self.out.enter(other);
            self.group.mask = mask;
            self.block(otherwise);
            return self.out.enter(end);
        }
        let negated = self.out.not(condition);
        for (taken, arm) in [(condition, then), (&negated, otherwise)].into_iter().filter(|(_, arm)| !arm.is_empty()) {
            self.group.mask = mask.clone();
            let (running, [end]) = (self.running_and(taken), self.out.blocks());
            let is_guarded = !self.is_speculated(arm);
            if is_guarded {
                let any = self.out.any(&running);
                self.out.jump_if(&any, false, end);
            }
            self.group.mask = Some(running);
            self.parted(arm, is_guarded.then_some(end));
            self.out.enter(end);
        }
    }

    fn labelled(&mut self, label: Label, body: &[Stmt]) {
        let (nobody, [end]) = (Value::from_bits(self.lane_type(Scalar::Bool), 0), self.out.blocks());
        let left = self.group.divergence.is_left_apart(label).then(|| self.out.variable(&nobody));
        let idle = if left.is_some() { Some(end) } else { self.group.idle };
        self.exits.insert(label, Exit { end, left });
        self.parted(body, idle);
        self.out.enter(end);
    }

    fn exit(&mut self, label: Label) {
        let Exit { end, left } = self.exits[&label].clone();
        let Some(left) = left else { return self.out.jump(end) };
        let earlier = self.out.get(&left);
        let all = self.out.op("or", &earlier, &self.mask());
        self.out.set(&left, &all);
    }

    fn counted(&mut self, index: Var, steps: Steps, body: &[Stmt], exits: &[Label]) {
        let (start, limit, step) = match steps {
            Steps::Below { start, end } => (self.value(start), self.value(end), None),
            Steps::Through { first, last, step, descending } => {
                (self.value(first), self.value(last), Some((self.value(step), descending)))
            }
            _ => return drop(self.refuse("it has an unknown loop", WORD)),
        };
        let parts =
            !(start.is_uniform() && limit.is_uniform() && step.as_ref().is_none_or(|(step, _)| step.is_uniform()));
        let first = if parts && step.is_some() { self.out.spread(&start, self.group.lanes) } else { start.clone() };
        let ([top, next, end], counter) = (self.out.blocks(), self.out.variable(&first));
        let has_round = match step {
            None => self.binary(Binary::Lt, &start, &limit),
            Some(_) => Value::from_bits(first.ty.of(Scalar::Bool), 1),
        };
        let (mask, going) = (self.group.mask.clone(), self.out.variable(&has_round));
        self.out.enter(top);
        self.drop_lanes(mask, exits);
        let mut goes = self.out.get(&going);
        if parts {
            goes = self.running_and(&goes);
            self.group.mask = Some(goes.clone());
        }
        let any = self.out.any(&goes);
        self.out.jump_if(&any, false, end);
        let now = self.out.get(&counter);
        self.values.insert(index, now.clone());
        self.parted(body, if parts { Some(next) } else { self.group.idle });
        self.out.enter(next);
        let (later, has_round) = self.advance(&now, &limit, step);
        let has_round = self.out.select(&goes, &has_round, &Value::from_bits(has_round.ty, 0));
        self.out.set(&counter, &later);
        self.out.set(&going, &has_round);
        // A test at the end of each round is the form in which LLVM counts them.
        let again = if parts { self.out.any(&has_round) } else { has_round };
        self.out.leave(format_args!("br {again}, {top}, {end}"));
        self.out.enter(end);
    }

    /// The next index, and whether the loop goes on to it.
    fn advance(&mut self, now: &Value, limit: &Value, step: Option<(Value, bool)>) -> (Value, Value) {
        let Some((step, descending)) = step else {
            let later = self.out.op("add", now, &Value::integer(now.ty, 1));
            let has_round = self.binary(Binary::Lt, &later, limit);
            return (later, has_round);
        };
        let distance = if descending { self.out.op("sub", now, limit) } else { self.out.op("sub", limit, now) };
        let (distance, narrow) =
            (self.cast(&distance.retyped(now.ty.scalar.unsigned()), Scalar::Usize), self.cast(&step, now.ty.scalar));
        (self.out.op(if descending { "sub" } else { "add" }, now, &narrow), self.out.compare("uge", &distance, &step))
    }
}
