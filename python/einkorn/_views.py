"""Views: arrays that stay on whichever side last wrote them, and move when the other side needs them."""

import copy
import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Self, SupportsIndex, TypeVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from . import _dtypes, _native
from ._dtypes import DataTypeClass
from ._spaces import ExecutionSpace, opened
from ._types import Layout, MemorySpace, Trait

T = TypeVar("T")
Numbers = np.ndarray[Any, Any]

# DLPack's numbers for them.
HOST, CUDA = 1, 2


@dataclass(frozen=True)
class _Elements:
    """Where a view's are in a storage. The offset and the strides count elements."""

    storage: _native.Storage
    dtype: np.dtype[Any]
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @cached_property
    def _in_bytes(self) -> tuple[int, tuple[int, ...]]:
        size = self.dtype.itemsize
        return size * self.offset if all(self.shape) else 0, tuple(size * stride for stride in self.strides)

    def over(self, buffer: Any) -> Numbers:
        return np.ndarray(self.shape, self.dtype, buffer, *self._in_bytes)

    @cached_property
    def private(self) -> Numbers:
        """It is current only after `refresh_host`, and nothing that shares its memory may be handed out."""
        return self.over(self.storage.private_bytes())

    def sliced(self, key: tuple[Any, ...]) -> "_Elements | None":
        """None unless the key has only integers and slices that go forwards."""
        if len(key) > len(self.shape) or not all(
            isinstance(part, int | np.integer | slice) and not isinstance(part, bool) for part in key
        ):
            return None
        offset, shape, strides = self.offset, [], []
        for part, extent, stride in zip(
            (*key, *[slice(None)] * len(self.shape)), self.shape, self.strides, strict=False
        ):
            try:
                chosen = range(extent)[part]
            except IndexError:
                raise IndexError(f"index {part} is out of bounds for a dimension with extent {extent}") from None
            if isinstance(chosen, range) and chosen.step < 0:
                return None
            offset += stride * (chosen.start if isinstance(chosen, range) else chosen)
            if isinstance(chosen, range):
                shape.append(len(chosen))
                strides.append(stride * chosen.step if len(chosen) > 1 else stride)
        return replace(self, offset=offset, shape=tuple(shape), strides=tuple(strides))


