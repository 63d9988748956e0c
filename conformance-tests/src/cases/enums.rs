//! Enums with fields, in views and in patterns.

use crate::case::{Case, F64, I64, case};
use crate::check::{all_equal, evaluate, same, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(variants_overlap_in_views),
        case!(wide_variants_overlap_in_views, F64),
        case!(references_reach_a_variant),
        case!(races_leave_valid_variants, I64),
        case!(updates_count_in_and_beside_a_variant, I64),
        case!(alternatives_bind_names),
    ]
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(u8)]
enum Edge {
    Open,
    Fixed(f32) = 5,
    Scaled(f32),
    Mixed { low: i8, steps: [i16; 3], count: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C, i16)]
enum Either<A, B> {
    Left(A) = -1,
    Right(B),
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Face {
    area: f32,
    edges: [Edge; 2],
    wet: bool,
}

const EDGES: [Edge; 4] =
    [Edge::Open, Edge::Fixed(-1.5), Edge::Scaled(3.0), Edge::Mixed { low: -7, steps: [-300, 2, 9], count: 70_000 }];

#[kernel_fn]
impl Edge {
    fn next(self) -> Self {
        match self {
            Self::Open => Self::Mixed { low: -1, steps: [1, -2, 3], count: 0x8000_0001 },
            Self::Fixed(value) => Self::Scaled(2.0 * value),
            Self::Scaled(_) => Self::Open,
            Self::Mixed { low, steps, count } => Self::Fixed((low as i32 * steps[0] as i32 + count as i32) as f32),
        }
    }

