//! Steps that run each pattern on the worker's own views. Integers keep every answer exact.

use crate::check::{same, wrapping_sum};
use crate::worker::Worker;
use anyhow::Result;
use einkorn::prelude::*;

/// A chain of launches with no wait between them, which also read a view that all threads share.
pub fn map(worker: &mut Worker) -> Result<()> {
    let (mut x, mut expected) = worker.input(16)?;
    let (table, entries) = (&worker.common.table, &worker.common.entries);
    for _ in 0..worker.len(3) {
        let factor = worker.random.u32(..) | 1;
        let update = kernel!(|i| x[i] = x[i] * factor + table[x[i] as usize % table.len()]);
        worker.space().parallel_for("map", 0..expected.len(), update)?;
        for value in &mut expected {
            *value = value.wrapping_mul(factor).wrapping_add(entries[*value as usize % entries.len()]);
        }
    }
    same("the mapped view", &x.to_vec()?, expected)
}

pub fn grid(worker: &mut Worker) -> Result<()> {
    let (rows, columns) = (worker.len(8), worker.len(8));
    let numbers = worker.numbers(rows * columns);
    let from = View::from_slice(&worker.space(), "from", worker.layout([rows, columns])?, &numbers)?;
    let mut to = View::<u32, 2>::zeros(&worker.space(), "to", worker.layout([columns, rows])?)?;
    worker.space().parallel_for("transpose", [0..rows, 0..columns], kernel!(|[i, j]| to[[j, i]] = from[[i, j]]))?;
    drop(from);
    same("the transpose", &to.to_vec()?, (0..rows * columns).map(|at| numbers[at % rows * columns + at / rows]))
}

pub fn reduce(worker: &mut Worker) -> Result<()> {
    let (x, numbers) = worker.input(17)?;
    let mut stored = View::<u32, 0>::zeros(&worker.space(), "stored", [])?;
    worker.space().parallel_reduce_into("sum", 0..x.len(), Sum, &mut stored, kernel!(|i| x[i]))?;
    let both = kernel!(|i| ((x[i] % 16) as f32, x[i] % 1000));
    let found = worker.space().parallel_reduce("summary", 0..x.len(), (Sum, MaxLoc), both)?;
    let greatest = numbers.iter().map(|number| number % 1000).zip(0..numbers.len()).rev().max_by_key(|pair| pair.0);
    let sum = numbers.iter().map(|number| number % 16).sum::<u32>() as f32;
    same("the summary", &[found], [(sum, greatest)])?;
    same("the stored sum", &stored.to_vec()?, [wrapping_sum(&numbers)])
}

pub fn scan(worker: &mut Worker) -> Result<()> {
    let (mut x, numbers) = worker.input(17)?;
    let in_place = kernel!(|i| x[i], |i, before| x[i] = before);
    let total = worker.space().parallel_scan("scan", 0..numbers.len(), Sum, in_place)?;
    same("the total", &[total], [wrapping_sum(&numbers)])?;
    let sums = numbers.iter().scan(0_u32, |sum, &number| Some(std::mem::replace(sum, sum.wrapping_add(number))));
    same("the scan", &x.to_vec()?, sums)
}

/// Each team mirrors a row through scratch, and adds the row's sum.
pub fn teams(worker: &mut Worker) -> Result<()> {
    let (count, width) = (worker.len(6), worker.len(9));
    let numbers = worker.numbers(count * width);
    let mut rows = View::from_slice(&worker.space(), "rows", Layout::right([count, width]), &numbers)?;
    let mut copy = if worker.random.bool() { Scratch::<u32, 1>::new([width]) } else { Scratch::large([width]) };
    let mirror = kernel!(|team: Team| {
        let row = team.index();
        team.for_each(0..width, |k| copy[k] = rows[[row, k]]);
        let sum = team.reduce(0..width, Sum, |k| copy[k]);
        team.for_each(0..width, |k| rows[[row, k]] = copy[width - 1 - k] + sum);
    });
    worker.space().parallel_for("mirror", Teams::new(count), mirror)?;
    let expected = numbers.chunks(width).flat_map(|row| {
        let sum = wrapping_sum(row);
        row.iter().rev().map(move |number| number.wrapping_add(sum))
    });
    same("the mirrored rows", &rows.to_vec()?, expected)
}
