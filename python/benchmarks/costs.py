"""Times an import, a first launch with and without the cache, and a warm launch, on the backend of `EINKORN_BACKEND`."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

RUNS, LAUNCHES = 5, 2000


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def axpy(i: int, a: float, x: Any, y: Any) -> None:
    y[i] += a * x[i]


def raw_kernel_micros() -> float:
    import cupy

    source = 'extern "C" __global__ void axpy(double a, double* x, double* y) { y[threadIdx.x] += a * x[threadIdx.x]; }'
    kernel, x, y = cupy.RawKernel(source, "axpy"), cupy.ones(256), cupy.ones(256)

    def warm() -> None:
        for _ in range(LAUNCHES):
            kernel((1,), (256,), (2.0, x, y))
        cupy.cuda.Device().synchronize()

    return 1e6 * statistics.median(seconds(warm) for _ in range(RUNS)) / LAUNCHES


def measure() -> dict[str, float]:
    """In a new process."""
    import numpy as np

    costs = {"import, ms": 1e3 * seconds(lambda: __import__("einkorn"))}
    import einkorn as ek

    costs["opening the space, ms"] = 1e3 * seconds(ek.backend)
    from problems import lattice
    from with_einkorn import array, collide

    def launch(count: int, workunit: Any, size: int, **arguments: Any) -> None:
        for _ in range(count):
            ek.parallel_for(size, workunit, **arguments)
        ek.fence()

    x, y, f, g = map(array, (np.ones(256), np.ones(256), *lattice(32)))
    costs["first launch of axpy, ms"] = 1e3 * seconds(lambda: launch(1, axpy, 256, a=2.0, x=x, y=y))
    costs["first launch of lattice, ms"] = 1e3 * seconds(lambda: launch(1, collide, 32**3, m=32, f=f, g=g))

    def warm() -> None:
        for _ in range(LAUNCHES):
            ek.parallel_for(256, axpy, a=2.0, x=x, y=y)
        ek.fence()

    costs["warm launch, us"] = 1e6 * statistics.median(seconds(warm) for _ in range(RUNS)) / LAUNCHES
    if ek.backend() == "cuda" and find_spec("cupy"):
        costs["CuPy's raw kernel, us"] = raw_kernel_micros()
    return costs


def main() -> None:
    if sys.argv[1:] == ["--once"]:
        return print(json.dumps(measure()))
    cold: list[dict[str, float]] = []
    cached: list[dict[str, float]] = []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory() as folder:
            environment = os.environ | {"EINKORN_CACHE_DIR": folder, "CUDA_CACHE_DISABLE": "1"}
            for runs in (cold, cached):
                runs.append(json.loads(subprocess.check_output([sys.executable, __file__, "--once"], env=environment)))
    print(f"{'':28}{'no cache':>10}{'cached':>10}")
    for name in cold[0]:
        print(f"{name:28}", *[f"{statistics.median(run[name] for run in runs):9.1f}" for runs in (cold, cached)])


if __name__ == "__main__":
    main()
