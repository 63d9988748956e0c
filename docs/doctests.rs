//! Makes each Rust block of the manual a doctest.

#![cfg(doctest)]

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("guide.md")]
mod guide {}

#[doc = include_str!("kernel-language.md")]
mod kernel_language {}

#[doc = include_str!("reductions.md")]
mod reductions {}

#[doc = include_str!("profiling.md")]
mod profiling {}

#[doc = include_str!("interoperation.md")]
mod interoperation {}

#[doc = include_str!("files.md")]
mod files {}

#[doc = include_str!("limits.md")]
mod limits {}

#[doc = include_str!("algorithms.md")]
mod algorithms {}

#[doc = include_str!("containers.md")]
mod containers {}

#[doc = include_str!("solvers.md")]
mod solvers {}

#[doc = include_str!("from-kokkos.md")]
mod from_kokkos {}

#[doc = include_str!("writing-a-backend.md")]
mod writing_a_backend {}

#[doc = include_str!("ir.md")]
mod ir {}

#[doc = include_str!("maths.md")]
mod maths {}

#[doc = include_str!("numbers.md")]
mod numbers {}

#[doc = include_str!("linear-algebra.md")]
mod linear_algebra {}

#[doc = include_str!("fft.md")]
mod fft {}

#[doc = include_str!("races.md")]
mod races {}

#[doc = include_str!("reproducibility.md")]
mod reproducibility {}

#[doc = include_str!("graphs.md")]
mod graphs {}
