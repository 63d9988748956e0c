//! The XML that describes a data set, which the raw bytes of its fields follow.

use super::field::Field;
use crate::error::invalid;
use crate::replace::replace;
use crate::storable::Kind;
use einkorn::Result;
use std::path::Path;

pub struct Document<'a> {
    /// VTK's name for the kind of data set.
    kind: &'static str,
    xml: String,
    appended: Vec<&'a Field<'a>>,
    appended_bytes: u64,
}

impl<'a> Document<'a> {
    /// Starts a data set of one piece. Each has its XML attributes.
    pub fn new(kind: &'static str, [whole, piece]: [&str; 2], time: Option<f64>) -> Result<Self> {
        let mut document = Self { kind, xml: String::new(), appended: Vec::new(), appended_bytes: 0 };
        document.line(r#"<?xml version="1.0" encoding="UTF-8"?>"#);
        document
            .line(&format!(r#"<VTKFile type="{kind}" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#));
        document.line(&format!("<{kind}{whole}>"));
        if let Some(time) = time {
            if !time.is_finite() {
                return Err(invalid(format_args!("the time {time} is not finite")));
            }
            let array = r#"DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii""#;
            document.line(&format!("<FieldData><{array}>{time:?}</DataArray></FieldData>"));
        }
        document.line(&format!("<Piece{piece}>"));
        Ok(document)
    }

    fn line(&mut self, line: &str) {
        self.xml.extend([line, "\n"]);
    }

    /// Adds the user's fields. ParaView starts by showing the first scalar, and draws arrows for the first vector.
    pub fn fields(&mut self, tag: &str, fields: &'a [Field<'a>]) -> Result<()> {
        // VTK would keep only the last of them.
        let is_repeated =
            |&(position, field): &(usize, &Field)| fields[..position].iter().any(|other| other.name == field.name);
        if let Some((_, field)) = fields.iter().enumerate().find(is_repeated) {
            return Err(invalid(format_args!("two fields have the name `{}`", field.name)));
        }
        let first = |(role, components)| {
            let field = fields.iter().find(|field| field.components == components)?;
            Some(format!(r#" {role}="{}""#, escaped(&field.name)))
        };
        self.section(tag, &String::from_iter([("Scalars", 1), ("Vectors", 3)].into_iter().filter_map(first)), fields);
        Ok(())
    }

    pub fn section(&mut self, tag: &str, attributes: &str, fields: &'a [Field<'a>]) {
        self.line(&format!("<{tag}{attributes}>"));
        for field in fields {
            let kind = match field.number.kind {
                Kind::Bool | Kind::Unsigned => "UInt",
                Kind::Signed => "Int",
                Kind::Float | Kind::Complex => "Float",
            };
            let (bits, name, components) = (8 * field.number.bytes, escaped(&field.name), field.components);
            let place = format!(r#"format="appended" offset="{}""#, self.appended_bytes);
            self.line(&format!(
                r#"<DataArray type="{kind}{bits}" Name="{name}" NumberOfComponents="{components}" {place}/>"#
            ));
            self.appended.push(field);
            // Each starts with its length.
            self.appended_bytes = self.appended_bytes.saturating_add(field.bytes()).saturating_add(8);
        }
        self.line(&format!("</{tag}>"));
    }

    pub fn save(self, path: &Path, extension: &str) -> Result<()> {
        let Self { kind, xml, appended, .. } = self;
        if !path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension)) {
            return Err(invalid(format_args!(
                "its name must end in `.{extension}`, by which ParaView knows how to read it"
            )));
        }
        replace(path, |write| {
            write(format!("{xml}</Piece>\n</{kind}>\n<AppendedData encoding=\"raw\">\n_").as_bytes())?;
            for field in appended {
                write(&field.bytes().to_le_bytes())?;
                field.write(write)?;
            }
            write(b"\n</AppendedData>\n</VTKFile>\n")
        })
    }
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
