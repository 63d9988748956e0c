//! A kernel, built from Python's trees.

use crate::dtype::{Dtype, number};
use crate::errors::{Result, bad_value};
use crate::tree::Translator;
use einkorn::__dynamic::{DynamicKernel, print_format};
use einkorn_front::{Builder, Kind, Request, Type};
use einkorn_ir::{Domain, Scalar};
use parking_lot::Mutex;
use pyo3::prelude::*;
use std::sync::Arc;

/// The number of each print that has run, with the words of its values.
type Printed = Mutex<Vec<(usize, Vec<u64>)>>;

/// A local, a label, a type, a rank, whether it is written, and whether it is atomic.
type ViewSpec = (u32, String, Dtype, u8, bool, bool);

#[pyclass(frozen, module = "einkorn._native")]
pub struct Kernel {
    pub inner: DynamicKernel,
    pub printed: Arc<Printed>,
}

#[pymethods]
impl Kernel {
    /// A `rank` of 0 means teams.
    #[new]
    fn new(
        py: Python,
        functions: Vec<Bound<PyAny>>,
        rank: u8,
        views: Vec<ViewSpec>,
        numbers: Vec<(u32, Bound<PyAny>)>,
        reducer: Option<Bound<PyAny>>,
    ) -> Result<Self> {
        let printed = Arc::<Printed>::default();
        let format = |number| {
            let printed = Arc::downgrade(&printed);
            print_format(move |words| {
                printed.upgrade().into_iter().for_each(|all| all.lock().push((number, words.to_vec())))
            })
        };
        let (mut translator, mut captures) = (Translator::new(&format), Vec::new());
        for &(local, _, dtype, rank, mutable, atomic) in &views {
            translator.capture(local);
            let view = Type::View { element: dtype.element().into(), rank: rank.into(), atomic };
            captures.push(if mutable { view } else { Type::Reference { target: view.into(), mutable } });
        }
        for (local, ty) in &numbers {
            translator.capture(*local);
            captures.push(translator.ty(ty)?);
        }
        let extra = Type::tuple(reducer.map(|reducer| translator.ty(&reducer)).transpose()?);
        let functions = functions.iter().map(|function| translator.function(function)).collect::<PyResult<Vec<_>>>()?;
        let (domain, location) = match rank {
            0 => (Domain::Teams, Type::Scalar(Scalar::Usize)),
            1..=6 => {
                let fields = vec![(0, Type::Scalar(Scalar::Isize)); rank.into()];
                (Domain::Range(rank), Type::Record { kind: Kind::Array, size: 0, fields })
            }
            _ => return bad_value("a range has at most 6 dimensions; loop over the others in the kernel"),
        };
        let captures = Builder::captures(&captures);
        let request = Request { description: translator.builder.finish(functions), captures, extra, domain, location };
        let labels = views.iter().map(|view| view.1.as_str().into()).collect();
        Ok(Self { inner: py.detach(|| DynamicKernel::new(&request, labels))?, printed })
    }
}

impl Kernel {
    pub fn results(&self, py: Python, words: &[u64]) -> PyResult<Vec<Py<PyAny>>> {
        self.inner.result_types().zip(words).map(|(ty, &word)| number(py, ty, word)).collect()
    }
}
