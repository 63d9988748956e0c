//! Copies and fills between layouts in host memory.

use crate::pool::Pool;
use einkorn_abi::ir::MAX_RANK;
use einkorn_abi::{Buffer, Region, Shape};
use std::mem::MaybeUninit;

/// Below this many bytes one thread is quicker.
const SHARED_BYTES: u64 = 256 << 10;

/// The side of a tile, in elements, where the two layouts have different fastest dimensions.
const TILE: u64 = 32;

/// The bytes of a row that make one unit of work.
const PIECE_BYTES: u64 = 16 << 10;

/// # Safety
///
/// As for `ExecutionSpace::copy`.
pub(crate) unsafe fn copy(pool: Option<&Pool>, shape: &Shape, to: &Region, from: &Region) {
    let (rank, size) = (shape.rank(), shape.element_size);
    let across = (1..rank).min_by_key(|&d| from.strides[d]).filter(|&d| from.strides[d] < from.strides[0]);
    let mut tile = [1; MAX_RANK];
    tile[0] = if across.is_some() { TILE } else { PIECE_BYTES.div_ceil(size) };
    let across = across.unwrap_or(1);
    tile[across] = TILE.min(PIECE_BYTES.div_ceil(size * tile[0].min(shape.extents[0])));
    let tiles: [u64; MAX_RANK] = std::array::from_fn(|d| shape.extents[d].div_ceil(tile[d]));

    let work = |first: u64, end: u64| {
        if shape.is_run(to) && shape.is_run(from) {
            // One long `memcpy` can bypass the cache, which many short ones cannot.
            let (start, end) = (first * tile[0], (end * tile[0]).min(shape.extents[0]));
            let at = |region: &Region| (region.buffer.0 + (region.offset + start) * size) as *mut u8;
            // SAFETY: these elements lie in both regions, which the caller says are valid and apart.
            unsafe { std::ptr::copy_nonoverlapping(at(from), at(to), ((end - start) * size) as usize) };
            return true;
        }
        for mut unit in first..end {
            let corner: [u64; MAX_RANK] = std::array::from_fn(|d| {
                let position = unit % tiles[d];
                unit /= tiles[d];
                position * tile[d]
            });
            let len = |d: usize| tile[d].min(shape.extents[d] - corner[d]) as usize;
            for row in 0..len(across) as u64 {
                let start = |region: &Region| {
                    let within: u64 = (0..rank).map(|d| corner[d] * region.strides[d]).sum();
                    let first = region.offset + within + row * region.strides[across];
                    ((region.buffer.0 + first * size) as *mut u8, region.strides[0] as usize)
                };
                // SAFETY: the row lies in both regions, and no other unit has it.
                unsafe { copy_row(start(to), start(from), len(0), size as usize) };
            }
        }
        true
    };
    let units = tiles.iter().product();
    match pool.filter(|_| shape.len() * size >= SHARED_BYTES) {
        Some(pool) => pool.run(0..units, &work),
        None => _ = work(0, units),
    }
}

/// # Safety
///
/// As for `ExecutionSpace::fill`.
pub(crate) unsafe fn fill(pool: Option<&Pool>, shape: &Shape, to: &Region, element: &[u8]) {
    let from = Region { buffer: Buffer(element.as_ptr() as u64), offset: 0, strides: [0; MAX_RANK] };
    // SAFETY: with strides of 0, every element of the source is `element`.
    unsafe { copy(pool, shape, to, &from) }
}

/// A first element, and the stride in elements.
type Row = (*mut u8, usize);

/// # Safety
///
/// Both rows hold `len` elements of `size` bytes, and do not overlap.
unsafe fn copy_row(to: Row, from: Row, len: usize, size: usize) {
    // SAFETY: every arm touches exactly those elements.
    unsafe {
        match size {
            _ if (to.1, from.1) == (1, 1) => std::ptr::copy_nonoverlapping(from.0, to.0, len * size),
            1 => copy_sized::<u8>(to, from, len),
            2 => copy_sized::<u16>(to, from, len),
            4 => copy_sized::<u32>(to, from, len),
            8 => copy_sized::<u64>(to, from, len),
            16 => copy_sized::<u128>(to, from, len),
            _ => (0..len)
                .for_each(|i| from.0.add(i * from.1 * size).copy_to_nonoverlapping(to.0.add(i * to.1 * size), size)),
        }
    }
}

/// # Safety
///
/// As for `copy_row`, with elements of `Word`'s size.
unsafe fn copy_sized<Word: Copy>(to: Row, from: Row, len: usize) {
    // An element may hold padding, and be less aligned than `Word`.
    let (target, source) = (to.0.cast::<MaybeUninit<Word>>(), from.0.cast::<MaybeUninit<Word>>());
    // SAFETY: `i` stays below `len`, which is not 0.
    unsafe {
        if (to.1, from.1) == (1, 0) {
            let value = source.read_unaligned();
            (0..len).for_each(|i| target.add(i).write_unaligned(value));
        } else {
            (0..len).for_each(|i| target.add(i * to.1).write_unaligned(source.add(i * from.1).read_unaligned()));
        }
    }
}
