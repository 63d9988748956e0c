"""Tuples, and the lists that a kernel makes. A list is a tuple until an attempt finds that something changes it."""

import struct
from collections.abc import Hashable, Iterator
from functools import reduce
from typing import Any

from .arithmetic import binary
from .context import Context, Restart
from .numbers import common, constant, convert, integer, number, plain, tree
from .tree import Tree
from .values import List, Number, Owner, Tuple, Value

# The front end holds fewer numbers than this at once.
MAX_ITEMS = 1 << 14

PACKINGS = {"float32": "<f", "float64": "<d"}


def shape_of(value: Value) -> tuple[int, ...] | None:
    """The lengths at each level, if it has only numbers and its rows are alike."""
    if isinstance(value, Number):
        return ()
    if not isinstance(value, Tuple) or not value.items:
        return None
    inner = {shape_of(item) for item in value.items}
    first = inner.pop()
    return None if inner or first is None else (len(value.items), *first)


def leaves(value: Value) -> Iterator[Number]:
    if isinstance(value, Tuple):
        for item in value.items:
            yield from leaves(item)
    elif isinstance(value, Number):
        yield value


def _array(cx: Context, value: Value, type_: str) -> Tree:
    if isinstance(value, Tuple):
        return ("array", *[_array(cx, item, type_) for item in value.items])
    return tree(cx, convert(cx, plain(cx, number(cx, value)), type_))


def make_list(cx: Context, items: Tuple, owner: Owner | None = None) -> Value:
    stored = [cx.learnt[origin] for origin in items.origins if origin in cx.learnt]
    if not stored:
        return items
    shape = shape_of(items)
    if shape is None:
        raise cx.error(TypeError, "a list that changes can hold only numbers, or lists of one length that it has made")
    like = reduce(common, [*stored, *leaves(items)])
    return List(cx.variable(_array(cx, items, like.type)), shape, like, items.origins, owner or cx.new_owner())


def with_origins(value: Value, origins: frozenset[Hashable]) -> Value:
    """A list that is part of another, and has no name of its own."""
    if isinstance(value, Tuple) and value.origins:
        return Tuple(tuple(with_origins(item, origins) for item in value.items), origins)
    return value


def _position(cx: Context, index: Value, length: int) -> Number:
    position = integer(cx, index, "an index")
    return binary(cx, "Add", position, constant(length)) if (position.constant or 0) < 0 else position


def list_item(cx: Context, items: List, index: Value) -> Value:
    place = ("index", items.tree, tree(cx, _position(cx, index, items.shape[0])))
    if len(items.shape) > 1:
        return List(place, items.shape[1:], items.like, items.origins, items.owner)
    return Number(items.like.type, cx.let(place), items.like.is_weak)


def present_items(cx: Context, items: List) -> Tuple:
    rows = (list_item(cx, items, constant(position)) for position in range(items.shape[0]))
    return Tuple(tuple(present_items(cx, row) if isinstance(row, List) else row for row in rows), items.origins)


def widen(cx: Context, keys: frozenset[Hashable], like: Number, stored: Number) -> None:
    """Notes if a store needs a wider type than the places of these keys have been given."""
    wider = common(like, stored)
    if (wider.type, wider.is_weak) != (like.type, like.is_weak):
        for key in keys:
            cx.learn(key, wider)
        raise Restart


def store_item(cx: Context, items: List | Tuple, index: Value, value: Value) -> None:
    if not items.origins:
        raise cx.error(TypeError, "a tuple cannot change; make a list, or a new tuple")
    if isinstance(items, Tuple):
        for origin in items.origins:
            cx.learn(origin, Number("bool", None, True))
        raise Restart
    cx.check_change(items.owner)
    stored = plain(cx, number(cx, value, "an item of a list that changes"))
    if len(items.shape) > 1:
        raise cx.error(TypeError, "a list's rows cannot be replaced; assign their items")
    widen(cx, items.origins, items.like, stored)
    place = ("index", items.tree, tree(cx, _position(cx, index, items.shape[0])))
    cx.do(("assign", place, None, tree(cx, convert(cx, stored, items.like.type))))


def word(type_: str, value: Any) -> int:
    return int.from_bytes(struct.pack(PACKINGS[type_], value), "little") if type_ in PACKINGS else int(value) % 2**64


def _table(cx: Context, items: Tuple, like: Number, shape: tuple[int, ...]) -> Tree:
    """Constants and captured numbers are stored once for the launch."""
    type_: Tree = like.type
    for length in reversed(shape):
        type_ = ("array", type_, length)
    numbers = list(leaves(items))
    if like.type in ("int", "float64") and all(one.constant is not None for one in numbers):
        return ("constant", type_, [word(like.type, one.constant) for one in numbers])
    sources = tuple(one.source for one in numbers if one.source is not None and one.tree is None)
    return cx.captures.numbers(sources, type_) if len(sources) == len(numbers) else _array(cx, items, like.type)


def pick(cx: Context, items: Tuple, position: Number) -> Value | None:
    """The item at a position that only the launch knows, if all have only numbers and are alike."""
    shape = shape_of(items)
    if shape is None:
        return None
    like = reduce(common, leaves(items), next(leaves(items)))
    origins = frozenset().union(*[item.origins for item in items.items if isinstance(item, Tuple)])

    def taken_apart(place: Tree, lengths: tuple[int, ...]) -> Value:
        if not lengths:
            return Number(like.type, cx.let(place), like.is_weak)
        return Tuple(tuple(taken_apart(("field", place, at), lengths[1:]) for at in range(lengths[0])), origins)

    chosen = ("index", _table(cx, items, like, shape), tree(cx, position))
    return taken_apart(chosen if len(shape) == 1 else cx.let(chosen), shape[1:])
