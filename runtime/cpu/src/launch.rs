//! The numbers of one launch, and where compiled code finds each.

use einkorn_abi::{Dimension, ViewArg};
use einkorn_ir::{Kernel, MAX_RANK};
use smallvec::SmallVec;

/// Most launches need no allocation for them.
pub type Words = SmallVec<[u64; 192]>;

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// From the fastest dimension to the slowest. None is empty.
    pub range: &'a [Dimension],
    pub params: &'a [u64],
    pub views: &'a [ViewArg],
}

impl Launch<'_> {
    /// The list in which compiled code finds them. `strip_len` is the number of values in each strip of a reduction.
    pub fn words(&self, strip_len: u64) -> Words {
        let layouts = self.views.iter().flat_map(|view| view.extents.into_iter().chain(view.strides));
        let range = self.range.iter().flat_map(|dimension| [dimension.start, dimension.len]);
        self.params.iter().copied().chain(layouts).chain(range).chain([strip_len]).collect()
    }
}

/// A number of the launch. They lie in one list of words.
#[derive(Clone, Copy)]
pub(crate) enum Word {
    Param(usize),
    /// Of a view, along an axis.
    Extent(usize, usize),
    Stride(usize, usize),
    /// Of a dimension of the range, counted from the fastest.
    Start(usize),
    Len(usize),
    /// The values in each strip of a reduction.
    StripLen,
}

impl Word {
    pub fn position(self, kernel: &Kernel) -> usize {
        let views = kernel.params.len();
        let range = views + 2 * MAX_RANK * kernel.views.len();
        match self {
            Self::Param(param) => param,
            Self::Extent(view, axis) => views + 2 * MAX_RANK * view + axis,
            Self::Stride(view, axis) => views + 2 * MAX_RANK * view + MAX_RANK + axis,
            Self::Start(dimension) => range + 2 * dimension,
            Self::Len(dimension) => range + 2 * dimension + 1,
            Self::StripLen => range + 2 * kernel.domain.rank(),
        }
    }
}
