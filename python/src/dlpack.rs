//! DLPack, through which CuPy, PyTorch and others lend their arrays and borrow views.

use crate::dtype::{Dtype, Family};
use crate::errors::{Result, bad_type};
use crate::place::{Place, Region};
use crate::space::Space;
use crate::storage::{Lease, Part};
use einkorn_ir::MAX_RANK;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pyo3::{ffi, intern};
use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

const CPU: i32 = 1;
const CUDA: i32 = 2;
const PINNED: i32 = 3;
const MANAGED: i32 = 13;
const READ_ONLY: u64 = 1;
/// Writes to a copy would be lost.
const IS_COPY: u64 = 2;
const CODES: [(u8, Family); 5] =
    [(0, Family::Signed), (1, Family::Unsigned), (2, Family::Float), (5, Family::Complex), (6, Family::Bool)];

#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device: [i32; 2],
    rank: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    /// In elements. Null means row-major order.
    strides: *const i64,
    byte_offset: u64,
}

#[repr(C)]
struct Unversioned {
    tensor: Tensor,
    context: *mut c_void,
    deleter: unsafe extern "C" fn(*mut Self),
}

#[repr(C)]
struct Versioned {
    version: [u32; 2],
    context: *mut c_void,
    deleter: unsafe extern "C" fn(*mut Self),
    flags: u64,
    tensor: Tensor,
}

/// Either form of what a capsule holds.
trait Managed: Sized {
    const NAME: &CStr;

    fn new(tensor: Tensor, context: *mut c_void) -> Self;
    fn context(&self) -> *mut c_void;

    /// What a capsule of this name holds.
    fn inside<'a>(capsule: &'a Bound<PyAny>) -> Option<&'a Self> {
        // SAFETY: by the protocol, a capsule of this name points to one of these until it is dropped or renamed.
        unsafe {
            let is_valid = ffi::PyCapsule_IsValid(capsule.as_ptr(), Self::NAME.as_ptr()) != 0;
            is_valid.then(|| &*ffi::PyCapsule_GetPointer(capsule.as_ptr(), Self::NAME.as_ptr()).cast())
        }
    }
}

impl Managed for Unversioned {
    const NAME: &CStr = c"dltensor";

    fn new(tensor: Tensor, context: *mut c_void) -> Self {
        Self { tensor, context, deleter: delete }
    }

    fn context(&self) -> *mut c_void {
        self.context
    }
}

impl Managed for Versioned {
    const NAME: &CStr = c"dltensor_versioned";

    fn new(tensor: Tensor, context: *mut c_void) -> Self {
        Self { version: [1, 0], context, deleter: delete, flags: 0, tensor }
    }

    fn context(&self) -> *mut c_void {
        self.context
    }
}

/// Another library's array.
pub struct Imported {
    pub dtype: Dtype,
    pub place: Place,
    pub device_number: usize,
    pub is_read_only: bool,
    /// It keeps the memory alive, and gives it back when it is dropped.
    pub capsule: Py<PyAny>,
}

