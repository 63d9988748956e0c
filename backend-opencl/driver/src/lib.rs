//! The calls to OpenCL. They are apart from the plugin so that test plugins can link them, as a library exports one backend.

mod atomics;
mod compiler;
pub mod device;
mod driver;
mod errors;

pub use driver::OpenClDriver;
