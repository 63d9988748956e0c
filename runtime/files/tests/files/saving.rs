//! What a save refuses, and what it leaves behind.

use crate::samples::{assert_refused, folder};
use einkorn::ErrorKind::{File, InvalidArgument};
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_files::npy;
use einkorn_files::vtk::{Image, Particles};
use std::fs;

pub fn a_failed_save_leaves_the_old_file(space: &Space) -> Result<()> {
    let folder = folder();
    let paths = ["old.npy", "old.vti", "old.vtp"].map(|name| folder.path().join(name));
    paths.iter().for_each(|path| fs::write(path, "old").unwrap());
    // Scratch has no elements to fetch, which shows only once the header and the first field are written.
    let (good, bad) = (View::<f32, 1>::zeros(space, "good", [9000])?, Scratch::<f32, 1>::new([9000]));
    for outcome in [
        npy::save(&paths[0], &bad),
        Image::new([1.0]).cell_field("good", &good).cell_field("bad", &bad).save(&paths[1]),
        Particles::new(&good).field("good", &good).field("bad", &bad).save(&paths[2]),
    ] {
        assert_refused(outcome.err(), InvalidArgument, "only inside a team's kernel");
    }
    assert!(paths.iter().all(|path| fs::read(path).unwrap() == b"old"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), paths.len());

    assert_refused(npy::save(folder.path(), &good).err(), File, "not a regular file");
    assert_refused(npy::save(folder.path().join("absent/new.npy"), &good).err(), File, "new.npy");
    Ok(())
}

#[cfg(unix)]
pub fn a_save_keeps_links_and_permissions(space: &Space) -> Result<()> {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = folder();
    let [link, target, plain] = ["link.npy", "target.npy", "plain"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let view = View::<f32, 1>::zeros(space, "view", [3])?;
    symlink("target.npy", &link).and_then(|()| fs::write(&plain, "")).unwrap();
    npy::save(&link, &view)?;
    assert_eq!(mode(&target), mode(&plain));

    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    npy::save(&link, &view)?;
    assert!(link.is_symlink() && mode(&target) == 0o640);
    fs::set_permissions(&target, fs::Permissions::from_mode(0o440)).unwrap();
    assert_refused(npy::save(&link, &view).err(), File, "it is read-only");
    Ok(())
}

pub fn fields_that_do_not_fit_are_refused(space: &Space) -> Result<()> {
    let folder = folder();
    let [vti, vtp, vtk] = ["a.vti", "a.vtp", "a.vtk"].map(|name| folder.path().join(name));
    let (table, line) = (View::<f32, 2>::zeros(space, "table", [3, 4])?, View::<f32, 1>::zeros(space, "line", [4])?);
    let halves = View::<einkorn::f16, 2>::zeros(space, "halves", [3, 4])?;
    let image = || Image::new([1.0; 2]).cell_field("a", &table);
    for (outcome, cause) in [
        (image().save(&vtk), "must end in `.vti`"),
        (image().point_field("b", &table).save(&vti), "grid of [2, 3] cells, but field `a` is on one of [3, 4]"),
        (image().cell_field("b", &line).save(&vti), "field `b` has the extents [4], and needs a rank of 2"),
        (image().cell_field("a", &table).save(&vti), "two fields have the name `a`"),
        (image().cell_field("", &table).save(&vti), "is blank"),
        (image().cell_field("b\nc", &table).save(&vti), "the name \"b\\nc\""),
        (image().cell_field("b", &halves).save(&vti), "holds `f16`, which VTK lacks"),
        (image().origin([0.0, f64::NAN]).save(&vti), "must be finite"),
        (image().time(f64::INFINITY).save(&vti), "the time inf"),
        (Image::new([0.0]).cell_field("a", &line).save(&vti), "must be above 0"),
        (Image::new([1.0]).cell_field("a", &*line.subview([..0])?).save(&vti), "each must be 1 to"),
        (Image::new([1.0]).save(&vti), "needs a field"),
        (Particles::new(&line).save(&vti), "must end in `.vtp`"),
        (Particles::new(&table).save(&vtp), "1 to 3 floats, and these have 4 of `f32`"),
        (Particles::new(&line).field("a", &table).save(&vtp), "but there are 4 particles"),
    ] {
        assert_refused(outcome.err(), InvalidArgument, cause);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    Ok(())
}
