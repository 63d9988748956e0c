"""Indexing, and what loops can run over."""

from collections.abc import Callable
from enum import Enum

from .._types import ScratchView
from . import arrays, host, lists, prelude
from .arithmetic import binary, compare, extreme, from_prelude
from .context import Context
from .flow import branch
from .numbers import constant, integer, known, tree
from .values import NONE, Array, Host, List, Number, Range, Sequence, Slice, Tuple, Value

# A loop over a tuple of up to this many numbers is unrolled.
SHORT_TUPLE = 8


def _choose(cx: Context, items: tuple[Value, ...], position: Number, first: int = 0) -> Value:
    if len(items) == 1:
        return items[0]
    half = len(items) // 2
    return branch(
        cx,
        compare(cx, "Lt", position, constant(first + half)),
        lambda: _choose(cx, items[:half], position, first),
        lambda: _choose(cx, items[half:], position, first + half),
    )


def _tuple_item(cx: Context, items: Tuple, index: Value) -> Value:
    count = len(items.items)
    if isinstance(index, Slice):
        ends = [
            None if end is NONE else known(cx, end, "the end of a tuple's slice") for end in (index.start, index.stop)
        ]
        part = items.items[ends[0] : ends[1]]
        return lists.make_list(cx, Tuple(part, frozenset([cx.key(cx.position)]))) if items.origins else Tuple(part)
    position = integer(cx, index, "an index")
    message = ("index ", tree(cx, position), f" is out of bounds for {items.describe()}")
    if position.constant is not None or not count:
        return (
            items.items[position.constant]
            if count and -count <= position.constant < count
            else cx.fail(IndexError, *message)
        )
    if (picked := lists.pick(cx, items, position)) is not None:
        return picked
    is_outside = binary(
        cx, "Or", compare(cx, "Lt", position, constant(0)), compare(cx, "Le", constant(count), position)
    )
    cx.fail_if(tree(cx, is_outside), IndexError, *message)
    return _choose(cx, items.items, position)


def item(cx: Context, whole: Value, index: Value) -> Value:
    if isinstance(whole, Array):
        part = arrays.subscript(cx, whole, host.unpacked(cx, index))
        return part if part.kept else arrays.load(cx, part)
    if isinstance(whole, List):
        return (
            _tuple_item(cx, lists.present_items(cx, whole), index)
            if isinstance(index, Slice)
            else lists.list_item(cx, whole, index)
        )
    if (
        isinstance(whole, Host)
        and isinstance(whole.value, type)
        and issubclass(whole.value, ScratchView)
        and isinstance(index, Host)
    ):
        return Host(whole.value[index.value])  # type: ignore[index]
    if isinstance(whole, Host) and isinstance(whole.value, dict):
        is_fixed = isinstance(index, Host) and isinstance(index.value, str | Enum)
        return host.item(
            cx, whole, index.value if isinstance(index, Host) and is_fixed else known(cx, index, "a dictionary's key")
        )
    if isinstance(whole, Host) and host.is_sequence(whole) and isinstance(index, Number) and index.constant is not None:
        return host.item(cx, whole, known(cx, index, "an index"))
    whole = host.unpacked(cx, whole)
    if isinstance(whole, Tuple):
        return _tuple_item(cx, whole, index)
    raise cx.error(
        TypeError, f"{whole.describe()} cannot be indexed; kernels take views, and NumPy, CuPy and PyTorch arrays"
    )


def _range_length(cx: Context, given: Range) -> Number:
    ends = [one.constant for one in (given.start, given.stop, given.step)]
    if None not in ends and ends[2] != 0:
        return constant(len(range(*ends)))
    if ends[2] == 1:
        return extreme(cx, "Max", binary(cx, "Sub", given.stop, given.start), constant(0))
    return from_prelude(cx, prelude.range_length, given.start, given.stop, given.step)[0]


def sequence(cx: Context, value: Value) -> Sequence:
    whole = host.unpacked(cx, value)
    if isinstance(whole, Sequence):
        return whole
    if isinstance(whole, Range):
        return Sequence(
            lambda: _range_length(cx, whole),
            lambda position: binary(cx, "Add", whole.start, binary(cx, "Mul", position, whole.step)),
        )
    if isinstance(whole, Tuple):
        unrolls = len(whole.items) <= SHORT_TUPLE or lists.shape_of(whole) is None
        return Sequence(lambda: constant(len(whole.items)), lambda position: item(cx, whole, position), unrolls)
    if isinstance(whole, List):
        return Sequence(lambda: constant(whole.shape[0]), lambda position: item(cx, whole, position))
    if isinstance(whole, Array) and whole.kept:
        return Sequence(
            lambda: integer(cx, arrays.shape(cx, whole).items[0], "a length"),
            lambda position: item(cx, whole, position),
        )
    raise cx.error(TypeError, f"a kernel cannot loop over {whole.describe()}; use a range, an array, a list or a tuple")


def positioned(cx: Context, value: Value) -> Sequence:
    """A sequence whose items keep their positions."""
    items = sequence(cx, value)
    if items.skips:
        raise cx.error(TypeError, "a comprehension with an `if` has no fixed length; give it to `sum`, or use a loop")
    return items


def storable(cx: Context, value: Value) -> Value:
    """An iterator's items are worked out at each use, so a name for one would not mean what it does in Python."""
    if isinstance(value, Sequence):
        raise cx.error(
            TypeError,
            "a kernel cannot keep an iterator, or a list that an `if` has filtered; write it where it is used",
        )
    return value


def unrolled(cx: Context, count: int, visit: Callable[[Number], None]) -> None:
    if count > lists.MAX_ITEMS:
        raise cx.error(ValueError, f"a list in a kernel can have at most {lists.MAX_ITEMS} items; use a view")
    for position in range(count):
        with cx.setting(path=(*cx.path, position)):
            visit(constant(position))


def all_items(cx: Context, value: Value) -> tuple[Value, ...]:
    whole = host.unpacked(cx, value)
    if isinstance(whole, Tuple):
        return whole.items
    items, found = positioned(cx, whole), []
    unrolled(cx, known(cx, items.length(), "the length of a list or a tuple"), lambda at: found.append(items.item(at)))
    return tuple(found)
