//! The layout of the buffer in which a device's kernels leave their prints, in words of 32 bits.

use einkorn_ir::Scalar;

/// The header's word that counts the words claimed for records.
pub const CURSOR: usize = 0;
/// The header's two words that count lost prints, the low one first.
pub const LOST: usize = 1;
pub const HEADER: usize = 4;
/// The words for records.
pub const CAPACITY: usize = 1 << 20;

/// The words that a number takes in a record.
pub fn words_of(ty: Scalar) -> usize {
    ty.size().div_ceil(4) as usize
}
