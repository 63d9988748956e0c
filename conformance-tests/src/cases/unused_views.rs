//! A captured view whose elements a kernel never reaches takes no binding, and holds nothing back.

use crate::case::{Case, case};
use crate::check::{MARKER, faults, filled, marked, same};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![case!(two_of_many_views), case!(a_fault_behind_an_unused_view_holds_nothing_back)]
}

type Field = View<u32, 1>;
type Eight<T> = (T, T, T, T, T, T, T, T);

fn eight<T>(mut make: impl FnMut() -> Result<T>) -> Result<Eight<T>> {
    Ok((make()?, make()?, make()?, make()?, make()?, make()?, make()?, make()?))
}

/// More views than any device binds.
#[derive(Capture)]
struct Pack {
    fields: Eight<Eight<Eight<Field>>>,
}

#[kernel_fn]
impl Pack {
    fn step(&mut self, i: usize) {
        self.fields.7.7.6[i] = self.fields.1.0.2[i] + (self.fields.0.0.3.len() + self.fields.5.0.0.extent(0)) as u32;
    }
}

/// The view at each position has 100 elements more than that, and holds the position.
fn two_of_many_views(space: &Space) -> Result<()> {
    let mut positions = 0..;
    let mut field = || {
        let position: u32 = positions.next().expect("the range has no end");
        filled(space, &format!("field {position}"), [100 + position as usize], position)
    };
    let mut pack = Pack { fields: eight(|| eight(|| eight(&mut field)))? };
    space.parallel_for("step", 0..166, kernel!(|i| Pack::step(&mut pack, i)))?;
    same(
        "the written field",
        &pack.fields.7.7.6.to_vec()?,
        (0..610).map(|i| if i < 166 { 66 + 103 + 420 } else { 510 }),
    );
    faults(space, space.parallel_for("step", 0..167, kernel!(|i| Pack::step(&mut pack, i))), &["`field 66`", "[166]"]);
    Ok(())
}

/// On a device the fault is still on its way when the second kernel is queued.
fn a_fault_behind_an_unused_view_holds_nothing_back(space: &Space) -> Result<()> {
    let (mut spoilt, mut y) = (marked::<u32, 1>(space, "spoilt", [50])?, marked::<u32, 1>(space, "y", [9])?);
    let overrun = space.parallel_for("overrun", 0..51, kernel!(|i| spoilt[i] = 1));
    space.parallel_for("measure", 0..8, kernel!(|i| y[i] = spoilt.len() as u32))?;
    faults(space, overrun, &["`overrun`"]);
    same("y", &y.to_vec()?, [50, 50, 50, 50, 50, 50, 50, 50, MARKER]);
    Ok(())
}
