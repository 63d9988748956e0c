//! The path of a warm launch: fetch what a kernel captures, check that it was built for such values, and run it.

use crate::array::Array;
use crate::dtype::Dtype;
use crate::errors::{Failure, Result, bad_value};
use crate::kernel::Kernel;
use crate::random::Random;
use crate::space::Space;
use crate::staging::{Use, with_windows};
use einkorn::__dynamic::{Argument, Geometry, Span};
use einkorn_ir::MAX_RANK;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString, PyTuple, PyWeakrefReference};
use smallvec::SmallVec;

/// How a value is found. A number is the position of an earlier source, and the launch's roots come first.
#[derive(FromPyObject)]
enum Source {
    Attribute { parent: usize, attribute: Py<PyString> },
    Item { parent: usize, key: Py<PyAny> },
    Call { function: Py<PyAny>, operands: Vec<usize> },
}

/// What a source's value must be like.
#[derive(FromPyObject)]
enum Condition {
    /// A strong reference could keep alive the code whose kernel this is.
    Same {
        reference: Py<PyWeakrefReference>,
    },
    OfType {
        type_reference: Py<PyWeakrefReference>,
    },
    Equal {
        constant: Py<PyAny>,
    },
    Length {
        length: usize,
    },
    Between {
        least: i64,
        greatest: i64,
    },
    Found {
        is_found: bool,
    },
}

#[derive(FromPyObject)]
struct ViewSource {
    name: String,
    dtype: Dtype,
    rank: usize,
    /// Each with whether it is atomic. All have the same elements.
    arrays: Vec<(usize, bool)>,
    /// For scratch, the source of its extents, and whether it is large.
    scratch: Option<(usize, bool)>,
}

#[pyclass(frozen, module = "einkorn._native")]
pub struct Plan {
    kernel: Py<Kernel>,
    sources: Vec<Source>,
    conditions: Vec<(usize, Condition)>,
    /// A generator has no type of number.
    numbers: Vec<(usize, Option<Dtype>)>,
    views: Vec<ViewSource>,
    /// It takes the prints that have run, if the kernel has any.
    write_prints: Option<Py<PyAny>>,
    /// It takes the result's numbers, or `None` for an empty range, if the kernel has a reducer.
    finish: Option<Py<PyAny>>,
}

#[pymethods]
impl Plan {
    #[new]
    fn new(
        kernel: Py<Kernel>,
        sources: Vec<Source>,
        conditions: Vec<(usize, Condition)>,
        numbers: Vec<(usize, Option<Dtype>)>,
        views: Vec<ViewSource>,
        write_prints: Option<Py<PyAny>>,
        finish: Option<Py<PyAny>>,
    ) -> Self {
        Self { kernel, sources, conditions, numbers, views, write_prints, finish }
    }
}

struct Values<'py>(SmallVec<[Option<Bound<'py, PyAny>>; 32]>);

impl<'py> Values<'py> {
    fn get(&self, source: usize) -> Option<&Bound<'py, PyAny>> {
        self.0.get(source)?.as_ref()
    }

    /// Whatever fails is absent. The compiler then meets the same failure, and can say where.
    fn fetch(&self, py: Python<'py>, source: &Source) -> PyResult<Option<Bound<'py, PyAny>>> {
        let fetched = match source {
            Source::Attribute { parent, attribute } => self.get(*parent).map(|parent| parent.getattr(attribute)),
            Source::Item { parent, key } => self.get(*parent).and_then(|parent| match parent.cast_exact::<PyDict>() {
                Ok(dict) => dict.get_item(key).transpose(),
                Err(_) => Some(parent.get_item(key)),
            }),
            Source::Call { function, operands } => {
                let operands = operands.iter().map(|&operand| self.get(operand)).collect::<Option<Vec<_>>>();
                operands.map(|operands| function.bind(py).call1(PyTuple::new(py, operands)?))
            }
        };
        match fetched.transpose() {
            Err(error) if error.is_instance_of::<PyException>(py) => Ok(None),
            other => other,
        }
    }

    fn meets(&self, source: usize, condition: &Condition) -> bool {
        let Some(value) = self.get(source) else { return matches!(condition, Condition::Found { is_found: false }) };
        let py = value.py();
        match condition {
            Condition::Same { reference } => reference.bind(py).upgrade().is_some_and(|known| known.is(value)),
            Condition::OfType { type_reference } => {
                type_reference.bind(py).upgrade().is_some_and(|known| value.is_exact_instance(&known))
            }
            Condition::Equal { constant } => {
                let constant = constant.bind(py);
                value.is(constant)
                    || (value.is_exact_instance(&constant.get_type()) && value.eq(constant).unwrap_or(false))
            }
            Condition::Length { length } => value.len().is_ok_and(|own| own == *length),
            Condition::Between { least, greatest } => {
                value.extract().is_ok_and(|own: i64| (least..=greatest).contains(&&own))
            }
            Condition::Found { is_found } => *is_found,
        }
    }
}

