"""Takes values apart into numbers and puts them together again, so that they can cross a branch or a loop.

A template is a value whose trees mean nothing.
"""

import cmath
from collections.abc import Container, Iterator
from dataclasses import replace

import numpy as np

from .arithmetic import compare
from .context import Context
from .lists import make_list, present_items
from .numbers import BOUNDS, common, constant, convert, tree
from .tree import Tree
from .values import (
    NONE,
    UNBOUND,
    Array,
    Field,
    Generator,
    Host,
    Lazy,
    List,
    Maybe,
    Number,
    Owner,
    Record,
    Running,
    Tuple,
    Value,
)

BOOL = Number("bool")
WIDER = {"float32": "float64", "complex64": "complex128", "uint32": "int", "uint64": "int"}


class Mismatch(Exception):
    """Two values cannot be one variable's. It has their descriptions."""


def template(value: Value) -> Value:
    if isinstance(value, Number):
        return Number(value.type, None, value.is_weak, running=value.running)
    if isinstance(value, Field):
        return value.like
    if isinstance(value, List):
        like: Value = value.like
        for length in reversed(value.shape):
            like = Tuple((like,) * length, value.origins)
        return like
    return value


def _running(a: Running | None, b: Running | None) -> Running | None:
    if a == b or not (own := a or b):
        return a
    is_partial = own.reducer.chooses and all(one.is_partial and one.key == own.key for one in (a, b) if one)
    return Running(own.key, own.reducer, is_partial)


def unify(a: Value, b: Value) -> Value:
    """The template that holds either."""
    a, b = template(a), template(b)
    if a is UNBOUND and b is UNBOUND:
        return a
    if a is UNBOUND or b is UNBOUND or isinstance(a, Maybe) or isinstance(b, Maybe):
        bound = [one.value if isinstance(one, Maybe) else one for one in (a, b) if one is not UNBOUND]
        return Maybe(unify(bound[0], bound[-1]), BOOL)
    if isinstance(a, Number) and isinstance(b, Number):
        like = common(a, b)
        return like.marked(like.is_weak, _running(a.running, b.running))
    if isinstance(a, Tuple) and isinstance(b, Tuple) and len(a.items) == len(b.items):
        return Tuple(tuple(map(unify, a.items, b.items)), a.origins | b.origins)
    if isinstance(a, Array) and isinstance(b, Array) and a.describe() == b.describe() and len(a.axes) == len(b.axes):
        views = tuple(dict.fromkeys(a.views + b.views))
        try:
            return Array(views, tuple(map(unify, a.axes, b.axes)), Number("int") if len(views) > 1 else NONE)
        except Mismatch:
            raise Mismatch("one kind of slice", "another") from None
    if isinstance(a, Record) and isinstance(b, Record) and a.class_.value is b.class_.value:
        fields = {name: unify(field, b.fields[name]) for name, field in a.fields.items() if name in b.fields}
        declared = {
            name: Field(0, like, old.declared)
            for name, like in fields.items()
            if isinstance(old := a.fields[name], Field) and isinstance(like, Number)
        }
        return replace(a, fields=fields | declared, origins=a.origins | b.origins)
    if isinstance(a, Generator) and isinstance(b, Generator):
        return Generator(0, a.is_hosts or b.is_hosts)
    if a is b or (isinstance(a, Host) and isinstance(b, Host) and a.value is b.value and a.source is b.source):
        return a
    raise Mismatch(a.describe(), b.describe())


def _parts(like: Value) -> list[Value]:
    if isinstance(like, Tuple):
        return list(like.items)
    if isinstance(like, Array):
        return [like.selector, *like.axes]
    if isinstance(like, Record):
        return [template(field) for field in like.fields.values()]
    return [like.is_bound, like.value] if isinstance(like, Maybe) else []


def signature(like: Value) -> tuple[object, ...]:
    """Equal for templates that hold the same, in any attempt."""
    if isinstance(like, Number):
        return like.type, like.is_weak, like.running
    own = getattr(like, "views", None), getattr(like, "origins", None), getattr(like, "is_hosts", None)
    return type(like), like is UNBOUND, own, tuple(map(signature, _parts(like)))


def types_of(like: Value) -> list[Tree]:
    if isinstance(like, Number | Generator):
        return [like.type if isinstance(like, Number) else "random"]
    return [type_ for part in _parts(like) for type_ in types_of(part)]


