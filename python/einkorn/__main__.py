"""`python -m einkorn` prints what `einkorn info` does."""

import argparse

from . import _native, _spaces

parser = argparse.ArgumentParser(
    "python -m einkorn", description="Shows each backend's device, or why it is unavailable."
)
parser.add_argument("command", nargs="?", choices=["info"])
parser.add_argument(
    "-v", "--verbose", action="store_true", help="adds further limits, and the route of each atomic operation"
)
parser.add_argument("--json", action="store_true", help="prints one JSON object")
options = parser.parse_args()
_spaces.prepare()
_spaces.load_nvrtc()
print(_native.info(options.verbose, options.json))
