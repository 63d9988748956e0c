//! The host's reads, writes, iterators and text.

use crate::samples::{assert_refused, extents, flat, seeds, twins};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use ndarray::{ArrayD, arr0};

pub fn reads_and_writes_match_ndarray(space: &Space) -> Result<()> {
    for mut rng in seeds(space) {
        let extents = extents(&mut rng).map(|extent| extent.max(1));
        let (mut view, mut array) = twins(space, &mut rng, extents)?;
        for _ in 0..4 {
            let (index, value) = (extents.map(|extent| rng.usize(..extent)), rng.i32(..));
            assert_eq!(view.read(index)?, array[index]);
            view.write(index, value)?;
            array[index] = value;
        }
        assert_eq!(view.to_vec()?, flat(&array));
    }

    // These bytes share a word, in a view that is large enough for a GPU to put off its zeros.
    let mut bytes = View::<u8, 1>::zeros(space, "bytes", [100_000])?;
    bytes.write(5, 7)?;
    assert_eq!([bytes.read(4)?, bytes.read(5)?, bytes.read(6)?, bytes.read(99_999)?], [0, 7, 0, 0]);
    Ok(())
}

pub fn iterators_are_row_major(space: &Space) -> Result<()> {
    let host = if space.limits().host_memory { space.clone() } else { Space::open("serial")? };
    for mut rng in seeds(space) {
        let extents = extents(&mut rng);
        let (mut view, array) = twins(&host, &mut rng, extents)?;
        assert!(view.iter().len() == array.len() && view.iter().eq(array.iter()));
        assert!(view.iter().rev().eq(flat(&array).iter().rev()));
        view.iter_mut().zip(1..).for_each(|(number, position)| *number += position);
        assert_eq!(view.to_vec()?, flat(&(2 * array)));
    }
    Ok(())
}

fn compare_text<const N: usize>(space: &Space, extents: [usize; N]) -> Result<()> {
    let numbers = Vec::from_iter((0..extents.iter().product::<usize>()).map(|position| position as i32));
    let view = View::from_slice(space, "numbers", extents, &numbers)?;
    let array = ArrayD::from_shape_vec(&extents[..], numbers).unwrap();
    assert_eq!(format!("{view} {view:#} {view:+5}"), format!("{array} {array:#} {array:+5}"), "{extents:?}");
    Ok(())
}

pub fn text_matches_ndarray(space: &Space) -> Result<()> {
    [0, 1, 499, 500].into_iter().try_for_each(|len| compare_text(space, [len]))?;
    [[1, 0, 2, 1], [2, 1, 3, 2], [7, 6, 11, 12]].into_iter().try_for_each(|extents| compare_text(space, extents))?;
    for mut rng in seeds(space).take(if space.limits().host_memory { 30 } else { 1 }) {
        compare_text(space, [4, 9, 13, 14].map(|most| rng.usize(1..=most)))?;
    }
    assert_eq!(format!("{:.2}", View::from_slice(space, "one", [], &[0.5_f32])?), format!("{:.2}", arr0(0.5)));
    assert!(Scratch::<i32, 1>::new([2]).to_string().contains("only inside a team's kernel"));
    Ok(())
}

pub fn printing_does_not_swallow_a_fault(space: &Space) -> Result<()> {
    let mut short = View::<i32, 1>::zeros(space, "short", [2])?;
    let launched = space.parallel_for("overrun", 0..3, kernel!(|i| short[i] = 1));
    if launched.is_ok() {
        let text = short.to_string();
        assert!(text.starts_with("<cannot show view `short`") && text.contains("overrun"), "{text}");
    }
    assert_refused(launched.and_then(|()| space.fence()).err(), ErrorKind::Fault, "overrun");
    Ok(())
}
