//! Long and deep control flow, of which a device's compiler must lose nothing.

use crate::case::{Case, case};
use crate::check::{faults, marked, noise, same, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(long_match),
        case!(early_returns),
        case!(else_if_chain),
        case!(exits_in_a_loop),
        case!(checks_in_a_row),
        case!(checks_between_barriers),
        case!(short_loops_in_deep_branches),
    ]
}

/// Keys that take each of 120 branches, and some that take none.
const KEYS: u32 = 125;

/// Calls a macro with the numbers below 120.
macro_rules! with_numbers {
    ($callback:ident) => {
        $callback! {
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39
            40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75 76
            77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99 100 101 102 103 104 105 106 107 108 109
            110 111 112 113 114 115 116 117 118 119
        }
    };
}

/// Holds a helper on the device to the same helper in plain Rust. Its branches load, so they cannot become selections.
macro_rules! agrees {
    ($space:expr, $helper:ident, $keys:expr) => {{
        let numbers = Vec::from_iter((0..KEYS as usize).map(|at| noise(at) as u32 >> 8));
        let (table, on_host) =
            (vector($space, "table", &numbers)?, vector(&Space::open("serial")?, "table", &numbers)?);
        let mut out = marked::<u32, 1>($space, "out", [$keys as usize])?;
        $space.parallel_for(stringify!($helper), 0..out.len(), kernel!(|i| out[i] = $helper(&table, i as u32)))?;
        same("out", &out.to_vec()?, (0..$keys).map(|key| $helper(&on_host, key)));
        Ok(())
    }};
}

fn long_match(space: &Space) -> Result<()> {
    macro_rules! helper {
        ($($n:literal)*) => {
            #[kernel_fn]
            fn choose(table: &ViewRef<u32, 1>, key: u32) -> u32 {
                match (key / KEYS, key % KEYS) {
                    $((0, $n) => table[$n],)*
                    $((1, $n) => $n,)*
                    $((2, $n) => !table[$n],)*
                    _ => key,
                }
            }
        };
    }
    with_numbers!(helper);
    agrees!(space, choose, 3 * KEYS)
}

fn early_returns(space: &Space) -> Result<()> {
    macro_rules! helper {
        ($($n:literal)*) => {
            #[kernel_fn]
            fn choose(table: &ViewRef<u32, 1>, key: u32) -> u32 {
                $(if key == $n { return table[$n]; })*
                key
            }
        };
    }
    with_numbers!(helper);
    let mut out = marked::<u32, 1>(space, "out", [KEYS as usize])?;
    macro_rules! launch {
        ($($n:literal)*) => {
            space.parallel_for("returns", 0..out.len(), kernel!(|i| {
                $(if i == $n { out[i] = 1000 + $n; return; })*
                out[i] = 7;
            }))?
        };
    }
    with_numbers!(launch);
    same("out", &out.to_vec()?, (0..KEYS).map(|key| if key < 120 { 1000 + key } else { 7 }));
    agrees!(space, choose, KEYS)
}

fn else_if_chain(space: &Space) -> Result<()> {
    macro_rules! helper {
        ($($n:literal)*) => {
            #[kernel_fn]
            fn choose(table: &ViewRef<u32, 1>, key: u32) -> u32 {
                $(if key == $n { table[$n] } else)* { key }
            }
        };
    }
    with_numbers!(helper);
    agrees!(space, choose, KEYS)
}

fn exits_in_a_loop(space: &Space) -> Result<()> {
    macro_rules! helper {
        ($($n:literal)*) => {
            #[kernel_fn]
            fn wander(table: &ViewRef<u32, 1>, key: u32) -> u32 {
                let mut sum = 0;
                'outer: for round in 0..key % 3 + 1 {
                    for step in 0..key % 4 + 1 {
                        let at = (key + 7 * round + 31 * step) % KEYS;
                        $(if at == $n {
                            sum += table[$n];
                            match const { $n % 7 } {
                                0 => return sum,
                                1 => break,
                                2 => break 'outer,
                                3 => continue 'outer,
                                _ => continue,
                            }
                        })*
                        sum += 1;
                    }
                    sum += 1000;
                }
                !sum
            }
        };
    }
    with_numbers!(helper);
    agrees!(space, wander, 4 * KEYS)
}

