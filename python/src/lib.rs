//! `einkorn._native`: what the Python package needs of the runtime. `einkorn/_native.pyi` describes it.

mod array;
mod cuda;
mod dlpack;
mod dtype;
mod errors;
mod kernel;
mod place;
mod plan;
mod random;
mod solvers;
mod sort;
mod space;
mod staging;
mod storage;
mod tree;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::array::{ViewBase, describe};
    #[pymodule_export]
    use crate::dlpack::export_to_cuda;
    #[pymodule_export]
    use crate::kernel::Kernel;
    #[pymodule_export]
    use crate::plan::{Plan, launch};
    #[pymodule_export]
    use crate::random::Random;
    #[pymodule_export]
    use crate::solvers::Matrix;
    #[pymodule_export]
    use crate::sort::{check_apart, sort};
    #[pymodule_export]
    use crate::space::{Space, embed, info};
    #[pymodule_export]
    use crate::storage::{Part, Storage};
}
