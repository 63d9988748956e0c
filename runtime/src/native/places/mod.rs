//! Reads and writes through `[..]`.

mod cell;
mod exchange;
mod index;
mod lens;
mod position;

pub use index::{Indexed, IndexedMut, NotIndexed};
pub use lens::{Lens, Mutable, Peek, Shared, Taken, Unwritten, Writer, borrow, either, keep, lens, shared_borrow};
pub use position::{AnyHint, ArrayHint, Hint, coordinate, same_index};
