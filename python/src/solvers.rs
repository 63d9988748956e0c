//! `einkorn-linalg`'s sparse matrices and solvers.

use crate::array::Array;
use crate::dtype::Dtype;
use crate::errors::{Result, bad_type, bad_value};
use crate::space::Space;
use crate::staging::{Use, with_windows};
use einkorn::__dynamic::Window;
use einkorn::Complex;
use einkorn_linalg::{BlockJacobi, Chebyshev, Csr, Jacobi, Operator, Scalar, Solver};
use pyo3::prelude::*;

/// A method's name with GMRES's restart, the tolerance, the most iterations, and a preconditioner's name with its number.
type Options = ((String, usize), Option<f64>, Option<usize>, Option<(String, usize)>);

/// A matrix of any type of number.
///
/// # Safety
///
/// Each method takes aligned windows, and writes the last, which shares nothing with the first.
trait Sparse: Send + Sync {
    unsafe fn multiply(&self, space: &einkorn::Space, x: &Window, y: &Window) -> Result<()>;

    /// Gives the iterations and the relative residual.
    unsafe fn solve(&self, space: &einkorn::Space, options: &Options, b: &Window, x: &Window) -> Result<(usize, f64)>;
}

impl<T: Scalar> Sparse for Csr<T> {
    unsafe fn multiply(&self, space: &einkorn::Space, x: &Window, y: &Window) -> Result<()> {
        // SAFETY: as the caller promises, and any bits are a valid number.
        let (x, mut y) = unsafe { (x.lend::<T>()?, y.lend::<T>()?) };
        Ok(self.spmv(space, &x, &mut y)?)
    }

    unsafe fn solve(&self, space: &einkorn::Space, options: &Options, b: &Window, x: &Window) -> Result<(usize, f64)> {
        let ((method, restart), tolerance, most_iterations, preconditioner) = options;
        let preconditioner: Option<Box<dyn Operator<T>>> =
            match preconditioner.as_ref().map(|(name, number)| (&**name, *number)) {
                None => None,
                Some(("Jacobi", _)) => Some(Box::new(Jacobi::new(space, self)?)),
                Some(("BlockJacobi", size)) => Some(Box::new(BlockJacobi::new(space, self, size)?)),
                Some(("Chebyshev", degree)) => Some(Box::new(Chebyshev::new(space, self, degree)?)),
                Some((other, _)) => return bad_value(format_args!("`{other}` is no preconditioner")),
            };
        let solver = match &**method {
            "cg" => Solver::cg(),
            "bicgstab" => Solver::bicgstab(),
            _ => Solver::gmres(*restart),
        };
        let solver = tolerance.iter().copied().fold(solver, Solver::tolerance);
        let solver = most_iterations.iter().copied().fold(solver, Solver::max_iterations);
        let solver = preconditioner.as_deref().into_iter().fold(solver, Solver::preconditioner);
        // SAFETY: as in `multiply`.
        let (b, mut x) = unsafe { (b.lend::<T>()?, x.lend::<T>()?) };
        let report = solver.solve(space, self, &b, &mut x).map_err(einkorn::Error::from)?;
        Ok((report.iterations, report.residual))
    }
}

/// # Safety
///
/// The windows are aligned, and have the rows, the columns and the values of triplets.
unsafe fn from_triplets<T: Scalar>(
    space: &einkorn::Space,
    shape: [usize; 2],
    parts: &[Window],
) -> Result<Box<dyn Sparse>> {
    // SAFETY: as the caller promises, and any bits are a valid number.
    let (rows, columns, values) = unsafe { (parts[0].lend()?, parts[1].lend()?, parts[2].lend::<T>()?) };
    Ok(Box::new(Csr::from_triplets(space, shape, &rows, &columns, &values)?))
}

#[pyclass(frozen, module = "einkorn._native")]
pub struct Matrix {
    space: Py<Space>,
    dtype: Dtype,
    sparse: Box<dyn Sparse>,
}

impl Matrix {
    fn with_vectors<T: Send>(
        &self,
        vectors: [(&str, &Bound<PyAny>); 2],
        work: impl FnOnce(&einkorn::Space, &Window, &Window) -> Result<T> + Send,
    ) -> Result<T> {
        let (py, space) = (vectors[0].1.py(), self.space.get());
        let arrays = [Array::required(vectors[0].1, space)?, Array::required(vectors[1].1, space)?];
        let uses = [0, 1].map(|at| Use { array: &arrays[at], name: vectors[at].0, is_written: at == 1 });
        if let Some(Use { name, .. }) =
            uses.iter().find(|one| (one.array.dtype, one.array.place.rank) != (self.dtype, 1))
        {
            return bad_type(format_args!(
                "`{name}` must be a vector of {}, which is the matrix's type",
                self.dtype.name()
            ));
        }
        with_windows(py, space, &uses, |windows| work(&space.inner, &windows[0], &windows[1]))
    }
}

#[pymethods]
impl Matrix {
    #[new]
    fn new(py: Python, space: Py<Space>, shape: [usize; 2], triplets: [Bound<PyAny>; 3]) -> Result<Self> {
        use einkorn_ir::Scalar::{F32, F64};
        let arrays = triplets.iter().map(|part| Array::required(part, space.get())).collect::<Result<Vec<_>>>()?;
        let (dtype, inner) = (arrays[2].dtype, &space.get().inner);
        let make = match dtype {
            Dtype::Real(F32) => from_triplets::<f32>,
            Dtype::Real(F64) => from_triplets::<f64>,
            Dtype::Complex(F64) => from_triplets::<Complex<f64>>,
            other => return bad_type(format_args!("a matrix cannot have numbers of {}", other.name())),
        };
        let names = ["rows", "columns", "values"];
        let uses = Vec::from_iter(arrays.iter().zip(names).map(|(array, name)| Use { array, name, is_written: false }));
        // SAFETY: `with_windows` gives aligned windows.
        let sparse = with_windows(py, space.get(), &uses, |parts| unsafe { make(inner, shape, parts) })?;
        Ok(Self { space, dtype, sparse })
    }

    fn multiply(&self, x: &Bound<PyAny>, y: &Bound<PyAny>) -> Result<()> {
        // SAFETY: `with_vectors` has had the second checked for writing.
        self.with_vectors([("x", x), ("out", y)], |space, x, y| unsafe { self.sparse.multiply(space, x, y) })
    }

    fn solve(&self, options: Options, b: &Bound<PyAny>, x: &Bound<PyAny>) -> Result<(usize, f64)> {
        // SAFETY: as in `multiply`.
        self.with_vectors([("b", b), ("x", x)], |space, b, x| unsafe { self.sparse.solve(space, &options, b, x) })
    }
}
