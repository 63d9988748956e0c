"""The types that annotations and conversions name."""

import ast
import re
from collections.abc import Callable

from .. import _dtypes
from . import host
from .captures import fixed
from .context import Context
from .values import Array, Host, Value

# PyKokkos reads annotations as text, so its programs need not define these.
BARE = {"double": "float64", "cpp_auto": None, "List": None, "Tuple": None}


def default_precision(cx: Context) -> str:
    cx.captures.require_same(fixed(_dtypes.settings).attribute("precision"))
    return _dtypes.required_name(_dtypes.real)


def number_type(cx: Context, value: Value) -> str | None:
    """As a variable holds it, so `int` has 32 bits."""
    if not isinstance(value, Host):
        return None
    return default_precision(cx) if value.value is _dtypes.real else _dtypes.name_of(value.value)


def last_name(node: ast.expr | None) -> str:
    """`View2D` of `pk.View2D[float]`."""
    while isinstance(node, ast.Subscript):
        node = node.value
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _parsed(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        parsed = ast.parse(node.value, mode="eval").body
        for part in ast.walk(parsed):
            ast.copy_location(part, node)
        return parsed
    return node


def declared_type(cx: Context, node: ast.expr | None, evaluated: Callable[[], Value] | None = None) -> str | None:
    """None if it names no type of number. A function may have `evaluated` it among variables that are gone."""
    if node is None or isinstance(node := _parsed(node), ast.Subscript | ast.BinOp):
        return None
    try:
        return number_type(cx, cx.evaluate(node))
    except NameError:
        if last_name(node) in BARE:
            return BARE[last_name(node)]
        if evaluated is None:
            raise
        return number_type(cx, evaluated())


def inner_type(cx: Context, node: ast.expr | None, evaluated: Callable[[], Value] | None = None) -> str | None:
    """The type in the brackets of `Acc[..]` or `ScratchView1D[..]`."""
    if node is None or not isinstance(node := _parsed(node), ast.Subscript):
        return declared_type(cx, node, evaluated)

    def argument() -> Value:
        whole = evaluated() if evaluated else None
        arguments = host.attribute(cx, whole, "__args__") if isinstance(whole, Host) else None
        return host.item(cx, arguments, 0) if isinstance(arguments, Host) else Host(None)

    return declared_type(cx, node.slice, evaluated and argument)


def check_view(cx: Context, node: ast.expr | None, name: str, value: Value) -> None:
    written = re.fullmatch(r"View(\d)D", last_name(node))
    if written and (not isinstance(value, Array) or max(len(value.kept), 1) != int(written[1])):
        raise cx.error(
            TypeError, f"`{name}` is annotated as a `{written[0]}`, and is {value.describe()}; make them agree"
        )
    wanted = last_name(node.slice) if written and isinstance(node, ast.Subscript) else ""
    # Its stores would be cut to whole numbers.
    if isinstance(value, Array) and wanted.startswith(("float", "double")) and value.views[0].dtype[0] in "biu":
        raise cx.error(TypeError, f"`{name}` is annotated as having floats, and is {value.describe()}; convert it")