class View(_native.ViewBase, NDArrayOperatorsMixin, Generic[T]):
    """An array of zeros with up to 8 dimensions, which kernels on any backend and host code can index.

    `LayoutDefault` is row-major on the host, and column-major on a device.
    """

    # None if the view is of another library's array, which is then its `_source`.
    _elements: _Elements | None

    def __init__(
        self,
        shape: Sequence[SupportsIndex] | SupportsIndex,
        dtype: Any = _dtypes.real,
        space: MemorySpace = MemorySpace.MemorySpaceDefault,
        layout: Layout = Layout.LayoutDefault,
        trait: Trait = Trait.TraitDefault,
    ) -> None:
        extents = tuple(map(operator.index, shape if isinstance(shape, Sequence | np.ndarray) else [shape]))
        own = np.dtype(_dtypes.required_name(dtype))
        for given, kind in ((space, MemorySpace), (layout, Layout), (trait, Trait)):
            if not isinstance(given, kind):
                raise TypeError(f"a view takes a `{kind.__name__}` there, and not {given!r}")
        if min(extents, default=0) < 0 or len(extents) > 8:
            raise ValueError(f"a view has up to 8 extents, and none below 0, so it cannot have the shape {extents}")
        if math.prod(max(extent, 1) for extent in extents) * own.itemsize >= 2**62:
            raise MemoryError(f"no memory holds a view of the shape {extents}")
        default = opened(ExecutionSpace.Default)
        if layout is Layout.LayoutDefault:
            is_on_host = space is MemorySpace.HostSpace or (space is MemorySpace.MemorySpaceDefault and default.is_host)
            layout = Layout.LayoutRight if is_on_host else Layout.LayoutLeft
        faster = [
            extents[:axis] if layout is Layout.LayoutLeft else extents[axis + 1 :] for axis in range(len(extents))
        ]
        strides = tuple(math.prod(max(extent, 1) for extent in some) for some in faster)
        self.space, self.layout, self._is_atomic = space, layout, trait is Trait.Atomic
        self._trait = trait
        self._place(_Elements(_native.Storage(math.prod(extents) * own.itemsize), own, 0, extents, strides))

    def _place(self, elements: _Elements) -> None:
        self._elements = elements
        self._source = _native.Part(
            elements.storage, elements.dtype.name, elements.offset, elements.shape, elements.strides
        )

    def _sibling(self, source: Any, trait: Trait | None = None) -> "View[T]":
        """A view of some `_Elements`, or of another library's array."""
        return _wrap(source, self.space, self.layout, trait or self.trait)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple((self._elements or self._source).shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def dtype(self) -> type[DataTypeClass]:
        """NumPy takes it as a type too."""
        return _dtypes.BY_NAME[self._elements.dtype.name if self._elements else description(self)[0]]

    @property
    def trait(self) -> Trait:
        return self._trait

    def rank(self) -> int:
        return self.ndim

    def extent(self, dimension: int) -> int:
        if not 0 <= dimension < self.ndim:
            raise ValueError(f"a view with {self.ndim} dimensions has no dimension {dimension}")
        return self.shape[dimension]

    def as_atomic(self) -> "View[T]":
        """The same elements, of which every read, write and update in a kernel is atomic."""
        return self._sibling(self._elements or self._source, Trait.Atomic)

    @property
    def data(self) -> Numbers:
        """A NumPy array of the same elements. While it is alive, each launch on a device copies them there and back."""
        elements = self._elements
        if elements is None:
            return self._source if isinstance(self._source, np.ndarray) else np.from_dlpack(self._source, device="cpu")
        if not elements.storage.is_shared_with_cuda:
            return elements.over(elements.storage.shared_bytes())
        # A CUDA array has the elements, so this is a copy. A write to it would be lost.
        numbers = self._copy()
        numbers.flags.writeable = False
        return numbers

    @data.setter
    def data(self, numbers: Any) -> None:
        self[...] = numbers

    def _current(self) -> Numbers:
        """For one use, at once."""
        if self._elements is None:
            return self.data
        self._elements.storage.refresh_host()
        return self._elements.private

    def _copy(self) -> Numbers:
        return self._current().copy(order="K")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Numbers:
        return np.array(self._current(), dtype) if copy else np.asarray(self.data, dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        outputs = options.get("out", ())
        if outputs:
            options["out"] = tuple(one.data if isinstance(one, View) else one for one in outputs)
        # `at` writes to its first operand.
        read = (lambda view: view.data) if method == "at" else View._current
        result = getattr(ufunc, method)(*[read(one) if isinstance(one, View) else one for one in inputs], **options)
        return outputs[0] if len(outputs) == 1 else result

    def __getitem__(self, key: Any) -> Any:
        """An element, a view for a slice, or as in PyKokkos a NumPy array for a row."""
        elements, parts = self._elements, key if type(key) is tuple else (key,)
        if elements is None:
            found = self._source[() if not self.ndim and parts == (0,) else key]
            return self._sibling(found) if any(isinstance(part, slice) for part in parts) else found
        if type(key) is int or all(type(part) is int or isinstance(part, np.integer) for part in parts):
            if len(parts) >= len(elements.shape):
                return self._current()[key if elements.shape or parts != (0,) else ()]
        elif (part := elements.sliced(parts)) is not None:
            return self._sibling(part)
        return self.data[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        if not (self._elements or self._source).shape and (isinstance(key, slice) or (type(key) is int and key == 0)):
            key = ()
        if self._elements is None:
            self._source[key] = value._source if isinstance(value, View) and value._elements is None else value
            return
        value = value._current() if isinstance(value, View) else value
        self._elements.storage.assign(self._elements.private, key, value)

    def __len__(self) -> int:
        return self.shape[0] if self.ndim else 1

    def __iter__(self) -> Iterator[Any]:
        return iter(self._source) if self._elements is None else iter(self.data)

    def __bool__(self) -> bool:
        return bool(self._current())

    def __int__(self) -> int:
        return int(self._current().item())

    def __index__(self) -> int:
        return operator.index(self._current().item() if self.size == 1 else self._current())

    def __float__(self) -> float:
        return float(self._current().item())

    def __str__(self) -> str:
        return str(self._current())

    def __repr__(self) -> str:
        return f"View({np.array2string(self._current(), separator=', ', prefix='View(')}, {self.dtype.__name__})"

    __hash__ = object.__hash__

    def __copy__(self) -> Self:
        """As in Kokkos, the copy has the same elements."""
        twin = type(self).__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin._source, twin._is_atomic = self._source, self._is_atomic
        return twin

    def __deepcopy__(self, memo: object) -> "View[T]":
        """PyKokkos's programs copy an object whose views are still empty, and expect to see them resized."""
        return _restored(*self.__reduce__()[1]) if self.size else self

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._copy(), self.layout, self.trait)

    def fill(self, value: complex) -> None:
        self[...] = value

    def _replace(self, shape: Sequence[int], dtype: Any) -> None:
        old, kept = copy.copy(self), tuple(slice(min(pair)) for pair in zip(shape, self.shape, strict=True))
        View.__init__(self, shape, dtype, self.space, self.layout, self.trait)
        self[kept] = old._current()[kept]

    def resize(self, dimension: int, size: int) -> None:
        """Gives it new memory, with the elements that still fit. Slices keep the old memory."""
        if self.extent(dimension) != size:
            self._replace([*self.shape[:dimension], size, *self.shape[dimension + 1 :]], self.dtype)

    def set_precision(self, dtype: Any) -> None:
        """Gives it new memory, with its elements converted."""
        self._replace(self.shape, dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        if self._elements is None:
            return self._source.__dlpack_device__()
        space = opened(ExecutionSpace.Default)
        return (CUDA, space.device_number) if space.backend == "cuda" else (HOST, 0)

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: Any = None
    ) -> Any:
        """While another library has a view on CUDA, each launch that uses it waits for all streams, and is waited for."""
        options = {"stream": stream, "max_version": max_version, "dl_device": dl_device, "copy": copy}
        if self._elements is None:
            return self._source.__dlpack__(**{name: value for name, value in options.items() if value is not None})
        if (dl_device or self.__dlpack_device__())[0] != CUDA:
            return self.data.__dlpack__(**options)
        space = opened(ExecutionSpace.Default)
        if tuple(dl_device or self.__dlpack_device__()) != self.__dlpack_device__():
            raise BufferError(f"a view can go only to the default space's device, which is not {dl_device}")
        source = _restored(*self.__reduce__()[1]) if copy else self
        return _native.export_to_cuda(source._source, space, max_version is not None and max_version[0] >= 1)


def _wrap(source: Any, space: MemorySpace, layout: Layout, trait: Trait) -> View[Any]:
    view: View[Any] = View.__new__(View)
    view.space, view.layout, view._trait, view._is_atomic = space, layout, trait, trait is Trait.Atomic
    view._elements, view._source = None, source
    if isinstance(source, _Elements):
        view._place(source)
    return view


def _restored(numbers: Numbers, layout: Layout, trait: Trait) -> View[Any]:
    view: View[Any] = View(numbers.shape, numbers.dtype, layout=layout, trait=trait)
    view[...] = numbers
    return view


def description(numbers: Any) -> tuple[str, list[int]]:
    """The type and the shape of any array that kernels take."""
    found = _native.describe(numbers)
    if found is None:
        raise TypeError(f"{type(numbers).__name__} is no array; pass a view, or a NumPy, CuPy or PyTorch array")
    return found[0], found[1]


def array(numbers: Any, space: MemorySpace | None = None, layout: Layout | None = None) -> View[Any]:
    """A view of a NumPy, CuPy or PyTorch array, with no copy. Anything else becomes a NumPy array first."""
    if isinstance(numbers, View):
        return numbers
    if not hasattr(numbers, "__dlpack__"):
        numbers = np.asarray(numbers)
    description(numbers)
    is_left = isinstance(numbers, np.ndarray) and numbers.ndim > 1 and numbers.flags.f_contiguous
    own = layout or (Layout.LayoutLeft if is_left else Layout.LayoutRight)
    return _wrap(numbers, space or MemorySpace.MemorySpaceDefault, own, Trait.Unmanaged)


def asarray(numbers: Any, /, *, dtype: Any = None) -> View[Any]:
    """As `array`, after converting to a type."""
    return array(numbers if dtype is None else np.asarray(numbers, _dtypes.required_name(dtype)))
