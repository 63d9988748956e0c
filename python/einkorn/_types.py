"""PyKokkos's names for types."""

import builtins
from enum import Enum
from functools import cache
from types import SimpleNamespace
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

T = TypeVar("T")


class _Convertible(type):
    @property
    def dtype(cls) -> np.dtype[Any]:
        """NumPy takes whatever has this for a type."""
        return np.dtype(name_of(cls))


class DataTypeClass(metaclass=_Convertible):
    """A type of number. Calling one converts to it."""

    np_equiv: ClassVar[Any]

    def __new__(cls, *value: Any) -> Any:
        return cls.dtype.type(builtins.complex(*value) if len(value) > 1 else value[0])


def _type(name: str) -> Any:
    return type(name, (DataTypeClass,), {"np_equiv": np.dtype(name).type, "__module__": "einkorn"})


BY_NAME: dict[str, type[DataTypeClass]] = {
    name: _type(name)
    for name in (
        *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
        *("float32", "float64", "complex64", "complex128"),
    )
}


class real(DataTypeClass):
    """The type that `set_default_precision` has chosen, which at first is `double`."""

    np_equiv = None


DataType = SimpleNamespace(**BY_NAME, float=BY_NAME["float32"], double=BY_NAME["float64"], real=real)

settings = SimpleNamespace(precision=BY_NAME["float64"])

_OF_PYTHON = {bool: "bool", int: "int32", float: "float64", complex: "complex128"}


def name_of(type_: Any) -> str | None:
    """NumPy's name for a type of number. As in PyKokkos, `int` has 32 bits."""
    if type_ is real:
        type_ = settings.precision
    if isinstance(type_, type) and issubclass(type_, DataTypeClass):
        type_ = type_.np_equiv
    if isinstance(type_, np.dtype) or (isinstance(type_, type) and issubclass(type_, np.number | np.bool_)):
        return name if (name := np.dtype(type_).name) in BY_NAME else None
    return _OF_PYTHON.get(type_) if isinstance(type_, type) else None


def required_name(type_: Any) -> str:
    name = name_of(np.dtype(type_) if isinstance(type_, str) else type_)
    if name is None:
        raise TypeError(f"{type_!r} is no type that a view can hold; use one of {', '.join(BY_NAME)}")
    return name


def get_default_precision() -> type[DataTypeClass]:
    return settings.precision


def set_default_precision(precision: Any) -> None:
    """Chooses what `real` means, and so the type of a view that names none."""
    settings.precision = BY_NAME[required_name(precision)]


class Acc(Generic[T]):
    """Annotates an accumulator, as in `acc: Acc[float]`."""


class Layout(Enum):
    LayoutDefault = "LayoutDefault"
    LayoutLeft = "LayoutLeft"
    LayoutRight = "LayoutRight"


class Trait(Enum):
    """Only `Atomic` has an effect."""

    TraitDefault = "TraitDefault"
    Atomic = "Atomic"
    RandomAccess = "RandomAccess"
    Restrict = "Restrict"
    Unmanaged = "Unmanaged"


class MemorySpace(Enum):
    """A view moves to wherever it is used, so this chooses only its default layout."""

    MemorySpaceDefault = "MemorySpaceDefault"
    HostSpace = "HostSpace"
    CudaSpace = "CudaSpace"
    CudaUVMSpace = "CudaUVMSpace"
    HIPSpace = "HIPSpace"
    HIPManagedSpace = "HIPManagedSpace"


class ViewTypeInfo:
    """What a decorator can say of a view. It has no effect, as a kernel takes all three from the view itself."""

    def __init__(self, *, space: MemorySpace | None = None, layout: Layout | None = None, trait: Trait | None = None) -> None:
        self.space, self.layout, self.trait = space, layout, trait


class ScratchView:
    """Memory that each team has for itself. In a kernel, `ScratchView2D[float](team.team_scratch(0), m, n)` makes some."""

    rank: ClassVar[int]
    dtype: ClassVar[str | None] = None

    def __init__(self, space: Any, *extents: int) -> None:
        raise TypeError("scratch can be made only inside a team's kernel")

    def __class_getitem__(cls, dtype: Any) -> Any:
        return _typed_scratch(cls, required_name(dtype))

    @classmethod
    def shmem_size(cls, *extents: int) -> int:
        """The bytes that it takes. A launch adds those up by itself."""
        size = np.dtype(cls.dtype or required_name(real)).itemsize
        return int(np.prod(extents)) * size + max(size, 8)


@cache
def _typed_scratch(untyped: type[ScratchView], dtype: str) -> type[ScratchView]:
    return type(untyped.__name__, (untyped,), {"dtype": dtype})


def scratch_of_rank(rank: int) -> Any:
    return type(f"ScratchView{rank}D", (ScratchView,), {"rank": rank, "__module__": "einkorn"})