enum View {
    Array(Box<Array>),
    Scratch { geometry: Box<Geometry>, large: bool },
}

/// What one launch has gathered.
#[derive(Default)]
struct Gathered {
    words: SmallVec<[u64; 16]>,
    views: SmallVec<[View; 8]>,
}

impl ViewSource {
    fn gather(&self, values: &Values, space: &Space) -> Result<Option<View>> {
        if let Some((source, large)) = self.scratch {
            let extents = values.get(source).and_then(|extents| extents.extract::<Vec<i64>>().ok());
            let Some(given) = extents.filter(|extents| extents.len() == self.rank && self.rank <= MAX_RANK) else {
                return Ok(None);
            };
            if given.iter().any(|&extent| extent < 0) {
                return bad_value(format_args!("scratch `{}` cannot have the extents {given:?}", self.name));
            }
            let extents = std::array::from_fn(|axis| given.get(axis).map_or(1, |&extent| extent as u64));
            // They give only the order, which is row-major.
            let strides = std::array::from_fn(|axis| (MAX_RANK - axis) as u64);
            let geometry = Geometry { element_size: self.dtype.size(), rank: self.rank, offset: 0, extents, strides };
            return Ok(Some(View::Scratch { geometry: geometry.packed().into(), large }));
        }
        let mut first: Option<Box<Array>> = None;
        for &(source, is_atomic) in &self.arrays {
            let array = values.get(source).map(|object| Array::of(object, Some(space))).transpose();
            let array = match array {
                Err(Failure(error)) if Python::attach(|py| error.is_instance_of::<PyException>(py)) => None,
                other => other?.flatten(),
            };
            let fits =
                |array: &Array| (array.dtype, array.place.rank, array.is_atomic) == (self.dtype, self.rank, is_atomic);
            match (array.filter(|array| fits(array)), &mut first) {
                (Some(array), None) => first = Some(array),
                (Some(array), Some(first)) if first.is_same(&array) => first.is_read_only |= array.is_read_only,
                _ => return Ok(None),
            }
        }
        Ok(first.map(View::Array))
    }
}

impl Plan {
    /// None if the kernel was built for other values.
    fn gather(&self, roots: &Bound<PyTuple>, space: &Space) -> Result<Option<Gathered>> {
        let (mut values, mut gathered) = (Values(roots.iter().map(Some).collect()), Gathered::default());
        let mut conditions = self.conditions.iter().peekable();
        for source in self.sources.iter().map(Some).chain([None]) {
            // They are sorted, so nothing is fetched from an object that has failed one.
            while let Some((source, condition)) = conditions.next_if(|(source, _)| *source < values.0.len()) {
                if !values.meets(*source, condition) {
                    return Ok(None);
                }
            }
            if let Some(source) = source {
                values.0.push(values.fetch(roots.py(), source)?);
            }
        }
        for &(source, dtype) in &self.numbers {
            let found = values.get(source).and_then(|value| match dtype {
                Some(dtype) => dtype.gather(value, &mut gathered.words),
                None => value.cast::<Random>().ok().map(|random| gathered.words.extend(random.get().words())),
            });
            if found.is_none() {
                return Ok(None);
            }
        }
        for view in &self.views {
            let Some(view) = view.gather(&values, space)? else { return Ok(None) };
            gathered.views.push(view);
        }
        Ok(Some(gathered))
    }

