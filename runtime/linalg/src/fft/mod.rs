//! Fourier transforms.
//!
//! A plan sees its views as flat runs of memory, and transforms one axis after another in *steps*. Each step is the
//! work of cuFFT, of rustfft or of portable kernels.

mod bluestein;
mod cufft;
mod halved;
mod host;
mod lines;
mod packing;
mod plans;
mod roots;
mod sequence;
mod stockham;

pub use plans::{Fft, Normalization, RealFft, wavenumber};
pub use sequence::fft_library;