/// What the library has queued for the array comes before later work on `space`.
pub fn import(array: &Bound<PyAny>, space: Option<&Space>) -> Result<Imported> {
    let (py, options) = (array.py(), PyDict::new(array.py()));
    let (device, device_number): (i32, usize) = array.call_method0(intern!(py, "__dlpack_device__"))?.extract()?;
    let region = match device {
        CPU | PINNED => Region::Host,
        CUDA | MANAGED => Region::Cuda,
        _ => return bad_type("its memory is neither the host's nor CUDA's; copy it to a NumPy array"),
    };
    if let (Region::Cuda, Some(space)) = (region, space.filter(|space| space.inner.backend() == "cuda")) {
        options.set_item(intern!(py, "stream"), space.inner.native_queue()?.addr())?;
    }
    let ask = || array.call_method(intern!(py, "__dlpack__"), (), Some(&options));
    options.set_item(intern!(py, "max_version"), (1, 0))?;
    let capsule = match ask() {
        Err(error) if error.is_instance_of::<PyTypeError>(py) => options.del_item("max_version").and_then(|()| ask()),
        other => other,
    }?;
    let (tensor, flags) = match (Versioned::inside(&capsule), Unversioned::inside(&capsule)) {
        (Some(Versioned { version: [1, _], tensor, flags, .. }), _) => (tensor, *flags),
        // Such a tensor cannot say that it is read-only. TensorFlow's have no assignment, and JAX's have `at` in its place.
        (_, Some(Unversioned { tensor, .. })) => {
            let is_mutable = array.hasattr(intern!(py, "__setitem__"))? && !array.hasattr(intern!(py, "at"))?;
            (tensor, if is_mutable { 0 } else { READ_ONLY })
        }
        _ => return bad_type("its `__dlpack__` gives no tensor of DLPack 1"),
    };
    let family = CODES.iter().find(|&&(code, _)| code == tensor.code && tensor.lanes == 1);
    let Some(dtype) = family.and_then(|&(_, family)| Dtype::of(family, usize::from(tensor.bits) / 8)) else {
        return bad_type(
            "kernels have no type for its elements; convert them to float32 or another of NumPy's numbers",
        );
    };
    // SAFETY: a tensor has an extent for each dimension, and a stride unless that list is null.
    let extent = |axis: usize| unsafe { tensor.shape.add(axis).read() };
    let stride = |axis: usize| match tensor.strides.is_null() {
        true => (axis + 1..tensor.rank as usize).map(extent).product(),
        // SAFETY: as above.
        false => unsafe { tensor.strides.add(axis).read() },
    };
    let axes = (0..tensor.rank as usize).map(|axis| (extent(axis) as u64, stride(axis) * i64::from(dtype.size())));
    let Some(place) =
        Place::new(region, tensor.data.expose_provenance() as u64 + tensor.byte_offset, dtype.size(), axes)
    else {
        return bad_type(format_args!("it has over {MAX_RANK} dimensions; reshape it"));
    };
    Ok(Imported {
        dtype,
        place,
        device_number,
        is_read_only: flags & (READ_ONLY | IS_COPY) != 0,
        capsule: capsule.unbind(),
    })
}

/// What an exported tensor points to.
struct Loan {
    shape: [i64; MAX_RANK],
    strides: [i64; MAX_RANK],
    _lease: Lease,
}

unsafe extern "C" fn delete<M: Managed>(managed: *mut M) {
    // SAFETY: `capsule` leaked both boxes, and the protocol calls a deleter once.
    unsafe { drop(Box::from_raw(Box::from_raw(managed).context().cast::<Loan>())) }
}

/// Whoever takes the tensor renames its capsule, and deletes it later.
unsafe extern "C" fn delete_unless_taken<M: Managed>(capsule: *mut ffi::PyObject) {
    // SAFETY: Python passes the capsule that is being dropped.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, M::NAME.as_ptr()) != 0 {
            delete::<M>(ffi::PyCapsule_GetPointer(capsule, M::NAME.as_ptr()).cast());
        }
    }
}

fn capsule<M: Managed>(py: Python, mut tensor: Tensor, loan: Loan) -> PyResult<Bound<PyAny>> {
    let loan = Box::into_raw(Box::new(loan));
    // SAFETY: the loan lives until the tensor is deleted, and the capsule's name is static.
    unsafe {
        (tensor.shape, tensor.strides) = ((&raw const (*loan).shape).cast(), (&raw const (*loan).strides).cast());
        let managed = Box::into_raw(Box::new(M::new(tensor, loan.cast())));
        Bound::from_owned_ptr_or_err(
            py,
            ffi::PyCapsule_New(managed.cast(), M::NAME.as_ptr(), Some(delete_unless_taken::<M>)),
        )
    }
}

#[pyfunction]
pub fn export_to_cuda<'py>(
    py: Python<'py>,
    part: &Part,
    space: &Space,
    is_versioned: bool,
) -> Result<Bound<'py, PyAny>> {
    let Part { storage, dtype, geometry } = part;
    let (_lease, start) = py.detach(|| storage.lease(Some(&space.inner)))?;
    // Some libraries ignore a tensor's offset.
    let first = start + geometry.offset * u64::from(dtype.size());
    let tensor = Tensor {
        data: if geometry.span() == 0 { null_mut() } else { std::ptr::without_provenance_mut(first as usize) },
        device: [CUDA, space.inner.device_number() as i32],
        rank: geometry.rank as i32,
        code: CODES.iter().find(|(_, family)| *family == dtype.family()).map_or(0, |&(code, _)| code),
        bits: (8 * dtype.size()) as u8,
        lanes: 1,
        shape: std::ptr::null(),
        strides: std::ptr::null(),
        byte_offset: 0,
    };
    let [shape, strides] = [geometry.extents, geometry.strides].map(|numbers| numbers.map(u64::cast_signed));
    let make = if is_versioned { capsule::<Versioned> } else { capsule::<Unversioned> };
    Ok(make(py, tensor, Loan { shape, strides, _lease })?)
}
