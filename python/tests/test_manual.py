import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCKS = [
    pytest.param(block, id=f"{page}-{position}")
    for page in ("README.md", "docs/python.md")
    for position, block in enumerate(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
]


@pytest.mark.parametrize("block", BLOCKS)
def test_the_manual_runs(block, script):
    assert "Error" not in script(block)


@pytest.mark.once
def test_the_example_draws_a_picture(tmp_path):
    pytest.importorskip("matplotlib")
    picture = tmp_path / "waves.png"
    command = [sys.executable, ROOT / "python/examples/waves.py", picture, "--side=120"]
    subprocess.run(command, check=True, env=os.environ | {"MPLBACKEND": "agg"})
    assert picture.read_bytes().startswith(b"\x89PNG")
