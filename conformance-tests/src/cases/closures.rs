//! Closures in kernels, kernels as arguments, and kernels that are kept.

use crate::case::{Case, case};
use crate::check::{marked, same, vector};
use einkorn::Result;
use einkorn::prelude::*;
use std::thread;

pub fn cases() -> Vec<Case> {
    vec![
        case!(local_closures_borrow_or_copy),
        case!(a_library_calls_its_callers_kernel),
        case!(a_kernel_is_launched_from_two_threads),
        case!(items_and_debug_assertions),
        case!(a_move_closure_has_its_own_state),
        case!(a_range_that_a_closure_took_cannot_be_replaced),
    ]
}

#[kernel_fn]
fn twice(f: impl Fn(i32) -> i32, x: i32) -> i32 {
    f(f(x))
}

#[kernel_fn]
fn repeat(count: i32, mut action: impl FnMut(i32)) {
    for round in 0..count {
        action(round);
    }
}

fn local_closures_borrow_or_copy(space: &Space) -> Result<()> {
    let mut out = marked::<i32, 2>(space, "out", [5, 4])?;
    let run = kernel!(|i: i32| {
        let mut total = i;
        let shifted = move |x: i32| x + total;
        repeat(i, |round| total += 10 * round);
        let clamped = |x: i32| {
            if x > 20 {
                return 20;
            }
            twice(|y| y + x, 0)
        };
        let mut put = |k: usize, value: i32| out[[i, k]] = value;
        put(0, total);
        put(1, twice(shifted, 100));
        put(2, clamped(total));
        put(3, clamped(-1));
    });
    space.parallel_for("closures", 0..5, run)?;
    let rows = [[0, 100, 0, -2], [1, 102, 2, -2], [12, 104, 24, -2], [33, 106, 20, -2], [64, 108, 20, -2]];
    assert_eq!(out.to_vec()?, rows.as_flattened());
    Ok(())
}

fn lookup(table: View<i32, 1>, offset: i32) -> impl KernelFn<fn(i32) -> i32> {
    kernel!(move |x: i32| table[x] + offset)
}

fn sum_over_square(space: &Space, f: impl KernelFn<fn(i32, i32) -> i32>) -> Result<i32> {
    space.parallel_reduce("square", [0..3, 0..3], Sum, kernel!(|[i, j]: [i32; 2]| f.call(i, j)))
}

fn a_library_calls_its_callers_kernel(space: &Space) -> Result<()> {
    for offset in [0, 10] {
        let inner = lookup(vector(space, "table", &[1, 2, 4])?, offset);
        let product = kernel!(|i: i32, j: i32| inner.call(i) * inner.call(j));
        assert_eq!(sum_over_square(space, product)?, (7 + 3 * offset).pow(2));
    }
    Ok(())
}

/// Each launch has the view to itself, so no iteration of another comes between a read and its write.
fn a_kernel_is_launched_from_two_threads(space: &Space) -> Result<()> {
    const LEN: usize = 20_001;
    let mut counts = View::<u32, 1>::zeros(space, "counts", [LEN])?;
    {
        let count = kernel!(|i| {
            let old = counts[i];
            counts[i] = old + 1;
        });
        let launch = |space: Space| {
            (0..20).try_for_each(|_| space.parallel_for("count", 0..LEN, &count)).and_then(|()| space.fence())
        };
        let spaces = [space.clone(), space.instance(1)?];
        thread::scope(|scope| {
            let launchers = spaces.map(|space| scope.spawn(|| launch(space)));
            launchers.into_iter().try_for_each(|launcher| launcher.join().expect("a launch does not panic"))
        })?;
    }
    same("counts", &counts.to_vec()?, [40; LEN]);
    Ok(())
}

fn items_and_debug_assertions(space: &Space) -> Result<()> {
    let weigh = kernel!(|i| {
        use std::mem;
        const WEIGHTS: [u32; 3] = [1, 10, 100];
        type Weight = u32;

        #[derive(Clone, Copy, Element)]
        struct Pair(Weight, Weight);

        fn gap(pair: Pair) -> Weight {
            pair.1 - pair.0
        }
        debug_assert!(i < 2, "{i} is too large");
        debug_assert_ne!(WEIGHTS[i], 0);
        let mut pair = Pair(WEIGHTS[i + 1], WEIGHTS[i]);
        mem::swap(&mut pair.0, &mut pair.1);
        gap(pair)
    });
    assert_eq!(space.parallel_reduce("weigh", 0..2, Sum, weigh)?, 99);
    Ok(())
}

#[kernel_fn]
fn two_digits(mut next: impl FnMut() -> u32) -> u32 {
    10 * next() + next()
}

#[kernel_fn]
fn counted(start: u32) -> [u32; 7] {
    let mut count = start;
    let mut next = move || {
        count += 1;
        count
    };
    let (first, copied, borrowed) = (next(), two_digits(next), two_digits(&mut next));
    let mapped = (0..3).map(move |_| next() * next()).sum();
    let made: [u32; 3] = std::array::from_fn(move |_| next());
    let once = Some(start).map_or(0, move |_| next() + next());
    [first, copied, borrowed, mapped, made[2], once, count + next()]
}

fn a_move_closure_has_its_own_state(space: &Space) -> Result<()> {
    let mut out = View::zeros(space, "out", [3])?;
    space.parallel_for("count", 0..3, kernel!(|i| out[i] = counted(i as u32)))?;
    same("out", &out.to_vec()?, (0..3).map(counted));
    Ok(())
}

fn a_range_that_a_closure_took_cannot_be_replaced(space: &Space) -> Result<()> {
    let taken = kernel!(|_| {
        let mut range = 7_u32..8;
        let total = || range.sum::<u32>();
        range = 0..1;
        total() + range.end
    });
    let refused = space.parallel_reduce("taken", 0..1, Sum, taken);
    crate::check::fails(refused, einkorn::ErrorKind::Unsupported, &["a closure may have taken", "closures.rs:"]);
    let lent = kernel!(|_| {
        let mut range = 7_u32..8;
        let before = two_digits(|| range.start);
        range = 0..1;
        before + range.end
    });
    assert_eq!(space.parallel_reduce("lent", 0..1, Sum, lent)?, 78);
    Ok(())
}
