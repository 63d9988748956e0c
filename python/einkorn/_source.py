"""Finds the syntax of a function, and makes sure that it is that of the code which Python has loaded."""

import ast
import linecache
import os
import re
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from inspect import CO_NESTED
from types import CodeType, FunctionType

FunctionNode = ast.FunctionDef | ast.Lambda
Scope = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)

# A file that is older than this process has the text that was loaded. Some file systems round their times.
_STARTED = time.time() - time.process_time() - 2

# For each file, the texts that it had when its functions were marked. Only the last few can still be wanted.
_TEXTS: dict[str, list[str]] = {}
_KEPT_TEXTS = 4

_TIMED = ("<timed ", "<magic-timeit>")


def _read(function: FunctionType) -> str:
    name = function.__code__.co_filename
    linecache.checkcache(name)
    text = "".join(linecache.getlines(name, function.__globals__))
    if not text and name == "<string>" and sys.argv[:1] == ["-c"] and function.__module__ == "__main__":
        return sys.orig_argv[-len(sys.argv)]
    return text


def _timed_texts(function: FunctionType) -> Iterator[str]:
    """IPython keeps no source for `%time` and `%timeit`, but its history has each as a call on a string, after any options."""
    for cell in reversed(
        function.__globals__.get("In", ()) if function.__code__.co_filename.startswith(_TIMED) else ()
    ):
        with suppress(SyntaxError):
            nodes = ast.walk(ast.parse(cell)) if "_magic('time" in cell else ()
            texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
            yield from (re.sub(r"\A(-\w+( \d+)? +)+", "", text) for text in texts)


def _modified(function: FunctionType) -> float | None:
    try:
        status = os.stat(function.__code__.co_filename)
    except (OSError, ValueError):
        return None
    # A file that was moved or copied into place can keep an old time of modification.
    return max(status.st_mtime, status.st_ctime)


def remember(function: FunctionType) -> None:
    """Keeps the present text of a function's file, which may be edited before its first launch."""
    if _modified(function) is not None:
        text, texts = _read(function), _TEXTS.setdefault(function.__code__.co_filename, [])
        if text not in texts:
            texts[:] = [text, *texts[: _KEPT_TEXTS - 1]]


@lru_cache(maxsize=16)
def _functions(text: str) -> dict[int, list[FunctionNode]]:
    """By the line on which Python takes each to start."""
    found: dict[int, list[FunctionNode]] = {}
    with warnings.catch_warnings(action="ignore"):
        module = ast.parse(text)
    # Inner classes come first.
    for class_ in reversed([node for node in ast.walk(module) if isinstance(node, ast.ClassDef)]):
        for node in ast.walk(class_):
            if isinstance(node, ast.Attribute) and node.attr.startswith("__") and not node.attr.endswith("__"):
                node.attr = f"_{class_.name.lstrip('_')}{node.attr}"
    for node in ast.walk(module):
        if isinstance(node, FunctionNode):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            found.setdefault(first, []).append(node)
    return found


def _within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _within(inner)


@lru_cache(maxsize=16)
def _compiled(text: str) -> list[CodeType]:
    with warnings.catch_warnings(action="ignore"):
        return list(_within(compile(text, "", "exec", dont_inherit=True)))


def _is_text_of(text: str, code: CodeType) -> bool:
    # pytest rewrites assertions, so such code matches no text.
    is_rewritten = any(name.startswith("@py") for inner in _within(code) for name in inner.co_varnames)
    # `%timeit` puts its text inside a function.
    return is_rewritten or any(
        one in _compiled(text) for one in (code, code.replace(co_flags=code.co_flags & ~CO_NESTED))
    )


def _holds(node: ast.Lambda, code: CodeType) -> bool:
    body = node.body
    places = ((line, column) for line, _, column, end in code.co_positions() if line and column is not None and end)
    return all(
        (body.lineno, body.col_offset) <= place <= (body.end_lineno or 0, body.end_col_offset or 0) for place in places
    )


def _find(text: str, code: CodeType) -> FunctionNode | None:
    nodes = [
        node
        for node in _functions(text).get(code.co_firstlineno, [])
        if getattr(node, "name", "<lambda>") == code.co_name
    ]
    if len(nodes) > 1:
        # Of the lambdas around its instructions, it is the innermost. Without columns there is no telling.
        has_columns = any(end for *_, end in code.co_positions())
        around = [node for node in nodes if has_columns and isinstance(node, ast.Lambda) and _holds(node, code)]
        return around[-1] if around else None
    return nodes[0] if nodes else None


def find_syntax(function: FunctionType) -> FunctionNode:
    code, modified = function.__code__, _modified(function)
    is_trusted = modified is not None and modified < _STARTED
    texts = [_read(function), *_TEXTS.get(code.co_filename, []), *_timed_texts(function)]
    for text in filter(None, texts):
        try:
            node = _find(text, code)
            # A notebook's cell has no file, and is never edited in place. All that `exec` runs has one name.
            is_cell = modified is None and not code.co_filename.startswith(("<string>", *_TIMED))
            if node and ((is_trusted and text is texts[0]) or is_cell or _is_text_of(text, code)):
                return node
        except SyntaxError:
            continue
    place = f"`{code.co_name}` (at {code.co_filename}:{code.co_firstlineno})"
    if modified is not None:
        raise OSError(f"the file of {place} has changed since Python loaded it; reload its module")
    raise OSError(f"a kernel needs the source of {place}, and Python has kept none; put it in a file, or use IPython")
