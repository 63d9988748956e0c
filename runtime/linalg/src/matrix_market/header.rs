//! The first line of a file, and its line of sizes.

use super::lines::Lines;
use super::numbers::{count, quoted};
use crate::sparse::MOST_INDICES;
use einkorn::Result;

/// Each row and column takes memory, so past this many of them, a file must have an entry for every `ROWS_PER_ENTRY`.
const FREE_ROWS: usize = 1 << 24;
const ROWS_PER_ENTRY: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Real,
    Integer,
    Complex,
    Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Symmetry {
    General,
    Symmetric,
    Skew,
    Hermitian,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub is_array: bool,
    pub field: Field,
    pub symmetry: Symmetry,
    pub extents: [usize; 2],
    /// The lines of data that follow.
    pub entries: usize,
}

fn choose<T: Copy>(what: &str, word: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|(name, _)| word.eq_ignore_ascii_case(name)).map(|&(_, choice)| choice).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|&(name, _)| name)).join(", ");
        format!("the {what} is {}, and must be one of: {names}", quoted(word))
    })
}

impl Header {
    pub fn read(lines: &mut Lines) -> Result<Self> {
        if !lines.advance()? {
            return Err(lines.error("the file is empty"));
        }
        let header = Self::from_banner(&lines.text()).map_err(|cause| lines.error(cause))?;
        if !lines.advance_to_data()? {
            return Err(lines.error("the file ends before the matrix's size"));
        }
        header.with_sizes(&lines.text()).map_err(|cause| lines.error(cause))
    }

    fn from_banner(line: &str) -> Result<Self, String> {
        use {Field::*, Symmetry::*};
        let words = Vec::from_iter(line.trim_start().trim_start_matches('%').split_whitespace());
        let (object, format, field, symmetry) = match words[..] {
            [banner, object, format, field, symmetry] if banner.eq_ignore_ascii_case("MatrixMarket") => {
                (object, format, field, symmetry)
            }
            _ => {
                let example = "%%MatrixMarket matrix coordinate real general";
                return Err(format!("the file must start with a line such as `{example}`, not {}", quoted(line)));
            }
        };
        choose("object", object, &[("matrix", ())])?;
        let is_array = choose("format", format, &[("coordinate", false), ("array", true)])?;
        let fields = [
            ("real", Real),
            ("double", Real),
            ("integer", Integer),
            ("unsigned-integer", Integer),
            ("complex", Complex),
            ("pattern", Pattern),
        ];
        let field = choose("field", field, &fields)?;
        let symmetries =
            [("general", General), ("symmetric", Symmetric), ("skew-symmetric", Skew), ("hermitian", Hermitian)];
        let symmetry = choose("symmetry", symmetry, &symmetries)?;
        if is_array && field == Pattern {
            return Err("an array has values, so its field cannot be `pattern`".to_owned());
        }
        Ok(Self { is_array, field, symmetry, extents: [0; 2], entries: 0 })
    }

    fn with_sizes(self, line: &str) -> Result<Self, String> {
        let sizes = line.split_whitespace().map(count).collect::<Result<Vec<_>, _>>()?;
        let (rows, columns, entries) = match (self.is_array, &sizes[..]) {
            (false, &[rows, columns, entries]) => (rows, columns, entries),
            (true, &[rows, columns]) => match self.symmetry {
                Symmetry::General => (rows, columns, rows.saturating_mul(columns)),
                Symmetry::Skew => (rows, columns, rows.saturating_mul(rows.saturating_sub(1)) / 2),
                _ => (rows, columns, rows.saturating_mul(rows.saturating_add(1)) / 2),
            },
            (false, _) => {
                return Err(format!("expected the numbers of rows, columns and entries, not {}", quoted(line)));
            }
            (true, _) => return Err(format!("expected the numbers of rows and columns, not {}", quoted(line))),
        };
        let (side, size) = (rows.max(columns), quoted(line.trim()));
        if side.max(entries) > MOST_INDICES {
            Err(format!("the size {size} is too large; the limit is {MOST_INDICES} rows, columns and entries"))
        } else if side > FREE_ROWS.max(ROWS_PER_ENTRY * entries) {
            Err(format!(
                "the size {size} is too large; over {FREE_ROWS} rows or columns \
                 need an entry for every {ROWS_PER_ENTRY}"
            ))
        } else if rows != columns && self.symmetry != Symmetry::General {
            Err(format!("a matrix with a symmetry must be square, not {rows} x {columns}"))
        } else {
            Ok(Self { extents: [rows, columns], entries, ..self })
        }
    }

    /// The places of an array's values: down each column, and with a symmetry only in the lower triangle.
    pub fn array_places(self) -> impl Iterator<Item = [u32; 2]> {
        let [rows, columns] = self.extents.map(|extent| extent as u32);
        (0..columns).flat_map(move |column| {
            let first = match self.symmetry {
                Symmetry::General => 0,
                Symmetry::Skew => column + 1,
                _ => column,
            };
            (first..rows).map(move |row| [row, column])
        })
    }
}
