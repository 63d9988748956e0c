//! Numbers and reductions for [Einkorn](einkorn), written in its kernel language.
//!
//! - A [`Dual`] carries derivatives through any function that is generic over [`einkorn::Arithmetic`] or [`Elementary`].
//! - A [`Compensated`] sum keeps what rounding would lose.
//! - [`reduce_axis`] and [`reduce_each`] give a whole view of results, whose size is known only at run time.

#![warn(missing_docs)]

mod axis;
mod compensated;
mod dual;
mod elementary;

pub use axis::{Holds, reduce_axis, reduce_each};
pub use compensated::Compensated;
pub use dual::Dual;
pub use elementary::Elementary;
