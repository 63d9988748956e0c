"""Random kernels give what CPython gives. `EINKORN_TEST_SEEDS=FIRST:END` runs others."""

import os

import numpy as np
import pytest

import einkorn as ek
import random_kernels

COUNT = 40
SEEDS = range(
    *map(int, os.environ.get("EINKORN_TEST_SEEDS", "0:16" if ek.backend() == "threads" else "0:3").split(":"))
)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_kernel_means_what_python_means(load, seed):
    # wgpu may round a quotient otherwise, which a branch could magnify.
    source = random_kernels.source(seed, has_floats=ek.backend() != "wgpu")
    work, data = load(source).work, np.random.default_rng(seed).integers(-20, 20, COUNT)
    for n in (5, -3):
        expected, expected_floats = [[0] * 6 for _ in range(COUNT)], [0.0] * COUNT
        for i in range(COUNT):
            work(i, n, 1.25, data.tolist(), expected, expected_floats)
        out, floats = np.zeros((COUNT, 6), np.int64), np.zeros(COUNT)
        ek.parallel_for(COUNT, work, n=n, scale=1.25, data=data, out=out, floats=floats)
        assert (out.tolist(), floats.tolist()) == (expected, expected_floats), source
