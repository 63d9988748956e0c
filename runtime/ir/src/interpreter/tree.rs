//! Joins values in the tree of `docs/reductions.md`.

type Value = Vec<u64>;

pub(super) struct Tree {
    identity: Value,
    /// Without floats the grouping cannot show, so one subtotal does.
    has_floats: bool,
    /// One for each bit of `count`, from the earliest.
    subtotals: Vec<Value>,
    count: u64,
}

impl Tree {
    pub fn new(identity: Value, has_floats: bool) -> Self {
        Self { identity, has_floats, subtotals: Vec::new(), count: 0 }
    }

    pub fn push<E>(
        &mut self,
        mut value: Value,
        mut join: impl FnMut(&[u64], &[u64]) -> Result<Value, E>,
    ) -> Result<(), E> {
        let kept = if self.has_floats { self.subtotals.len() - self.count.trailing_ones() as usize } else { 0 };
        for earlier in self.subtotals.drain(kept..).rev() {
            value = join(&earlier, &value)?;
        }
        self.subtotals.push(value);
        self.count += 1;
        Ok(())
    }

    pub fn total<E>(&self, mut join: impl FnMut(&[u64], &[u64]) -> Result<Value, E>) -> Result<Value, E> {
        self.subtotals.iter().rev().try_fold(self.identity.clone(), |later, earlier| join(earlier, &later))
    }
}
