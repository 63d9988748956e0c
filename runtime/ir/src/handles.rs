//! The numbers by which statements name variables, views and the like.

use serde::{Deserialize, Serialize};

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// The number, for indexing a table.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

handles! {
    /// A scalar variable. One statement introduces it, and it is visible in the rest of that statement's block.
    Var,
    /// A position in [`Kernel::arrays`](crate::Kernel::arrays).
    ArrayId,
    /// A position in [`Kernel::views`](crate::Kernel::views).
    ViewId,
    /// An element of a view, found by [`Stmt::Locate`](crate::Stmt::Locate).
    ElementId,
    /// The name of a [`Stmt::Block`](crate::Stmt::Block).
    Label,
    /// A place that can fault, numbered below `u32::MAX`. The runtime keeps the message of each.
    Site,
}
