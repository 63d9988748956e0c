//! Sorts and filters of random inputs, held against std's, and the distributions of random numbers.

use einkorn::prelude::*;
use einkorn::{Random, copy_if, sort_by_key};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cmp::Ordering;

fn runner() -> TestRunner {
    TestRunner::new(Config { cases: 16, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })
}

fn strided<T: Element>(space: &Space, stride: usize, items: &[T]) -> einkorn::Result<View<T, 1>> {
    View::from_slice(space, "items", Layout::strided([items.len()], [stride])?, items)
}

/// A sparse mask makes keys repeat, and leaves digits that need no pass.
fn sorts_as_std_does<K: Number>(from_bits: fn(u64) -> K, order: fn(&K, &K) -> Ordering) {
    let space = Space::open("threads").unwrap();
    let mask = proptest::array::uniform8(prop_oneof![Just(0), Just(0x81), any::<u8>()]).prop_map(u64::from_le_bytes);
    let inputs = (proptest::collection::vec(any::<u64>(), 0..400), mask, any::<u64>(), 1..3_usize);
    let outcome = runner().run(&inputs, |(words, mask, base, stride)| {
        let keys = Vec::from_iter(words.iter().map(|word| from_bits(word & mask ^ base)));
        let mut positions = Vec::from_iter(0..keys.len());
        let (mut key_view, mut value_view) = (strided(&space, stride, &keys)?, strided(&space, 1, &positions)?);
        sort_by_key(&space, &mut key_view, &mut value_view)?;
        positions.sort_by(|&a, &b| order(&keys[a], &keys[b]));
        prop_assert_eq!(&value_view.to_vec()?, &positions);
        prop_assert!(key_view.to_vec()?.iter().zip(positions).all(|(key, at)| order(key, &keys[at]).is_eq()));
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn integers_sort_stably() {
    macro_rules! each {
        ($($T:ident)*) => { $(sorts_as_std_does(|bits| bits as $T, $T::cmp);)* };
    }
    each!(u8 i8 u16 i16 u32 i32 u64 i64 usize isize);
}

#[test]
fn floats_sort_stably_in_total_order() {
    sorts_as_std_does(|bits| f32::from_bits(bits as u32), f32::total_cmp);
    sorts_as_std_does(f64::from_bits, f64::total_cmp);
}

#[test]
fn copy_if_filters_or_changes_nothing() {
    let space = Space::open("threads").unwrap();
    let inputs = (proptest::collection::vec(any::<i8>(), 0..300), any::<i8>(), 0..200_usize, 1..3_usize);
    let outcome = runner().run(&inputs, |(items, limit, room, stride)| {
        let (from, mut to) = (strided(&space, stride, &items)?, View::zeros(&space, "to", [room])?);
        let count = copy_if(&space, &mut to, &from, kernel!(|i| from[i] < limit)).ok();
        let expected = Some(Vec::from_iter(items.into_iter().filter(|&item| item < limit)));
        let expected = expected.filter(|chosen| chosen.len() <= room);
        prop_assert_eq!(count, expected.as_ref().map(Vec::len));
        let mut expected = expected.unwrap_or_default();
        expected.resize(room, 0);
        prop_assert_eq!(to.to_vec()?, expected);
        Ok(())
    });
    outcome.unwrap();
}

/// Programs depend on these numbers, so this pins how they come from Philox's words.
#[test]
fn a_generator_has_the_documented_counter() {
    let start = Random::new(0x2_0000_0001).stream(0x5_0000_0004).step(3);
    let words = [0, 1].map(|block| Random::philox([block, 3, 4, 5], [1, 2])).concat();
    let mut random = start;
    assert_eq!(Vec::from_iter((0..8).map(|_| random.next_u32())), words);

    random = start;
    assert_eq!(random.next_u64(), u64::from(words[1]) << 32 | u64::from(words[0]));
    assert_eq!(random.uniform::<f32>(), (words[2] >> 8) as f32 / 2_f32.powi(24));
    assert_eq!(
        random.uniform::<f64>(),
        (u64::from(words[3] >> 8) << 29 | u64::from(words[4] >> 3)) as f64 / 2_f64.powi(53)
    );
    assert_eq!(random.range(10..266), 10 + (words[5] >> 24));
    assert_eq!(random.range(10_u64..266), 10 + u64::from(words[6] >> 24));
}

/// Checks that draws fall in the bins as often as `shares` say, to within 4.5 standard deviations.
#[track_caller]
fn falls_as(shares: &[f64], mut bin: impl FnMut(&mut Random) -> usize) {
    const DRAWS: usize = 6000;
    let (mut random, mut counts) = (Random::new(7), vec![0.0; shares.len()]);
    (0..DRAWS).for_each(|_| counts[bin(&mut random)] += 1.0);
    let is_likely = |(count, share): (&f64, &f64)| {
        (count - DRAWS as f64 * share).abs() < 4.5 * (DRAWS as f64 * share * (1.0 - share)).sqrt()
    };
    assert!(counts.iter().zip(shares).all(is_likely), "{counts:?} do not fit {shares:?}");
}

#[test]
fn draws_have_their_distributions() {
    let thirds = [1.0 / 3.0; 3];
    falls_as(&thirds, |random| (random.range(-1_i8..2) + 1) as usize);
    // Without rejection, one of these remainders would come twice as often as the others.
    falls_as(&thirds, |random| random.range(0..3_usize << 30) % 3);
    falls_as(&thirds, |random| random.range(0..3_usize << 31) >> 31);
    falls_as(&thirds, |random| (random.range(i64::MIN..1 << 62) >> 62).wrapping_add(2) as usize);
    falls_as(&thirds, |random| (3.0 * random.uniform::<f64>()) as usize);
    let sigmas = [0.02275, 0.13591, 0.34134, 0.34134, 0.13591, 0.02275];
    falls_as(&sigmas, |random| ((random.normal::<f32>() + 3.0) as usize).min(5));
    falls_as(&sigmas, |random| ((random.normal::<f64>() + 3.0) as usize).min(5));
}
