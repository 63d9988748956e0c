"""Prints and messages. A kernel records only the numbers, and the host makes the text."""

import struct
from collections.abc import Callable, Iterator
from typing import Any

from .._printf import formatted
from . import host
from .context import Context
from .lists import PACKINGS, present_items
from .numbers import PART, number, plain, tree, wrapped
from .tree import Tree
from .values import NONE, Host, List, Number, Text, Tuple, Value

Parts = list[str | tuple[Number, str]]


def text_of(cx: Context, value: Value, spec: str = "") -> Parts:
    value = host.unpacked(cx, present_items(cx, value) if isinstance(value, List) else value)
    if isinstance(value, Text):
        return value.parts
    if isinstance(value, Host) and (value.value is None or isinstance(value.value, str)):
        return [format(value.value, spec)]
    if isinstance(value, Tuple):
        items = [part for item in value.items for part in (", ", *text_of(cx, item))][1:]
        return ["[", *items, "]"] if value.origins else ["(", *items, ",)" if len(value.items) == 1 else ")"]
    return [(number(cx, value, "a print"), spec)]


def message(cx: Context, value: Value) -> list[Tree]:
    """As the parts of a fault."""
    return [part if isinstance(part, str) else tree(cx, part[0]) for part in text_of(cx, value)]


def _decoded(type_: str, words: Iterator[int]) -> Any:
    if type_ in PART:
        return complex(_decoded(PART[type_], words), _decoded(PART[type_], words))
    if type_ in PACKINGS:
        return struct.unpack_from(PACKINGS[type_], next(words).to_bytes(8, "little"))[0]
    return bool(next(words)) if type_ == "bool" else wrapped(next(words), type_)


def _emit(cx: Context, numbers: list[Number], write: Callable[[list[Any]], str]) -> Value:
    types = [one.type for one in numbers]

    def text(words: list[int]) -> str:
        rest = iter(words)
        return write([_decoded(type_, rest) for type_ in types])

    try:
        text([0] * 2 * len(types))
    except (TypeError, ValueError) as problem:
        raise cx.error(ValueError, f"this format does not suit its values: {problem}") from None
    if cx.unstored is None:
        cx.check_unguarded()
        cx.note_effect()
        cx.do(("print", len(cx.prints), *[tree(cx, plain(cx, one)) for one in numbers]))
        cx.prints.append(text)
    return NONE


def print_(cx: Context, *args: Value, sep: Value | None = None, end: Value | None = None, flush: Value = NONE) -> Value:
    between = text_of(cx, sep or Host(" "))
    parts = [part for arg in args for part in (*between, *text_of(cx, arg))][len(between) :] + text_of(
        cx, end or Host("\n")
    )
    pattern = "".join(
        part.replace("{", "{{").replace("}", "}}") if isinstance(part, str) else f"{{:{part[1]}}}" for part in parts
    )
    return _emit(cx, [part[0] for part in parts if not isinstance(part, str)], lambda values: pattern.format(*values))


def printf(cx: Context, pattern: Value, *args: Value) -> Value:
    texts = [arg.value if isinstance(arg, Host) and isinstance(arg.value, str) else None for arg in (pattern, *args)]
    if texts[0] is None:
        raise cx.error(TypeError, "`printf` takes a fixed format first; for an f-string, use `print`")

    def write(values: list[Any]) -> str:
        rest = iter(values)
        return formatted(*[next(rest) if text is None else text for text in texts])

    return _emit(
        cx, [number(cx, arg, "`printf`") for arg, text in zip(args, texts[1:], strict=True) if text is None], write
    )