def owners(value: Value) -> Iterator[Owner]:
    """Those of the changeable objects that it is or holds."""
    if isinstance(value, Lazy) and value.made is not None:
        value = value.made
    if isinstance(value, List | Record):
        yield value.owner
    for part in value.fields.values() if isinstance(value, Record) else _parts(value):
        yield from owners(part)


def widened(like: Value, types: Container[str]) -> Value:
    """With Python's own numbers in place of those types. These hold both kinds, and still give way in arithmetic."""
    if isinstance(like, Number) and like.type in types:
        return Number(WIDER[like.type], None, True, running=like.running)
    if isinstance(like, Tuple):
        return Tuple(tuple(widened(item, types) for item in like.items), like.origins)
    return Maybe(widened(like.value, types), BOOL) if isinstance(like, Maybe) else like


def _held(cx: Context, given: Number, type_: str) -> Number:
    """Where a variable's type could change a value, that is noted for the next attempt, or is a fault."""
    known = given.constant
    if type_ in ("float32", "complex64") and given.type not in (type_, "float32", "bool"):
        with np.errstate(over="ignore"):
            if known is None or (np.dtype(type_).type(known).item() != known and not cmath.isnan(known)):
                cx.too_narrow.add(type_)
    elif (given.type, type_) in (("int", "uint32"), ("int", "uint64"), ("uint64", "int")):
        least, greatest = BOUNDS[type_]
        if known is not None and not least <= known <= greatest and type_ in WIDER:
            cx.too_narrow.add(type_)
        # An integer that has wrapped at 64 bits still has the right `uint64`.
        elif (known is None and type_ != "uint64") or (known or 0) > greatest:
            is_changed = compare(cx, "Ne", given, convert(cx, given, type_))
            message = " does not fit the type that another path gives its variable; convert one of the two"
            cx.fail_if(tree(cx, is_changed), OverflowError, tree(cx, given), message)
    return convert(cx, given, type_)


def taken_apart(cx: Context, value: Value, like: Value) -> list[Tree]:
    """One tree for each of the template's types. It is `None` where a variable has no value."""
    if isinstance(value, Field):
        value = Number(value.like.type, value.local, value.like.is_weak)
    if isinstance(value, List):
        value = present_items(cx, value)
    if isinstance(value, Number) and isinstance(like, Number):
        return [tree(cx, _held(cx, value, like.type))]
    if isinstance(value, Generator) and isinstance(like, Generator):
        return [value.local]
    given = _parts(value)
    if isinstance(like, Maybe) and value is UNBOUND:
        return [tree(cx, constant(False))] + [None] * len(types_of(like.value))
    if isinstance(like, Maybe) and not isinstance(value, Maybe):
        given = [constant(True), value]
    elif isinstance(value, Array) and value.selector is NONE:
        given[0] = constant(value.views[0].local)
    elif isinstance(value, Record) and isinstance(like, Record):
        given = [value.fields[name] for name in like.fields]
    return [one for part, inner in zip(given, _parts(like), strict=False) for one in taken_apart(cx, part, inner)]


def put_together(cx: Context, like: Value, trees: Iterator[Tree], owner: Owner) -> Value:
    """Changeable objects in it are new, and have this owner."""

    def inner(like: Value, is_row: bool = False) -> Value:
        if isinstance(like, Number):
            return Number(like.type, cx.let(next(trees)), like.is_weak, running=like.running)
        if isinstance(like, Field):
            return Field(cx.variable(next(trees)), like.like, like.declared)
        if isinstance(like, Generator):
            return Generator(cx.variable(next(trees)), like.is_hosts)
        if isinstance(like, Tuple):
            rows = [
                inner(item, bool(like.origins) and getattr(item, "origins", None) == like.origins)
                for item in like.items
            ]
            items = Tuple(tuple(rows), like.origins)
            return items if is_row else make_list(cx, items, owner)
        if isinstance(like, Array):
            selector = inner(like.selector)
            return Array(like.views, tuple(map(inner, like.axes)), selector)
        if isinstance(like, Record):
            fields = {name: inner(field) for name, field in like.fields.items()}
            return Record(like.class_, fields, like.origins, owner, cx.gap())
        if isinstance(like, Maybe):
            is_bound = Number("bool", cx.let(next(trees)))
            return Maybe(inner(like.value), is_bound)
        return like

    return inner(like)
