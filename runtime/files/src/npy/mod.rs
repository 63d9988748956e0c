//! NumPy's `.npy` files, which hold one array each.
//!
//! Elements that are arrays add dimensions at the end, so a `View<[f64; 3], 1>` has the shape `(n, 3)`.

mod dictionary;
mod header;
mod load;
mod save;

pub use load::load;
pub use save::save;
