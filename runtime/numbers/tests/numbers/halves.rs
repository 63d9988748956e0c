//! Kernels against the `half` crate itself.

use einkorn::prelude::*;
use einkorn::{Result, bf16, f16};

/// The second half is the same text twice: as a kernel, and as plain Rust that calls `half`.
macro_rules! cases {
    ($module:ident, $T:ident) => {
        cases!($module, $T, |a, b| (
            [a + b, a - b, a * b, a / b, a % b],
            [
                -a,
                a.min(b),
                a.max(b),
                a.copysign(b),
                a.signum(),
                a.clamp($T::NEG_ONE, $T::PI),
                $T::from(a.to_bits() as i8)
            ],
            [
                a == b,
                a < b,
                a >= b,
                a.total_cmp(&b).is_lt(),
                a.is_nan(),
                a.is_infinite(),
                a.is_normal(),
                a.is_sign_negative()
            ],
            (a.to_f32().to_bits(), f64::from(a).to_bits()),
        ));
    };
    ($module:ident, $T:ident, |$a:ident, $b:ident| $results:expr) => {
        pub mod $module {
            use super::*;

            type Results = ([$T; 5], [$T; 7], [bool; 8], (u32, u64));

            /// Rust does not say which NaN arithmetic gives.
            fn class(x: $T) -> u16 {
                if x.is_nan() { u16::MAX } else { x.to_bits() }
            }

            /// Every value meets a random one or a near one, and the edges meet each other.
            fn pairs() -> Vec<($T, $T)> {
                let mut random = fastrand::Rng::with_seed(1);
                let mut other = |a: u16| a ^ (random.u16(..) & if random.bool() { 0x81ff } else { 0xffff });
                let edges = [$T::ZERO, $T::from_bits(1), $T::MIN_POSITIVE, $T::ONE, $T::MAX, $T::INFINITY, $T::NAN];
                let edges = Vec::from_iter(edges.into_iter().flat_map(|x| [x, -x]));
                let all = (0..=u16::MAX).map(|a| ($T::from_bits(a), $T::from_bits(other(a))));
                all.chain(edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b)))).collect()
            }

            pub fn operations_match_half(space: &Space) -> Result<()> {
                let pairs = pairs();
                let given = View::from_slice(space, "pairs", [pairs.len()], &pairs)?;
                let mut found = View::<Results, 1>::zeros(space, "found", [pairs.len()])?;
                let operate = kernel!(|i| {
                    let ($a, $b) = given[i];
                    found[i] = $results;
                });
                space.parallel_for("operate", 0..pairs.len(), operate)?;
                let bits = |all: Results| (all.0.map(class), all.1.map($T::to_bits), all.2, all.3);
                for (($a, $b), found) in pairs.into_iter().zip(found.to_vec()?) {
                    assert_eq!(bits(found), bits($results), "for {:#x} and {:#x}", $a, $b);
                }
                Ok(())
            }

            /// Each tie between two values, the floats on both sides of it, and random bits.
            pub fn rounding_matches_half(space: &Space) -> Result<()> {
                let mut random = fastrand::Rng::with_seed(2);
                let around = |bits: u16| {
                    let [low, next] = [bits, bits + 1].map(|bits| $T::from_bits(bits).to_f64());
                    let gap = if next.is_finite() { next - low } else { low - $T::from_bits(bits - 1).to_f64() };
                    let tie = (low + gap / 2.0) as f32 * if random.bool() { 1.0 } else { -1.0 };
                    [tie.next_down(), tie, tie.next_up(), f32::from_bits(random.u32(..))]
                };
                let edges = [0.0, -0.0, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::from_bits(0x7f80_0001)];
                let singles = Vec::from_iter((0..$T::INFINITY.to_bits()).flat_map(around).chain(edges));
                let doubles = Vec::from_iter(singles.iter().map(|&x| f64::from(x)).chain([1e300, -1e-300, 5e-324]));
                let pairs = Vec::from_iter(singles.into_iter().chain([1.0; 3]).zip(doubles));
                let given = View::from_slice(space, "given", [pairs.len()], &pairs)?;
                let mut found = View::<[$T; 2], 1>::zeros(space, "found", [pairs.len()])?;
                let round = kernel!(|i| found[i] = [$T::from_f32(given[i].0), $T::from_f64(given[i].1)]);
                space.parallel_for("round", 0..pairs.len(), round)?;
                for ((single, double), found) in pairs.into_iter().zip(found.to_vec()?) {
                    assert_eq!(found[0].to_bits(), $T::from_f32(single).to_bits(), "for {single:e}");
                    // What `half` makes of other doubles depends on the processor.
                    if cfg!(target_arch = "x86_64") {
                        assert_eq!(class(found[1]), class($T::from_f64(double)), "for {double:e}");
                    }
                }
                Ok(())
            }
        }
    };
}
cases!(of_f16, f16);
cases!(of_bf16, bf16);

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Tally {
    count: f16,
    weight: bf16,
}

/// Updates of neighbouring halves meet, and a derived `==` uses that of the fields.
pub fn fields_and_updates_work(space: &Space) -> Result<()> {
    let mut tallies = View::<Tally, 1>::zeros(space, "tallies", [3])?;
    let (step, signed) = (bf16::from_f32(0.5), Tally { count: f16::NEG_ZERO, weight: bf16::ZERO });
    let count = kernel!(|i| {
        if signed == (Tally { count: f16::ZERO, weight: bf16::default() }) {
            tallies[i % 3].count += f16::ONE;
            tallies[i % 3].weight -= step;
        }
    });
    space.parallel_for("count", 0..600, count)?;
    assert_eq!(tallies.to_vec()?, [Tally { count: f16::from_f32(200.0), weight: bf16::from_f32(-100.0) }; 3]);
    Ok(())
}
