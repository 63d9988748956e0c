//! The functions that are not written in the kernel language.

use einkorn_ir::{AtomicOp, Binary, Math, Scalar, Unary};

/// A function that the elaborator expands itself. A method's receiver is its first argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intrinsic {
    /// An operator with its checks, or `min` or `max`. Comparisons take any data, scalar by scalar.
    Binary(Binary),
    /// A comparison with its operands swapped, which makes `>` of `<`.
    Swapped(Binary),
    /// A derived `partial_cmp`, or `cmp`, which takes what has no order to be equal.
    Order {
        partial: bool,
    },
    /// Those that count bits give a `u32`.
    Unary(Unary),
    Math(Math),
    /// Its second argument if the first holds, or else its third.
    Select,
    /// Rust's `as`.
    Cast(Scalar),
    /// The same bits, between a float and an unsigned integer.
    Bitcast(Scalar),
    /// A copy of its argument.
    Copy,
    /// A complex number, from its two parts.
    Complex,
    /// A range's start and end.
    Ends,
    /// The number of items of an array, or of elements of a view.
    Len,
    Extents,
    /// A view's extent along the axis in the second argument.
    Extent,
    /// An item of an array, or an element of a view. It is a place, and its index is checked.
    Index,
    /// As `Index`, where the host's code refers to the element itself and not to a copy. Called as a function, it takes
    /// a wrapped reference and gives a reference.
    Borrow {
        mutable: bool,
    },
    /// A part of a view, from an index or a range for each dimension.
    Slice,
    /// An operation on an atomic view, which takes the index and then the operands.
    Atomic(AtomicOp),
    /// An array of this length, from a closure that takes each position in turn.
    FromFn(usize),
    /// A tuple of its one argument, which keeps a `&mut` or a closure usable behind a shared reference.
    Wrap,
    /// The one field of a record.
    Unwrap,
    /// Calls its first argument, a wrapped closure or a kernel, with the others.
    Call,
    /// A reference to a new `usize` variable, wrapped.
    Counter,
    /// Gives a counter's value, and adds the second argument to it.
    Count,
    /// A reference to the value of an option that its argument refers to.
    OptionRef {
        mutable: bool,
    },
    TeamIndex,
    TeamCount,
    /// Marks a draw of random numbers. Its argument chooses the stream.
    Draw,
    SkipNan,
    Commutative,
    /// What a reducer makes of a value and its location.
    Lift,
    /// A reducer's join of an earlier and a later value.
    Join,
}
