//! Chooses what a variant may assume of a launch's views and numbers.

use super::{FLAG_BYTES, LARGE_RANGE, PRIVATE_COPIES_PER_UNIT, Plan, RESERVED_BYTES, ViewFacts, Word};
use crate::Target;
use crate::analysis::Analysis;
use einkorn_abi::{Launch, Memory};
use einkorn_ir::{Domain, Pattern};

/// Numbers up to this are worth compiling in, if the launch is large enough to repay the compile.
const SMALL: u64 = 64;

/// The most on-chip bytes that a group spends on private copies of atomic views.
const PRIVATE_BYTES: u64 = 32 << 10;

impl Plan {
    pub(super) fn describe_views(
        &mut self,
        analysis: &Analysis,
        target: &Target,
        launch: &Launch,
        exact_scratch: bool,
    ) {
        let kernel = &analysis.kernel;
        self.variant.views.clear();
        for (at, (view, param)) in launch.views.iter().zip(&kernel.views).enumerate() {
            let offset = if view.memory == Memory::Global { view.offset } else { 0 };
            self.set(kernel, Word::Offset(at), offset);
            self.set(kernel, Word::Span(at), view.span);
            for axis in 0..param.rank.into() {
                self.set(kernel, Word::Extent(at, axis), view.extents[axis]);
                self.set(kernel, Word::Stride(at, axis), view.strides[axis]);
            }
            let size = u64::from(param.element_size);
            let least_cell = analysis.usage[at].types.iter().map(|ty| ty.size()).min().unwrap_or(param.element_size);
            let cells = (offset + view.span) * (size / u64::from(least_cell));
            let shares_buffer = |other: &einkorn_abi::ViewArg| {
                other.memory == Memory::Global && other.span > 0 && other.buffer == view.buffer
            };
            let first_in_buffer =
                launch.views.iter().position(shares_buffer).filter(|_| target.typed_memory && shares_buffer(view));
            self.variant.views.push(ViewFacts {
                memory: view.memory,
                in_bounds: view.in_bounds,
                empty: view.span == 0,
                narrow: cells < 1 << 32 && view.extents.iter().all(|&extent| extent < 1 << 32),
                private: false,
                binding: first_in_buffer.unwrap_or(at),
                capacity: if view.memory == Memory::Scratch {
                    (view.span * size).next_multiple_of(8) as u32
                } else {
                    0
                },
            });
        }
        let rounded = |view: &ViewFacts| if view.capacity == 0 { 0 } else { view.capacity.next_power_of_two() };
        if !exact_scratch && self.variant.views.iter().map(rounded).sum::<u32>() <= target.shared_bytes - RESERVED_BYTES
        {
            self.variant.views.iter_mut().for_each(|view| view.capacity = rounded(view));
        }
    }

    /// A copy pays if each group has many more updates than the copy has elements.
    pub(super) fn choose_private_copies(&mut self, analysis: &Analysis, target: &Target, launch: &Launch, items: u64) {
        let kernel = &analysis.kernel;
        if !matches!((&kernel.pattern, kernel.domain), (Pattern::For(_), Domain::Range(_))) || items < LARGE_RANGE {
            return;
        }
        let copies =
            (PRIVATE_COPIES_PER_UNIT * u64::from(target.compute_units)).min(items / u64::from(self.variant.group_size));
        let mut room = u64::from(target.shared_bytes - FLAG_BYTES).min(PRIVATE_BYTES);
        for (at, view) in launch.views.iter().enumerate() {
            let Some(accumulation) = analysis.accumulations[at] else { continue };
            let bytes = (view.span * u64::from(kernel.views[at].element_size)).next_power_of_two().max(1 << 10);
            let is_alone = launch.views.iter().filter(|other| other.buffer == view.buffer).count() == 1;
            let pays = view.span > 0 && bytes <= room && items >= 4 * copies * view.span;
            if pays && is_alone && accumulation.ty.size() >= 4 && analysis.has_scratch_atomics(target, at) {
                room -= bytes;
                (self.variant.views[at].private, self.variant.views[at].capacity) = (true, bytes as u32);
            }
        }
    }

    pub(super) fn bake(&mut self, analysis: &Analysis, launch: &Launch, small_numbers: bool) {
        let (kernel, baked) = (&analysis.kernel, &mut self.variant.baked);
        baked.clear();
        let mut bake = |word: Word, allowed: &dyn Fn(u64) -> bool| {
            let position = word.position(kernel);
            baked.extend(Some((position, self.words[position])).filter(|&(_, value)| allowed(value)));
        };
        let small = |value| small_numbers && value <= SMALL;
        for (at, (view, param)) in launch.views.iter().zip(&kernel.views).enumerate() {
            bake(Word::Offset(at), &|offset| offset == 0);
            for axis in 0..param.rank.into() {
                bake(Word::Stride(at, axis), &|stride| stride == 1 || small(stride));
                bake(Word::Extent(at, axis), &|extent| small(extent) && view.span > 0);
            }
        }
        for candidate in analysis.constant_candidates.iter().filter(|_| small_numbers) {
            bake(Word::Param(candidate.param), &|word| candidate.accepts(kernel, word));
        }
        (0..launch.range.len() - 1).for_each(|dimension| bake(Word::Len(dimension), &small));
    }
}
