//! Fields on a regular grid.

use super::document::Document;
use super::field::Field;
use crate::error::{cannot, invalid};
use crate::storable::Storable;
use einkorn::{Result, ViewRef};
use std::path::Path;

/// Fields on a regular grid of 1 to 3 dimensions, for a `.vti` file. A view's first index runs along x.
///
/// The grid takes its size from the fields. It has one more point than cells each way.
#[must_use = "nothing is written until `save`"]
pub struct Image<'a, const N: usize> {
    spacing: [f64; N],
    origin: [f64; N],
    time: Option<f64>,
    on_cells: Vec<Field<'a>>,
    on_points: Vec<Field<'a>>,
}

impl<'a, const N: usize> Image<'a, N> {
    /// A grid whose cells have this size, and whose first point is at 0.
    pub fn new(spacing: [f64; N]) -> Self {
        const { assert!(1 <= N && N <= 3, "an image has 1 to 3 dimensions") };
        Self { spacing, origin: [0.0; N], time: None, on_cells: Vec::new(), on_points: Vec::new() }
    }

    /// Moves the first point, which is the lowest corner of the first cell.
    pub fn origin(self, origin: [f64; N]) -> Self {
        Self { origin, ..self }
    }

    /// Sets the time that ParaView shows for this file in a numbered series.
    pub fn time(self, time: f64) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Adds a [field](super) with a value for each cell.
    pub fn cell_field<T: Storable, const M: usize>(mut self, name: &str, view: &'a ViewRef<T, M>) -> Self {
        self.on_cells.push(Field::of_view(name, view, N));
        self
    }

    /// Adds a [field](super) with a value for each point.
    pub fn point_field<T: Storable, const M: usize>(mut self, name: &str, view: &'a ViewRef<T, M>) -> Self {
        self.on_points.push(Field::of_view(name, view, N));
        self
    }

    /// Writes the file, whose name must end in `.vti`. After an error any old file is still whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.document().and_then(|document| document.save(path, "vti")).map_err(|error| cannot("save", path, error))
    }

    fn document(&self) -> Result<Document<'_>> {
        let Self { spacing, origin, .. } = self;
        if !spacing.iter().chain(origin).all(|number| number.is_finite()) || spacing.iter().any(|&size| size <= 0.0) {
            return Err(invalid(format_args!(
                "the spacing {spacing:?} must be above 0, and both it and the origin {origin:?} must be finite"
            )));
        }
        let cells = self.cells()?;
        let extent = in_space(cells.iter().map(|cells| format!("0 {cells}")), "0 0");
        let [origin, spacing] = [(origin, "0"), (spacing, "1")]
            .map(|(numbers, unused)| in_space(numbers.iter().map(|number| format!("{number:?}")), unused));
        let whole = format!(r#" WholeExtent="{extent}" Origin="{origin}" Spacing="{spacing}""#);
        let mut document = Document::new("ImageData", [&whole, &format!(r#" Extent="{extent}""#)], self.time)?;
        document.fields("PointData", &self.on_points)?;
        document.fields("CellData", &self.on_cells)?;
        Ok(document)
    }

    /// The cells each way, on which all fields must agree.
    fn cells(&self) -> Result<Vec<usize>> {
        let mut first: Option<(&Field, Vec<usize>)> = None;
        for (field, beyond) in
            self.on_cells.iter().map(|field| (field, 0)).chain(self.on_points.iter().map(|field| (field, 1)))
        {
            let (Field { name, extents, .. }, places) = (field, field.places()?);
            // VTK counts the points along each axis in an `int`.
            if !places.iter().all(|extent| (1..i32::MAX as usize).contains(extent)) {
                return Err(invalid(format_args!(
                    "field `{name}` has the extents {extents:?}, and each must be 1 to 2^31 - 2"
                )));
            }
            let cells = Vec::from_iter(places.iter().map(|extent| extent - beyond));
            let (other, others) = first.get_or_insert_with(|| (field, cells.clone()));
            if cells != *others {
                return Err(invalid(format_args!(
                    "field `{name}` with extents {extents:?} is on a grid of {cells:?} cells, but field `{}` is on one of {others:?}",
                    other.name
                )));
            }
        }
        first.map(|(_, cells)| cells).ok_or_else(|| invalid("an image needs a field, which gives it its size"))
    }
}

/// VTK's images always have three dimensions.
fn in_space(values: impl Iterator<Item = String>, unused: &str) -> String {
    Vec::from_iter(values.chain(std::iter::repeat(unused.to_owned())).take(3)).join(" ")
}
