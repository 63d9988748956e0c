//! VTK's XML files, which ParaView opens: named fields on a regular grid, or on particles.
//!
//! A field is a view with an element for each cell, point or particle. It has several components if its elements are
//! arrays, or if it has one more dimension at the end. A vector of two components gets a third of zero, since ParaView's
//! arrows and streamlines need three. A complex number is two components, and a `bool` is 0 or 1.

mod document;
mod field;
mod image;
mod particles;

pub use image::Image;
pub use particles::Particles;
