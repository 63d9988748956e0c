//! Spaces, and what the package brings for them.

use crate::errors::Result;
use einkorn::__dynamic::Embedding;
use einkorn_abi::{Fact, Failure};
use einkorn_cache::{Key, cached};
use pyo3::prelude::*;
use std::path::PathBuf;

#[pyclass(frozen, module = "einkorn._native")]
pub struct Space {
    pub inner: einkorn::Space,
    #[pyo3(get)]
    pub is_host: bool,
}

#[pymethods]
impl Space {
    #[new]
    fn open(py: Python, name: Option<&str>) -> Result<Self> {
        let inner = py.detach(|| name.map_or_else(einkorn::Space::auto, einkorn::Space::open))?;
        Ok(Self { is_host: inner.limits().host_memory, inner })
    }

    #[getter]
    fn backend(&self) -> &'static str {
        self.inner.backend()
    }

    #[getter]
    fn device_number(&self) -> usize {
        self.inner.device_number()
    }

    fn fence(&self, py: Python) -> Result<()> {
        Ok(py.detach(|| self.inner.fence())?)
    }
}

type Object = std::result::Result<Vec<u8>, String>;

fn cached_object(toolchain: &str, source: &str, compile: &dyn Fn() -> Object) -> Object {
    let key = Key::new(&[Fact::brief("compiler", toolchain)], "", source);
    let compile = || compile().map_err(Failure::device);
    cached(&key, |object| Ok(object.to_vec()), compile, |object| Ok(object.clone()))
        .map_err(|failure| failure.to_string())
}

#[pyfunction]
pub fn embed(plugins: PathBuf, llvm: PathBuf) {
    // SAFETY: the package names its own folder and llvmlite's library, once, as it is imported. The cache checks that each
    // entry is whole, and that no other user could have written it.
    unsafe { einkorn::__dynamic::embed(Embedding { plugins, llvm, cache: cached_object }) };
}

#[pyfunction]
pub fn info(py: Python, verbose: bool, json: bool) -> String {
    py.detach(|| einkorn_cli::info(verbose, json))
}