macro_rules! chase {
    ($($n:literal)*) => {
        /// No proof knows these indices, so each has its check.
        #[kernel_fn]
        fn chase(links: &ViewRef<u32, 1>, start: u32, forbidden: u32) -> u32 {
            let mut at = start;
            $(
                at = links[at as usize];
                assert!(at != forbidden, "link {} is forbidden", $n as u32);
            )*
            at
        }
    };
}
with_numbers!(chase);

fn checks_in_a_row(space: &Space) -> Result<()> {
    let links = vector(space, "links", &Vec::from_iter(1..=200_u32))?;
    let run = |count: usize, forbidden: u32| {
        let mut out = marked::<u32, 1>(space, "out", [count])?;
        space.parallel_for("chase", 0..count, kernel!(|i| out[i] = chase(&links, i as u32, forbidden)))?;
        out.to_vec()
    };
    same("out", &run(81, 0)?, 120..=200);
    faults(space, run(82, 0).map(drop), &["`links`", "200"]);
    faults(space, run(1, 111).map(drop), &["link 110 is forbidden"]);
    Ok(())
}

fn checks_between_barriers(space: &Space) -> Result<()> {
    const WIDTH: usize = 40;
    let links = vector(space, "links", &Vec::from_iter((1..=200_u32).map(|next| next % 200)))?;
    let (mut shared, mut out) = (Scratch::<u32, 1>::new([WIDTH]), marked::<u32, 1>(space, "out", [3])?);
    space.parallel_for(
        "chase",
        Teams::new(3),
        kernel!(|team: Team| {
            let mut total = 0;
            for _ in 0..team.index() + 1 {
                team.for_each(0..WIDTH, |k| shared[k] = chase(&links, (total + k as u32) % 200, 200));
                total += team.reduce(0..WIDTH, Sum, |k| shared[WIDTH - 1 - k] * k as u32);
            }
            out[team.index()] = total;
        }),
    )?;
    let round = |total: &u32| total + (0..WIDTH as u32).map(|k| (total + 39 - k + 120) % 200 * k).sum::<u32>();
    same("out", &out.to_vec()?, std::iter::successors(Some(0), |total| Some(round(total))).skip(1).take(3));
    Ok(())
}

/// A driver that unrolls a loop with a `break` nests its rounds, on top of the depth that the source has.
fn short_loops_in_deep_branches(space: &Space) -> Result<()> {
    macro_rules! helper {
        ($name:ident, $table:ident, $key:ident, $sum:ident, $body:block;) => {
            #[kernel_fn]
            fn $name($table: &ViewRef<u32, 1>, $key: u32) -> u32 {
                let mut $sum = 0;
                $body;
                $sum
            }
        };
        ($name:ident, $table:ident, $key:ident, $sum:ident, $body:block; $n:literal $($rest:literal)*) => {
            helper!($name, $table, $key, $sum, { if $key != $n { $body; $sum += $table[$n]; } }; $($rest)*);
        };
    }
    macro_rules! around_loops {
        ($name:ident: $($n:literal)*) => {
            helper!($name, table, key, sum, {
                for round in 0..31_u32 {
                    if round + 90 == key { break; }
                    sum += table[round as usize];
                }
            }; $($n)*);
        };
    }
    around_loops!(shallow: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22);
    around_loops!(deep:
        0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41
        42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79 80
        81 82 83 84 85 86 87 88 89
    );
    agrees!(space, shallow, KEYS).and_then(|()| agrees!(space, deep, KEYS))
}
