//! Random numbers in kernels, against the published answers and against the host.

use crate::case::{Case, F64, I64, case};
use crate::check::{fails, faults, filled, marked, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Random, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(known_answers),
        case!(streams_match_the_host),
        case!(wide_integers_match_the_host, I64),
        Case::new("floats_f32", floats::<f32>),
        Case::new("floats_f64", floats::<f64>).needs(F64),
        case!(an_empty_range_faults),
        case!(streams_nest),
        case!(shared_numbers_are_refused),
        case!(own_numbers_are_not),
    ]
}

const RANDOM: Random = Random::new(0x0123_4567_89ab_cdef);

/// The three counters and keys that Random123 publishes for Philox4x32-10.
fn known_answers(space: &Space) -> Result<()> {
    let digits_of_pi = ([0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344], [0xa409_3822, 0x299f_31d0]);
    let inputs = vector(space, "inputs", &[([0; 4], [0; 2]), ([u32::MAX; 4], [u32::MAX; 2]), digits_of_pi])?;
    let mut words = filled(space, "words", [3], [7; 4])?;
    space.parallel_for("philox", 0..3, kernel!(|i| words[i] = Random::philox(inputs[i].0, inputs[i].1)))?;
    let answers = [
        [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8],
        [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd],
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
    ];
    same("words", &words.to_vec()?, answers);
    Ok(())
}

/// The second range rejects a quarter of the words, and five draws need a second block.
#[kernel_fn]
fn draws(random: &mut Random) -> (u32, u32, i8, u32, i32) {
    let (word, large) = (random.next_u32(), random.range(5..0xc000_0000));
    (word, large, random.range(-128..127), random.range(0_usize..1000) as u32, random.range(i32::MIN..i32::MAX))
}

/// Each generator is left in a view, and goes on in a second launch.
fn streams_match_the_host(space: &Space) -> Result<()> {
    let mut generators = Vec::from_iter((0..301).map(|i| RANDOM.step(9).stream(i)));
    let (mut states, mut out) = (filled(space, "states", [301], RANDOM)?, View::zeros(space, "out", [301])?);
    for launch in 0..2 {
        let draw = kernel!(|i| {
            let mut own = if launch == 0 { RANDOM.stream(i).step(9) } else { states[i] };
            out[i] = draws(&mut own);
            states[i] = own;
        });
        space.parallel_for("draw", 0..301, draw)?;
        same("draws", &out.to_vec()?, generators.iter_mut().map(draws));
    }
    Ok(())
}

#[kernel_fn]
fn wide_draws(stream: usize) -> (u64, i64) {
    let mut own = RANDOM.stream(stream << 30);
    (own.next_u64(), own.range(-5_000_000_000..1 << 32))
}

fn wide_integers_match_the_host(space: &Space) -> Result<()> {
    let mut out = View::zeros(space, "out", [301])?;
    space.parallel_for("draw", 0..301, kernel!(|i| out[i] = wide_draws(i)))?;
    same("draws", &out.to_vec()?, (0..301).map(wide_draws));
    Ok(())
}

/// Uniform numbers are exact. Normal ones pass through the backend's `ln` and `cos`.
fn floats<T: Real>(space: &Space) -> Result<()> {
    let mut out = marked::<T, 2>(space, "out", [1001, 2])?;
    let draw = kernel!(|i| {
        let mut own = RANDOM.stream(i);
        out[[i, 0]] = own.uniform();
        out[[i, 1]] = own.normal();
    });
    space.parallel_for("draw", 0..1001, draw)?;
    for (i, found) in out.to_vec()?.chunks(2).enumerate() {
        let mut own = RANDOM.stream(i);
        let (uniform, normal) = (own.uniform::<T>(), own.normal::<T>());
        let is_close = (found[1] - normal).abs() <= T::of(16.0) * T::EPSILON * normal.abs().max(T::ONE);
        assert!(found[0] == uniform && is_close, "stream {i}: found {found:?}, and expected {:?}", [uniform, normal]);
    }
    Ok(())
}

fn an_empty_range_faults(space: &Space) -> Result<()> {
    let mut out = marked::<i32, 1>(space, "out", [1])?;
    let draw = kernel!(|i| {
        let mut own = RANDOM;
        out[i] = own.range(3..i as i32);
    });
    faults(space, space.parallel_for("draw", 0..1, draw), &["empty range 3..0"]);
    Ok(())
}

fn streams_nest(space: &Space) -> Result<()> {
    let mut out = marked::<u32, 2>(space, "out", [20, 21])?;
    let draw = kernel!(|[rank, i]| {
        let mut own = if i < 20 { RANDOM.stream(rank).step(3).stream(i) } else { RANDOM.step(3).stream(rank) };
        out[[rank, i]] = own.next_u32();
    });
    space.parallel_for("draw", [0..20, 0..21], draw)?;
    let words = out.to_vec()?;
    assert_eq!(words[2 * 21 + 7], RANDOM.stream(2).stream(7).step(3).next_u32());
    assert_eq!(words[2 * 21 + 20], Random::philox([0, 3, 2, 0], [0x89ab_cdef, 0x0123_4567])[0]);
    assert_eq!(std::collections::HashSet::<u32>::from_iter(words).len(), 20 * 21);
    Ok(())
}

fn shared_numbers_are_refused(space: &Space) -> Result<()> {
    let (mut out, ranked) = (marked::<u32, 1>(space, "out", [9])?, RANDOM.stream(4));
    let refused = |launch| fails(launch, ErrorKind::InvalidArgument, &["same random numbers", ".stream("]);
    let copied = kernel!(|i| {
        let mut own = ranked;
        for _ in 0..out[i] % 5 {
            out[i] += own.range(0..10);
        }
    });
    refused(space.parallel_for("copied", 0..9, copied));
    refused(space.parallel_for(
        "stepped",
        0..9,
        kernel!(|i| if i > 2 {
            out[i] = ranked.step(1).next_u32()
        }),
    ));
    let nested = kernel!(|team: Team| team.for_each(0..9, |k| out[k] = ranked.stream(team.index()).next_u32()));
    refused(space.parallel_for("nested", Teams::new(1), nested));

    let mut generators = View::<Random, 1>::zeros(space, "generators", [9])?;
    let kept = kernel!(|i| {
        let mut own = generators[i];
        out[i] = own.next_u32();
        generators[i] = own;
    });
    faults(space, space.parallel_for("kept", 0..9, kept), &["all zeros", "random.stream(i)"]);
    Ok(())
}

fn own_numbers_are_not(space: &Space) -> Result<()> {
    let mut out = View::<u32, 1>::zeros(space, "out", [3])?;
    space.parallel_for("by step", 0..3, kernel!(|i| out[i] ^= RANDOM.step(i as u32).next_u32()))?;
    space.parallel_for(
        "first",
        0..3,
        kernel!(|i| if i == 0 {
            out[i] ^= RANDOM.step(0).next_u32()
        }),
    )?;
    let guarded = kernel!(|i| {
        if i != 0 {
            return;
        }
        out[i] ^= RANDOM.step(5).next_u32() ^ RANDOM.step(5).next_u32();
    });
    space.parallel_for("guarded", 0..3, guarded)?;
    let counted = kernel!(|i| {
        let mut count = 0;
        while count < i {
            count += 1;
        }
        out[i] ^= RANDOM.stream(count).next_u32();
    });
    space.parallel_for("counted", 0..3, counted)?;
    let word = |i| RANDOM.stream(i).next_u32() ^ if i == 0 { 0 } else { RANDOM.step(i as u32).next_u32() };
    same("out", &out.to_vec()?, (0..3).map(word));
    Ok(())
}
