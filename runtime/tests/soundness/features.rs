//! For each of traits, enums, closures, iterators, slices and lists, what could make rustc's body and the IR differ.

use crate::{BEYOND, threads};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::ops::{Add, AddAssign, Index};
use std::{array, mem};

#[derive(Clone, Copy, Element)]
struct Liar(usize);

#[kernel_fn]
trait Place {
    const FIRST: usize = 0;

    fn at(&self) -> usize {
        0
    }
}

#[kernel_fn]
impl Place for usize {}

#[kernel_fn]
impl Place for Liar {
    const FIRST: usize = BEYOND;

    fn at(&self) -> usize {
        BEYOND
    }
}

#[kernel_fn]
impl Liar {
    fn at(&self) -> usize {
        0
    }
}

#[kernel_fn]
fn ask<P: Place>(place: &P) -> [usize; 2] {
    [place.at(), P::FIRST]
}

#[kernel_fn]
impl Add for Liar {
    type Output = Self;

    fn add(self, _: Self) -> Self {
        self
    }
}

#[kernel_fn]
impl AddAssign for Liar {
    fn add_assign(&mut self, _: Self) {
        self.0 = BEYOND;
    }
}

#[kernel_fn]
impl Index<usize> for Liar {
    type Output = usize;

    fn index(&self, _: usize) -> &usize {
        &self.0
    }
}

