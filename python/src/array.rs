//! The arrays that kernels take: views, NumPy's arrays, and whatever speaks DLPack.

use crate::dlpack::{self, Imported};
use crate::dtype::{Dtype, Family};
use crate::errors::{Result, bad_type};
use crate::place::{Place, Region};
use crate::space::Space;
use crate::storage::{Part, Sharing, Storage};
use einkorn::__dynamic::Geometry;
use einkorn_ir::MAX_RANK;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple, PyType};
use pyo3::{ffi, intern};
use std::ffi::CStr;

/// The part of `View` that a launch reads.
#[pyclass(subclass, module = "einkorn._native")]
pub struct ViewBase {
    #[pyo3(get, set, name = "_source")]
    source: Option<Py<PyAny>>,
    #[pyo3(get, set, name = "_is_atomic")]
    is_atomic: bool,
}

#[pymethods]
impl ViewBase {
    #[new]
    #[pyo3(signature = (*_args, **_options))]
    fn new(_args: &Bound<PyTuple>, _options: Option<&Bound<PyDict>>) -> Self {
        Self { source: None, is_atomic: false }
    }
}

/// A NumPy array cannot be freed or resized while this is alive.
pub struct Buffer(Box<ffi::Py_buffer>);

// SAFETY: its fields are read only as it is made, and it takes the GIL to be released.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: it was filled once, and has not moved.
        Python::attach(|_| unsafe { ffi::PyBuffer_Release(&mut *self.0) });
    }
}

/// What keeps an array's memory alive.
pub enum Owner {
    Storage(Storage, Geometry),
    /// A copy stands in for an array that no layout can describe.
    Numpy {
        array: Py<PyAny>,
        needs_copy: bool,
        _buffer: Buffer,
    },
    Library {
        device_number: usize,
        _capsule: Py<PyAny>,
    },
}

pub struct Array {
    pub dtype: Dtype,
    pub place: Place,
    pub owner: Owner,
    pub is_read_only: bool,
    pub is_atomic: bool,
}

impl Array {
    /// None if the object is no array. A launch would spend much of its time moving it, were it not boxed. Another library's work on it comes before later work on `space`.
    pub fn of(object: &Bound<PyAny>, space: Option<&Space>) -> Result<Option<Box<Self>>> {
        let py = object.py();
        let Ok(view) = object.cast::<ViewBase>() else { return Self::of_plain(object, space) };
        let (source, is_atomic) = {
            let view = view.try_borrow().map_err(PyErr::from)?;
            (view.source.as_ref().map(|source| source.bind(py).clone()), view.is_atomic)
        };
        let Some(source) = source else {
            return bad_type("its class derives from `View`, and must call `View.__init__`");
        };
        let mut array = Self::of_plain(&source, space)?;
        array.iter_mut().for_each(|array| array.is_atomic = is_atomic);
        Ok(array)
    }

    pub fn required(object: &Bound<PyAny>, space: &Space) -> Result<Self> {
        let refused = || bad_type(format_args!("{} is no array; pass a view or a NumPy array", object.get_type()));
        Self::of(object, Some(space))?.map_or_else(refused, |array| Ok(*array))
    }

    fn of_plain(object: &Bound<PyAny>, space: Option<&Space>) -> Result<Option<Box<Self>>> {
        static NDARRAY: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let py = object.py();
        if let Ok(part) = object.cast_exact::<Part>() {
            return Ok(Self::of_part(part.get()));
        }
        let ndarray = NDARRAY.import(py, "numpy", "ndarray")?;
        if !object.is_exact_instance(ndarray) {
            if !object.hasattr(intern!(py, "__dlpack__"))? || object.is_instance_of::<PyType>() {
                return Ok(None);
            }
            if !object.is_instance(ndarray)? {
                let Imported { dtype, place, device_number, is_read_only, capsule } = dlpack::import(object, space)?;
                let owner = Owner::Library { device_number, _capsule: capsule };
                return Ok(Some(Box::new(Self { dtype, place, owner, is_read_only, is_atomic: false })));
            }
            if object.hasattr(intern!(py, "_mask"))? {
                return bad_type("a kernel would ignore its mask; pass its `filled()`, or its `data` and its `mask`");
            }
        }
        Self::of_numpy(object).map(|array| Some(array.into()))
    }

