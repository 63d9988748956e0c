//! The types of numbers, by NumPy's names.

use einkorn_front::{Kind, Type};
use einkorn_ir::Scalar;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::{Borrowed, IntoPyObjectExt};

#[derive(Clone, Copy, PartialEq)]
pub enum Dtype {
    Real(Scalar),
    /// With the type of its parts.
    Complex(Scalar),
}

/// A kernel's `int` is an `isize`, for which a device can use 32 bits where it has no more.
const NAMES: [(&str, Dtype); 14] = [
    ("bool", Dtype::Real(Scalar::Bool)),
    ("int", Dtype::Real(Scalar::Isize)),
    ("int8", Dtype::Real(Scalar::I8)),
    ("int16", Dtype::Real(Scalar::I16)),
    ("int32", Dtype::Real(Scalar::I32)),
    ("int64", Dtype::Real(Scalar::I64)),
    ("uint8", Dtype::Real(Scalar::U8)),
    ("uint16", Dtype::Real(Scalar::U16)),
    ("uint32", Dtype::Real(Scalar::U32)),
    ("uint64", Dtype::Real(Scalar::U64)),
    ("float32", Dtype::Real(Scalar::F32)),
    ("float64", Dtype::Real(Scalar::F64)),
    ("complex64", Dtype::Complex(Scalar::F32)),
    ("complex128", Dtype::Complex(Scalar::F64)),
];

/// The families into which the buffer protocol and DLPack sort numbers.
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

impl Dtype {
    /// The type of an array's elements.
    pub fn of(family: Family, bytes: usize) -> Option<Self> {
        let mut all = NAMES.into_iter().filter(|&(name, _)| name != "int").map(|(_, dtype)| dtype);
        all.find(|dtype| (dtype.family(), dtype.size() as usize) == (family, bytes))
    }

    pub fn family(self) -> Family {
        match self {
            Self::Complex(_) => Family::Complex,
            Self::Real(Scalar::Bool) => Family::Bool,
            Self::Real(scalar) if scalar.is_float() => Family::Float,
            Self::Real(scalar) if scalar.is_signed() => Family::Signed,
            Self::Real(_) => Family::Unsigned,
        }
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|(_, dtype)| *dtype == self).map_or("?", |(name, _)| name)
    }

    pub fn part(self) -> Scalar {
        let (Self::Real(part) | Self::Complex(part)) = self;
        part
    }

    pub fn size(self) -> u32 {
        self.part().size() << u32::from(matches!(self, Self::Complex(_)))
    }

    pub fn ty(self) -> Type {
        let (part, size) = (Type::Scalar(self.part()), self.size() as usize);
        match self {
            Self::Real(_) => part,
            Self::Complex(_) => {
                Type::Record { kind: Kind::Complex, size, fields: vec![(0, part.clone()), (size / 2, part)] }
            }
        }
    }

    /// As a view holds it. NumPy's `bool` may be any byte, which the proofs must not take for 0 or 1.
    pub fn element(self) -> Type {
        if self == Self::Real(Scalar::Bool) { Type::Scalar(Scalar::U8) } else { self.ty() }
    }

    /// Appends the word of each part. It fails if the number does not fit.
    pub fn gather(self, number: &Bound<PyAny>, words: &mut impl Extend<u64>) -> Option<()> {
        let part = self.part();
        let float = |number: &Bound<PyAny>| Some(part.float(number.extract().ok()?));
        match self.family() {
            Family::Bool => words.extend([number.is_truthy().ok()?.into()]),
            Family::Float => words.extend([float(number)?]),
            Family::Complex => {
                words.extend([float(&number.getattr("real").ok()?)?, float(&number.getattr("imag").ok()?)?])
            }
            Family::Signed | Family::Unsigned => {
                let value = if part.is_signed() {
                    number.extract::<i64>().ok()?.into()
                } else {
                    number.extract::<u64>().ok()?.into()
                };
                (part.bounds().0..=part.bounds().1).contains(&value).then(|| words.extend([part.wrap(value)]))?;
            }
        }
        Some(())
    }
}

impl FromPyObject<'_, '_> for Dtype {
    type Error = PyErr;

    fn extract(name: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let name: &str = name.extract()?;
        let found = NAMES.iter().find(|(known, _)| *known == name);
        found.map(|&(_, dtype)| dtype).ok_or_else(|| PyTypeError::new_err(format!("`{name}` is no type of number")))
    }
}

/// The number that a word holds.
pub fn number(py: Python, ty: Scalar, word: u64) -> PyResult<Py<PyAny>> {
    match ty {
        Scalar::Bool => (word != 0).into_py_any(py),
        Scalar::F32 => f32::from_bits(word as u32).into_py_any(py),
        Scalar::F64 => f64::from_bits(word).into_py_any(py),
        _ if ty.is_signed() => (ty.integer(word) as i64).into_py_any(py),
        _ => word.into_py_any(py),
    }
}