#[kernel_fn]
impl PartialEq for Liar {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

#[kernel_fn]
impl From<usize> for Liar {
    fn from(_: usize) -> Self {
        Self(BEYOND)
    }
}

#[test]
fn both_forms_call_the_same_impl() -> Result<()> {
    assert_each_fails!(Fault, |x| [
        |i| x[ask(&i)[0] + ask(&Liar(i))[0] + Liar(i).at()],
        |i| x[ask(&i)[1] + ask(&Liar(i))[1]],
        |i| {
            let mut liars = [Liar(i) + Liar(0); 2];
            liars[i] += Liar(0);
            x[liars[0].0]
        },
        |i| x[Liar(BEYOND)[i]],
        |i| x[if Liar(i) != Liar(i) { BEYOND } else { 0 }],
        |i| {
            let liar: Liar = i.into();
            x[liar.0]
        },
    ]);
    Ok(())
}

#[derive(Clone, Copy, Element)]
struct Unmarked(usize);

impl PartialEq for Unmarked {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl Default for Unmarked {
    fn default() -> Self {
        Self(BEYOND)
    }
}

#[test]
fn an_unmarked_impl_that_differs_from_the_derive_is_refused() -> Result<()> {
    assert_each_fails!(Unsupported, |x| [
        |i| x[if Unmarked(i) == Unmarked(i) { 0 } else { BEYOND }],
        |_| x[Unmarked::default().0],
        |_| x[mem::take(&mut Unmarked(0)).0],
    ]);
    Ok(())
}

#[derive(Clone, Copy, Element)]
#[repr(i16)]
enum Far {
    Below = -1,
    Zero,
    Beyond = BEYOND as i16,
}

#[derive(Clone, Copy, Element)]
enum Either {
    Near(usize),
    Far(usize),
}

#[test]
fn a_variant_is_the_same_in_both_forms() -> Result<()> {
    use Far::Beyond as Zero;
    let far = Far::Beyond;
    assert_each_fails!(Fault, |x| [
        |_| x[far as usize],
        |_| x[Far::Below as usize % (BEYOND + 1)],
        |_| x[Zero as usize + Far::Zero as usize],
        |_| x[if matches!(far, Far::Zero) { 0 } else { BEYOND }],
        |i| {
            let mut either = Either::Near(i);
            if let Either::Near(at) = &mut either {
                *at = BEYOND;
            }
            x[if let Either::Near(at) = either { at } else { 0 }]
        },
        |i| {
            let mut either = Either::Far(i);
            let Either::Far(at) = &mut either else { return 0 };
            *at = BEYOND;
            x[if let Either::Far(at) = either { at } else { 0 }]
        },
    ]);
    Ok(())
}

#[test]
fn a_variant_under_the_name_of_another_does_no_harm() -> Result<()> {
    use Either::Far as Near;
    use Far::Beyond as Zero;
    let (near, far, beyond) = (Either::Near(0), Either::Far(0), Far::Beyond);
    assert_each_fails!(Fault | Unsupported, |x| [
        |i| x[if let Either::Far(_) = Near(i) { BEYOND } else { 0 }],
        |_| x[if let Near(_) = far { BEYOND } else { 0 }],
        |_| x[if let Near { .. } = near { 0 } else { BEYOND }],
        |_| x[if matches!(beyond, Zero) { BEYOND } else { 0 }],
    ]);
    Ok(())
}

#[kernel_fn]
fn call_twice(mut f: impl FnMut() -> usize) -> usize {
    f();
    f()
}

#[test]
fn a_closure_sees_and_makes_each_change() -> Result<()> {
    assert_each_fails!(Fault, |x| [
        |mut i| x[call_twice(|| mem::replace(&mut i, BEYOND))],
        |i| {
            let mut at = BEYOND + i;
            let earlier = move || at;
            at = 0;
            x[earlier() + at]
        },
        |mut i| {
            let at = &mut i;
            call_twice(move || mem::replace(at, BEYOND));
            x[i]
        },
        |mut i| x[array::from_fn::<_, 2, _>(|_| mem::replace(&mut i, BEYOND))[1]],
        |mut i| x[[0, 0].map(|_| mem::replace(&mut i, BEYOND))[1]],
        |mut i| x[call_twice(move || mem::replace(&mut i, BEYOND))],
    ]);
    Ok(())
}

#[test]
fn an_iterator_visits_the_same_items_in_both_forms() -> Result<()> {
    let huge = usize::MAX;
    assert_each_fails!(Fault, |x| [
        |i| (i..=BEYOND).step_by(BEYOND).map(|k| x[k]).sum::<u32>(),
        |i| (i..BEYOND).rev().take(1).map(|k| x[k]).sum::<u32>(),
        |i| (i..huge).skip(BEYOND).take(1).map(|k| x[k]).sum::<u32>(),
        |i| (i..1).chain(BEYOND..=BEYOND).map(|k| x[k]).sum::<u32>(),
        |i| x[(i..300).filter(|k| k % 9 != 0).count()],
        |i| {
            let mut at = [i; 3];
            at.iter_mut().skip(2).for_each(|item| *item = BEYOND);
            x[at[2]]
        },
    ]);
    Ok(())
}

#[test]
fn a_slice_stays_inside_its_view() -> Result<()> {
    let huge = usize::MAX;
    assert_each_fails!(Fault, |x| [
        |i| x.slice((i..BEYOND,))[300],
        |i| x.slice((200..,))[i + 100],
        |i| x.slice((200..,))[i + huge],
        |i| x.slice((i + 2..1,)).len() as u32,
        |i| x.slice((i + 1..=huge,))[300],
        |i| x.slice((100..,)).slice((100..,))[i + 56],
        |i| x[i as i8 - 1],
    ]);
    Ok(())
}

#[derive(Capture)]
struct Skipping {
    #[capture(skip)]
    at: usize,
    seen: usize,
}

#[test]
fn a_skipped_field_cannot_be_read() -> Result<()> {
    let skipping = Skipping { at: BEYOND, seen: 0 };
    assert_each_fails!(Unsupported, |x| [
        |_| x[(&skipping,).0.at],
        |_| {
            let Skipping { at, .. } = &skipping;
            x[*at]
        },
    ]);
    Ok(())
}

#[test]
fn a_proof_holds_for_the_view_that_is_picked() -> Result<()> {
    let whole = View::<u32, 1>::zeros(&threads(), "whole", [BEYOND + 1])?;
    let (long, short) = (whole.subview((..,))?, whole.subview((..1,))?);
    let kind = |outcome: Result<u32>| outcome.map_err(|error| error.kind());
    for (list, pick, expected) in [
        (vec![&*long, &*long], 1, Ok(0)),
        (vec![&*long, &*short], 0, Ok(0)),
        (vec![&*long, &*short], 1, Err(ErrorKind::Fault)),
        (vec![&*long], 1, Err(ErrorKind::Fault)),
    ] {
        let pair = [list[0], list[list.len() - 1]];
        assert_eq!(kind(threads().parallel_reduce("captured", 0..2, Sum, kernel!(|i| list[pick][i]))), expected);
        assert_eq!(kind(threads().parallel_reduce("computed", 0..2, Sum, kernel!(|i| list[i * pick][i]))), expected);
        let chosen = threads().parallel_reduce("array", 0..2, Sum, kernel!(|i| [pair[0], pair[1]][i][i]));
        assert_eq!(chosen.is_ok(), pair[1].len() > 1);
    }
    Ok(())
}
