//! From a file to a view.

use super::dictionary::tuple;
use super::header::Header;
use crate::error::{bad_file, cannot};
use crate::pieces::{decode, reversing};
use crate::storable::{Number, Storable};
use einkorn::{Result, Space, View};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// Reads a file of either order and either byte order into a new view, which has the layout that is best in `space`.
///
/// The file must have the view's type and rank, as nothing is converted. Its length is checked against its header before
/// anything is allocated.
pub fn load<T: Storable, const N: usize>(space: &Space, label: &str, path: impl AsRef<Path>) -> Result<View<T, N>> {
    let load = || {
        let mut source = Source::open(path.as_ref(), T::NUMBER, N, T::inner_extents())?;
        let extents: [usize; N] = std::array::from_fn(|axis| source.header.shape[axis]);
        let mut view = View::zeros(space, label, extents)?;
        let mut in_order = view.permuted_axes_mut(reversing(if source.header.is_column_major { N } else { 0 }))?;
        decode(&mut in_order, &mut |bytes| source.read(bytes).map_err(bad_file))?;
        Ok(view)
    };
    load().map_err(|error| cannot("load", path.as_ref(), error))
}

/// A file that is known to fit a type of view, and is at its next element.
struct Source {
    file: File,
    header: Header,
    /// The dimensions within an element.
    inner: Vec<usize>,
    data_bytes: u64,
}

impl Source {
    fn open(path: &Path, number: Number, rank: usize, inner: Vec<usize>) -> Result<Self> {
        // A pipe has no length to check, and opening one waits for a writer.
        if !fs::metadata(path).map_err(bad_file)?.is_file() {
            return Err(bad_file("it is not a regular file"));
        }
        let mut file = File::open(path).map_err(bad_file)?;
        let header = Header::read(&mut file)?;
        let (start, end) = (file.stream_position().map_err(bad_file)?, file.metadata().map_err(bad_file)?.len());
        let data_bytes = end.saturating_sub(start);
        check_length(&header, data_bytes)?;
        check_type(&header, number, rank, &inner)?;
        Ok(Self { file, header, inner, data_bytes })
    }

    /// Gives the little-endian bytes of the next elements.
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        if self.header.is_column_major && !self.inner.is_empty() {
            self.gather(bytes)?;
        } else {
            self.file.read_exact(bytes)?;
        }
        if self.header.is_big_endian {
            bytes.chunks_exact_mut(self.header.number.part().bytes).for_each(<[u8]>::reverse);
        }
        Ok(())
    }

    /// In Fortran's order the dimensions within an element are the slowest, so each of its numbers is in another plane.
    fn gather(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        let (size, planes) = (self.header.number.bytes, self.inner.iter().product::<usize>());
        let (start, mut numbers) = (self.file.stream_position()?, vec![0; bytes.len() / planes]);
        for plane in 0..planes {
            self.file.seek(SeekFrom::Start(start + self.data_bytes / planes as u64 * plane as u64))?;
            self.file.read_exact(&mut numbers)?;
            let turn = |(rest, place), &extent: &usize| (rest / extent, place * extent + rest % extent);
            let (_, place): (usize, usize) = self.inner.iter().fold((plane, 0), turn);
            for (element, number) in bytes.chunks_exact_mut(planes * size).zip(numbers.chunks_exact(size)) {
                element[place * size..][..size].copy_from_slice(number);
            }
        }
        self.file.seek(SeekFrom::Start(start + numbers.len() as u64)).map(drop)
    }
}

fn check_length(Header { number, shape, .. }: &Header, found: u64) -> Result<()> {
    let needed = shape.iter().fold(number.bytes as u64, |bytes, &extent| bytes.saturating_mul(extent as u64));
    let array = format_args!("an array of `{number}` with the shape {}", tuple(shape));
    Err(match needed {
        _ if needed == found => return Ok(()),
        u64::MAX => bad_file(format_args!("its header claims {array}, which no file can hold")),
        _ if needed > found => {
            bad_file(format_args!("it is cut short: {array} has {needed} bytes, and {found} are there"))
        }
        _ => bad_file(format_args!(
            "it is too long: {array} has {needed} bytes, and {found} are there; it has several arrays, or is damaged"
        )),
    })
}

fn check_type(header: &Header, number: Number, rank: usize, inner: &[usize]) -> Result<()> {
    if header.number != number {
        let found = header.number;
        return Err(bad_file(format_args!(
            "it holds `{found}`, not `{number}`; load it as that, or convert it with NumPy's `astype`"
        )));
    }
    if header.shape.get(rank..) == Some(inner) {
        return Ok(());
    }
    let elements =
        if inner.is_empty() { String::new() } else { format!(" whose elements have the shape {}", tuple(inner)) };
    Err(bad_file(format_args!("its shape {} does not fit a view of rank {rank}{elements}", tuple(&header.shape))))
}
