//! Write a kernel once, as a closure over views, and run it on CPUs and GPUs from one binary.
//!
//! ```
//! use einkorn::prelude::*;
//!
//! let space = Space::auto()?;
//! let x = View::from_slice(&space, "x", [3], &[1.0_f32, 2.0, 3.0])?;
//! let mut y = View::<f32, 1>::zeros(&space, "y", [3])?;
//! space.parallel_for("scale", 0..3, kernel!(|i| y[i] = 2.0 * x[i]))?;
//! assert_eq!(space.parallel_reduce("sum", 0..3, Sum, kernel!(|i| y[i]))?, 12.0);
//! # Ok::<(), einkorn::Error>(())
//! ```
//!
//! A [`Space`] is an open device, a [`View`] is an array in its memory, and [`kernel!`] makes the closure that
//! [`Space::parallel_for`], [`Space::parallel_reduce`] and [`Space::parallel_scan`] run.

#![warn(missing_docs)]

extern crate self as einkorn;

mod algorithms;
mod allocation;
mod arithmetic;
mod checking;
mod device;
#[allow(missing_docs, reason = "only the Python package reaches it")]
mod embedding;
mod error;
#[allow(missing_docs, reason = "only the macros reach it")]
mod fault;
mod graph;
#[cfg(feature = "half")]
#[allow(missing_docs, reason = "only the macros reach it")]
mod halves;
mod instruction_set;
mod jit;
mod launch;
#[allow(missing_docs, reason = "only the macros reach it")]
mod native;
mod policy;
#[allow(missing_docs, reason = "only the macros reach it")]
mod print;
pub mod profile;
mod random;
mod reducers;
#[allow(missing_docs, reason = "only the macros reach it")]
mod slots;
mod space;
mod strictness;
#[allow(missing_docs, reason = "only the macros reach what has none")]
mod types;
mod view;

pub use algorithms::{copy_if, sort, sort_by_key};
pub use arithmetic::Arithmetic;
pub use error::{Error, ErrorKind, Result};
pub use graph::Graph;
#[cfg(feature = "half")]
pub use half::{bf16, f16};
pub use launch::{Kernel, KernelFn, ScanKernel};
pub use num_complex::Complex;
pub use policy::{Coordinate, Index, Policy, Team, Teams};
pub use random::Random;
pub use reducers::{Reducer, SkipNan};
#[doc(hidden)]
pub use space::print_unreported_errors;
pub use space::{AtomicKind, AtomicRoute, Configuration, Limits, Space};
pub use space::{BackendReport, DeviceKind, DeviceReport, Discovery, RejectedFile, discover, print_configuration};
pub use types::{All, Any, BitAnd, BitOr, BitXor, Max, MaxLoc, Min, MinLoc, Prod, Sum};
pub use types::{Capture, Element, Integer, Number, Real, Value};
pub use view::{AtomicView, IntoLayout, Layout, OneLess, Pinned, Ranges, Rank, Scratch, Slice, Subview, SubviewMut};
pub use view::{Reshaped, Unmanaged, UnmanagedMut, View, ViewIndex, ViewRef, deep_copy};

/// Makes a kernel from a closure, or from the two closures of a scan.
///
/// The closure borrows the views it reads, mutably borrows those it writes, and copies any other value it names. Its
/// index is a `usize` (`|i|`), an array of them (`|[i, j]|`), or as annotated (`|i: i64|`, `|team: Team|`).
///
/// The body is Rust, and means on every backend what it means in a release build: integers wrap, and no multiply-add
/// is fused. It can use numbers, arrays, tuples, `Option`, [`Complex`] and [`Element`](macro@Element) types; all of
/// Rust's control flow; closures and iterators; std's numeric methods; `assert!`, `panic!` and `println!`; and whatever
/// is marked [`kernel_fn`]. It has no heap, no recursion and no `dyn`.
///
/// With `move` it owns the variables that it names, so a function can return it. A closure whose parameters all have
/// types is also a [`KernelFn`].
pub use einkorn_macros::kernel;

/// Lets kernels call a function, or the methods of a trait or an `impl` block.
///
/// The body is in the language of [`kernel!`]. Host code can call it too, and gets the same result. Every `impl` of a
/// marked trait needs the mark. So does an `impl` of an operator, `Index` or `From` that kernels use.
///
/// ```
/// use einkorn::prelude::*;
///
/// #[kernel_fn]
/// fn midpoint<T: Real>(a: T, b: T) -> T {
///     T::of(0.5) * (a + b)
/// }
/// assert_eq!(midpoint(1.0_f32, 2.0), 1.5);
/// ```
pub use einkorn_macros::kernel_fn;

