//! Subnormal numbers are kept, unless the backend says that it may flush them.

use crate::case::{Case, F64, case};
use crate::check::{all_agree, evaluate};
use einkorn::{Result, Space};

pub fn cases() -> Vec<Case> {
    vec![case!(of_f32), case!(of_f64, F64), case!(between_the_types, F64)]
}

fn may_flush(space: &Space) -> bool {
    space.configuration().facts(true).any(|(key, _)| key == "subnormals")
}

macro_rules! arithmetic {
    ($name:ident, $T:ty) => {
        fn $name(space: &Space) -> Result<()> {
            let (inputs, may_flush) = ([(<$T>::MIN_POSITIVE / 16.0, 4.0 as $T)], may_flush(space));
            let rows = evaluate!(space, inputs, |(x, four)| -> $T { x + x, x * four, x * four - x, x / four, x.sqrt(), });
            all_agree(rows, |_, found, expected| found == expected || (may_flush && found == 0.0));
            Ok(())
        }
    };
}

arithmetic!(of_f32, f32);
arithmetic!(of_f64, f64);

fn between_the_types(space: &Space) -> Result<()> {
    let (inputs, may_flush) = ([(f32::MIN_POSITIVE / 16.0, f64::from(f32::MIN_POSITIVE) / 16.0)], may_flush(space));
    let widened = evaluate!(space, inputs, |(x, _)| -> f64 { x, });
    all_agree(widened, |_, found, expected| found == expected || (may_flush && found == 0.0));
    let narrowed = evaluate!(space, inputs, |(_, x)| -> f32 { x, });
    all_agree(narrowed, |_, found, expected| found == expected || (may_flush && found == 0.0));
    Ok(())
}
