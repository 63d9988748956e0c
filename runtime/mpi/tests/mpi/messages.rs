//! Sends and receives.

use crate::{Case, expect_error, spoil};
use einkorn::ErrorKind::{Fault, InvalidArgument};
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_mpi::Ranks;

pub const CASES: &[Case] = &[
    layouts_and_spaces,
    padded_elements,
    empty_and_rank_0,
    long_and_short,
    one_call_against_two,
    mismatches,
    bad_arguments,
    tags,
    faults,
];

/// More `u32`s than two messages hold.
pub const LONG: usize = 2_200_000;

/// The next rank and the one before.
fn ring(ranks: &Ranks) -> (usize, usize) {
    ((ranks.rank() + 1) % ranks.size(), (ranks.rank() + ranks.size() - 1) % ranks.size())
}

fn layouts_and_spaces(ranks: &Ranks, space: &Space) -> Result<()> {
    let ((to, from), host, extents) = (ring(ranks), Space::open("serial")?, [3, 4, 5]);
    let values = |rank: usize| Vec::from_iter((0..60).map(|i| (100 * rank + i) as u32));
    let layouts = [Layout::right(extents), Layout::left(extents), Layout::strided(extents, [9, 2, 31])?];
    for (sender, receiver) in [(space, space), (space, &host), (&host, space)] {
        for (i, j) in [(0, 1), (1, 2), (2, 0)] {
            let sent = View::from_slice(sender, "sent", layouts[i], &values(ranks.rank()))?;
            let mut received = View::zeros(receiver, "received", layouts[j])?;
            ranks.send_receive(&sent, to, &mut received, from, 0)?;
            assert_eq!(received.to_vec()?, values(from));
        }
    }
    let sent = View::from_slice(space, "sent", extents, &values(ranks.rank()))?;
    let mut frame = View::<u32, 2>::zeros(space, "frame", [2, 3])?;
    let column = sent.index_axis(2, 1)?.subview([0..2, 3..4])?;
    ranks.send_receive(&column, to, &mut *frame.subview_mut((.., 1..2))?, from, 0)?;
    assert_eq!(frame.to_vec()?, [0, values(from)[16], 0, 0, values(from)[36], 0]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Particle {
    alive: bool,
    position: [f32; 3],
    species: (u8, u16),
}

fn padded_elements(ranks: &Ranks, space: &Space) -> Result<()> {
    let (to, from) = ring(ranks);
    let particle = |k: usize| Particle { alive: k % 3 == 1, position: [k as f32, 0.5, -1.0], species: (k as u8, 999) };
    let particles = |rank: usize| Vec::from_iter((rank..rank + 7).map(particle));
    let sent = View::from_slice(space, "sent", [7], &particles(ranks.rank()))?;
    let mut received = View::zeros(space, "received", [7])?;
    ranks.send_receive(&sent, to, &mut received, from, 0)?;
    assert_eq!(received.to_vec()?, particles(from));
    Ok(())
}

fn one_call_against_two(ranks: &Ranks, space: &Space) -> Result<()> {
    let (own, peer) = (ranks.rank(), ranks.rank() ^ 1);
    for receives_first in [true, false].into_iter().filter(|_| peer < ranks.size()) {
        let sent = View::from_slice(space, "sent", [LONG], &vec![own as u32 + 1; LONG])?;
        let mut received = View::<u32, 1>::zeros(space, "received", [LONG])?;
        match (own < peer, receives_first) {
            (true, _) => ranks.send_receive(&sent, peer, &mut received, peer, 0),
            (false, true) => ranks.receive(&mut received, peer, 0).and_then(|()| ranks.send(&sent, peer, 0)),
            (false, false) => ranks.send(&sent, peer, 0).and_then(|()| ranks.receive(&mut received, peer, 0)),
        }?;
        assert!(received.to_vec()? == vec![peer as u32 + 1; LONG]);
    }
    Ok(())
}

fn empty_and_rank_0(ranks: &Ranks, space: &Space) -> Result<()> {
    let (to, from) = ring(ranks);
    let empty = || View::<f32, 2>::zeros(space, "empty", [3, 0]);
    ranks.send_receive(&*empty()?, to, &mut *empty()?, from, 0)?;
    let single = || View::from_slice(space, "single", [], &[ranks.rank() as u32]);
    let mut received = single()?;
    ranks.send_receive(&*single()?, to, &mut received, from, 0)?;
    assert_eq!(received.to_vec()?, [from as u32]);
    Ok(())
}

/// A rank sends more pieces than it receives, or fewer.
fn long_and_short(ranks: &Ranks, space: &Space) -> Result<()> {
    let (to, from) = ring(ranks);
    let values = |rank: usize| Vec::from_iter(rank as u32..if rank == 0 { LONG as u32 } else { 50 });
    let (own, expected) = (values(ranks.rank()), values(from));
    let sent = View::from_slice(space, "sent", [own.len()], &own)?;
    let mut received = View::zeros(space, "received", [expected.len()])?;
    ranks.send_receive(&sent, to, &mut received, from, 0)?;
    assert!(received.to_vec()? == expected);
    Ok(())
}

fn mismatches(ranks: &Ranks, space: &Space) -> Result<()> {
    match ranks.rank() {
        0 if ranks.size() > 1 => {
            ranks.send(&*View::<u32, 2>::zeros(space, "transposed", [3, 2])?, 1, 0)?;
            ranks.send(&*View::<u32, 1>::zeros(space, "flat", [6])?, 1, 0)?;
            ranks.send(&*View::<u32, 2>::zeros(space, "long", [1, LONG])?, 1, 0)?;
            ranks.send(&*View::<f32, 2>::zeros(space, "floats", [2, 3])?, 1, 0)?;
            ranks.send(&*View::from_slice(space, "bytes", [2], &[1_u8, 2])?, 1, 0)?;
            ranks.send(&*View::from_slice(space, "right", [2, 3], &[8_u32; 6])?, 1, 0)?;
        }
        1 => {
            let mut view = View::from_slice(space, "kept", [2, 3], &[7_u32; 6])?;
            for theirs in ["[3, 2] of `u32`", "[6] of `u32`", "[1, 2200000] of `u32`", "[2, 3] of `f32`"] {
                let words = format!(
                    "cannot receive view `kept` from rank 0: rank 1 has extents [2, 3] of `u32`, but rank 0 has extents {theirs}"
                );
                expect_error(ranks.receive(&mut view, 0, 0), InvalidArgument, &words);
                assert_eq!(view.to_vec()?, [7; 6]);
            }
            expect_error(
                ranks.receive(&mut *View::<bool, 1>::zeros(space, "flags", [2])?, 0, 0),
                InvalidArgument,
                "`u8`",
            );
            ranks.receive(&mut view, 0, 0)?;
            assert_eq!(view.to_vec()?, [8; 6]);
        }
        _ => {}
    }
    Ok(())
}

fn bad_arguments(ranks: &Ranks, space: &Space) -> Result<()> {
    let mut view = View::<u32, 1>::zeros(space, "view", [1])?;
    expect_error(ranks.send(&view, ranks.size(), 0), InvalidArgument, "there is no rank");
    expect_error(ranks.receive(&mut view, usize::MAX, 0), InvalidArgument, "there is no rank");
    expect_error(ranks.receive(&mut view, ranks.rank(), 0), InvalidArgument, "would wait for itself");
    expect_error(ranks.send(&view, 0, 32768), InvalidArgument, "the tag 32768 is above 32767");
    Ok(())
}

/// A message waits for a receive with its own tag, and no collective takes it.
fn tags(ranks: &Ranks, space: &Space) -> Result<()> {
    let mut view = View::<u32, 0>::zeros(space, "view", [])?;
    for tag in [0, 32767].into_iter().filter(|_| ranks.rank() == 1) {
        view.fill(u32::from(tag) + 1)?;
        ranks.send(&view, 0, tag)?;
    }
    assert_eq!(ranks.all_reduce_value(1, Sum)?, ranks.size());
    for tag in [32767, 0].into_iter().filter(|_| ranks.rank() == 0 && ranks.size() > 1) {
        ranks.receive(&mut view, 1, tag)?;
        assert_eq!(view.to_vec()?, [u32::from(tag) + 1]);
    }
    Ok(())
}

/// Both ends learn of a view that cannot be read.
fn faults(ranks: &Ranks, space: &Space) -> Result<()> {
    let mut view = View::<u32, 1>::zeros(space, "spoilt", [4])?;
    let (kind, words) = match space.limits().host_memory {
        true => (InvalidArgument, "on rank 0: scratch has elements only inside"),
        false => (Fault, "on rank 0: kernel `overrun`"),
    };
    match ranks.rank() {
        0 if ranks.size() == 1 => {}
        0 if kind == Fault => expect_error(spoil(space, &mut view).map(|()| ranks.send(&view, 1, 0))?, kind, words),
        0 => expect_error(ranks.send(&Scratch::<u32, 1>::new([4]), 1, 0), kind, words),
        1 => expect_error(ranks.receive(&mut view, 0, 0), kind, words),
        _ => {}
    }
    Ok(())
}

pub fn above_two_gibibytes(ranks: &Ranks) -> Result<()> {
    let len = (1 << 31) + 5;
    let mut view = View::<u8, 1>::zeros(&Space::open("serial")?, "huge", [len])?;
    let marks = (0..len).step_by(1_000_003).chain([len - 1]).map(|at| (at, (at % 255) as u8 + 1));
    if ranks.rank() == 0 {
        marks.for_each(|(at, mark)| view[at] = mark);
        return ranks.send(&view, 1, 0);
    }
    ranks.receive(&mut view, 0, 0)?;
    marks.for_each(|(at, mark)| assert_eq!(view[at], mark, "at {at}"));
    Ok(())
}
