"""Elements and slices of arrays, and their updates."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from .arithmetic import binary, compare, extreme
from .captures import computed
from .context import Context
from .numbers import arithmetic_type, common, constant, convert, integer, is_integer, number, plain, tree
from .tree import UNIT, Tree
from .values import NONE, Array, Number, Slice, Tuple, Value

# The operators that give the same in an element's own type, and so have an atomic instruction.
WRAPPING = ("Add", "Sub", "Mul", "And", "Or", "Xor")
ROUNDING = ("Add", "Sub", "Mul", "Div")


def _view(cx: Context, array: Array) -> Tree:
    chosen: Tree = array.views[0].local
    for view in array.views[1:]:
        is_this = compare(cx, "Eq", number(cx, array.selector), constant(view.local))
        chosen = ("select", tree(cx, is_this), view.local, chosen)
    return chosen


def _shape_along(axis: int) -> Callable[..., int]:
    return lambda array: int(array.shape[axis])


def _extent_of_axis(cx: Context, array: Array, axis: int) -> Number:
    part, view = array.axes[axis], array.views[0]
    if isinstance(part, Tuple):
        return number(cx, part.items[1])
    source = None
    if len(array.views) == 1:
        source = view.scratch[0].item(axis) if view.scratch else computed(_shape_along(axis), next(iter(view.arrays)))
    return Number("int", cx.let(("cast", "int", ("field", ("extents", _view(cx, array)), axis))), True, None, source)


def shape(cx: Context, array: Array) -> Tuple:
    return Tuple(tuple(_extent_of_axis(cx, array, axis) for axis in array.kept))


def _from_end(cx: Context, array: Array, axis: int, given: Value) -> Number:
    """Only a constant counts from the end. A computed index below 0 is far more often a mistake."""
    index = integer(cx, given, f"an index of `{array.views[0].name}`")
    return binary(cx, "Add", _extent_of_axis(cx, array, axis), index) if (index.constant or 0) < 0 else index


def _span(cx: Context, array: Array, axis: int, given: Slice) -> tuple[Number, Number]:
    extent, ends = _extent_of_axis(cx, array, axis), []
    for end, default in ((given.start, constant(0)), (given.stop, extent)):
        position = default if end is NONE else _from_end(cx, array, axis, end)
        if isinstance(end, Number) and end.constant is None:
            is_negative = tree(cx, compare(cx, "Lt", position, constant(0)))
            name = array.views[0].name
            cx.fail_if(
                is_negative, IndexError, f"a slice of `{name}` cannot have the computed end ", tree(cx, position)
            )
        ends.append(extreme(cx, "Max", extreme(cx, "Min", position, extent), constant(0)))
    return ends[0], extreme(cx, "Max", binary(cx, "Sub", ends[1], ends[0]), constant(0))


def subscript(cx: Context, array: Array, index: Value) -> Array:
    """It has no dimensions left if it is an element."""
    given: Sequence[Value] = index.items if isinstance(index, Tuple) and not index.origins else [index]
    name, axes = array.views[0].name, list(array.axes)
    if not axes and getattr(index, "constant", None) == 0:
        return array
    if len(given) > len(array.kept):
        raise cx.error(
            IndexError, f"`{name}` has {len(array.kept)} dimensions here, so it cannot take {len(given)} indices"
        )
    for axis, part in zip(array.kept, given, strict=False):
        outer = axes[axis]
        if isinstance(part, Slice) and part.start is NONE and part.stop is NONE:
            continue
        start, extent = (
            _span(cx, array, axis, part) if isinstance(part, Slice) else (_from_end(cx, array, axis, part), None)
        )
        if isinstance(outer, Tuple):
            if extent is None:
                position, length = tree(cx, start), tree(cx, number(cx, outer.items[1]))
                is_outside = (
                    "binary",
                    "Or",
                    ("binary", "Lt", position, ("literal", "int", 0)),
                    ("binary", "Le", length, position),
                )
                cx.fail_if(
                    is_outside,
                    IndexError,
                    "index ",
                    position,
                    f" is out of bounds for a slice of `{name}` with extent ",
                    length,
                )
            start = binary(cx, "Add", number(cx, outer.items[0]), start)
        axes[axis] = start if extent is None else Tuple((start, extent))
    return replace(array, axes=tuple(axes))


def _indices(cx: Context, element: Array) -> Tree:
    if element.kept:
        name = element.views[0].name
        raise cx.error(
            TypeError, f"this needs one element of `{name}`, and has {element.describe()}; give each an index"
        )
    return ("array", *[tree(cx, number(cx, index)) for index in element.axes]) if element.axes else UNIT


def _place(cx: Context, element: Array) -> Tree:
    return ("index", _view(cx, element), _indices(cx, element))


def _stored_type(element: Array) -> str:
    return element.views[0].dtype.replace("bool", "uint8")


def _loaded(cx: Context, element: Array, local: int) -> Number:
    return convert(cx, Number(_stored_type(element), local), arithmetic_type(element.views[0].dtype)).marked(
        False, None
    )


def _storable(cx: Context, element: Array, value: Value) -> Tree:
    given = plain(cx, number(cx, value, f"an element of `{element.views[0].name}`"))
    return tree(cx, convert(cx, convert(cx, given, element.views[0].dtype), _stored_type(element)))


def _is_written_now(cx: Context, element: Array) -> bool:
    if cx.unstored is not None:
        cx.unstored.update(element.views)
    else:
        cx.check_unguarded()
    for view in element.views:
        view.is_written = True
    return cx.unstored is None


def _first_pass_error(cx: Context, element: Array) -> Exception:
    name = element.views[0].name
    return cx.error(
        TypeError, f"a scan may run more than once, so it can write `{name}` and use it only in its last pass"
    )


def load(cx: Context, element: Array) -> Number:
    if cx.unstored and cx.unstored.intersection(element.views):
        raise _first_pass_error(cx, element)
    return _loaded(cx, element, cx.let(_place(cx, element)))


def store(cx: Context, element: Array, value: Value) -> None:
    if _is_written_now(cx, element):
        cx.do(("assign", _place(cx, element), None, _storable(cx, element, value)))


def revise(cx: Context, element: Array, formula: Callable[[Number], Value]) -> None:
    """An update, which is atomic where iterations may meet. The formula must not use any array."""
    if _is_written_now(cx, element):
        cx.note_effect()
        old = cx.fresh()
        with cx.into([]) as steps:
            new = _storable(cx, element, formula(_loaded(cx, element, old)))
        cx.do(("update", _place(cx, element), old, ("block", steps, new)))


def _has_instruction(element: Array, op: str, value: Number) -> bool:
    own = Number(element.views[0].dtype)
    if is_integer(own):
        return own.type != "bool" and is_integer(value) and op in WRAPPING
    return common(own, value).type == own.type and op in (ROUNDING if own.type[0] == "f" else ("Add", "Sub"))


def update(cx: Context, element: Array, op: str, value: Number) -> None:
    if not _has_instruction(element, op, value):
        revise(cx, element, lambda old: binary(cx, op, old, value))
    elif _is_written_now(cx, element):
        cx.note_effect()
        cx.do(("assign", _place(cx, element), op, _storable(cx, element, value)))


def atomic(cx: Context, element: Array, op: str, *operands: Value) -> Number:
    """Gives the old value."""
    if element.views[0].dtype == "bool" or (element.views[0].dtype[0] == "c" and op not in ("Add", "Sub")):
        raise cx.error(
            TypeError, f"`{element.views[0].name}` has no such atomic operation; use an array of integers or floats"
        )
    if op in ("And", "Or", "Xor", "Shl", "Shr") and not is_integer(Number(element.views[0].dtype)):
        raise cx.error(TypeError, f"an atomic operation on bits needs integers, and `{element.views[0].name}` has none")
    if not _is_written_now(cx, element):
        raise _first_pass_error(cx, element)
    cx.note_effect()
    for view in element.views:
        view.is_atomic = True
    values = [_storable(cx, element, operand) for operand in operands]
    return _loaded(cx, element, cx.let(("atomic", op, _view(cx, element), _indices(cx, element), *values)))


def fetch_and_update(cx: Context, element: Array, op: str, value: Number) -> Number | None:
    """The new value of an atomic view's element, if one atomic operation can give it."""
    if not element.views[0].is_atomic or not _has_instruction(element, op, value):
        return None
    return binary(cx, op, atomic(cx, element, op, value), value)
