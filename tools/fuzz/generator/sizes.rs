//! The sizes that the generator and the runner share.

/// The iterations of a launch, which fill no warp or vector evenly.
pub const COUNT: usize = ROWS * WIDTH;
/// The teams of a team kernel, and the first extent of a range of two dimensions.
pub const ROWS: usize = 5;
/// The length of a team's nested ranges and scratch, and the second extent.
pub const WIDTH: usize = 27;
/// The length of each input, of which any `u8` is an index.
pub const INPUT_LEN: usize = 256;
/// The words that an iteration can report.
pub const COLUMNS: usize = 6;
/// The length of each list of views.
pub const LIST_LEN: usize = 3;
/// The short extent of a view that is sliced.
pub const ROW_LEN: usize = 6;
