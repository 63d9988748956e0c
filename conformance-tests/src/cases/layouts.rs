//! Copies and fills, as a matrix of rank, order, gaps, subview and direction.

use crate::case::{Case, case};
use crate::check::{filled, indices, noise, same};
use einkorn::Result;
use einkorn::prelude::*;
use std::fmt::Debug;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("rank_0", |space| copies(space, [], |at| at as u32)),
        Case::new("rank_1", |space| copies(space, [37], |at| at as u32)),
        Case::new("rank_2", |space| copies(space, [33, 7], |at| at as u32)),
        Case::new("rank_3", |space| copies(space, [3, 5, 4], |at| at as u32)),
        Case::new("rank_4", |space| copies(space, [3, 1, 4, 2], |at| at as u32)),
        Case::new("rank_5", |space| copies(space, [2, 3, 2, 1, 3], |at| at as u32)),
        Case::new("rank_6", |space| copies(space, [2, 3, 1, 2, 2, 2], |at| at as u32)),
        Case::new("rank_7", |space| copies(space, [2, 1, 2, 3, 1, 2, 2], |at| at as u32)),
        Case::new("rank_8", |space| copies(space, [2; 8], |at| at as u32)),
        Case::new("elements_of_1_byte", |space| copies(space, [5, 7], |at| at as u8)),
        Case::new("elements_of_6_bytes", |space| copies(space, [5, 7], |at| [at as u16, 1, !at as u16])),
        Case::new("elements_of_24_bytes", |space| copies(space, [5, 7], |at| [at as u64, noise(at), 3])),
        case!(large_transposes),
        case!(kernels_follow_strides),
    ]
}

/// Right, left and a mixed order, each without gaps and with them.
fn layouts<const N: usize>(extents: [usize; N]) -> Result<Vec<Layout<N>>> {
    let orders: [fn(usize) -> usize; 3] = [|at| N - 1 - at, |at| at, |at| (at + N / 2) % N];
    let mut layouts = Vec::new();
    for (order, gap) in orders.into_iter().flat_map(|order| [(order, 0), (order, 1)]) {
        let (mut strides, mut stride) = ([0; N], 1 + gap);
        for axis in (0..N).map(order) {
            (strides[axis], stride) = (stride, stride * extents[axis] + gap);
        }
        let layout = Layout::strided(extents, strides)?;
        if !layouts.contains(&layout) {
            layouts.push(layout);
        }
    }
    Ok(layouts)
}

fn copies<T: Element + PartialEq + Debug, const N: usize>(
    space: &Space,
    extents: [usize; N],
    element: fn(usize) -> T,
) -> Result<()> {
    let host = &Space::open("serial")?;
    let (marker, paint) = (element(0), element(255));
    let values: Vec<_> = (1..=extents.iter().product()).map(element).collect();
    for margin in [0, 1] {
        // The source's window is at the start of its view, and the target's at the end.
        let outer = extents.map(|extent| extent + margin);
        let (source_window, target_window) = (extents.map(|extent| 0..extent), outer.map(|extent| margin..extent));
        let framed = |inside: &[T]| {
            let mut inside = inside.iter().copied();
            let mut next = || inside.next().expect("the window has as many elements");
            Vec::from_iter(indices(outer).map(|index| if index.iter().all(|&i| i >= margin) { next() } else { marker }))
        };
        let (copied, painted, layouts) = (framed(&values), framed(&vec![paint; values.len()]), layouts(outer)?);
        for (direction, from, to) in [("up", host, space), ("down", space, host), ("within", space, space)] {
            for &source_layout in &layouts {
                let mut source = filled(from, "source", source_layout, marker)?;
                source.subview_mut(source_window.clone())?.copy_from_slice(&values)?;
                for &target_layout in &layouts {
                    let mut target = filled(to, "target", target_layout, marker)?;
                    deep_copy(
                        &mut *target.subview_mut(target_window.clone())?,
                        &*source.subview(source_window.clone())?,
                    )?;
                    let what = format!("{direction} from {source_layout:?} to {target_layout:?}, margin {margin}");
                    same(&what, &target.to_vec()?, copied.iter().copied());
                }
            }
        }
        for layout in layouts {
            let mut target = filled(space, "target", layout, marker)?;
            target.subview_mut(target_window.clone())?.fill(paint)?;
            same(&format!("fill of {layout:?}, margin {margin}"), &target.to_vec()?, painted.iter().copied());
        }
    }
    Ok(())
}

fn large_transposes(space: &Space) -> Result<()> {
    let values = Vec::from_iter(0..331 * 259);
    let right = View::from_slice(space, "right", Layout::right([331, 259]), &values)?;
    let mut left = filled(space, "left", Layout::left([331, 259]), -1)?;
    deep_copy(&mut left, &right)?;
    same("left", &left.to_space(&Space::open("serial")?)?.to_vec()?, values);
    same("column", &left.index_axis(1, 258)?.to_vec()?, (0..331).map(|i| 259 * i + 258));
    Ok(())
}

/// A copy that confused strides both ways would undo its own mistake. A kernel sees each index directly.
fn kernels_follow_strides(space: &Space) -> Result<()> {
    let code = |[i, j, k]: [usize; 3]| (100 * i + 10 * j + k) as u32;
    let (codes, layouts) = (Vec::from_iter(indices([4, 6, 5]).map(code)), layouts([4, 6, 5])?);
    for (&from, &to) in layouts.iter().flat_map(|from| layouts.iter().map(move |to| (from, to))) {
        let (source, mut target) = (View::from_slice(space, "source", from, &codes)?, filled(space, "target", to, 7)?);
        let (x, mut y) = (source.subview([1..4, 2..6, 0..5])?, target.subview_mut([0..3, 1..5, 0..5])?);
        space.parallel_for(
            "codes",
            [0..3, 0..4, 0..5],
            kernel!(|[i, j, k]| {
                y[[i, j, k]] = 1000 * x[[i, j, k]] + (100 * i + 10 * j + k) as u32;
            }),
        )?;
        let expected = |[i, j, k]: [usize; 3]| {
            if i < 3 && (1..5).contains(&j) { 1000 * code([i + 1, j + 1, k]) + code([i, j - 1, k]) } else { 7 }
        };
        same(&format!("{from:?} to {to:?}"), &target.to_vec()?, indices([4, 6, 5]).map(expected));
    }
    Ok(())
}
