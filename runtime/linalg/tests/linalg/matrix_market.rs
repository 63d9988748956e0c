use crate::samples::assert_refused;
use crate::sparse::entries;
use einkorn::{Complex, Result, Space};
use einkorn_linalg::MatrixMarket;
use einkorn_testing::{Case, cases};
use fastrand::Rng;
use std::io::Read;

pub fn cases() -> Vec<Case> {
    cases![matrix_market_has_every_kind, matrix_market_reads_files_as_they_are_saved, matrix_market_names_each_fault]
}

/// A file from the end of its first line on, with `;` for a line end.
fn read(text: &str) -> Result<MatrixMarket> {
    MatrixMarket::read(format!("%%MatrixMarket matrix {}", text.replace(';', "\n")).as_bytes())
}

fn dense(space: &Space, file: MatrixMarket) -> Result<String> {
    let [rows, columns] = file.extents();
    let mut table = vec![vec!["0".to_owned(); columns]; rows];
    for ([row, column], value) in entries(&file.to_csr::<Complex<f32>>(space)?)? {
        let text = if value.im == 0.0 { value.re.to_string() } else { value.to_string() };
        table[row as usize][column as usize] = text;
    }
    Ok(Vec::from_iter(table.iter().map(|row| row.join(" "))).join(";"))
}

fn matrix_market_has_every_kind(space: &Space) -> Result<()> {
    for (text, expected) in [
        ("coordinate real general;2 3 3;1 3 .5;2 1 -2;1 3 1", "0 0 1.5;-2 0 0"),
        ("coordinate integer symmetric;3 3 3;1 1 4;2 1 -7;2 3 5", "4 -7 0;-7 0 5;0 5 0"),
        ("coordinate pattern symmetric;2 2 2;1 2;2 2", "0 1;1 1"),
        ("coordinate real skew-symmetric;2 2 1;2 1 3", "0 -3;3 0"),
        ("coordinate complex hermitian;2 2 2;1 1 2 0;2 1 1 3", "2 1-3i;1+3i 0"),
        ("coordinate complex symmetric;2 2 1;2 1 1 3", "0 1+3i;1+3i 0"),
        ("coordinate real general;0 0 0", ""),
        ("array real general;2 3;1;2;3;0;5;6", "1 3 5;2 0 6"),
        ("array integer symmetric;3 3;1;2;3;4;5;6", "1 2 3;2 4 5;3 5 6"),
        ("array real skew-symmetric;3 3;1;2;3", "0 -1 -2;1 0 -3;2 3 0"),
        ("array complex hermitian;2 2;1 0;2 3;4 0", "1 2-3i;2+3i 4"),
    ] {
        assert_eq!(dense(space, read(text)?)?, expected, "{text}");
    }
    assert!(read("array real symmetric;1 1;1")?.is_hermitian());
    assert!(!read("array complex symmetric;1 1;1 1")?.is_hermitian());
    assert_refused(read("array complex general;1 1;1 1")?.to_csr::<f64>(space), "`f64` cannot hold");
    assert_refused(read("array real general;1 1;1e60")?.to_csr::<Complex<f32>>(space), "in row 1 and column 1");
    Ok(())
}

fn matrix_market_reads_files_as_they_are_saved(space: &Space) -> Result<()> {
    let clean = "%%MatrixMarket matrix coordinate real general\n% a note\n2 2 2\n1 1 2.5e+1\n2 1 -1.0e0\n";
    let marked = format!("\u{feff}{clean}");
    let texts = [
        clean.to_uppercase(),
        clean.to_lowercase(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\n{}", clean.replace('\n', " \n\t\n  ")),
        clean.replace(' ', "\t ").trim_end().to_owned(),
        clean.replace("e+1", "D+01").replace("e0", "d0 % a note"),
        clean.replace("e+1", "+001").replace("2 1", "2.0e0 +1"),
        marked.clone(),
    ];
    let wide = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    let latin = [clean.as_bytes(), b"% M\xfcller"].concat();
    for bytes in texts.map(String::into_bytes).into_iter().chain([wide, latin]) {
        assert_eq!(dense(space, MatrixMarket::read(&bytes[..])?)?, "25 0;-1 0", "{}", bytes.escape_ascii());
    }
    Ok(())
}

fn matrix_market_names_each_fault(_: &Space) -> Result<()> {
    for (text, cause) in [
        ("coordinate real;1 1 0", "line 1: the file must start with"),
        ("coordinate quaternion general", "line 1: the field is `quaternion`"),
        ("array pattern general;1 1", "line 1: an array has values"),
        ("coordinate real general;% a note", "line 2: the file ends before"),
        ("coordinate real general;2 2", "line 2: expected the numbers of rows, columns and entries"),
        ("coordinate real general;2 -2 0", "line 2: `-2` is negative"),
        ("coordinate real symmetric;2 3 0", "line 2: a matrix with a symmetry must be square"),
        ("coordinate real general;2 2 99999999999999999999999", "too large; the limit"),
        ("coordinate real general;2000000000 2000000000 1;1 1 1", "too large; over 16777216 rows"),
        ("array real general;4000000000 4000000000;1", "too large; the limit"),
        ("coordinate real general;2 2 3000000000;1 1 1", "line 3: the file ends after 1 of its 3000000000"),
        ("coordinate real general\r;2 2 1\r;\r;1 1 1\r;2 2 1", "line 5: the file goes on after its 1 entries"),
        ("coordinate real general;2 2 1;1 1", "line 3: an entry of this file has 3 numbers"),
        ("coordinate real general;2 2 1;0 1 1", "line 3: the row is `0`, and must be from 1 to 2"),
        ("coordinate real general;2 2 1;1 3 1", "line 3: the column is `3`"),
        ("coordinate real general;2 2 1;1 1 1,5", "line 3: `1,5` is not a number"),
        ("coordinate real general;2 2 1;1 1 NaN", "line 3: `NaN` is not a finite number"),
        ("coordinate integer general;2 2 1;1 1 1.5", "line 3: `1.5` is not a whole number"),
        ("coordinate real skew-symmetric;2 2 1;1 1 1", "line 3: a skew-symmetric matrix"),
        ("coordinate complex hermitian;2 2 1;1 1 1 1", "line 3: a Hermitian matrix"),
        ("coordinate real symmetric;2 2 2;2 1 1;1 2 1", "line 4: the entry in row 1 and column 2 is also given"),
    ] {
        assert_refused(read(text), cause);
    }
    assert_refused(MatrixMarket::read(std::io::empty()), "the file is empty");
    assert_refused(MatrixMarket::read(b"\n".chain(std::io::repeat(0))), "line 2: it has more than");
    assert_refused(MatrixMarket::open("no such file.mtx"), "cannot read `no such file.mtx`");

    // Whatever the damage, a file is read or refused with its line.
    let (whole, mut random) = ("coordinate complex hermitian;3 3 3;1 1 2 0;2 1 1.5D0 -3;3 2 4 5", Rng::with_seed(8));
    assert!((0..whole.len()).all(|len| read(&whole[..len]).is_err()));
    for _ in 0..500 {
        let (at, mut text) = (random.usize(0..whole.len()), whole.to_owned());
        text.replace_range(at..=at, random.choice(["", "-", "9999999999", ";", "e", "%", "\u{2212}"]).unwrap());
        assert!(read(&text).map_or_else(|error| error.to_string().starts_with("line "), |file| file.is_complex()));
    }
    Ok(())
}
