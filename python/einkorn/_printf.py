"""C's formats."""

import re
from collections import deque
from contextlib import suppress
from typing import Any

# Python's `%` takes the rest of a conversion, but not its length.
_LENGTH = re.compile(r"(%[-+ #0]*[\d*]*(?:\.[\d*]*)?)(?:hh|ll|[hlLjzt])?(.)")

# What kernels have printed. It is written once the launch has returned, as a daemon thread that blocks under the frames of
# native code would abort the process at exit.
unwritten: deque[str] = deque()


def write_unwritten() -> None:
    with suppress(IndexError):
        while True:
            print(unwritten.popleft(), end="")


def formatted(pattern: Any, *values: Any) -> str:
    return _LENGTH.sub(r"\1\2", pattern) % values
