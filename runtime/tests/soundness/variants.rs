//! The IR finds a variant by name, so these give one the name of another.

use crate::threads;
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

#[derive(Clone, Copy, Element)]
enum Shape<T> {
    Point,
    Blank,
    Line(T),
    Ring(T),
    Tile { side: T },
    Disc { side: T },
}

#[derive(Capture)]
enum Source<'a> {
    Steady(u32),
    Table(&'a View<u32, 1>),
}

#[derive(Capture)]
enum Pair<'a> {
    Absent,
    First { view: &'a View<u32, 1> },
    Second { view: &'a View<u32, 1> },
}

mod swapped {
    pub(super) use super::Pair::{First as Second, Second as First};
    pub(super) use super::Shape::{Blank as Point, Disc as Tile, Ring as Line};
    pub(super) use super::Source::{Steady as Table, Table as Steady};
}

macro_rules! assert_refused {
    ($($closure:expr),* $(,)?) => {$(
        let error = threads().parallel_reduce("renamed", 0..1, Sum, kernel!($closure)).expect_err(stringify!($closure));
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(error.to_string().contains("variant"), "{error}");
    )*};
}

#[test]
fn a_renamed_variant_is_refused() -> Result<()> {
    use swapped::{Line, Point, Tile};
    let (shape, view) = (Shape::Line(1_u32), View::<u32, 1>::zeros(&threads(), "view", [1])?);
    let (source, pair) = (Source::Table(&view), Pair::First { view: &view });
    assert_refused!(
        |_| matches!(shape, Point) as u32,
        |_| if let Line(x) = shape { x } else { 0 },
        |_| match (&shape, 0) {
            (&swapped::Line(x), _) => x,
            _ => 0,
        },
        |_| match [Some(shape)] {
            [Some(Shape::Ring(side) | Tile { side })] => side,
            _ => 0,
        },
        |_| {
            let Line(x) = shape else { return 0 };
            x
        },
        |i| {
            let Line(x) = [shape][i] else { return 0 };
            x
        },
        |i| {
            let (Line(x), _) = (shape, i) else { return 0 };
            x
        },
        |i| {
            while let Line(_) = shape {
                return i;
            }
            0
        },
        |i| matches!(Line(i), Shape::Line(_)) as u32,
        |i| matches!(swapped::Tile { side: i }, Shape::Tile { .. }) as u32,
        |_| matches!(&source, swapped::Table(_)) as u32,
        |_| matches!(&source, swapped::Steady(_)) as u32,
        |_| matches!(&pair, swapped::First { .. }) as u32,
        |_| matches!(&pair, swapped::Second { .. }) as u32,
    );
    Ok(())
}

#[test]
fn an_imported_variant_is_found() -> Result<()> {
    use {Pair::Absent, Shape::*, Source::*};
    let view = View::from_slice(&threads(), "view", [1], &[7_u32])?;
    let (source, pair) = (Table(&view), Pair::Second { view: &view });
    let total = threads().parallel_reduce(
        "imported",
        0..2,
        Sum,
        kernel!(|i| {
            let shape = if i == 0 { Ring(10_u32) } else { Disc { side: 200 } };
            let size = match shape {
                Point | Blank => 0,
                Line(side) | Ring(side) | Tile { side } | Disc { side } => side,
            };
            let rate = match &source {
                Steady(rate) => *rate,
                Table(table) => table[0],
            };
            size + rate + matches!(&pair, Absent | Pair::First { .. }) as u32
        }),
    )?;
    assert_eq!(total, 224);
    Ok(())
}
