//! `.npy` files, without NumPy.

use crate::samples::{assert_refused, extents, flat, folder, seeds, twins};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use einkorn_files::npy::{load, save};
use std::fs;

const PLAIN: &str = "{'descr': '<i4', 'fortran_order': False, 'shape': (2, 3), }\n";

fn file(header: &str, numbers: impl IntoIterator<Item = [u8; 4]>) -> Vec<u8> {
    let start = [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()].concat();
    start.into_iter().chain(numbers.into_iter().flatten()).collect()
}

fn table(header: &str) -> Vec<u8> {
    file(header, (1..=6).map(i32::to_le_bytes))
}

fn load_table(space: &Space, bytes: &[u8]) -> Result<View<i32, 2>> {
    let folder = folder();
    fs::write(folder.path().join("table.npy"), bytes).unwrap();
    load(space, "table", folder.path().join("table.npy"))
}

pub fn any_layout_comes_back(space: &Space) -> Result<()> {
    let folder = folder();
    let path = folder.path().join("sample.npy");
    for mut rng in seeds(space).take(40) {
        let extents = extents(&mut rng);
        let (view, array) = twins(space, &mut rng, extents)?;
        save(&path, &view)?;
        let loaded = load::<i32, 3>(space, "loaded", &path)?;
        assert_eq!((loaded.label(), loaded.extents(), loaded.to_vec()?), ("loaded", extents, flat(&array)));
    }
    Ok(())
}

/// The rows are longer than a piece, and the columns are many to a piece.
pub fn a_large_view_goes_in_pieces(space: &Space) -> Result<()> {
    const LEN: usize = 270_001;
    let folder = folder();
    let path = folder.path().join("large.npy");
    let numbers = Vec::from_iter((0..2 * LEN).map(|position| einkorn::Complex::new(position as f64, -1.0)));
    let view = View::from_slice(space, "large", [2, LEN], &numbers)?;
    save(&path, &view)?;
    assert!(load::<einkorn::Complex<f64>, 2>(space, "loaded", &path)?.to_vec()? == numbers);
    Ok(())
}

pub fn arrays_are_gathered_from_fortran_order(space: &Space) -> Result<()> {
    // More than a piece of elements, whose number [i, j, k] is at i + LEN (j + 2 k).
    const LEN: usize = 180_000;
    let header = format!("{{'descr': '>i4', 'fortran_order': True, 'shape': ({LEN}, 2, 3)}}");
    let folder = folder();
    let path = folder.path().join("tensors.npy");
    fs::write(&path, file(&header, (0..6 * LEN as i32).map(i32::to_be_bytes))).unwrap();
    let tensors = load::<[[i32; 3]; 2], 1>(space, "tensors", &path)?;
    for i in [0, 1, LEN / 2, LEN - 1] {
        assert_eq!(tensors.read(i)?, [0, 1].map(|j| [0, 1, 2].map(|k| (i + LEN * (j + 2 * k)) as i32)));
    }
    Ok(())
}

pub fn other_writers_headers_are_read(space: &Space) -> Result<()> {
    for header in [
        PLAIN,
        r#"{"shape":(2,3),"fortran_order":false,"descr":"<i4"}"#,
        "\r\n{ 'DESCR' : '=i4',\r\n\r\n\t'Fortran_Order': FALSE,\r\n 'shape': ( 2L , 3L , ) }  \r\n\0\0",
    ] {
        assert_eq!(load_table(space, &table(header))?.to_vec()?, [1, 2, 3, 4, 5, 6], "{header}");
    }
    let turned = file("{'descr': '>i4', 'fortran_order': True, 'shape': (2, 3)}", (1..=6).map(i32::to_be_bytes));
    assert_eq!(load_table(space, &turned)?.to_vec()?, [1, 3, 5, 2, 4, 6]);
    Ok(())
}

pub fn a_wrong_file_names_its_cause(space: &Space) -> Result<()> {
    let changed = |old: &str, new: &str| table(&PLAIN.replace(old, new));
    for (bytes, cause) in [
        (Vec::new(), "table.npy`: it is empty"),
        (b"1,2,3\n4,5,6\n".to_vec(), "does not start as a `.npy` file does"),
        (b"PK\x03\x04 and so on".to_vec(), "as `.npz` files are"),
        (b"\x93NUMPY\x04\x00".to_vec(), "version 4.0"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "claims 4294967295 bytes"),
        ([table(PLAIN), table(PLAIN)].concat(), "it has several arrays, or is damaged"),
        (changed("(2, 3)", "(2000000, 3000000)"), "has 24000000000000 bytes, and 24 are there"),
        (changed("(2, 3)", "(4294967296, 4294967296)"), "which no file can hold"),
        (changed("(2, 3)", "(99999999999999999999, 3)"), "an extent below 2^64 where it has \"999"),
        (changed("(2, 3)", "(-2, -3)"), "an extent below 2^64 where it has \"-2"),
        (changed("(2, 3)", &"(".repeat(60_000)), "an extent"),
        (changed("(2, 3)", "(6,)"), "its shape (6,) does not fit a view of rank 2"),
        (changed("<i4", "<f4"), "it holds `f32`, not `i32`"),
        (changed("<i4", "|O"), "the type \"|O\""),
        (changed("<i4", "<U1"), "the type \"<U1\""),
        (changed("'<i4'", "[('x', '<i4')]"), "it holds records"),
        (changed("False", "0"), "`True` or `False`"),
        (changed("'fortran_order': False,", ""), "lacks the key \"fortran_order\""),
        (changed("}", "'shape': (3, 2)}"), "the key \"shape\" twice"),
        (changed("}", "'strides': (4, 8)}"), "unknown key \"strides\""),
        (changed("}", "} }"), "nothing more"),
    ] {
        assert_refused(load_table(space, &bytes).err(), ErrorKind::File, cause);
    }
    let (whole, folder) = (table(PLAIN), folder());
    for len in 1..whole.len() {
        assert_refused(load_table(space, &whole[..len]).err(), ErrorKind::File, "it is cut short");
    }
    assert_refused(load::<i32, 2>(space, "folder", folder.path()).err(), ErrorKind::File, "not a regular file");
    assert_refused(load::<i32, 2>(space, "absent", folder.path().join("a.npy")).err(), ErrorKind::File, "a.npy");
    Ok(())
}

/// Whatever becomes of a header, the answer is an error or has the file's numbers.
pub fn a_damaged_header_never_panics(space: &Space) -> Result<()> {
    for mut rng in seeds(space) {
        let mut bytes = table(PLAIN);
        let position = rng.usize(..bytes.len() - 24);
        bytes[position] = if rng.bool() { rng.u8(..) } else { rng.choice(b"(){},:'\" 0123").copied().unwrap() };
        match load_table(space, &bytes) {
            Ok(view) => assert_eq!(view.to_vec()?, [1, 2, 3, 4, 5, 6]),
            Err(error) => assert_eq!(error.kind(), ErrorKind::File, "{error}"),
        }
    }
    Ok(())
}