    fn bump(&mut self, at: usize) {
        match self {
            Self::Open => *self = Self::Fixed(1.0),
            Self::Fixed(value) | Self::Scaled(value) => *value += 0.5,
            Self::Mixed { steps, count, .. } => {
                steps[at] -= 1;
                *count += 65_535;
            }
        }
    }
}

fn variants_overlap_in_views(space: &Space) -> Result<()> {
    let mut edges = vector(space, "edges", &EDGES)?;
    let mut faces = View::<Face, 1>::zeros(space, "faces", [4])?;
    same("zeros", &faces.to_vec()?, [Face { area: 0.0, edges: [Edge::Open; 2], wet: false }; 4]);
    space.parallel_for(
        "next",
        0..4,
        kernel!(|i| {
            faces[i].edges[i % 2] = edges[i];
            edges[i] = edges[i].next();
            faces[i].wet = edges[i] == Edge::Open;
        }),
    )?;
    same("edges", &edges.to_vec()?, EDGES.map(Edge::next));
    let face =
        |i: usize| Face { area: 0.0, edges: [0, 1].map(|at| EDGES[if at == i % 2 { i } else { 0 }]), wet: i == 2 };
    same("faces", &faces.to_vec()?, (0..4).map(face));
    edges.fill(EDGES[3])?;
    same("filled", &edges.to_vec()?, [EDGES[3]; 4]);
    Ok(())
}

fn wide_variants_overlap_in_views(space: &Space) -> Result<()> {
    let mut sides = vector(space, "sides", &[Either::Left(-0.1_f64), Either::Right((-3_i32, 0.25_f32))])?;
    space.parallel_for(
        "swap",
        0..2,
        kernel!(|i| sides[i] = match sides[i] {
            Either::Left(x) => Either::Right(((x * 100.0) as i32, x as f32)),
            Either::Right((n, x)) => Either::Left(n as f64 * 0.1 + x as f64),
        }),
    )?;
    same("sides", &sides.to_vec()?, [Either::Right((-10, -0.1)), Either::Left(-3.0 * 0.1 + 0.25)]);
    Ok(())
}

fn references_reach_a_variant(space: &Space) -> Result<()> {
    let (mut edges, mut expected) = (vector(space, "edges", &EDGES)?, EDGES);
    space.parallel_for(
        "bump",
        0..4,
        kernel!(|i| {
            (&mut edges[i]).bump(i % 3);
            edges[i].bump(2);
            if let Edge::Mixed { low, .. } = &mut edges[i] {
                *low = 4;
            }
        }),
    )?;
    for (i, edge) in expected.iter_mut().enumerate() {
        edge.bump(i % 3);
        edge.bump(2);
        if let Edge::Mixed { low, .. } = edge {
            *low = 4;
        }
    }
    same("edges", &edges.to_vec()?, expected);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(u8)]
enum Bit {
    Clear,
    Low,
    High,
}

/// The tags that race have no bit in common, and their union is no variant.
fn races_leave_valid_variants(space: &Space) -> Result<()> {
    let targets = vector(space, "targets", &Vec::from_iter((0..1 << 14).map(|i: usize| i / 2 % 64)))?;
    let (mut edges, mut bits) =
        (View::<Edge, 1>::zeros(space, "edges", [64])?, View::<Bit, 1>::zeros(space, "bits", [64])?);
    space.parallel_for(
        "race",
        0..targets.len(),
        kernel!(|i| {
            edges[targets[i]] = if i % 2 == 0 { Edge::Fixed(1.0) } else { Edge::Scaled(1.0) };
            bits[targets[i]] = if i % 2 == 0 { Bit::Low } else { Bit::High };
        }),
    )?;
    assert!(edges.to_vec()?.iter().all(|edge| [Edge::Fixed(1.0), Edge::Scaled(1.0)].contains(edge)));
    assert!(bits.to_vec()?.iter().all(|&bit| matches!(bit as u8, 1 | 2)));
    Ok(())
}

#[kernel_fn]
fn grown(face: Face) -> Face {
    Face { area: face.area + if let Edge::Scaled(factor) = face.edges[0] { factor } else { 1.0 }, ..face }
}

fn updates_count_in_and_beside_a_variant(space: &Space) -> Result<()> {
    let bins = vector(space, "bins", &Vec::from_iter((0..4096).map(|i: usize| i / 2 % 4)))?;
    let face = |area, edge| Face { area, edges: [edge, EDGES[3]], wet: true };
    let mut faces = vector(space, "faces", &EDGES.map(|edge| face(0.0, edge)))?;
    space.parallel_for("beside", 0..4096, kernel!(|i| faces[bins[i]] = grown(faces[bins[i]])))?;
    same(
        "faces",
        &faces.to_vec()?,
        [1024.0, 1024.0, 3072.0, 1024.0].into_iter().zip(EDGES).map(|(area, edge)| face(area, edge)),
    );
    let mut sides = vector(space, "sides", &[Either::<u32, f32>::Left(0), Either::Right(0.5)])?;
    space.parallel_for(
        "inside",
        0..4096,
        kernel!(|i| match &mut sides[bins[i] % 2] {
            Either::Left(count) => *count += 1,
            Either::Right(total) => *total += 1.0,
        }),
    )?;
    same("sides", &sides.to_vec()?, [Either::Left(2048), Either::Right(2048.5)]);
    Ok(())
}

fn alternatives_bind_names(space: &Space) -> Result<()> {
    all_equal(evaluate!(space, EDGES, |edge| -> f32 {
        match edge { Edge::Fixed(v) | Edge::Scaled(v) => v, _ => 0.0 },
        match &edge { Edge::Fixed(v) | Edge::Scaled(v) if *v > 0.0 => *v, _ => 9.0 },
        match (edge, edge.next()) { (Edge::Fixed(v) | Edge::Scaled(v), _) | (_, Edge::Scaled(v) | Edge::Fixed(v)) if v < -2.0 => v, _ => 1.0 },
        if let Edge::Mixed { ref steps, .. } = edge { steps[0] } else { 0 },
        {
            let (Either::Left(mut v) | Either::Right(mut v)) = if edge == Edge::Open { Either::Left(1) } else { Either::Right(5) };
            v += 1;
            v
        },
        'found: {
            let (Edge::Fixed(v) | Edge::Scaled(v)) = edge.next() else { break 'found -1.0 };
            v
        },
    }));
    Ok(())
}
