"""Write a kernel once, as a Python function over arrays, and run it on CPUs and GPUs.

    import numpy as np
    import einkorn as ek

    @ek.workunit
    def dot(i, acc, x, y):
        acc += x[i] * y[i]

    print(ek.parallel_reduce(3, dot, x=np.ones(3), y=np.arange(3.0)))

The names are PyKokkos's, so its programs run after `import einkorn as pk`.
"""

from math import e, inf, nan, pi

from . import linalg
from ._decorators import callback, classtype, function, functor, main, workload, workunit
from ._dtypes import (
    DataType,
    DataTypeClass,
    complex64,
    complex128,
    float32,
    float64,
    get_default_precision,
    int8,
    int16,
    int32,
    int64,
    real,
    set_default_precision,
    uint8,
    uint16,
    uint32,
    uint64,
)
from ._dtypes import bool as bool
from ._kernel_names import (
    PerTeam,
    PerThread,
    TeamMember,
    TeamThreadMDRange,
    TeamThreadRange,
    TeamVectorRange,
    ThreadVectorRange,
    atomic_add,
    atomic_compare_exchange,
    atomic_exchange,
    atomic_fetch_add,
    atomic_fetch_and,
    atomic_fetch_div,
    atomic_fetch_lshift,
    atomic_fetch_max,
    atomic_fetch_min,
    atomic_fetch_mod,
    atomic_fetch_mul,
    atomic_fetch_or,
    atomic_fetch_rshift,
    atomic_fetch_sub,
    atomic_fetch_xor,
    atomic_increment,
    printf,
    single,
)
from ._launches import parallel_for, parallel_reduce, parallel_scan
from ._native import Random
from ._policies import AUTO, ExecutionPolicy, Iterate, MDRangePolicy, RangePolicy, Rank, TeamPolicy
from ._reducers import All, BitAnd, BitOr, BitXor, Max, MaxLoc, Min, MinLoc, Prod, Reducer, Sum
from ._reducers import Any_ as Any
from ._sorting import BinOp, BinOp1D, BinOp3D, BinSort, sort, sort_by_key
from ._spaces import (
    ExecutionSpace,
    ExecutionSpaceInstance,
    Timer,
    backend,
    fence,
    get_default_space,
    is_host_execution_space,
    set_default_space,
    set_device_id,
)
from ._types import (
    Acc,
    Layout,
    MemorySpace,
    ScratchView,
    ScratchView1D,
    ScratchView2D,
    ScratchView3D,
    ScratchView4D,
    ScratchView5D,
    ScratchView6D,
    ScratchView7D,
    ScratchView8D,
    Trait,
    ViewTypeInfo,
)
from ._views import View, array, asarray
from ._workloads import execute

Default, Serial, OpenMP, Threads, Cuda, OpenCL, WGPU, HIP, Debug = ExecutionSpace
MemorySpaceDefault, HostSpace, CudaSpace, CudaUVMSpace, HIPSpace, HIPManagedSpace = MemorySpace
LayoutDefault, LayoutLeft, LayoutRight = Layout
TraitDefault, Atomic, RandomAccess, Restrict, Unmanaged = Trait

int = int32
float = float32
double = float64

# In an annotation, the name gives the rank. A type checker takes only one alias from a statement.
ViewType = View
Subview = View
View1D = View
View2D = View
View3D = View
View4D = View
View5D = View
View6D = View
View7D = View
View8D = View

# It leaves out `int`, `float` and `bool`, which would hide Python's own.
__all__ = [
    "AUTO",
    "HIP",
    "WGPU",
    "Acc",
    "All",
    "Any",
    "Atomic",
    "BinOp",
    "BinOp1D",
    "BinOp3D",
    "BinSort",
    "BitAnd",
    "BitOr",
    "BitXor",
    "Cuda",
    "CudaSpace",
    "CudaUVMSpace",
    "DataType",
    "DataTypeClass",
    "Debug",
    "Default",
    "ExecutionPolicy",
    "ExecutionSpace",
    "ExecutionSpaceInstance",
    "HIPManagedSpace",
    "HIPSpace",
    "HostSpace",
    "Iterate",
    "Layout",
    "LayoutDefault",
    "LayoutLeft",
    "LayoutRight",
    "MDRangePolicy",
    "Max",
    "MaxLoc",
    "MemorySpace",
    "MemorySpaceDefault",
    "Min",
    "MinLoc",
    "OpenCL",
    "OpenMP",
    "PerTeam",
    "PerThread",
    "Prod",
    "Random",
    "RandomAccess",
    "RangePolicy",
    "Rank",
    "Reducer",
    "Restrict",
    "ScratchView",
    "ScratchView1D",
    "ScratchView2D",
    "ScratchView3D",
    "ScratchView4D",
    "ScratchView5D",
    "ScratchView6D",
    "ScratchView7D",
    "ScratchView8D",
    "Serial",
    "Subview",
    "Sum",
    "TeamMember",
    "TeamPolicy",
    "TeamThreadMDRange",
    "TeamThreadRange",
    "TeamVectorRange",
    "ThreadVectorRange",
    "Threads",
    "Timer",
    "Trait",
    "TraitDefault",
    "Unmanaged",
    "View",
    "View1D",
    "View2D",
    "View3D",
    "View4D",
    "View5D",
    "View6D",
    "View7D",
    "View8D",
    "ViewType",
    "ViewTypeInfo",
    "array",
    "asarray",
    "atomic_add",
    "atomic_compare_exchange",
    "atomic_exchange",
    "atomic_fetch_add",
    "atomic_fetch_and",
    "atomic_fetch_div",
    "atomic_fetch_lshift",
    "atomic_fetch_max",
    "atomic_fetch_min",
    "atomic_fetch_mod",
    "atomic_fetch_mul",
    "atomic_fetch_or",
    "atomic_fetch_rshift",
    "atomic_fetch_sub",
    "atomic_fetch_xor",
    "atomic_increment",
    "backend",
    "callback",
    "classtype",
    "complex64",
    "complex128",
    "disable_uvm",
    "double",
    "e",
    "enable_uvm",
    "execute",
    "fence",
    "finalize",
    "float32",
    "float64",
    "flush",
    "function",
    "functor",
    "get_default_precision",
    "get_default_space",
    "inf",
    "initialize",
    "int8",
    "int16",
    "int32",
    "int64",
    "is_host_execution_space",
    "linalg",
    "main",
    "nan",
    "parallel_for",
    "parallel_reduce",
    "parallel_scan",
    "pi",
    "printf",
    "real",
    "set_default_precision",
    "set_default_space",
    "set_device_id",
    "single",
    "sort",
    "sort_by_key",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "workload",
    "workunit",
]  # fmt: skip


def _nothing() -> None:
    """Has no effect: Einkorn starts by itself, holds no launch back, and moves views as they are needed."""


initialize = enable_uvm = disable_uvm = _nothing
finalize = flush = fence


def __getattr__(name: str) -> object:
    raise AttributeError(
        f"einkorn has no `{name}`; outside kernels, NumPy's functions take views in place of PyKokkos's own"
    )
