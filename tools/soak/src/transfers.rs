//! Steps that allocate, fill and copy.

use crate::check::same;
use crate::worker::Worker;
use anyhow::Result;
use einkorn::prelude::*;

/// Passes a table through several spaces and layouts, and overwrites a corner on the way.
pub fn copy(worker: &mut Worker) -> Result<()> {
    let extents @ [rows, columns] = [worker.len(9), worker.len(9)];
    let mut expected = worker.numbers(rows * columns);
    let mut table = View::from_slice(&worker.space(), "table", worker.layout(extents)?, &expected)?;
    for _ in 0..3 {
        let space = if worker.random.bool() { worker.space() } else { worker.common.host.clone() };
        let mut next = View::zeros(&space, "next", worker.layout(extents)?)?;
        deep_copy(&mut next, &table)?;
        table = next;

        let (top, left, value) = (worker.random.usize(..=rows), worker.random.usize(..=columns), worker.random.u32(..));
        table.subview_mut((top.., left..))?.fill(value)?;
        expected.chunks_mut(columns).skip(top).for_each(|row| row[left..].fill(value));
    }
    same("the copied table", &table.to_vec()?, expected)
}

/// Memory that is freed under queued work must come back as zeros.
pub fn allocate(worker: &mut Worker) -> Result<()> {
    let (len, value) = (worker.len(20), worker.random.u32(1..));
    View::<u32, 1>::zeros(&worker.space(), "dropped", [len])?.fill(value)?;
    let mut view = View::<u32, 1>::zeros(&worker.space(), "resized", [len])?;
    let (filled, resized) = (worker.random.usize(..=len), worker.len(20));
    view.subview_mut((..filled,))?.fill(value)?;
    view.resize([resized])?;
    same("the resized view", &view.to_vec()?, (0..resized).map(|at| if at < filled { value } else { 0 }))
}
