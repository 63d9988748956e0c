//! The `half` crate's `f16` and `bf16`, for views and kernels.
//!
//! The IR has no such types. To it each is a record of one `u16`, and its operations are written in the kernel language.

mod bits;
mod element;
pub mod methods;
mod operators;
