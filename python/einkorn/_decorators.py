"""PyKokkos's decorators. Kernels can call any function and make any simple class, so most of these only say what a thing is."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, overload

from ._source import remember

T = TypeVar("T")

# The attribute in which a method has its role in a workload.
ROLE = "_einkorn_role"


def _marked(thing: T) -> T:
    for function in vars(thing).values() if isinstance(thing, type) else [thing]:
        if isinstance(function, FunctionType):
            remember(function)
            break
    return thing


@overload
def workunit(function: T, /) -> T: ...
@overload
def workunit(**views: Any) -> Callable[[T], T]: ...
def workunit(function: Any = None, /, **views: Any) -> Any:
    """Marks a function, or a class of them, that launches run. It can take a `ViewTypeInfo` for each view."""
    return _marked if function is None else _marked(function)


functor = workload = workunit


def function(helper: T) -> T:
    """Marks a function that kernels call, or a class whose objects they make."""
    return _marked(helper)


classtype = function


def main(method: T) -> T:
    """Marks the method that `execute` runs."""
    setattr(method, ROLE, "main")
    return _marked(method)


def callback(method: T) -> T:
    """Marks a method that `execute` runs afterwards."""
    setattr(method, ROLE, "callback")
    return method
