"""`execute`. PyKokkos compiles a workload's `main` as C++. Here it runs as Python, with those of C++'s habits that show."""

import ast
import builtins
import copy
import math
import weakref
from collections.abc import Callable
from types import CodeType, FunctionType
from typing import Any

from . import _launches
from ._decorators import ROLE
from ._kernel_names import printf
from ._source import Scope, find_syntax
from ._spaces import Space, as_default, fence

_CONVERSIONS = {"int": "int", "float": "float", "double": "float"} | {
    f"{sign}int{bits}": "int" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


class _Habits(ast.NodeTransformer):
    """Makes annotated variables convert what they are given, and lets fields, `printf` and C's maths go by bare names."""

    def __init__(self, function: FunctionType, node: ast.FunctionDef, workload: object) -> None:
        code = function.__code__
        self.known = {*code.co_varnames, *code.co_cellvars, *code.co_freevars, *function.__globals__, *vars(builtins)}
        self.receiver, self.workload = node.args.args[0].arg, workload
        self.conversions: dict[str, str] = {}
        self.is_changed = False

    def visit(self, node: ast.AST) -> Any:
        # The compiler reads nested functions and lambdas from the source, and has these habits itself.
        return node if isinstance(node, Scope) else super().visit(node)

    def _made(self, text: str, like: ast.AST) -> Any:
        made, self.is_changed = ast.parse(text, mode="eval").body, True
        for part in ast.walk(made):
            ast.copy_location(part, like)
        return made

    def _converted(self, target: ast.expr, value: ast.expr) -> ast.expr:
        conversion = self.conversions.get(getattr(target, "id", ""))
        if conversion is None:
            return value
        call = self._made(f"__import__('builtins').{conversion}()", value)
        call.args = [value]
        return call

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self.known or not isinstance(node.ctx, ast.Load):
            return node
        if hasattr(self.workload, node.id):
            return self._made(f"{self.receiver}.{node.id}", node)
        if node.id == printf.__name__:
            return self._made("__import__('einkorn').printf", node)
        return self._made(f"__import__('math').{node.id}", node) if hasattr(math, node.id) else node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AnnAssign:
        name = getattr(node.annotation, "attr", None) or getattr(node.annotation, "id", "")
        if isinstance(node.target, ast.Name) and name in _CONVERSIONS:
            self.conversions[node.target.id] = _CONVERSIONS[name]
        node.value = node.value and self._converted(node.target, self.visit(node.value))
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.Assign:
        self.generic_visit(node)
        node.value = self._converted(node.targets[0], node.value) if len(node.targets) == 1 else node.value
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if getattr(node.target, "id", "") not in self.conversions:
            return node
        value = ast.copy_location(ast.BinOp(self._made(ast.unparse(node.target), node), node.op, node.value), node)
        return ast.copy_location(ast.Assign([node.target], self._converted(node.target, value)), node)


# Each with the code that it was made from, which a reload replaces.
_translated: "weakref.WeakKeyDictionary[FunctionType, tuple[CodeType, CodeType | None]]" = weakref.WeakKeyDictionary()


def _translate(function: FunctionType, workload: object) -> CodeType | None:
    node, code = copy.deepcopy(find_syntax(function)), function.__code__
    assert isinstance(node, ast.FunctionDef)
    habits = _Habits(function, node, workload)
    node.body = [habits.visit(statement) for statement in node.body]
    if not habits.is_changed:
        return None
    # A function around it makes its free variables free again.
    module = ast.parse(f"def outer({', '.join(code.co_freevars)}): pass")
    module.body[0].body = [node]  # type: ignore[attr-defined]
    made = compile(module, code.co_filename, "exec", dont_inherit=True)
    for name in ("outer", node.name):
        made = next(inner for inner in made.co_consts if getattr(inner, "co_name", None) == name)
    return made


def _with_habits(function: FunctionType, workload: object) -> Callable[[object], Any]:
    if function not in _translated or _translated[function][0] is not function.__code__:
        _translated[function] = function.__code__, _translate(function, workload)
    code = _translated[function][1]
    if code is None:
        return function
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    return FunctionType(
        code, function.__globals__, None, function.__defaults__, tuple(cells[name] for name in code.co_freevars)
    )


def execute(space: Space, workload: object) -> None:
    """Runs a workload's `main` with this as the default space, waits for it, and then runs its callbacks."""
    methods = {name: value for class_ in reversed(type(workload).__mro__) for name, value in vars(class_).items()}
    mains, callbacks = (
        [one for one in methods.values() if getattr(one, ROLE, None) == role] for role in ("main", "callback")
    )
    if len(mains) != 1:
        raise TypeError(
            f"`execute` needs an object with one method that is marked `main`, and {workload!r} has {len(mains)}"
        )
    token = _launches.workload.set(workload)
    try:
        with as_default(space):
            _with_habits(mains[0], workload)(workload)
    finally:
        _launches.workload.reset(token)
    fence()
    for callback in callbacks:
        callback(workload)
