//! The portable product of matrices.
//!
//! A team computes a square tile of the result. In each step it stages a panel of either operand in scratch, and each
//! thread adds their product to a block of sums in its registers. Nothing but scratch outlives a nested closure, so the
//! sums rest there between steps. Each sum takes its terms in order, so its bits depend on no size chosen here.

use super::operand::{Operand, Weights};
use crate::Scalar;
use einkorn::{Result, Scratch, Space, Team, Teams, ViewRef, kernel, kernel_fn};
use std::array;

/// With fewer large tiles than this, small ones keep more of a device busy.
const ENOUGH_TILES: usize = 64;

/// Threads read 2 to this power of neighbours from an operand that lies along the depth, which fills a sector of memory.
const RUN_LOG2: u32 = 3;

/// `GRID` by `GRID` threads have `BLOCK` by `BLOCK` sums each, and a step adds `DEPTH` terms to each. A thread's rows
/// and columns come in runs of `PACKET`, whose 16 bytes a GPU loads from scratch at once.
struct Tiling<const GRID: usize, const BLOCK: usize, const DEPTH: usize, const PACKET: usize>;

/// The small tilings fit 32 KiB of on-chip memory.
pub(super) fn gemm<T: Scalar>(
    space: &Space,
    weights: Weights<T>,
    a: Operand<T>,
    b: Operand<T>,
    c: &mut ViewRef<T, 2>,
) -> Result<()> {
    type LargeOf4 = Tiling<16, 8, 32, 4>;
    type LargeOf8 = Tiling<16, 4, 32, 2>;
    let multiply = if const { size_of::<T>() == 4 } {
        if LargeOf4::suits(space, c) { LargeOf4::multiply } else { Tiling::<8, 8, 16, 4>::multiply }
    } else if const { size_of::<T>() == 8 } {
        if LargeOf8::suits(space, c) { LargeOf8::multiply } else { Tiling::<8, 4, 32, 2>::multiply }
    } else {
        Tiling::<8, 4, 8, 1>::multiply
    };
    multiply(space, weights, a, b.transposed()?, c)
}

impl<const GRID: usize, const BLOCK: usize, const DEPTH: usize, const PACKET: usize>
    Tiling<GRID, BLOCK, DEPTH, PACKET>
{
    const SIDE: usize = GRID * BLOCK;
    /// The padding puts neighbours along the depth in different banks.
    const PITCH: usize = Self::SIDE + PACKET;

    fn suits<T: Scalar>(space: &Space, c: &ViewRef<T, 2>) -> bool {
        let bytes = |len| Scratch::<T, 1>::shmem_size([len]);
        (c.extent(0) / Self::SIDE) * (c.extent(1) / Self::SIDE) >= ENOUGH_TILES
            && bytes(Self::SIDE * Self::SIDE) + 2 * bytes(DEPTH * Self::PITCH) <= space.limits().scratch_bytes
    }

    /// `b` comes transposed, so that the columns of both operands are the depth.
    fn multiply<T: Scalar>(
        space: &Space,
        weights: Weights<T>,
        a: Operand<T>,
        b: Operand<T>,
        c: &mut ViewRef<T, 2>,
    ) -> Result<()> {
        let ([rows, columns], steps) = (c.extents(), a.view.extent(1).div_ceil(DEPTH));
        let [tiles_down, tiles_across] = c.extents().map(|extent| extent.div_ceil(Self::SIDE));
        let [a_run, b_run] = [a, b].map(|operand| if operand.lies_along_rows() { RUN_LOG2 } else { 0 });
        let mut sums = Scratch::<T, 1>::new([Self::SIDE * Self::SIDE]);
        let [mut a_panel, mut b_panel] = [(); 2].map(|()| Scratch::<T, 1>::new([DEPTH * Self::PITCH]));
        let multiply = kernel!(|team: Team| {
            // A constant that a kernel only names is captured as any number is, and the compiler cannot use it.
            let (side, pitch, depth) = (const { Self::SIDE }, const { Self::PITCH }, const { DEPTH });
            let (top, left) = (team.index() % tiles_down * side, team.index() / tiles_down * side);
            for step in 0..steps {
                team.for_each(0..(side * depth) as u32, |position: u32| {
                    let (i, p) = place_in_panel(position, side as u32, a_run);
                    let (j, q) = place_in_panel(position, side as u32, b_run);
                    let (x, y) = (a.padded(top + i, step * depth + p), b.padded(left + j, step * depth + q));
                    a_panel[p * pitch + i] = x;
                    b_panel[q * pitch + j] = y;
                });
                Self::add_product(team, &a_panel, &b_panel, &mut sums);
            }
            team.for_each([0..side, 0..side], |[j, i]| {
                let (row, column) = (top + i, left + j);
                if row < rows && column < columns {
                    // Padding turns a sum of -0 into 0, and some tilings have none.
                    let (sum, old) = (sums[j * side + i] + T::ZERO, c[[row, column]]);
                    c[[row, column]] = weights.blend(sum, old);
                }
            });
        });
        space.parallel_for("gemm", Teams::new(tiles_down * tiles_across).size(GRID * GRID), multiply)
    }
}

#[kernel_fn]
impl<const GRID: usize, const BLOCK: usize, const DEPTH: usize, const PACKET: usize>
    Tiling<GRID, BLOCK, DEPTH, PACKET>
{
    fn add_product<T: Scalar>(team: Team, a_panel: &ViewRef<T, 1>, b_panel: &ViewRef<T, 1>, sums: &mut ViewRef<T, 1>) {
        let (side, pitch) = (Self::SIDE, Self::PITCH);
        team.for_each([0..GRID, 0..GRID], |[across, down]| {
            let row = |k: usize| (k / PACKET * GRID + down) * PACKET + k % PACKET;
            let column = |k: usize| (k / PACKET * GRID + across) * PACKET + k % PACKET;
            let mut block = [[T::ZERO; BLOCK]; BLOCK];
            for j in 0..BLOCK {
                for i in 0..BLOCK {
                    block[j][i] = sums[column(j) * side + row(i)];
                }
            }
            for k in 0..DEPTH {
                let x: [T; BLOCK] = array::from_fn(|i| a_panel[k * pitch + row(i)]);
                let y: [T; BLOCK] = array::from_fn(|j| b_panel[k * pitch + column(j)]);
                for j in 0..BLOCK {
                    for i in 0..BLOCK {
                        block[j][i] = multiply_add(x[i], y[j], block[j][i]);
                    }
                }
            }
            for j in 0..BLOCK {
                for i in 0..BLOCK {
                    sums[column(j) * side + row(i)] = block[j][i];
                }
            }
        });
    }
}

/// The row and the depth of a position. Positions go along the depth for a run, and then on to the next row.
#[kernel_fn]
fn place_in_panel(position: u32, side: u32, run_log2: u32) -> (usize, usize) {
    let (run, within) = (position >> run_log2, position & ((1 << run_log2) - 1));
    ((run % side) as usize, (((run / side) << run_log2) + within) as usize)
}

#[kernel_fn]
fn multiply_add<T: Scalar>(a: T, b: T, sum: T) -> T {
    let (real, imaginary) = (a.real().mul_add(b.real(), sum.real()), a.real().mul_add(b.imaginary(), sum.imaginary()));
    if T::IS_COMPLEX {
        T::from_parts((-a.imaginary()).mul_add(b.imaginary(), real), a.imaginary().mul_add(b.real(), imaginary))
    } else {
        T::from_real(real)
    }
}
