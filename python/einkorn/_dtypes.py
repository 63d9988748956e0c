"""PyKokkos's names for types of number."""

import builtins
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np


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


class bool(DataTypeClass):
    np_equiv = np.bool


class int8(DataTypeClass):
    np_equiv = np.int8


class int16(DataTypeClass):
    np_equiv = np.int16


class int32(DataTypeClass):
    np_equiv = np.int32


class int64(DataTypeClass):
    np_equiv = np.int64


class uint8(DataTypeClass):
    np_equiv = np.uint8


class uint16(DataTypeClass):
    np_equiv = np.uint16


class uint32(DataTypeClass):
    np_equiv = np.uint32


class uint64(DataTypeClass):
    np_equiv = np.uint64


class float32(DataTypeClass):
    np_equiv = np.float32


class float64(DataTypeClass):
    np_equiv = np.float64


class complex64(DataTypeClass):
    np_equiv = np.complex64


class complex128(DataTypeClass):
    np_equiv = np.complex128


BY_NAME: dict[str, type[DataTypeClass]] = {type_.__name__: type_ for type_ in DataTypeClass.__subclasses__()}


class real(DataTypeClass):
    """The type that `set_default_precision` has chosen, which at first is `double`."""

    np_equiv = None


DataType = SimpleNamespace(**BY_NAME, float=float32, double=float64, real=real)

settings = SimpleNamespace(precision=float64)

_OF_PYTHON = {builtins.bool: "bool", int: "int32", float: "float64", complex: "complex128"}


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
