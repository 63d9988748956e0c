//! How exact a launch's floats must be.

/// A handle to a space has one, and so has each allocation that was made through it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Strictness {
    FastMath,
    #[default]
    Ordinary,
    Reproducible,
}
