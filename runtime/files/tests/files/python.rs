//! Files from NumPy, and files for NumPy and VTK's reader. `peers.py` is the other side.

use crate::samples::folder;
use einkorn::prelude::*;
use einkorn::{Complex, Result, f16};
use einkorn_files::vtk::{Image, Particles};
use einkorn_files::{Storable, npy};
use std::fmt::Debug;
use std::path::Path;
use std::process::Command;

fn python(task: &str, folder: &Path) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/peers.py");
    let status = Command::new("python3").args([script, task]).arg(folder).status().expect("python3 starts");
    assert!(status.success(), "`peers.py {task}` failed");
}

/// A view whose elements are made from their row-major positions.
fn counting<T: Element, const N: usize>(space: &Space, layout: Layout<N>, make: fn(i8) -> T) -> Result<View<T, N>> {
    View::from_slice(space, "counting", layout, &Vec::from_iter((0..layout.len() as i8).map(make)))
}

/// Loads NumPy's four files of this name, and saves two for it.
fn exchange<T: Storable + PartialEq + Debug, const N: usize>(
    (space, folder): (&Space, &Path),
    name: &str,
    extents: [usize; N],
    make: fn(i8) -> T,
) -> Result<()> {
    let expected = Vec::from_iter((0..extents.iter().product::<usize>() as i8).map(make));
    for form in ["C-little", "C-big", "F-little", "F-big"] {
        let view = npy::load::<T, N>(space, name, folder.join(format!("{name}-{form}.npy")))?;
        assert_eq!((view.extents(), &view.to_vec()?), (extents, &expected), "{name}-{form}");
    }
    for (order, layout) in [("right", Layout::right(extents)), ("left", Layout::left(extents))] {
        npy::save(folder.join(format!("{name}-{order}.npy")), &*counting(space, layout, make)?)?;
    }
    Ok(())
}

pub fn numpy_agrees(space: &Space) -> Result<()> {
    let folder = folder();
    let (place, extents) = ((space, folder.path()), [2, 3, 4]);
    python("write-npy", folder.path());
    exchange(place, "bool", extents, |k| k % 3 == 0)?;
    exchange(place, "uint8", extents, |k| k as u8)?;
    exchange(place, "int16", extents, |k| i16::from(k) - 9)?;
    exchange(place, "int32", extents, |k| i32::from(k) - 9)?;
    exchange(place, "uint64", extents, |k| k as u64)?;
    exchange(place, "float16", extents, |k| f16::from_f32(f32::from(k) / 8.0))?;
    exchange(place, "float32", extents, |k| f32::from(k) / 7.0)?;
    exchange(place, "float64", extents, |k| f64::from(k) / 7.0)?;
    exchange(place, "complex128", extents, |k| Complex::new(f64::from(k), -0.5))?;
    exchange(place, "empty", [2, 0, 4], i32::from)?;
    exchange(place, "scalar", [], |_| 2.5_f32)?;
    exchange(place, "vectors", [2, 3], |k| [0, 1, 2].map(|axis| f32::from(3 * k + axis)))?;
    python("check-npy", folder.path());
    Ok(())
}

pub fn vtk_agrees(space: &Space) -> Result<()> {
    let folder = folder();
    let path = |name: &str| folder.path().join(name);
    let density = counting(space, Layout::right([2, 3, 4]), f64::from)?;
    let solid = counting(space, Layout::left([2, 3, 4]), |k| k % 3 == 0)?;
    let wave = counting(space, Layout::left([2, 3, 4]), |k| Complex::new(f64::from(k), -0.5))?;
    let labels = counting(space, Layout::left([3, 4, 5]), i32::from)?;
    let volume = Image::new([0.5, 0.25, 1e-7]).origin([-1.0, 2.0, 0.1]).time(0.3);
    let volume = volume.cell_field("density", &density).cell_field("solid", &solid).cell_field("wave", &wave);
    volume.point_field("ρ <&> \"'<AppendedData", &labels).save(path("volume.vti"))?;

    let vectors = counting(space, Layout::left([2, 3]), |k| [0, 1, 2].map(|axis| f32::from(3 * k + axis)))?;
    let flat = density.subview((.., .., 1..3))?;
    Image::new([1.0; 2]).cell_field("arrays", &vectors).cell_field("flat", &flat).save(path("plane.vti"))?;

    let positions = density.index_axis(0, 1)?.subview((.., ..2))?;
    let (velocities, kinds) =
        (vectors.permuted_axes([1, 0])?.index_axis(1, 0)?, counting(space, Layout::right([3]), i32::from)?);
    Particles::new(&positions)
        .time(2.0)
        .field("velocity", &velocities)
        .field("kind", &kinds)
        .save(path("cloud.vtp"))?;
    Particles::new(&*positions.subview((..0, ..))?).field("kind", &*kinds.subview([..0])?).save(path("none.vtp"))?;
    python("check-vtk", folder.path());
    Ok(())
}
