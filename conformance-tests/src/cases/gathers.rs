//! Loops that read through an index list, which a backend may run several rounds ahead.

use crate::case::{Case, Outcome, Rerun, case};
use crate::check::{faults, marked, same, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(every_short_length),
        case!(first_bad_index),
        case!(bad_index_never_reached),
        case!(writes_and_carried_indices),
        case!(ends_of_the_index_type),
        case!(chains_over_slices_and_vectors).supervised_by(expect_one_plain_loop),
        case!(bad_index_into_a_row),
    ]
}

const LEN: usize = 14;

/// An order of `0..LEN`.
fn pick(k: usize) -> u32 {
    (k * 5 % LEN) as u32
}

fn term(at: u32) -> u32 {
    at * at + 1
}

/// A value that depends on the order of the terms.
fn digest(rounds: std::ops::Range<usize>) -> u32 {
    rounds.fold(0, |digest, k| digest * 3 + term(pick(k)))
}

/// The picks, with some replaced, and the terms.
fn inputs(space: &Space, replaced: &[(usize, u32)]) -> Result<[View<u32, 1>; 2]> {
    let mut picks = Vec::from_iter((0..LEN).map(pick));
    replaced.iter().for_each(|&(k, value)| picks[k] = value);
    Ok([vector(space, "picks", &picks)?, vector(space, "terms", &Vec::from_iter((0..LEN as u32).map(term)))?])
}

/// Each item digests the rounds from 1 up to its own number.
fn prefixes(space: &Space, [picks, terms]: &[View<u32, 1>; 2], digests: &mut ViewRef<u32, 1>) -> Result<()> {
    let items = digests.len();
    let kernel = kernel!(|end| {
        let mut digest = 0;
        for k in 1..end {
            digest = digest * 3 + terms[picks[k] as usize];
        }
        digests[end] = digest;
    });
    space.parallel_for("prefixes", 0..items, kernel)
}

fn every_short_length(space: &Space) -> Result<()> {
    let mut digests = marked(space, "digests", [LEN + 1])?;
    prefixes(space, &inputs(space, &[])?, &mut digests)?;
    same("digests", &digests.to_vec()?, (0..=LEN).map(|end| digest(1..end)));
    Ok(())
}

/// The fault falls at each place of a batch of rounds, and another follows it.
fn first_bad_index(space: &Space) -> Result<()> {
    for k in 1..LEN - 1 {
        let inputs = inputs(space, &[(k, LEN as u32), (k + 1, u32::MAX)])?;
        let launch = prefixes(space, &inputs, &mut marked(space, "digests", [LEN + 1])?);
        faults(space, launch, &["`terms`", &format!("index [{LEN}]")]);
    }
    let launch = prefixes(space, &inputs(space, &[])?, &mut marked(space, "digests", [LEN + 9])?);
    faults(space, launch, &["`picks`", &format!("index [{LEN}]")]);
    Ok(())
}

/// The loop's range passes the end of the picks, and a wild pick ends it in time.
fn bad_index_never_reached(space: &Space) -> Result<()> {
    for stop in 0..=LEN {
        let [picks, terms] = inputs(space, (stop < LEN).then_some((stop, u32::MAX)).as_slice())?;
        let until_stop = kernel!(|start| {
            let mut digest = 0;
            for k in start..start + 100 {
                if k >= picks.len() {
                    break;
                }
                let pick = picks[k];
                if pick == u32::MAX {
                    break;
                }
                digest = digest * 3 + terms[pick as usize];
            }
            digest
        });
        assert_eq!(space.parallel_reduce("until", 0..1, Sum, until_stop)?, digest(0..stop));
    }
    Ok(())
}

