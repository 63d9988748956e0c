//! The memory in which a trial records its accesses. If it cannot cover the views, the trial runs once for each part of them.

use crate::allocation::Allocation;
use crate::launch::call::Call;
use crate::types::Arguments;
use crate::{Capture, ErrorKind, Result, Space, View};
use einkorn_abi::{Buffer, Memory, ViewArg};
use einkorn_ir::MAX_RANK;
use einkorn_ir::check::{HEADER_PAIRS, Rules, Trial, Window};

/// The most for the launch, which is halved down to the least while memory is short.
const MOST_BYTES: u64 = 1 << 30;
const LEAST_BYTES: u64 = 1 << 20;

/// The most for each team.
const MOST_TEAM_BYTES: u64 = 4 << 20;

/// What aligns large scratch.
const SCRATCH_MARGIN: u64 = 16;

/// The launch's shadow or a team's, in pairs.
#[derive(Clone, Copy, Default)]
struct Size {
    /// What the watched views need.
    whole: u64,
    /// The header, and the rest of an element that starts at the window's end.
    beside_window: u64,
    window: u64,
}

impl Size {
    fn within(self, pairs: u64) -> Self {
        Self { window: self.whole.min(pairs.saturating_sub(self.beside_window)).max(1), ..self }
    }

    fn len(self) -> u64 {
        self.window + self.beside_window
    }
}

pub(super) struct Shadow {
    words: View<u32, 1>,
    is_used: bool,
    pair_bytes: u64,
    launch: Size,
    team: Option<Size>,
}

impl Shadow {
    pub fn allocate(space: &Space, call: &Call, trial: &Trial, rules: &Rules) -> Result<Self> {
        let (arguments, can) = (&call.workspace.arguments, &call.device.capabilities);
        let mut sizes = [Size { beside_window: HEADER_PAIRS, ..Size::default() }; 2];
        for (view, (watch, &pairs)) in rules.views.iter().zip(&trial.pairs).enumerate() {
            let (size, ViewArg { extents, .. }) = (&mut sizes[usize::from(watch.is_scratch)], arguments.views[view]);
            size.whole += extents.iter().fold(pairs, |pairs, &extent| pairs.saturating_mul(extent));
            size.beside_window = size.beside_window.max(HEADER_PAIRS + pairs);
        }
        let pair_bytes = u64::from(2 * rules.word.size());
        let team = trial.has_team_shadow.then(|| sizes[1].within((MOST_TEAM_BYTES - SCRATCH_MARGIN) / pair_bytes));
        let mut bytes = MOST_BYTES.min(can.max_allocation_bytes);
        loop {
            let launch = sizes[0].within(bytes / pair_bytes);
            match View::zeros(space, "shadow", [(launch.len() * pair_bytes / 4) as usize]) {
                Err(error) if error.kind() == ErrorKind::OutOfMemory && bytes > LEAST_BYTES => bytes /= 2,
                words => return Ok(Self { words: words?, is_used: false, pair_bytes, launch, team }),
            }
        }
    }

    /// The launch's window and the team's, for each run.
    pub fn windows(&self) -> impl Iterator<Item = [Window; 2]> + use<> {
        let sizes = [self.launch, self.team.unwrap_or(Size::default().within(0))];
        let runs = sizes.iter().map(|size| size.whole.div_ceil(size.window)).fold(1, u64::max);
        (0..runs).map(move |run| sizes.map(|size| Window { start: run * size.window, len: size.window }))
    }

    pub fn clear_and_gather(&mut self, into: &mut Arguments) -> Result<()> {
        if std::mem::replace(&mut self.is_used, true) {
            self.words.fill(0)?;
        }
        let as_pairs = |size: Size, memory, buffer| {
            let (mut extents, mut strides) = ([1; MAX_RANK], [0; MAX_RANK]);
            (extents[0], strides[0]) = (size.len(), 1);
            ViewArg { memory, in_bounds: false, buffer, offset: 0, span: size.len(), extents, strides }
        };
        self.words.gather(into);
        let view = into.views.last_mut().expect("a view has been gathered");
        *view = as_pairs(self.launch, Memory::Global, view.buffer);
        if let Some(size) = self.team {
            // Its offset tells it from the kernel's own scratch.
            into.views.push(ViewArg { offset: u64::MAX, ..as_pairs(size, Memory::LargeScratch, Buffer::default()) });
            let bytes = size.len() * self.pair_bytes + SCRATCH_MARGIN;
            into.allocations.push((Allocation::unlabelled_scratch(true), bytes as usize));
            into.disjoint.push(false);
        }
        Ok(())
    }

    pub fn header(&self) -> Result<[[u64; 2]; HEADER_PAIRS as usize]> {
        let halves = self.pair_bytes as usize / 8;
        let words = self.words.subview([..2 * halves * HEADER_PAIRS as usize])?.to_vec()?;
        let word =
            |at: usize| words[at * halves..][..halves].iter().rfold(0, |word, &half| word << 32 | u64::from(half));
        Ok(std::array::from_fn(|pair| [word(2 * pair), word(2 * pair + 1)]))
    }
}
