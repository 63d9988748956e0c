"""C's formats."""

import re
from typing import Any

# Python's `%` takes the rest of a conversion, but not its length.
_LENGTH = re.compile(r"(%[-+ #0]*[\d*]*(?:\.[\d*]*)?)(?:hh|ll|[hlLjzt])?(.)")


def formatted(pattern: Any, *values: Any) -> str:
    return _LENGTH.sub(r"\1\2", pattern) % values
