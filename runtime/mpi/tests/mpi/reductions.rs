//! Reductions over the ranks.

use crate::messages::LONG;
use crate::{Case, expect_error, spoil};
use einkorn::ErrorKind::{Fault, InvalidArgument};
use einkorn::prelude::*;
use einkorn::{Complex, Result};
use einkorn_mpi::Ranks;

pub const CASES: &[Case] = &[views, long_view, values, rank_order, same_bits_everywhere, mismatches, faults];

/// Each rank has another layout.
fn views(ranks: &Ranks, space: &Space) -> Result<()> {
    let (rank, size) = (ranks.rank() as u32, ranks.size() as u32);
    let layout = [Layout::left([2, 3]), Layout::right([2, 3]), Layout::strided([2, 3], [2, 7])?][ranks.rank() % 3];
    let mut view = View::from_slice(space, "view", layout, &[0, 1, 2, 3, 4, 5].map(|i| 10 * i + rank))?;
    ranks.all_reduce(&mut *view.subview_mut((.., ..2))?, Sum)?;
    let expected = |i: u32| if i % 3 == 2 { 10 * i + rank } else { 10 * i * size + size * (size - 1) / 2 };
    assert_eq!(view.to_vec()?, [0, 1, 2, 3, 4, 5].map(expected));
    ranks.all_reduce(&mut *view.subview_mut((.., ..0))?, Sum)
}

fn long_view(ranks: &Ranks, space: &Space) -> Result<()> {
    let (len, rank) = (LONG / 2, ranks.rank());
    let mut view = View::<u32, 1>::zeros(space, "long", [len])?;
    space.parallel_for("ramp", 0..len, kernel!(|i| view[i] = (i + rank) as u32))?;
    ranks.all_reduce(&mut view, Max)?;
    assert!(view.to_vec()? == Vec::from_iter((ranks.size() as u32 - 1..).take(len)));
    Ok(())
}

fn values(ranks: &Ranks, _: &Space) -> Result<()> {
    let (rank, size) = (ranks.rank(), ranks.size());
    let own = (rank as u8, rank == 0, rank == 0, [1_u64 << rank, 1]);
    let expected = (size as u8 - 1, size == 1, true, [(1 << size) - 1, size as u64 % 2]);
    assert_eq!(ranks.all_reduce_value(own, (Max, All, Any, BitXor))?, expected);
    assert_eq!(ranks.all_reduce_value(Complex::new(0.0, 1.0_f64), Prod)?, Complex::i().powu(size as u32));
    assert_eq!(ranks.all_reduce_value(u8::MAX, Sum)?, u8::MAX.wrapping_mul(size as u8));
    for odd in [0, size - 1] {
        let own = if rank == odd { f32::NAN } else { 1.0 + rank as f32 };
        let (least, greatest) = ranks.all_reduce_value((own, [own, 2.0]), (Min, Max))?;
        assert!(least.is_nan() && greatest[0].is_nan() && greatest[1] == 2.0, "{least}, {greatest:?}");
        let least = (0..size).find(|&rank| rank != odd).map_or(f32::INFINITY, |rank| 1.0 + rank as f32);
        assert_eq!(ranks.all_reduce_value(own, Min.skip_nan())?, least);
    }
    Ok(())
}

/// Joining strings of digits is not commutative.
fn rank_order(ranks: &Ranks, _: &Space) -> Result<()> {
    let concatenate = reducer!((0_u64, 1_u64), |a, b| (a.0 * b.1 + b.0, a.1 * b.1));
    let (digits, _) = ranks.all_reduce_value((ranks.rank() as u64 + 1, 10), concatenate)?;
    assert_eq!(digits.to_string(), "123456789"[..ranks.size()]);
    Ok(())
}

fn same_bits_everywhere(ranks: &Ranks, _: &Space) -> Result<()> {
    let bits = ranks.all_reduce_value((-7.3_f32).powi(3 * ranks.rank() as i32 % 10), Sum)?.to_bits();
    assert_eq!(ranks.all_reduce_value((bits, bits), (Min, Max))?, (bits, bits));
    Ok(())
}

/// The last rank is the odd one, and every rank is told.
fn mismatches(ranks: &Ranks, space: &Space) -> Result<()> {
    if ranks.size() > 1 {
        let is_odd = ranks.rank() == ranks.size() - 1;
        let mut view = View::<u32, 1>::zeros(space, "kept", [if is_odd { LONG } else { 2 }])?;
        view.fill(3)?;
        expect_error(ranks.all_reduce(&mut view, Sum), InvalidArgument, "has extents [2200000] of `u32`");
        assert_eq!(view.subview([..2])?.to_vec()?, [3, 3]);
        let outcome = if is_odd { ranks.all_reduce_value(1, Max) } else { ranks.all_reduce_value(1, Min) };
        expect_error(outcome, InvalidArgument, "has one `i32` reduced by `max`");
        let outcome =
            if is_odd { ranks.all_reduce_value(1.0, Max.skip_nan()) } else { ranks.all_reduce_value(1.0, Max) };
        expect_error(outcome, InvalidArgument, "reduced by `max.skip_nan()`");
        let (sum, xor) = (reducer!(0_u32, |a, b| a + b), reducer!(0_u32, |a, b| a ^ b));
        let outcome = if is_odd { ranks.all_reduce_value(1, xor) } else { ranks.all_reduce_value(1, sum) };
        expect_error(outcome, InvalidArgument, "reduced by `reducer!` number");
        let from_own = (Sum, reducer!(u32::from(is_odd), |a, b| a.max(b)));
        expect_error(ranks.all_reduce_value((1, 1), from_own), InvalidArgument, "reduced by `(add, reducer!)` number");
    }
    assert_eq!(ranks.all_reduce_value(1, Sum)?, ranks.size());
    Ok(())
}

/// A host launch returns its own fault, so only a device has one left to find.
fn faults(ranks: &Ranks, space: &Space) -> Result<()> {
    if !space.limits().host_memory {
        let (mut view, last) = (View::<u32, 1>::zeros(space, "spoilt", [4])?, ranks.size() - 1);
        if ranks.rank() == last {
            spoil(space, &mut view)?;
        }
        expect_error(ranks.all_reduce(&mut view, Sum), Fault, &format!("on rank {last}: kernel `overrun`"));
    }
    Ok(())
}
