//! A choice between zeros keeps the sign of the one chosen.

use crate::case::{Case, F64, case};
use crate::check::{all_equal, evaluate};
use einkorn::{Result, Space};

pub fn cases() -> Vec<Case> {
    vec![case!(choices_of_f32), case!(choices_of_f64, F64)]
}

macro_rules! choices {
    ($name:ident, $T:ty) => {
        #[allow(clippy::manual_clamp)]
        fn $name(space: &Space) -> Result<()> {
            let inputs: [$T; 6] = [0.0, -0.0, 0.5, -0.5, 2.0, -2.0];
            all_equal(evaluate!(space, inputs, |x| -> u32 {
                x.clamp(-1.0, -0.0).is_sign_negative(),
                x.clamp(-0.0, 1.0).is_sign_negative(),
                x.clamp(-1.0, 0.0).is_sign_negative(),
                x.clamp(0.0, 1.0).is_sign_negative(),
                (if x < -0.0 { x } else { -0.0 }).is_sign_negative(),
                (if x < 0.0 { x } else { 0.0 }).is_sign_negative(),
                (if x > -0.0 { x } else { -0.0 }).is_sign_negative(),
                (if x <= -0.0 { x } else { -0.0 }).is_sign_negative(),
                (if x < 0.0 { -0.0 } else { x }).is_sign_negative(),
                (if x >= 0.0 { -0.0 } else { x }).is_sign_negative(),
                (if x > -0.0 { 0.0 } else { x }).is_sign_negative(),
                (if x == 0.0 { -0.0 } else { x }).is_sign_negative(),
                (if x != -0.0 { x } else { 0.0 }).is_sign_negative(),
                (if x < 0.0 { -x } else { x }).is_sign_negative(),
                x.clamp(-1.0, -(0 as $T)).is_sign_negative(),
                x.clamp(-1.0, -2.0 * 0.0).is_sign_negative(),
            }));
            // Alone in a kernel, nothing else uses the comparison.
            all_equal(evaluate!(space, inputs, |x| -> $T { (1.0 as $T).copysign(x.clamp(-1.0, -0.0)), }));
            all_equal(evaluate!(space, inputs, |x| -> $T { (1.0 as $T).copysign(if x < 0.0 { x } else { 0.0 }), }));
            Ok(())
        }
    };
}

choices!(choices_of_f32, f32);
choices!(choices_of_f64, f64);
