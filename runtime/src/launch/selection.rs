//! The part of a launch's arguments that a device gets: a view that the kernel never indexes is left out.

use crate::types::Arguments;
use einkorn_abi::ViewArg;
use einkorn_ir::{Kernel, ViewId};

pub(super) struct Selection {
    /// The positions of the views that are kept.
    views: Vec<usize>,
    /// The extents of the others that the kernel reads, which follow its parameters.
    extents: Vec<(ViewId, u8)>,
}

/// The selected arguments of one launch. A thread reuses it.
#[derive(Default)]
pub(super) struct Selected {
    words: Vec<u64>,
    views: Vec<ViewArg>,
}

impl Selection {
    /// Makes the kernel take the selected arguments. There is none if it would keep every view.
    pub fn of(kernel: &mut Kernel) -> Option<Self> {
        let is_indexed = kernel.indexed_views();
        let views = Vec::from_iter((0..is_indexed.len()).filter(|&view| is_indexed[view]));
        (views.len() < is_indexed.len()).then(|| Self { views, extents: kernel.drop_unindexed_views() })
    }

    pub fn apply<'a>(&self, all: &Arguments, into: &'a mut Selected) -> (&'a [u64], &'a [ViewArg]) {
        into.words.clone_from(&all.words);
        into.words.extend(self.extents.iter().map(|&(view, axis)| all.views[view.index()].extents[usize::from(axis)]));
        into.views.clear();
        into.views.extend(self.views.iter().map(|&view| all.views[view]));
        (&into.words, &into.views)
    }
}
