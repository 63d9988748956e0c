//! The entries of a file.

use super::header::{Field, Header, Symmetry};
use super::lines::Lines;
use super::numbers::{count, quoted, real, whole};
use crate::error::invalid;
use crate::{Csr, Scalar};
use einkorn::{Complex, Error, ErrorKind, Number, Real, Result, Space, View};
use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The contents of a Matrix Market file, on the host.
#[derive(Clone, Debug)]
pub struct MatrixMarket {
    header: Header,
    rows: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<Complex<f64>>,
}

/// Finds an entry that a file with a symmetry gives on both sides of the diagonal, where it would count twice.
#[derive(Default)]
struct Triangles {
    /// Whether the first entry off the diagonal was below it.
    is_lower: Option<bool>,
    /// The places so far. Most files keep to one triangle, and never need this.
    places: Option<HashSet<[u32; 2]>>,
}

impl Triangles {
    fn has_mirror_image(&mut self, earlier: &MatrixMarket, [row, column]: [u32; 2]) -> bool {
        if *self.is_lower.get_or_insert(row > column) != (row > column) && self.places.is_none() {
            self.places =
                Some(earlier.rows.iter().zip(&earlier.columns).map(|(&row, &column)| [row, column]).collect());
        }
        self.places.as_mut().is_some_and(|places| {
            places.insert([row, column]);
            places.contains(&[column, row])
        })
    }
}

impl MatrixMarket {
    /// Reads a file in either format, and of any field and symmetry. An error names the file and the line.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let outcome = File::open(path).map_err(|error| Error::new(ErrorKind::File, error)).and_then(Self::read);
        outcome.map_err(|error| Error::new(error.kind(), format_args!("cannot read `{}`: {error}", path.display())))
    }

    /// As [`Self::open`], from any source of bytes.
    pub fn read(mut reader: impl Read) -> Result<Self> {
        Self::from_lines(Lines::new(&mut reader))
    }

    /// Memory is taken only for the entries that arrive, whatever the header claims.
    fn from_lines(mut lines: Lines) -> Result<Self> {
        let header = Header::read(&mut lines)?;
        let mut matrix = Self { header, rows: Vec::new(), columns: Vec::new(), values: Vec::new() };
        let (mut places, mut triangles, entries) = (header.array_places(), Triangles::default(), header.entries);
        for found in 0..entries {
            if !lines.advance_to_data()? {
                return Err(lines.error(format_args!("the file ends after {found} of its {entries} entries")));
            }
            let place = if header.is_array { places.next() } else { None };
            matrix.add(&lines.text(), place, &mut triangles).map_err(|cause| lines.error(cause))?;
        }
        if lines.advance_to_data()? {
            return Err(lines.error(format_args!("the file goes on after its {entries} entries")));
        }
        matrix.mirror();
        Ok(matrix)
    }

    fn add(&mut self, line: &str, place: Option<[u32; 2]>, triangles: &mut Triangles) -> Result<(), String> {
        let Header { field, symmetry, extents, .. } = self.header;
        let parts = match field {
            Field::Pattern => 0,
            Field::Complex => 2,
            _ => 1,
        };
        let (needed, found) = (parts + if place.is_some() { 0 } else { 2 }, line.split_whitespace().count());
        if found != needed {
            return Err(format!("an entry of this file has {needed} numbers, and {} has {found}", quoted(line.trim())));
        }
        let mut words = line.split_whitespace();
        let mut word = || words.next().unwrap_or_default();
        let [row, column] = match place {
            Some(place) => place,
            None => [index("row", word(), extents[0])?, index("column", word(), extents[1])?],
        };
        let value = match field {
            Field::Pattern => Complex::ONE,
            Field::Integer => whole(word())?.into(),
            Field::Real => real(word())?.into(),
            Field::Complex => Complex::new(real(word())?, real(word())?),
        };
        if row == column && symmetry == Symmetry::Skew && value != Complex::ZERO {
            return Err("a skew-symmetric matrix has only zeros on its diagonal".to_owned());
        } else if row == column && symmetry == Symmetry::Hermitian && value.im.abs() > f64::EPSILON * value.re.abs() {
            return Err("a Hermitian matrix has only real numbers on its diagonal".to_owned());
        } else if row != column && symmetry != Symmetry::General && triangles.has_mirror_image(self, [row, column]) {
            return Err(format!(
                "the entry in row {} and column {} is also given across the diagonal; \
                 keep one triangle, or call the matrix `general`",
                row + 1,
                column + 1
            ));
        }
        if place.is_none() || value != Complex::ZERO {
            self.push([row, column], value);
        }
        Ok(())
    }

    fn push(&mut self, [row, column]: [u32; 2], value: Complex<f64>) {
        self.rows.push(row);
        self.columns.push(column);
        self.values.push(value);
    }

    /// Adds the entries that the symmetry implies.
    fn mirror(&mut self) {
        let image: fn(Complex<f64>) -> Complex<f64> = match self.header.symmetry {
            Symmetry::General => return,
            Symmetry::Symmetric => |value| value,
            Symmetry::Skew => |value| -value,
            Symmetry::Hermitian => |value| value.conj(),
        };
        for k in 0..self.values.len() {
            if self.rows[k] != self.columns[k] {
                self.push([self.columns[k], self.rows[k]], image(self.values[k]));
            }
        }
    }

    /// The numbers of rows and columns.
    pub fn extents(&self) -> [usize; 2] {
        self.header.extents
    }

    /// Whether the file's field is `complex`.
    pub fn is_complex(&self) -> bool {
        self.header.field == Field::Complex
    }

    /// Whether the file says that the matrix is Hermitian, or real and symmetric.
    pub fn is_hermitian(&self) -> bool {
        self.header.symmetry == Symmetry::Hermitian
            || (self.header.symmetry == Symmetry::Symmetric && !self.is_complex())
    }

    /// Assembles the matrix on a space. Entries in one place are added, and those of a pattern are 1.
    ///
    /// It is an error if a value is complex or too large for `T`.
    pub fn to_csr<T: Scalar>(&self, space: &Space) -> Result<Csr<T>> {
        let convert = |(k, value): (usize, &Complex<f64>)| {
            let number = T::from_parts(Real::of(value.re), Real::of(value.im));
            let is_finite = [number.real(), number.imaginary()].iter().all(|&part| f64::cast(part).is_finite());
            if is_finite && (T::IS_COMPLEX || value.im == 0.0) {
                return Ok(number);
            }
            let (row, column, name) = (self.rows[k] + 1, self.columns[k] + 1, std::any::type_name::<T>());
            Err(invalid(format_args!(
                "`{name}` cannot hold {value:e}, which the file has in row {row} and column {column}"
            )))
        };
        let values = self.values.iter().enumerate().map(convert).collect::<Result<Vec<T>>>()?;
        let rows = View::from_slice(space, "rows", [values.len()], &self.rows)?;
        let columns = View::from_slice(space, "columns", [values.len()], &self.columns)?;
        let values = View::from_slice(space, "values", [values.len()], &values)?;
        Csr::from_triplets(space, self.extents(), &rows, &columns, &values)
    }
}

/// The file counts from 1.
fn index(what: &str, word: &str, extent: usize) -> Result<u32, String> {
    match count(word)? {
        number if (1..=extent).contains(&number) => Ok(number as u32 - 1),
        _ => Err(format!("the {what} is {}, and must be from 1 to {extent}", quoted(word))),
    }
}
