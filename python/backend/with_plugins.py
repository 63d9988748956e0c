"""Builds the wheel with maturin, after putting the plugins into the package. maturin builds only one library.

`pip wheel . -C plugins=FOLDER` takes plugins that are built already.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import maturin

PLUGINS = Path(__file__).parents[1] / "einkorn" / "plugins"
BACKENDS = ("cuda", "wgpu", "opencl")

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"

get_requires_for_build_wheel = maturin.get_requires_for_build_wheel
prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel


def _build(backends: tuple[str, ...]) -> list[Path]:
    packages = [f"--package=einkorn-backend-{backend}" for backend in backends]
    command = ["cargo", "build", "--locked", "--release", "--config=profile.release.strip=true", *packages]
    output = subprocess.run([*command, "--message-format=json-render-diagnostics"], check=True, stdout=subprocess.PIPE)
    return [Path(file) for line in output.stdout.splitlines() for file in json.loads(line).get("filenames", [])]


def _built() -> list[Path]:
    try:
        return _build(BACKENDS)
    except subprocess.CalledProcessError:
        print("building without the opencl plugin, which needs an OpenCL library to link", file=sys.stderr)
        return _build(BACKENDS[:-1])


def build_wheel(
    folder: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    given = (config_settings or {}).get("plugins")
    files = list(Path(given).iterdir()) if given else _built()
    shutil.rmtree(PLUGINS, ignore_errors=True)
    PLUGINS.mkdir()
    for file in files:
        is_plugin = file.stem.removeprefix("lib") in (f"einkorn_backend_{backend}" for backend in BACKENDS)
        if is_plugin and file.suffix in (".so", ".dylib", ".dll"):
            shutil.copy(file, PLUGINS)
    try:
        return maturin.build_wheel(folder, config_settings, metadata_directory)
    finally:
        shutil.rmtree(PLUGINS)