    fn uses<'a>(&'a self, views: &'a [View]) -> SmallVec<[Use<'a>; 8]> {
        let kernel = &self.kernel.get().inner;
        let uses = views.iter().zip(&self.views).enumerate().filter_map(|(position, (view, source))| match view {
            View::Array(array) => Some(Use { array, name: &source.name, is_written: kernel.writes(position) }),
            View::Scratch { .. } => None,
        });
        uses.collect()
    }

    fn run(
        &self,
        py: Python,
        (space, label, span): (&Space, &str, &Span),
        gathered: &Gathered,
        uses: &[Use],
    ) -> Result<Py<PyAny>> {
        let kernel = self.kernel.get();
        let outcome = with_windows(py, space, uses, |windows| {
            let mut windows = windows.iter();
            let views = gathered.views.iter().filter_map(|view| match view {
                View::Array(_) => windows.next().copied().map(Argument::View),
                View::Scratch { geometry, large } => Some(Argument::Scratch { geometry: **geometry, large: *large }),
            });
            let views = Vec::from_iter(views);
            // SAFETY: `with_windows` has checked the views against each other, and waits before it gives up memory that is
            // not a view's own. What other Python threads do to them meanwhile is their race, as it is with NumPy.
            let results = unsafe { kernel.inner.launch(&space.inner, label, span, &gathered.words, &views) }?;
            self.write_prints.as_ref().map_or(Ok(()), |_| space.inner.fence())?;
            Ok(results)
        });
        if let Some(write) = &self.write_prints {
            let printed = std::mem::take(&mut *kernel.printed.lock());
            write.call1(py, (printed,))?;
        }
        match (outcome?, &self.finish) {
            (results, Some(finish)) => {
                Ok(finish.call1(py, (results.map(|words| kernel.results(py, &words)).transpose()?,))?)
            }
            (_, None) => Ok(py.None()),
        }
    }
}

/// Runs the first plan that suits the `roots`, or gives `NotImplemented`.
///
/// `numbers` has the hints for a team's size and lanes, and then each dimension's start and end.
#[pyfunction]
pub fn launch(
    plans: &Bound<PyList>,
    roots: &Bound<PyTuple>,
    space: &Space,
    label: &str,
    numbers: &Bound<PyTuple>,
) -> Result<Py<PyAny>> {
    let py = plans.py();
    let numbers = numbers.iter_borrowed().map(|number| number.extract()).collect::<PyResult<SmallVec<[i64; 16]>>>()?;
    let [team_size, lanes, ref ends @ ..] = numbers[..] else { return bad_value("a launch needs a range") };
    let ranges = SmallVec::<[_; 6]>::from_iter(ends.chunks_exact(2).map(|pair| (pair[0], pair[1])));
    let [team_size, lanes] = [team_size, lanes].map(|hint| u32::try_from(hint).unwrap_or(u32::MAX));
    for plan in plans {
        let plan = plan.cast::<Plan>().map_err(PyErr::from)?.get();
        let Some(gathered) = plan.gather(roots, space)? else { continue };
        let uses = plan.uses(&gathered.views);
        // A kernel that is built for one array under two names sees each one's writes, and has its races found.
        let has_twin = |one: &Use| uses.iter().filter(|other| other.array.is_same(one.array)).count() > 1;
        if !uses.iter().any(|one| one.is_written && has_twin(one)) {
            return plan.run(py, (space, label, &Span { ranges: &ranges, team_size, lanes }), &gathered, &uses);
        }
    }
    Ok(py.NotImplemented().into_py_any(py)?)
}
