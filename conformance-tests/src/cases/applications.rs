//! Small programs with known answers, which use many features together.

use crate::case::{Case, F64, Need, case};
use crate::check::{filled, indices, marked, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(conjugate_gradients, F64),
        case!(lennard_jones, F64, Need::atomic_add("u32")),
        case!(finite_elements, F64, Need::atomic_add("f64")),
    ]
}

#[track_caller]
fn near(what: &str, found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{what} is {found}, and not {expected}");
}

/// The pattern of a sparse matrix, in compressed rows.
#[derive(Capture)]
struct Pattern {
    starts: View<u32, 1>,
    columns: View<u32, 1>,
}

#[kernel_fn]
fn are_neighbours(a: usize, b: usize, side: usize) -> bool {
    (a % side).abs_diff(b % side) <= 1
        && (a / side % side).abs_diff(b / side % side) <= 1
        && (a / side / side).abs_diff(b / side / side) <= 1
}

impl Pattern {
    /// Couples each of the first `rows` nodes of a cubic grid to itself and its neighbours, by a count and a scan.
    fn of_grid(space: &Space, rows: usize, side: usize) -> Result<Self> {
        let mut starts = marked::<u32, 1>(space, "starts", [rows + 1])?;
        let entries = space.parallel_scan(
            "count",
            0..=rows,
            Sum,
            kernel!(
                |row| {
                    let mut count = 0_u32;
                    for column in 0..rows {
                        count += (row < rows && are_neighbours(row, column, side)) as u32;
                    }
                    count
                },
                |row, before| starts[row] = before
            ),
        )?;
        let mut columns = marked::<u32, 1>(space, "columns", [entries as usize])?;
        space.parallel_for(
            "list",
            0..rows,
            kernel!(|row| {
                let mut next = starts[row] as usize;
                for column in 0..rows {
                    if are_neighbours(row, column, side) {
                        columns[next] = column as u32;
                        next += 1;
                    }
                }
            }),
        )?;
        Ok(Self { starts, columns })
    }
}

fn conjugate_gradients(space: &Space) -> Result<()> {
    let n = 100;
    let Pattern { starts, columns } = Pattern::of_grid(space, n, n)?;
    assert_eq!(columns.len(), 298);
    let solve = || {
        let (mut x, mut product) = (View::<f64, 1>::zeros(space, "x", [n])?, marked::<f64, 1>(space, "product", [n])?);
        let (mut residual, mut direction) = (filled(space, "r", [n], 1.0_f64)?, filled(space, "p", [n], 1.0_f64)?);
        let (mut norm, mut rounds) = (n as f64, 0);
        while norm > 1e-20 && rounds < n {
            let curvature = space.parallel_reduce(
                "multiply",
                0..n,
                Sum,
                kernel!(|row| {
                    let mut sum = 0.0;
                    for entry in starts[row] as usize..starts[row + 1] as usize {
                        let column = columns[entry] as usize;
                        sum += direction[column] * if column == row { 2.0 } else { -1.0 };
                    }
                    product[row] = sum;
                    sum * direction[row]
                }),
            )?;
            let step = norm / curvature;
            let next = space.parallel_reduce(
                "advance",
                0..n,
                Sum,
                kernel!(|i| {
                    x[i] += step * direction[i];
                    residual[i] -= step * product[i];
                    residual[i] * residual[i]
                }),
            )?;
            space.parallel_for("turn", 0..n, kernel!(|i| direction[i] = residual[i] + next / norm * direction[i]))?;
            (norm, rounds) = (next, rounds + 1);
        }
        x.to_vec()
    };
    let solution = solve()?;
    for (i, &x) in (1..).zip(&solution) {
        near("x", x, f64::from(i * (101 - i)) / 2.0, 1e-8);
    }
    assert_eq!(solve()?, solution);
    Ok(())
}

/// The shortest vector from `b` to `a` in a periodic box, and its squared length.
#[kernel_fn]
fn separation(a: [f64; 3], b: [f64; 3], side: f64) -> ([f64; 3], f64) {
    let (mut delta, mut squared) = ([0.0; 3], 0.0);
    for axis in 0..3 {
        let direct = a[axis] - b[axis];
        delta[axis] = direct - side * (direct / side).round();
        squared += delta[axis] * delta[axis];
    }
    (delta, squared)
}

