"""Execution spaces, which are opened at their first use."""

import ctypes
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from enum import Enum
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from . import _native


class ExecutionSpace(Enum):
    Default = "Default"
    Serial = "Serial"
    OpenMP = "OpenMP"
    Threads = "Threads"
    Cuda = "Cuda"
    OpenCL = "OpenCL"
    WGPU = "WGPU"
    HIP = "HIP"
    Debug = "Debug"

    # A launch looks a space up, and an enum's own hash is slow.
    __hash__ = object.__hash__


class ExecutionSpaceInstance:
    """A space. Einkorn orders each launch with CuPy's and PyTorch's streams by itself, so `stream` has no effect."""

    def __init__(self, space: "Space", stream: object = None) -> None:
        self.space: ExecutionSpace | str = space.space if isinstance(space, ExecutionSpaceInstance) else space


Space = ExecutionSpace | ExecutionSpaceInstance | str

_BACKENDS = {
    ExecutionSpace.Serial: "serial",
    ExecutionSpace.OpenMP: "threads",
    ExecutionSpace.Cuda: "cuda",
    ExecutionSpace.OpenCL: "opencl",
    ExecutionSpace.WGPU: "wgpu",
}
_SYNONYMS = {ExecutionSpace.Threads: "threads", ExecutionSpace.Debug: "serial"}

# A launch needs it, and finding a member of an enum is slow.
DEFAULT = ExecutionSpace.Default


class _Opened(dict[ExecutionSpace | str, _native.Space]):
    def __missing__(self, name: ExecutionSpace | str) -> _native.Space:
        return self.setdefault(name, _open(name))


# What each name has opened. `Default` is the space that Einkorn would choose.
by_name = _Opened()
_default: ExecutionSpace | str = ExecutionSpace.Default
# The default inside `execute`.
_executing: ContextVar[ExecutionSpace | str | None] = ContextVar("space", default=None)


def _folders(package: str) -> list[Path]:
    found = find_spec(package)
    return [Path(folder) for folder in (found and found.submodule_search_locations) or []]


@cache
def prepare() -> None:
    """Tells the runtime where the plugins and llvmlite's library are, without importing llvmlite."""
    name = {"win32": "llvmlite.dll", "darwin": "libllvmlite.dylib"}.get(sys.platform, "libllvmlite.so")
    _native.embed(
        Path(__file__).parent / "plugins", next(iter(_folders("llvmlite")), Path("llvmlite")) / "binding" / name
    )


@cache
def load_nvrtc() -> None:
    """The CUDA backend finds a library that is loaded already, wherever pip has put it."""
    for pattern in ("*/lib/libnvrtc-builtins.so.*", "*/lib/libnvrtc.so.*", "*/bin/**/nvrtc*0.dll"):
        for file in (file for folder in _folders("nvidia") for file in sorted(folder.glob(pattern))):
            with suppress(OSError):
                ctypes.CDLL(str(file))


def _open(name: ExecutionSpace | str) -> _native.Space:
    if name is ExecutionSpace.HIP:
        raise RuntimeError("Einkorn has no HIP backend; `OpenCL` and `WGPU` run on AMD's GPUs")
    if not isinstance(name, ExecutionSpace | str):
        raise TypeError(f"{name!r} is no space; use an `ExecutionSpace`, or a backend's name such as 'cuda:1'")
    backend = name if isinstance(name, str) else (_BACKENDS | _SYNONYMS).get(name)
    prepare()
    chosen = os.environ.get("EINKORN_BACKEND", "").strip().lower()
    if (backend or chosen or "cuda").lower().startswith("cuda"):
        load_nvrtc()
    # A kind of space means the device that the environment has named.
    is_chosen = not isinstance(name, str) and chosen.partition(":")[0] == backend
    return _native.Space(None if is_chosen else backend)


def resolved(space: Space) -> ExecutionSpace | str:
    """It stays `Default` unless the program has chosen one."""
    if space is DEFAULT:
        return _executing.get() or _default
    return resolved(space.space) if isinstance(space, ExecutionSpaceInstance) else space


def opened(space: Space) -> _native.Space:
    return by_name[resolved(space)]


def _checked(space: Space) -> ExecutionSpace | str:
    opened(space)
    return resolved(space)


@contextmanager
def as_default(space: Space) -> Iterator[None]:
    token = _executing.set(_checked(space))
    try:
        yield
    finally:
        _executing.reset(token)


def set_default_space(space: Space) -> None:
    """Chooses where a launch runs if its policy names no space. It takes a backend's name too, such as 'cuda:1'."""
    global _default
    _default = _checked(space)


def set_device_id(number: int) -> None:
    """Chooses which GPU `Cuda` means."""
    space = opened(f"cuda:{number}")
    for name in (ExecutionSpace.Cuda, ExecutionSpace.Default):
        if name is ExecutionSpace.Cuda or backend() == "cuda":
            by_name[name] = space


def get_default_space() -> ExecutionSpace | str:
    """Unless one has been set, it is that of `EINKORN_BACKEND`, or else a GPU, or else `OpenMP`."""
    space, name = resolved(DEFAULT), backend()
    return (
        next((kind for kind, own in _BACKENDS.items() if own == name), name)
        if space is ExecutionSpace.Default
        else space
    )


def backend(space: Space = ExecutionSpace.Default) -> str:
    """The name of the backend that runs a space."""
    return opened(space).backend


def is_host_execution_space(space: Space) -> bool:
    return opened(space).is_host


def fence() -> None:
    """Waits for every launch, and raises any fault that has not been raised."""
    for space in list(by_name.values()):
        if not space.is_host and space not in _inherited:
            space.fence()


# A forked child cannot use its parent's devices, and has nothing to wait for there.
_inherited: set[_native.Space] = set()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _inherited.update(by_name.values()))


class Timer:
    """Measures seconds. It waits for the launches before it, as it starts and as it is read."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        fence()
        self._start = time.perf_counter()

    def seconds(self) -> float:
        fence()
        return time.perf_counter() - self._start
