//! How exact a launch's floats must be.

/// A handle to a space has one, and so has each allocation that was made through it. Each keeps the promises of those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strictness {
    FastMath,
    #[default]
    Ordinary,
    /// Libraries run their own kernels too.
    Portable,
    Reproducible,
}
