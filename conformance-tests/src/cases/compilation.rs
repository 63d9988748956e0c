//! How kernels are compiled: the disk cache, the number of variants, and fast maths.

use crate::case::{Case, case};
use crate::case::{Outcome, Rerun};
use crate::check::{marked, noise, same, vector};
use einkorn::prelude::*;
use einkorn::{Number, Result};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::thread;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("processes_share_a_cache", two_kernels_under_one_label).supervised_by(share_a_cache),
        Case::new("variants_are_bounded", changing_scalars_and_extents).supervised_by(count_variants),
        case!(fast_maths_is_close_and_leaves_the_space_exact),
    ]
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect()
}

fn two_kernels_under_one_label(space: &Space) -> Result<()> {
    fn indices_as<T: Number>(space: &Space) -> Result<Vec<T>> {
        let mut out = View::<T, 1>::zeros(space, "out", [100])?;
        space.parallel_for("indices", 0..100, kernel!(|i| out[i] = T::cast(i as u32 + 1)))?;
        out.to_vec()
    }
    same("integers", &indices_as::<u32>(space)?, 1..=100);
    same("floats", &indices_as::<f32>(space)?, (1..=100_u8).map(f32::from));
    Ok(())
}

/// A backend need not keep a cache, but one that does must mend it.
fn share_a_cache(rerun: Rerun) -> Outcome {
    const TRUNCATED_BYTES: u64 = 40;
    let parent = tempfile::tempdir()?;
    let cache = parent.path().join("cache");
    let run = || rerun("EINKORN_CACHE_DIR", &cache);
    let run_eight = || {
        thread::scope(|scope| {
            let children = [(); 8].map(|()| scope.spawn(run));
            children.into_iter().try_for_each(|child| child.join().expect("starting a process does not panic"))
        })
    };
    run_eight()?;
    let entries = if cache.exists() { files_in(&cache)? } else { Vec::new() };
    for entry in &entries {
        File::options().write(true).open(entry)?.set_len(TRUNCATED_BYTES)?;
    }
    run_eight()?;
    for entry in &entries {
        if entry.metadata()?.len() == TRUNCATED_BYTES {
            return Err(format!("the truncated entry {} was not replaced", entry.display()).into());
        }
    }
    // This process finds every kernel in the cache.
    run()
}

/// A small divisor in a long range is what a backend most wants to make a constant.
fn changing_scalars_and_extents(space: &Space) -> Result<()> {
    for (divisor, len) in (1..=50_u32).flat_map(|step| [(step, step as usize), (step, 70_000 + step as usize)]) {
        let (shift, mut out) = (len as f32, View::<f32, 1>::zeros(space, "out", [len])?);
        space.parallel_for("changing", 0..len, kernel!(|i| out[i] = (i as u32 / divisor) as f32 + shift))?;
        same("out", &out.to_vec()?, (0..len as u32).map(|i| (i / divisor) as f32 + shift));
    }
    Ok(())
}

fn count_variants(rerun: Rerun) -> Outcome {
    const MOST: usize = 24;
    let dump = tempfile::tempdir()?;
    rerun("EINKORN_DUMP_DIR", dump.path())?;
    let (ir, sources): (Vec<_>, Vec<_>) =
        files_in(dump.path())?.into_iter().partition(|file| file.extension() == Some("ir".as_ref()));
    for file in ir {
        fs::read_to_string(file)?.parse::<einkorn_abi::ir::Kernel>()?;
    }
    match sources.len() {
        ..=MOST => Ok(()),
        count => Err(format!("one kernel was compiled in {count} variants, and {MOST} are allowed").into()),
    }
}

fn fast_maths_is_close_and_leaves_the_space_exact(space: &Space) -> Result<()> {
    // Fusing the first pair's `a * a - c` gives 2^-24 in place of 0.
    let mut pairs = vec![[1.0 + 1.0 / 4096.0, 1.0_f32 + 1.0 / 2048.0]];
    pairs.extend((0..500).map(|at| [2 * at, 2 * at + 1].map(|seed| 1.0 + (noise(seed) % 99_991) as f32 / 99_991.0)));
    let inputs = vector(space, "inputs", &pairs)?;
    let run = |space: &Space| {
        let mut out = marked::<f32, 2>(space, "out", Layout::right([pairs.len(), 5]))?;
        space.parallel_for(
            "either",
            0..pairs.len(),
            kernel!(|i| {
                let [a, c] = inputs[i];
                out[[i, 0]] = a * a - c;
                out[[i, 1]] = a / c;
                out[[i, 2]] = a.sqrt();
                out[[i, 3]] = a.sin();
                out[[i, 4]] = a.exp();
            }),
        )?;
        out.to_vec()
    };
    let expected: Vec<_> = pairs.iter().map(|&[a, c]| [a * a - c, a / c, a.sqrt(), a.sin(), a.exp()]).collect();

    let before = run(space)?;
    for (at, (found, expected)) in run(&space.with_fast_math())?.iter().zip(expected.as_flattened()).enumerate() {
        // WGSL promises a sine only 11 bits.
        let tolerance = if at % 5 == 3 { 1e-3 } else { 1e-5 };
        assert!((found - expected).abs() <= tolerance, "at {at}, found {found} and expected {expected}");
    }
    let after = run(space)?;
    same("the unfused results", &Vec::from_iter(after.iter().copied().step_by(5)), expected.iter().map(|row| row[0]));
    same("the results after fast maths", &after, before);
    Ok(())
}
