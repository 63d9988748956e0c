//! Einkorn's sort, for keys of 32 and 64 bits.

use crate::array::Array;
use crate::dtype::Dtype;
use crate::errors::{Result, bad_type};
use crate::space::Space;
use crate::staging::{Use, check, with_windows};
use einkorn::__dynamic::Window;
use einkorn::Number;
use einkorn_ir::Scalar;
use pyo3::prelude::*;

/// # Safety
///
/// The first window has keys of this type, and any second has numbers of 32 bits. Both may be written.
unsafe fn sort_as<K: Number>(space: &einkorn::Space, windows: &[Window]) -> Result<()> {
    // SAFETY: as the caller promises, and any bits are a valid number.
    let (mut keys, values) = unsafe { (windows[0].lend::<K>()?, windows.get(1).map(|values| values.lend::<u32>())) };
    Ok(match values.transpose()? {
        Some(mut values) => einkorn::sort_by_key(space, &mut keys, &mut values),
        None => einkorn::sort(space, &mut keys),
    }?)
}

/// Sorts a vector, and moves the `values` with it.
#[pyfunction]
pub fn sort(space: &Space, keys: &Bound<PyAny>, values: Option<&Bound<PyAny>>) -> Result<()> {
    let arrays =
        [keys].into_iter().chain(values).map(|array| Array::required(array, space)).collect::<Result<Vec<_>>>()?;
    let sort = match arrays[0].dtype {
        Dtype::Real(Scalar::I32) => sort_as::<i32>,
        Dtype::Real(Scalar::U32) => sort_as::<u32>,
        Dtype::Real(Scalar::F32) => sort_as::<f32>,
        Dtype::Real(Scalar::I64) => sort_as::<i64>,
        Dtype::Real(Scalar::U64) => sort_as::<u64>,
        Dtype::Real(Scalar::F64) => sort_as::<f64>,
        other => return bad_type(format_args!("keys of {} have no order", other.name())),
    };
    // SAFETY: both are written, so they have been checked for that. `lend` checks the size of their elements.
    with_windows(keys.py(), space, &written(&arrays), |windows| unsafe { sort(&space.inner, windows) })
}

/// Fails unless both arrays can be written in one call.
#[pyfunction]
pub fn check_apart(space: &Space, keys: &Bound<PyAny>, values: &Bound<PyAny>) -> Result<()> {
    check(&written(&[Array::required(keys, space)?, Array::required(values, space)?]))
}

fn written(arrays: &[Array]) -> Vec<Use<'_>> {
    arrays.iter().zip(["keys", "values"]).map(|(array, name)| Use { array, name, is_written: true }).collect()
}
