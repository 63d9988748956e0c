//! A marker for each of `<`, `<=`, `>` and `>=`.

use einkorn_front::Intrinsic;
use einkorn_ir::Binary;

pub trait Comparison {
    const INTRINSIC: Intrinsic;

    fn holds<T: PartialOrd>(left: T, right: T) -> bool;
}

macro_rules! comparisons {
    ($($name:ident $op:tt $intrinsic:ident($binary:ident),)*) => {$(
        pub struct $name;

        impl Comparison for $name {
            const INTRINSIC: Intrinsic = Intrinsic::$intrinsic(Binary::$binary);

            #[inline(always)]
            fn holds<T: PartialOrd>(left: T, right: T) -> bool {
                left $op right
            }
        }
    )*};
}
comparisons!(Less < Binary(Lt), AtMost <= Binary(Le), Greater > Swapped(Lt), AtLeast >= Swapped(Le),);
