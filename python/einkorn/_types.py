"""PyKokkos's names for accumulators, scratch and the properties of views."""

from enum import Enum
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar, cast

import numpy as np

from ._dtypes import real, required_name

T = TypeVar("T")


class Acc(Generic[T]):
    """Annotates an accumulator, as in `acc: Acc[float]`."""

    if TYPE_CHECKING:

        def __iadd__(self, value: Any) -> "Acc[T]": ...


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

    def __init__(
        self, *, space: MemorySpace | None = None, layout: Layout | None = None, trait: Trait | None = None
    ) -> None:
        self.space, self.layout, self.trait = space, layout, trait


class ScratchView(Generic[T]):
    """Memory that each team has for itself. In a kernel, `ScratchView2D[float](team.team_scratch(0), m, n)` makes some."""

    rank: ClassVar[int]
    dtype: ClassVar[str | None] = None

    def __init__(self, space: Any, *extents: int) -> None:
        raise TypeError("scratch can be made only inside a team's kernel")

    def __class_getitem__(cls, dtype: Any) -> Any:
        return cls if isinstance(dtype, TypeVar) else _typed_scratch(cast(Any, cls), required_name(dtype))

    if TYPE_CHECKING:

        def __getitem__(self, key: Any) -> Any: ...
        def __setitem__(self, key: Any, value: Any) -> None: ...

    @classmethod
    def shmem_size(cls, *extents: int) -> int:
        """The bytes that it takes. A launch adds those up by itself."""
        size = np.dtype(cls.dtype or required_name(real)).itemsize
        return int(np.prod(extents)) * size + max(size, 8)


@cache
def _typed_scratch(untyped: Any, dtype: str) -> Any:
    return type(untyped.__name__, (untyped,), {"dtype": dtype})


class ScratchView1D(ScratchView[T]):
    rank = 1


class ScratchView2D(ScratchView[T]):
    rank = 2


class ScratchView3D(ScratchView[T]):
    rank = 3


class ScratchView4D(ScratchView[T]):
    rank = 4


class ScratchView5D(ScratchView[T]):
    rank = 5


class ScratchView6D(ScratchView[T]):
    rank = 6


class ScratchView7D(ScratchView[T]):
    rank = 7


class ScratchView8D(ScratchView[T]):
    rank = 8
