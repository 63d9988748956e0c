//! The least that lets a kernel's text compile without Einkorn.

mod launch;
mod number;
mod view;

pub use number::Arithmetic;

pub type Result<T> = std::result::Result<T, String>;

pub mod prelude {
    pub(crate) use super::launch::kernel;
    pub use super::launch::{KernelFn, Space};
    pub use super::number::{Element, Integer, Number, Real};
    pub use super::view::{View, View as ViewRef};
}