/// Makes a [`Reducer`] from an identity and a closure that joins two values.
///
/// The join must be associative. It takes the earlier value and then the later one, in the row-major order of their
/// indices. If the order does not matter, `.commutative()` on the reducer allows a faster one. The closure can name
/// constants, but captures nothing.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let digits = reducer!((0_u32, 1_u32), |a, b| (a.0 * b.1 + b.0, a.1 * b.1));
/// assert_eq!(space.parallel_reduce("digits", 1..6, digits, kernel!(|i: u32| (i, 10)))?.0, 12_345);
/// let widest = reducer!(0_i32, |a, b| a.abs().max(b.abs())).commutative();
/// assert_eq!(space.parallel_reduce("widest", -7..5, widest, kernel!(|i: i32| i))?, 7);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub use einkorn_macros::reducer;

/// Lets views hold a `Copy` struct or enum whose fields are elements, and lets kernels compute with it.
///
/// The type may be generic. A new view is all zeros, so one variant of an enum must have the discriminant 0.
/// A view holds an enum with fields if it has `#[repr(u8)]` or another integer, and its fields have only numbers in them.
/// Any other enum with fields is a [`Value`] only.
///
/// ```
/// use einkorn::prelude::*;
///
/// #[derive(Clone, Copy, Element)]
/// struct Particle {
///     mass: f32,
///     speed: f32,
/// }
///
/// let space = Space::auto()?;
/// let cloud = View::from_slice(&space, "cloud", [2], &[Particle { mass: 2.0, speed: 3.0 }; 2])?;
/// assert_eq!(space.parallel_reduce("momentum", 0..2, Sum, kernel!(|i| cloud[i].mass * cloud[i].speed))?, 12.0);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub use einkorn_macros::Element;

/// Lets kernels capture a struct or enum of views and values as a whole, to pass it to helpers or call its methods.
///
/// `#[capture(skip)]` leaves out a field that only the host uses. A kernel that only names fields, as in `self.x[i]`,
/// does not need this derive.
pub use einkorn_macros::Capture;

/// What most programs need.
pub mod prelude {
    pub use crate::{All, Any, BitAnd, BitOr, BitXor, Max, MaxLoc, Min, MinLoc, Prod, Sum};
    pub use crate::{AtomicView, Layout, Scratch, Space, Team, Teams, View, ViewRef, deep_copy};
    pub use crate::{Capture, Element, Integer, KernelFn, Number, Real, kernel, kernel_fn};
    // To rustdoc, `crate::reducer` would also export the private module of that name.
    pub use einkorn_macros::reducer;
}

/// The type of a helper's marker. It holds those of the helpers called, so recursion makes it hold itself. rustc's error
/// for that speaks of types, but also names this macro.
#[doc(hidden)]
#[macro_export]
macro_rules! kernel_functions_cannot_be_recursive {
    ($also:ident; $($generic:tt),*) => { impl $crate::__kernel::Callee + $crate::__kernel::$also + use<$($generic),*> };
    ($($generic:tt),*) => { impl $crate::__kernel::Callee + use<$($generic),*> };
}

/// Kernels and views whose types are known only at run time, for the Python package. It is no part of the API.
#[doc(hidden)]
pub mod __dynamic {
    pub use crate::embedding::{Embedding, embed};
    pub use crate::launch::dynamic::{Argument, DynamicKernel, Span, print_format, words_of};
    pub use crate::view::dynamic::{Geometry, Lent, Memory, Window};
}

/// What the macros' output refers to. It is no part of the API, and using it by hand can be unsound.
#[doc(hidden)]
pub mod __kernel {
    pub use crate::fault::fail;
    pub use crate::kernel_functions_cannot_be_recursive;
    pub use crate::launch::{Owner, Programs, Several, Signature, draft};
    pub use crate::native::*;
    pub use crate::reducers::{custom, fingerprint};
    pub use crate::slots::{Called, Callee, Plain, Slot, all_slots, group, returned};
    pub use crate::types::{Arguments, Chosen, Fold, HoldsViews, KernelStructsMustNotImplementDeref, Kind, Mode};
    pub use crate::types::{Comparer, Survey, Tags, Type, Unmarked, field_layout, shown};
    pub use crate::types::{Exchange, HasIntegerRepr, OnlyNumbers, exchange_enum, exchange_scalar, lock_enum};
    pub use crate::types::{element_field, field_type, field_words, total_words, value_field_type};
    pub use einkorn_ir::Binary;

    /// The traits whose methods a native body calls.
    pub mod traits {
        pub use crate::Real as _;
        #[cfg(feature = "half")]
        pub use crate::halves::methods::*;
        pub use crate::launch::calls::*;
        pub use crate::native::methods::*;
    }
}
