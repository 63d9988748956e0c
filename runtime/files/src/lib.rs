//! Saves and loads Einkorn's views as NumPy and VTK files.
//!
//! [`npy`] moves one view to or from NumPy, and [`vtk`] writes named fields for ParaView. A view may be in any space and
//! have any layout. A save that fails leaves the old file whole.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod error;
pub mod npy;
mod pieces;
mod replace;
mod storable;
pub mod vtk;

pub use storable::Storable;