    fn of_part(Part { storage, dtype, geometry }: &Part) -> Option<Box<Self>> {
        let (region, start) = match storage.sharing() {
            Sharing::None => (Region::Storage(storage.identity()), 0),
            Sharing::Host(start) => (Region::Host, start),
            Sharing::Cuda(start) => (Region::Cuda, start),
        };
        let bytes = |elements: u64| elements.wrapping_mul(dtype.size().into());
        let axes = (0..geometry.rank).map(|axis| (geometry.extents[axis], bytes(geometry.strides[axis]).cast_signed()));
        let place = Place::new(region, start + bytes(geometry.offset), dtype.size(), axes)?;
        let owner = Owner::Storage(storage.clone(), *geometry);
        Some(Box::new(Self { dtype: *dtype, place, owner, is_read_only: false, is_atomic: false }))
    }

    fn of_numpy(array: &Bound<PyAny>) -> Result<Self> {
        let refused =
            || bad_type(format_args!("kernels have no type for {}; convert it with `astype`", array.getattr("dtype")?));
        let mut filled = Box::new(ffi::Py_buffer::new());
        // SAFETY: the object is alive, and the buffer stays in its box.
        if unsafe { ffi::PyObject_GetBuffer(array.as_ptr(), &mut *filled, ffi::PyBUF_RECORDS_RO) } != 0 {
            drop(PyErr::fetch(array.py()));
            return refused();
        }
        let buffer = Buffer(filled);
        let ffi::Py_buffer { buf, itemsize, readonly, ndim, format, shape, strides, .. } = *buffer.0;
        // SAFETY: these flags ask for a format, and for an extent and a stride in each dimension.
        let (format, axes) = unsafe {
            let axis = move |axis: usize| (shape.add(axis).read() as u64, strides.add(axis).read() as i64);
            (CStr::from_ptr(format).to_bytes(), (0..ndim as usize).map(axis))
        };
        let foreign_order = if cfg!(target_endian = "little") { b'>' } else { b'<' };
        let (is_swapped, letters) = match format {
            [order, letters @ ..] if b"@=<>^".contains(order) => (*order == foreign_order, letters),
            letters => (false, letters),
        };
        let family = match letters {
            b"?" => Family::Bool,
            b"b" | b"h" | b"i" | b"l" | b"q" => Family::Signed,
            b"B" | b"H" | b"I" | b"L" | b"Q" => Family::Unsigned,
            b"f" | b"d" => Family::Float,
            b"Zf" | b"Zd" => Family::Complex,
            _ => return refused(),
        };
        let Some(dtype) = Dtype::of(family, itemsize as usize) else { return refused() };
        let Some(place) = Place::new(Region::Host, buf.expose_provenance() as u64, dtype.size(), axes) else {
            return bad_type(format_args!("it has over {MAX_RANK} dimensions; reshape it"));
        };
        let is_aligned = place.address.is_multiple_of(dtype.part().size().into());
        let needs_copy = is_swapped || !is_aligned || place.geometry().is_none();
        let owner = Owner::Numpy { array: array.clone().unbind(), needs_copy, _buffer: buffer };
        Ok(Self { dtype, place, owner, is_read_only: readonly != 0, is_atomic: false })
    }

    /// Whether both have the same elements at the same indices.
    pub fn is_same(&self, other: &Self) -> bool {
        (self.dtype, &self.place) == (other.dtype, &other.place) && !self.place.extents.contains(&0)
    }
}

/// An array's type and shape, whether it is atomic, and text that only the same elements share.
type Description = (&'static str, Vec<u64>, bool, Option<String>);

#[pyfunction]
pub fn describe(object: &Bound<PyAny>) -> Result<Option<Description>> {
    Ok(Array::of(object, None)?.map(|array| {
        let (name, place) = (array.dtype.name(), &array.place);
        let identity = array.is_same(&array).then(|| format!("{name} {place:?}"));
        (name, place.extents[..place.rank].to_vec(), array.is_atomic, identity)
    }))
}
