"""Times five application kernels from Python, beside Rust's and those of Numba and Taichi.

    python python/benchmarks/speed.py --rust target/release/einkorn-bench --peers numba,taichi

`EINKORN_BACKEND` chooses the backend. The peers run on the host, each in a process of its own.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import sys
import time
from functools import partial

import numpy as np

from problems import PROBLEMS

# As in `einkorn-bench`.
WARM_UPS, ROUNDS, CLOCK_RISE_SECONDS = 2, 9, 0.5

# The microseconds of each problem, and the sum of its output.
Results = dict[str, tuple[float, float]]


def measure(way: str, is_large: bool) -> Results:
    module, results = importlib.import_module(f"with_{way}"), {}
    for name, (make, *sizes) in PROBLEMS.items():
        arrays = [module.array(numbers) for numbers in make(sizes[is_large])]
        run = partial(getattr(module, name), sizes[is_large], *arrays)
        seconds: list[float] = []
        run()
        while len(seconds) < WARM_UPS + ROUNDS or sum(seconds) < CLOCK_RISE_SECONDS:
            module.wait()
            start = time.perf_counter()
            run()
            module.wait()
            seconds.append(time.perf_counter() - start)
        results[name] = 1e6 * statistics.median(seconds[-ROUNDS:]), float(np.array(arrays[-1]).sum(dtype=np.float64))
    return results


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", choices=["small", "large"], default="small", help="large suits a GPU")
    parser.add_argument("--rust", metavar="FILE", help="the program einkorn-bench")
    parser.add_argument("--peers", default="", help="numba, taichi or both")
    parser.add_argument("--only", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.only:
        return print(json.dumps(measure(options.only, options.size == "large")))

    peers, command = (
        [name for name in options.peers.split(",") if name],
        (sys.executable, __file__, f"--size={options.size}"),
    )
    results = {way: json.loads(output_of(*command, f"--only={way}").splitlines()[-1]) for way in ("einkorn", *peers)}
    for way in peers:
        for name, (_, total) in results[way].items():
            if not np.isclose(total, results["einkorn"][name][1], rtol=1e-3):
                sys.exit(f"{way} gives {total} for {name}, and einkorn {results['einkorn'][name][1]}")
    micros = {way: {name: row[0] for name, row in rows.items()} for way, rows in results.items()}
    if options.rust:
        rows = json.loads(output_of(options.rust, "--json", f"--size={options.size}", f"--only={','.join(PROBLEMS)}"))
        micros["rust"] = {row["name"]: row["micros"] for row in rows["workloads"]}

    print(f"{'microseconds':12}", *[f"{way:>10}" for way in micros])
    for name in PROBLEMS:
        print(f"{name:12}", *[f"{times[name]:10.0f}" for times in micros.values()])
    for title, others in (("Rust", ["rust"] if options.rust else []), ("the faster peer", peers)):
        if others:
            ratios = [min(micros[way][name] for way in others) / micros["einkorn"][name] for name in PROBLEMS]
            print(
                f"speed over {title}:",
                *[f"{ratio:.2f}" for ratio in ratios],
                f"mean {statistics.geometric_mean(ratios):.2f}",
            )


if __name__ == "__main__":
    main()