/// Beside the gather, each round follows a link that the last one found, and reads what the last one wrote.
fn writes_and_carried_indices(space: &Space) -> Result<()> {
    let ([picks, terms], mut sums) = (inputs(space, &[])?, marked::<u32, 2>(space, "sums", [LEN, LEN + 1])?);
    let chase = kernel!(|start| {
        let mut link = start;
        sums[[start, start]] = 0;
        for k in start..LEN {
            link = picks[link] as usize;
            sums[[start, k + 1]] = sums[[start, k]] + terms[picks[k] as usize] * link as u32;
        }
    });
    space.parallel_for("chase", 0..LEN, chase)?;
    let expected = (0..LEN).map(|start| {
        let step = |(link, sum), k| (pick(link) as usize, sum + term(pick(k)) * pick(link));
        (start..LEN).fold((start, 0), step).1
    });
    same("sums", &sums.index_axis(1, LEN)?.to_vec()?, expected);
    Ok(())
}

fn ends_of_the_index_type(space: &Space) -> Result<()> {
    let ([picks, terms], mut digests) = (inputs(space, &[])?, marked::<u32, 2>(space, "digests", [LEN, 3])?);
    let ends = kernel!(|len| {
        let (mut low, mut high, mut narrow) = (0, 0, 0);
        for k in i32::MIN..i32::MIN + len as i32 {
            low = low * 3 + terms[picks[(k - i32::MIN) as usize] as usize];
        }
        for k in u32::MAX - len as u32..u32::MAX {
            high = high * 3 + terms[picks[(k - (u32::MAX - len as u32)) as usize] as usize];
        }
        for k in -3..len as i8 - 3 {
            narrow = narrow * 3 + terms[picks[(k + 3) as usize] as usize];
        }
        digests[[len, 0]] = low;
        digests[[len, 1]] = high;
        digests[[len, 2]] = narrow;
    });
    space.parallel_for("ends", 0..LEN, ends)?;
    same("digests", &digests.to_vec()?, (0..LEN).flat_map(|len| [digest(0..len); 3]));
    Ok(())
}

/// Each row of picks chooses some vectors, whose squares are digested in order.
fn chains_over_slices_and_vectors(space: &Space) -> Result<()> {
    let picks = View::from_slice(space, "picks", [2, LEN / 2], &Vec::from_iter((0..LEN).map(pick)))?;
    let vectors = vector(space, "vectors", &Vec::from_iter((0..LEN as u32).map(|at| [at, 1, 0])))?;
    let mut digests = marked(space, "digests", [2])?;
    let chain = kernel!(|row| {
        let square = |v: [u32; 3]| v.iter().zip(&v).map(|(a, b)| a * b).sum::<u32>();
        digests[row] = picks.slice((row, ..)).iter().fold(0_u32, |digest, &at| digest * 3 + square(vectors[at]));
    });
    space.parallel_for("chains", 0..2, chain)?;
    same("digests", &digests.to_vec()?, [digest(0..LEN / 2), digest(LEN / 2..LEN)]);
    Ok(())
}

/// Only a loop with no loop inside can run ahead. A backend that compiles nothing leaves no IR.
fn expect_one_plain_loop(rerun: Rerun) -> Outcome {
    let dump = tempfile::tempdir()?;
    rerun("EINKORN_DUMP_DIR", dump.path())?;
    for file in std::fs::read_dir(dump.path())? {
        let path = file?.path();
        if path.extension() == Some("ir".as_ref()) {
            let ir = std::fs::read_to_string(path)?;
            if ir.matches(" for v").count() > 1 || ir.matches(" fail ").count() > 1 {
                return Err(format!("the chain should be one loop, after one check of its row:\n{ir}").into());
            }
        }
    }
    Ok(())
}

/// A slice that has the whole of its dimensions is checked with its view, and the fault still speaks of the slice.
fn bad_index_into_a_row(space: &Space) -> Result<()> {
    let (block, mut out) = (View::<u32, 3>::zeros(space, "block", [2, 3, 4])?, marked::<u32, 1>(space, "out", [1])?);
    for (at, index, axis, extent) in [([2_i32, 0], 2, 0, 2), ([1, -1], -1, 1, 4), ([5, 6], 5, 0, 2)] {
        let launch = space.parallel_for("plane", 0..1, kernel!(|i| out[i] = block.slice((.., 1, ..))[at]));
        let slice = format!("index {index} is out of bounds for a slice of view `block`");
        faults(space, launch, &[&slice, &format!("dimension {axis} has extent {extent}")]);
    }
    Ok(())
}
