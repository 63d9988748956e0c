//! Solves the heat equation on a square plate that is shared among MPI ranks, and compares the field with one rank's.
//!
//! `cargo build --release -p einkorn-mpi --example heat_mpi`, then `mpirun -n 4 heat_mpi [SIDE [STEPS]]`.

use einkorn::prelude::*;
use einkorn_mpi::mpi::topology::SimpleCommunicator;
use einkorn_mpi::{Grid, Ranks};
use std::ops::Range;
use std::process::ExitCode;

/// The diffusion number. Above 0.25 the scheme is unstable.
const RATE: f32 = 0.2;

fn diffuse(
    space: &Space,
    now: &ViewRef<f32, 2>,
    next: &mut ViewRef<f32, 2>,
    cells: [Range<usize>; 2],
) -> einkorn::Result<()> {
    let step = kernel!(|[i, j]| {
        let neighbours = now[[i - 1, j]] + now[[i + 1, j]] + now[[i, j - 1]] + now[[i, j + 1]];
        next[[i, j]] = now[[i, j]] + RATE * (neighbours - 4.0 * now[[i, j]]);
    });
    space.parallel_for("diffuse", cells, step)
}

/// The final temperatures inside the plate's edge, which only rank 0 gets.
fn solve(ranks: &Ranks, space: &Space, side: usize, steps: usize) -> einkorn::Result<Option<Vec<f32>>> {
    // The edge keeps its temperature, so it is the halo of the outer blocks.
    let (grid, interior) = (Grid::new(ranks, [0, 0], [false, false])?, [side - 2; 2]);
    let block = grid.block(ranks.rank(), interior);
    let (top, left) = (block[0].start, block[1].start);
    let extents = block.map(|cells| cells.len() + 2);
    let inside = extents.map(|extent| 1..extent - 1);

    let mut now = View::<f32, 2>::zeros(space, "now", extents)?;
    let square = side.div_ceil(8);
    let chessboard =
        kernel!(|[i, j]| now[[i, j]] = if ((top + i) / square + (left + j) / square) & 1 == 0 { 100.0 } else { 20.0 });
    space.parallel_for("chessboard", extents.map(|extent| 0..extent), chessboard)?;
    let mut next = now.to_space(space)?;

    let [rows, columns] = extents.map(|extent| extent - 2);
    let rim = [
        [1..2, inside[1].clone()],
        [rows..rows + 1, inside[1].clone()],
        [2..rows, 1..2],
        [2..rows, columns..columns + 1],
    ];
    for _ in 0..steps {
        // Only the rim of the block has to wait for the neighbours.
        grid.exchange_halo_during(&mut now, [1, 1], |now| diffuse(space, now, &mut next, [2..rows, 2..columns]))?;
        rim.iter().filter(|_| rows * columns > 0).try_for_each(|side| diffuse(space, &now, &mut next, side.clone()))?;
        std::mem::swap(&mut now, &mut next);
    }

    let blocks = ranks.gather(&*now.subview(inside)?, 0)?;
    if ranks.rank() > 0 {
        return Ok(None);
    }
    let mut plate = View::<f32, 2>::zeros(&Space::open("serial")?, "plate", interior)?;
    for (rank, block) in blocks.iter().enumerate() {
        deep_copy(&mut *plate.subview_mut(grid.block(rank, interior))?, block)?;
    }
    plate.to_vec().map(Some)
}

/// FNV-1a over the bits, to compare runs by eye.
fn checksum(field: &[f32]) -> u64 {
    field
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, cell| (hash ^ u64::from(cell.to_bits())).wrapping_mul(0x100_0000_01b3))
}

fn main() -> ExitCode {
    let argument = |position, default| std::env::args().nth(position).map_or(Ok(default), |text| text.parse::<usize>());
    let (Ok(side @ 3..), Ok(steps @ 1..)) = (argument(1, 2048), argument(2, 100)) else {
        eprintln!("usage: heat_mpi [SIDE [STEPS]], with a side of at least 3 and at least 1 step");
        return ExitCode::FAILURE;
    };
    einkorn_mpi::run(|ranks| {
        let space = Space::auto()?;
        if ranks.rank() == 0 {
            println!("Heat on a plate of {side} x {side} cells, {steps} steps, {} x {}", ranks.size(), space.backend());
        }
        let Some(shared) = solve(ranks, &space, side, steps)? else { return Ok(ExitCode::SUCCESS) };
        let alone = solve(&Ranks::new(&SimpleCommunicator::self_comm())?, &space, side, steps)?.unwrap_or_default();
        let is_identical = shared.iter().map(|cell| cell.to_bits()).eq(alone.iter().map(|cell| cell.to_bits()));
        println!("checksum {:016x}", checksum(&shared));
        println!("{} one rank's field", if is_identical { "identical to" } else { "DIFFERENT from" });
        Ok(if is_identical { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    })
}
