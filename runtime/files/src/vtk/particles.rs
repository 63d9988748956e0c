//! Fields on loose points.

use super::document::Document;
use super::field::Field;
use crate::error::{cannot, invalid};
use crate::storable::{Kind, Storable};
use einkorn::{Result, ViewRef};
use std::path::Path;

/// Particles with their fields, for a `.vtp` file.
#[must_use = "nothing is written until `save`"]
pub struct Particles<'a> {
    positions: Field<'a>,
    time: Option<f64>,
    fields: Vec<Field<'a>>,
}

impl<'a> Particles<'a> {
    /// Particles at these positions, which are a [field](super) of floats with 1 to 3 components.
    pub fn new<T: Storable, const M: usize>(positions: &'a ViewRef<T, M>) -> Self {
        let mut positions = Field::of_view("positions", positions, 1);
        positions.components = 3;
        Self { positions, time: None, fields: Vec::new() }
    }

    /// Sets the time that ParaView shows for this file in a numbered series.
    pub fn time(self, time: f64) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Adds a [field](super) with a value for each particle.
    pub fn field<T: Storable, const M: usize>(mut self, name: &str, view: &'a ViewRef<T, M>) -> Self {
        self.fields.push(Field::of_view(name, view, 1));
        self
    }

    /// Writes the file, whose name must end in `.vtp`. After an error any old file is still whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write(path.as_ref()).map_err(|error| cannot("save", path.as_ref(), error))
    }

    fn write(&self, path: &Path) -> Result<()> {
        let count = self.count()?;
        // ParaView draws only cells, so each particle is a cell of one point.
        let vertices = [Field::counting("connectivity", 0, count), Field::counting("offsets", 1, count)];
        let piece = format!(r#" NumberOfPoints="{count}" NumberOfVerts="{count}""#);
        let mut document = Document::new("PolyData", ["", &piece], self.time)?;
        document.fields("PointData", &self.fields)?;
        document.section("Points", "", std::slice::from_ref(&self.positions));
        document.section("Verts", "", &vertices);
        document.save(path, "vtp")
    }

    /// The number of particles, on which all fields must agree.
    fn count(&self) -> Result<usize> {
        let (count, Field { number, own_components, .. }) = (self.positions.places()?[0], &self.positions);
        if number.kind != Kind::Float || !(1..=3).contains(own_components) {
            return Err(invalid(format_args!(
                "a position has 1 to 3 floats, and these have {own_components} of `{number}`"
            )));
        }
        for field in &self.fields {
            if field.places()? != [count] {
                let Field { name, extents, .. } = field;
                return Err(invalid(format_args!(
                    "field `{name}` has the extents {extents:?}, but there are {count} particles"
                )));
            }
        }
        Ok(count)
    }
}
