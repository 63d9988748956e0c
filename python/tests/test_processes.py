"""Edits, notebooks, threads, signals, forks, and what is freed."""

import gc
import json
import os
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import einkorn as ek

KERNEL = "import einkorn as ek\n@ek.workunit\ndef work(i, acc):\n    acc += i {} 3\n"


@pytest.mark.once
def test_a_kernel_is_the_code_that_python_has_loaded(load):
    module = load(KERNEL.format("+"))
    with open(module.__file__, "w") as file:
        file.write(KERNEL.format("* 1 *"))
    assert ek.parallel_reduce(2, module.work) == 7
    module.__spec__.loader.exec_module(module)
    assert ek.parallel_reduce(2, module.work) == 3

    module = load("def work(i, acc):\n    acc += 1\n")
    with open(module.__file__, "w") as file:
        file.write("def work(i, acc):\n    acc += 22\n")
    with pytest.raises(OSError, match="has changed since Python loaded it; reload"):
        ek.parallel_reduce(2, module.work)


@pytest.mark.once
def test_lambdas_on_one_line_are_told_apart():
    one, two, make = lambda i, acc: acc + 1, lambda i, acc: acc + 2, lambda k: lambda i, acc: acc + k
    assert [ek.parallel_reduce(3, work) for work in (one, two, make(3), make(4))] == [3, 6, 9, 12]


@pytest.mark.once
def test_cells_of_ipython(script):
    pytest.importorskip("IPython")
    output = script("""
        from IPython.core.interactiveshell import InteractiveShell

        shell = InteractiveShell.instance()
        for cell in (
            "import einkorn as ek\\ndef term(i): return i",
            "%time 1\\ndef work(i, acc):\\n    acc += term(i)",
            "print('total', ek.parallel_reduce(4, work))",
            "def term(i): return 10 * i",
            "print('total', ek.parallel_reduce(4, work))",
            "%%time\\ndef work(i, acc):\\n    acc += 2\\nprint('total', ek.parallel_reduce(4, work))",
            "%time print('total', ek.parallel_reduce(4, lambda i, acc: acc + 3))",
            "%timeit -n1 -r1 print('total', ek.parallel_reduce(4, lambda i, acc: acc + 4))",
        ):
            shell.run_cell(cell, store_history=True).raise_error()
    """)
    assert [line for line in output.splitlines() if line.startswith("total")] == [
        f"total {n}" for n in (6, 60, 8, 12, 16)
    ]


@pytest.mark.once
def test_the_command_line():
    def python(*args):
        return subprocess.check_output([sys.executable, *args], text=True)

    assert python("-c", "import einkorn as ek; print(ek.parallel_reduce(4, lambda i, acc: acc + i))", "more") == "6\n"
    assert python("-m", "einkorn").endswith(f"Space::auto() chooses {ek.backend()}\n")
    assert {"cuda", "wgpu", "threads"} <= {
        backend["name"] for backend in json.loads(python("-m", "einkorn", "--json"))["backends"]
    }


def test_a_dropped_kernel_is_freed(load):
    source = """
        class Sums:
            def work(self, i, acc):
                acc += self.term(i)

            def term(self, i):
                return self.x[i]
    """
    module, before = load(source), len(ek._launches._plans)
    sums = module.Sums()
    sums.x = np.arange(4)
    assert ek.parallel_reduce(4, sums.work) == 6
    alive = [weakref.ref(thing) for thing in (sums, sums.x, module.Sums, sums.work.__code__)]
    del module, sums
    gc.collect()
    assert [reference() for reference in alive] == [None] * 4
    assert len(ek._launches._plans) <= before


def test_threads_launch_at_once():
    def work(i, x, step):
        x[i] += step

    def run(step):
        x = ek.View([100], ek.int32)
        for _ in range(20):
            ek.parallel_for(100, work, x=x, step=step)
        return x[99]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, range(4))) == [0, 20, 40, 60]


@pytest.mark.once
def test_threads_keep_each_others_elements():
    def count(i, x):
        x[i] += 1

    half, rounds = 5000, 50
    reversed_, view = np.zeros(2 * half, np.int32)[::-1], ek.View([2 * half], int)

    def launch(start):
        for _ in range(rounds):
            ek.parallel_for(ek.RangePolicy(start, start + half), count, x=reversed_)
            if start == 0:
                ek.parallel_for(half, count, x=view)
            else:
                view[half] += 1

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(launch, (0, half)))
    assert set(reversed_) == set(view[: half + 1]) == {rounds}


@pytest.mark.once
def test_a_workload_follows_a_reload_in_place(load):
    source = (
        "import einkorn as pk\nclass W:\n    @pk.main\n    def run(self):\n        n: int = {}\n        self.n = n\n"
    )
    old, new = load(source.format(1.5)).W(), load(source.format(22.5)).W
    ek.execute(ek.Default, old)
    type(old).run.__code__ = new.run.__code__
    ek.execute(ek.Default, old)
    assert old.n == 22


@pytest.mark.once
def test_a_launch_releases_the_gil_and_ctrl_c_works_between_launches(script):
    output = script(
        """
        import signal, threading

        # A background job starts with this signal ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        flags = ek.array(np.zeros(2, np.int32)).as_atomic()

        def wait(i):
            flags[0] = 1
            while flags[1] == 0:
                pass

        def answer():
            while flags[0] == 0:
                pass
            signal.raise_signal(signal.SIGINT)
            flags[1] = 1

        threading.Thread(target=answer).start()
        try:
            while True:
                ek.parallel_for(1, wait)
        except KeyboardInterrupt:
            print("interrupted")
        """,
        EINKORN_BACKEND="threads",
    )
    assert output == "interrupted\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_forked_child_can_use_only_the_host(script):
    output = script("""
        import warnings

        warnings.simplefilter("ignore")
        x = ek.View([9])
        ek.parallel_for(9, lambda i: i, x)
        if os.fork() == 0:
            try:
                print("child", ek.parallel_reduce(9, lambda i, acc: acc + x[i]))
            except (RuntimeError, ValueError) as error:
                print("refused", "fork" in str(error))
            print(ek.parallel_reduce(ek.RangePolicy(ek.OpenMP, 0, 4), lambda i, acc: acc + i), ek.Timer().seconds() >= 0)
            sys.exit()
        print("parent", os.wait()[1], x[8])
    """)
    first = "child 36.0" if ek.is_host_execution_space(ek.Default) else "refused True"
    assert output.splitlines() == [first, "6 True", "parent 0 8.0"]


@pytest.mark.once
def test_the_cache_spares_the_next_process_its_compile(script, tmp_path):
    source = (
        "import math\nprint(ek.parallel_reduce(3, lambda i, acc: acc + math.fmod(i + 0.5, 2) + math.sin(1e22 * i)))"
    )
    cache = tmp_path / "cache"
    first = script(source, EINKORN_CACHE_DIR=str(cache), EINKORN_BACKEND="serial")
    entries = {file.name: file.stat().st_ino for file in cache.iterdir()}
    assert script(source, EINKORN_CACHE_DIR=str(cache), EINKORN_BACKEND="serial") == first
    assert len(entries) == 1 and entries == {file.name: file.stat().st_ino for file in cache.iterdir()}
    assert float(first) == pytest.approx(2.5 + np.sin(1e22) + np.sin(2e22))