fn lennard_jones(space: &Space) -> Result<()> {
    let spacing = (4.0 / 0.8442_f64).cbrt();
    let (side, cutoff, reach) = (6.0 * spacing, 2.5_f64, 2.8_f64);
    let basis = [[0.0, 0.0, 0.0], [0.5, 0.5, 0.0], [0.5, 0.0, 0.5], [0.0, 0.5, 0.5]];
    let site = |at: [usize; 4]| [0, 1, 2].map(|axis| (at[axis] as f64 + basis[at[3]][axis] + 0.25) * spacing);
    let atoms = vector(space, "atoms", &Vec::from_iter(indices([6, 6, 6, 4]).map(site)))?;
    let n = atoms.len();

    // The box is 3 cells wide. Both kinds of list start too short, and are regrown.
    let (mut counts, mut members) =
        (marked::<u32, 1>(space, "counts", [27])?, marked::<u32, 2>(space, "members", [27, 4])?);
    loop {
        counts.fill(0)?;
        let count = counts.as_atomic();
        let fullest = space.parallel_reduce(
            "bin",
            0..n,
            Max,
            kernel!(|atom| {
                let mut cell = 0;
                for coordinate in atoms[atom] {
                    cell = 3 * cell + (3.0 * coordinate / side) as usize;
                }
                let slot = count.fetch_add(cell, 1) as usize;
                if slot < members.extent(1) {
                    members[[cell, slot]] = atom as u32;
                }
                slot + 1
            }),
        )?;
        if fullest <= members.extent(1) {
            break;
        }
        members.resize([27, fullest])?;
    }
    let (mut lengths, mut lists) =
        (marked::<u32, 1>(space, "lengths", [n])?, marked::<u32, 2>(space, "lists", [n, 16])?);
    loop {
        let longest = space.parallel_reduce(
            "neighbours",
            0..n,
            Max,
            kernel!(|atom| {
                let mut length = 0;
                for cell in 0..counts.len() {
                    for slot in 0..counts[cell] as usize {
                        let other = members[[cell, slot]] as usize;
                        if other != atom && separation(atoms[atom], atoms[other], side).1 < reach * reach {
                            if length < lists.extent(1) {
                                lists[[atom, length]] = other as u32;
                            }
                            length += 1;
                        }
                    }
                }
                lengths[atom] = length as u32;
                length
            }),
        )?;
        if longest <= lists.extent(1) {
            break;
        }
        lists.resize([n, longest])?;
    }
    assert_eq!(lengths.to_vec()?, [78; 864]);

    let mut forces = marked::<f64, 2>(space, "forces", [n, 3])?;
    let energy = space.parallel_reduce(
        "forces",
        0..n,
        Sum,
        kernel!(|atom| {
            let (mut force, mut energy) = ([0.0_f64; 3], 0.0_f64);
            for slot in 0..lengths[atom] as usize {
                let (delta, squared) = separation(atoms[atom], atoms[lists[[atom, slot]] as usize], side);
                if squared < cutoff * cutoff {
                    let sixth = squared.recip().powi(3);
                    energy += 2.0 * sixth * (sixth - 1.0);
                    for axis in 0..3 {
                        force[axis] += 48.0 * sixth * (sixth - 0.5) / squared * delta[axis];
                    }
                }
            }
            for axis in 0..3 {
                forces[[atom, axis]] = force[axis];
            }
            energy
        }),
    )?;
    near("the energy of an atom", energy / n as f64, -6.773_368, 1e-6);
    forces.to_vec()?.into_iter().for_each(|force| near("a force", force, 0.0, 1e-10));
    Ok(())
}

/// A corner's number has one bit for each axis.
#[kernel_fn]
fn node_of(element: usize, corner: usize) -> usize {
    element % 4 + corner % 2 + 5 * (element / 4 % 4 + corner / 2 % 2) + 25 * (element / 16 + corner / 4)
}

fn finite_elements(space: &Space) -> Result<()> {
    let pattern = Pattern::of_grid(space, 125, 5)?;
    assert_eq!(pattern.columns.len(), 2197);
    let mut entries = View::<f64, 1>::zeros(space, "entries", [2197])?;
    let mut gradients = Scratch::<f64, 3>::new(Layout::strided([8, 8, 3], [1, 29, 9])?);
    let (matrix, width, gauss) = (entries.as_atomic(), 0.25_f64, 0.5 / 3.0_f64.sqrt());
    let weight = width.powi(3) / 8.0;
    let volume = space.parallel_reduce(
        "assemble",
        Teams::new(64),
        Sum,
        kernel!(|team: Team| {
            team.for_each([0..8, 0..8, 0..3], |[corner, point, axis]| {
                let mut slope = if corner >> axis & 1 == 1 { 1.0 / width } else { -1.0 / width };
                for other in 0..3_usize {
                    if other != axis {
                        slope *= if (corner ^ point) >> other & 1 == 0 { 0.5 + gauss } else { 0.5 - gauss };
                    }
                }
                gradients[[corner, point, axis]] = slope;
            });
            team.for_each([0..8, 0..8], |[a, b]| {
                let stiffness =
                    team.reduce([0..8, 0..3], Sum, |[q, d]| weight * gradients[[a, q, d]] * gradients[[b, q, d]]);
                let mut entry = pattern.starts[node_of(team.index(), a)] as usize;
                while pattern.columns[entry] as usize != node_of(team.index(), b) {
                    entry += 1;
                }
                matrix[entry] += stiffness;
            });
            team.reduce(0..8, Sum, |_| weight)
        }),
    )?;
    near("the volume", volume, 1.0, 1e-14);
    let (starts, entries) = (pattern.starts.to_vec()?, entries.to_vec()?);
    for row in starts.windows(2) {
        near("a row's sum", entries[row[0] as usize..row[1] as usize].iter().sum(), 0.0, 1e-14);
    }
    near("the middle node's diagonal", entries[starts[62] as usize + 13], 2.0 / 3.0, 1e-14);
    Ok(())
}
