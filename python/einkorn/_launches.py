"""`parallel_for`, `parallel_reduce` and `parallel_scan`. The first launch compiles a plan, and later ones reuse it."""

import re
import weakref
from contextvars import ContextVar
from typing import Any

from . import _native
from ._policies import ExecutionPolicy, bound
from ._printf import unwritten, write_unwritten
from ._reducers import Reducer, Sum
from ._spaces import DEFAULT, ExecutionSpace, by_name, resolved

# A workunit keeps plans for this many kinds of arguments.
KEPT_PLANS = 64

# By the identity of a workunit's code, until that is freed, and then by pattern and rank. The newest comes first.
_plans: dict[int, dict[tuple[str, int], list[_native.Plan]]] = {}

# The workload whose `main` is running.
workload: ContextVar[object] = ContextVar("workload", default=None)

# Programs rely on the order of a range there.
_IN_ORDER = frozenset([ExecutionSpace.Serial, ExecutionSpace.Debug])
_PLACE = re.compile(r"\(at .*:\d+\)")


def _plans_of(code: Any, kind: str, rank: int) -> list[_native.Plan]:
    if id(code) not in _plans:
        weakref.finalize(code, _plans.pop, id(code), None).atexit = False  # type: ignore[misc]
    return _plans.setdefault(id(code), {}).setdefault((kind, rank), [])


def _compile(kind: str, rank: int, label: str, roots: tuple[Any, ...]) -> _native.Plan:
    # It takes longer to import than the rest of the package.
    from ._compiler.kernel import compile_plan

    try:
        return compile_plan(kind, rank, label, roots)
    except Exception as mistake:
        if not _PLACE.search(str(mistake)):
            raise
        # The compiler's frames would tell the user nothing.
        raise mistake.with_traceback(None) from None


def _run_each(kind: str, head: tuple[Any, ...], workunits: list[Any], arguments: dict[str, Any], reducer: Any) -> Any:
    """A list of workunits, which take `args_0`, `args_1` and so on."""
    names = [f"args_{position}" for position in range(len(workunits))]
    if not arguments.keys() <= set(names) or kind == "scan" or (kind == "reduce" and reducer is not Sum):
        raise TypeError(
            f"a list of workunits runs as a `parallel_for` or a sum, and takes dictionaries as {', '.join(names)}"
        )
    results = [
        _launch(kind, (*head, one), arguments.get(name, {}), reducer)
        for one, name in zip(workunits, names, strict=True)
    ]
    return sum(results) if kind == "reduce" else None


def _launch(kind: str, args: tuple[Any, ...], arguments: dict[str, Any], reducer: Any) -> Any:
    label = last = None
    if len(args) > 2 and (args[0] is None or type(args[0]) is str):
        label, args = args[0], args[1:]
    if len(args) == 2:
        policy, workunit = args
    elif len(args) == 3:
        policy, workunit, last = args
    else:
        raise TypeError(
            f"`parallel_{kind}` takes a label if any, a policy or a count, a workunit, and arguments by name"
        )
    if last is not None and kind != "for":
        if not isinstance(last, int | float) or (last != 0 and (reducer is not Sum or kind == "scan")):
            raise TypeError("a workunit's arguments go by name, and only a sum takes an initial value after it")
        result = _launch(kind, (label, policy, workunit), arguments, reducer)
        return result + last if reducer is Sum else result
    try:
        code = workunit.__code__
    except AttributeError:
        if isinstance(workunit, list | tuple):
            return _run_each(kind, (label, policy), list(workunit), arguments, reducer)
        raise TypeError(f"`parallel_{kind}` needs a function or a functor's method, and not {workunit!r}") from None
    detail: object
    if type(policy) is not int and isinstance(policy, ExecutionPolicy):
        named, (rank, detail, numbers) = resolved(policy.space), policy._span()
    else:
        named, rank, detail = resolved(DEFAULT), 1, None
        numbers = (0, 0, 0, policy if type(policy) is int else bound(policy))
    if named in _IN_ORDER and rank == 1 and (reducer is None or reducer is Sum):
        detail, numbers = numbers[2:], (0, 0, 0, 1)
    space, label = by_name[named], label or code.co_name
    roots = (workunit, arguments, reducer, detail, last, workload.get())
    try:
        plans = _plans[id(code)][kind, rank]
    except KeyError:
        plans = _plans_of(code, kind, rank)
    try:
        result = _native.launch(plans, roots, space, label, numbers)
        if result is NotImplemented:
            plans[:] = [plan := _compile(kind, rank, label, roots), *plans[: KEPT_PLANS - 1]]
            result = _native.launch([plan], roots, space, label, numbers)
    except (NotImplementedError, ValueError) as refusal:
        if _PLACE.search(str(refusal)):
            raise
        raise type(refusal)(f"{refusal} (at {code.co_filename}:{code.co_firstlineno})") from None
    finally:
        if unwritten:
            write_unwritten()
    if result is NotImplemented:
        raise RuntimeError(
            f"what kernel `{label}` captures is another object at each read; keep its arrays in variables"
        )
    return result


def parallel_for(*args: Any, **arguments: Any) -> None:
    """`parallel_for(label, policy, workunit, name=value, ..)` runs the workunit once for each index, in parallel.

    The label can be left out, and a count can stand for the policy. On a device, a launch that uses only views returns
    before it is done, and its fault is raised by a later `fence`, reduction or read.
    """
    _launch("for", args, arguments, None)


def parallel_reduce(*args: Any, reducer: Reducer | tuple[Reducer, ...] = Sum, **arguments: Any) -> Any:
    """As `parallel_for`, where the workunit takes an accumulator for each reducer after its index. Gives the totals."""
    return _launch("reduce", args, arguments, reducer)


def parallel_scan(*args: Any, reducer: Reducer | tuple[Reducer, ...] = Sum, **arguments: Any) -> Any:
    """As `parallel_reduce`, where the workunit also takes whether this is its last pass.

    In that pass, its accumulator starts as the total of all earlier indices.
    """
    return _launch("scan", args, arguments, reducer)
