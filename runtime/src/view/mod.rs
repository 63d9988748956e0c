//! Multi-dimensional arrays in a space's memory.

#[cfg(feature = "ndarray")]
mod arrays;
mod atomic;
mod copy;
mod display;
#[allow(missing_docs, reason = "only the Python package reaches it")]
pub mod dynamic;
mod elements;
mod header;
mod layout;
mod owned;
mod pinned;
mod reference;
mod reshape;
mod scratch;
mod slice;
mod subview;
mod unmanaged;
mod within;
mod wrappers;

pub use atomic::AtomicView;
pub(crate) use copy::copy_argument;
pub use copy::deep_copy;
pub use layout::{IntoLayout, Layout};
pub use owned::View;
pub use pinned::Pinned;
pub use reference::{KernelIndex, ViewIndex, ViewRef};
pub use reshape::Reshaped;
pub use scratch::Scratch;
pub use slice::Slice;
pub use subview::{OneLess, Ranges, Rank, Subview, SubviewMut};
pub use unmanaged::{Unmanaged, UnmanagedMut};
