//! Runs a wide reduction on a device, as [`einkorn_ir::Stages`].
//!
//! The first row holds the identity. After it comes a stack with the totals of whole subtrees, and then a batch of values,
//! which are joined in place. So the joins form the tree of `docs/reductions.md`, whatever the size of a batch.

use super::call::Call;
use super::prepared::{Entry, Staged};
use crate::allocation::Allocation;
use crate::{Layout, Result, Space, View};
use einkorn_abi::Dimension;
use einkorn_ir::Expr;

/// The most memory for one batch.
const BATCH_BYTES: u64 = 64 << 20;

/// A first row, and the step to the next.
type Rows = [u64; 2];
const IDENTITY: Rows = [0, 0];

/// One launch's rows, which are the last of its views.
struct Table<'a, 'call, 'program> {
    call: &'a mut Call<'call, 'program>,
    staged: &'a Staged,
    allocation: &'a Allocation,
}

impl Call<'_, '_> {
    /// Leaves the result's words in the workspace.
    pub(super) fn submit_stages(&mut self, staged: &Staged) -> Result<()> {
        let (slot_words, arguments) = (staged.slot_bytes as usize / 4, &mut self.workspace.arguments);
        let row_words = slot_words * staged.identity.len();
        let room = BATCH_BYTES.min(self.device.capabilities.max_allocation_bytes / 2) / (4 * row_words as u64);
        let batch = 1 << room.max(1).ilog2();
        let rows = 1 + u64::from(self.items.div_ceil(batch).ilog2() + 1) + batch.min(self.items);
        let space = Space { device: self.device, strictness: self.strictness };
        let mut words = View::<u32, 2>::zeros(&space, self.label, Layout::right([rows as usize, row_words]))
            .map_err(|error| error.in_kernel(self.label))?;
        let identity = staged.identity.iter().map(|scalar| match *scalar {
            Expr::Param(param) => arguments.words[param as usize],
            Expr::Const(word) => word,
            _ => unreachable!("the identity of stages needs no computing"),
        });
        let identity = identity.flat_map(|word| [word as u32, (word >> 32) as u32].into_iter().take(slot_words));
        words.index_axis_mut(0, 0)?.copy_from_slice(&Vec::from_iter(identity))?;

        let allocation = words.header.allocation();
        arguments.push_own_view(allocation.buffer, rows, true);
        let outcome = Table { call: self, staged, allocation }.reduce(batch);
        self.workspace.arguments.views.pop();
        outcome?;
        if staged.sink.is_none() {
            let (total, kernel) = (words.index_axis(0, 1)?.to_vec()?, self.program.kernel());
            let slots =
                total.chunks(slot_words).map(|slot| slot.iter().rfold(0, |all, &word| all << 32 | i128::from(word)));
            self.workspace.results =
                kernel.result_types().zip(slots).map(|(ty, bits)| ty.unsigned().wrap(bits)).collect();
        }
        Ok(())
    }
}

impl Table<'_, '_, '_> {
    /// Leaves the total in row 1.
    fn reduce(&mut self, batch: u64) -> Result<()> {
        let (items, mut top) = (self.call.items, 1);
        for number in 0..items.div_ceil(batch) {
            let len = batch.min(items - number * batch);
            self.map(top, number * batch, len)?;
            // A user's join may rely on an earlier value that has come from a join.
            if self.staged.is_users {
                self.join([top, 1], IDENTITY, [top, 1], len)?;
            }
            for half in (0..len.next_power_of_two().ilog2()).map(|level| 1 << level) {
                let pairs = [top, 2 * half];
                self.join(pairs, pairs, [top + half, 2 * half], (len - half).div_ceil(2 * half))?;
            }
            // The last batch completes every subtree.
            let complete = if number * batch + len == items { top - 1 } else { number.trailing_ones().into() };
            for earlier in (top - complete..top).rev() {
                self.join([earlier, 0], [earlier, 0], [earlier + 1, 0], 1)?;
            }
            top = top - complete + 1;
        }
        self.join([1, 0], IDENTITY, [1, 0], 1)?;
        self.staged
            .sink
            .as_ref()
            .map_or(Ok(()), |sink| self.queue(sink, &format!("{}: store", self.call.label), &[1], &[1]))
    }

    fn map(&mut self, row: u64, position: u64, len: u64) -> Result<()> {
        let (mut axes, mut stride) = (vec![[0; 3]; self.call.range().len()], 1);
        for dimension in self.call.range() {
            axes[dimension.axis as usize] = [dimension.start, dimension.len, stride];
            stride *= dimension.len;
        }
        self.queue(
            &self.call.prepared.entry,
            self.call.label,
            &[len],
            &[&[row, position], axes.as_flattened()].concat(),
        )
    }

    fn join(&mut self, result: Rows, earlier: Rows, later: Rows, joins: u64) -> Result<()> {
        let label = format!("{}: join", self.call.label);
        self.queue(&self.staged.join, &label, &[self.staged.lanes, joins], [result, earlier, later].as_flattened())
    }

    fn queue(&mut self, entry: &Entry, label: &str, lens: &[u64], params: &[u64]) -> Result<()> {
        let range = Vec::from_iter((0..).zip(lens).map(|(axis, &len)| Dimension { axis, start: 0, len }));
        let shared = self.call.workspace.arguments.words.len();
        self.call.workspace.arguments.words.extend(params);
        let outcome = self.call.queue(entry, label, &range, Some(self.allocation));
        self.call.workspace.arguments.words.truncate(shared);
        outcome
    }
}
