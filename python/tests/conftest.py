"""The tests run on the backend of `EINKORN_BACKEND`. Those marked `once` give the same on all."""

import importlib.util
import itertools
import os
import subprocess
import sys
import textwrap

import pytest

_numbers = itertools.count()


def pytest_configure(config):
    config.addinivalue_line("markers", "once: it does not depend on the backend")


@pytest.fixture
def load(tmp_path):
    """Imports some source from a new file."""

    def load(source):
        path = tmp_path / f"module_{next(_numbers)}.py"
        path.write_text(textwrap.dedent(source))
        spec = importlib.util.spec_from_file_location(path.stem, path)
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    return load


@pytest.fixture
def script(tmp_path):
    """Runs some source in a new process, and gives its output."""

    def script(source, status=0, **environment):
        path = tmp_path / "script.py"
        path.write_text("import os, sys\nimport numpy as np\nimport einkorn as ek\n" + textwrap.dedent(source))
        ended = subprocess.run(
            [sys.executable, path],
            capture_output=True,
            text=True,
            env=os.environ | environment,
            timeout=200,
            check=False,
        )
        assert ended.returncode == status, ended.stdout + ended.stderr
        return ended.stdout + ended.stderr

    return script
