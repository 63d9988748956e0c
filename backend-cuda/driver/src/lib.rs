//! The calls to CUDA. They are apart from the plugin so that test plugins can link them, as a library exports one backend.

pub mod atomics;
pub mod compiler;
pub mod device;
mod driver;
mod errors;
mod graph;
mod module;
mod pool;

pub use driver::CudaDriver;
