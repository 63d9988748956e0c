"""The objects that a kernel makes."""

from . import host
from .context import Context
from .lists import widen
from .numbers import arithmetic_type, common, convert, declared_as, number, plain, tree
from .values import Field, Function, Host, Number, Record, Value


def new(cx: Context, class_: Host) -> Record:
    return Record(class_, {}, frozenset([cx.key()]), cx.new_owner(), cx.gap(), cx.region)


def method(cx: Context, record: Record, name: str) -> Host | None:
    """A function of its class."""
    found = getattr(record.class_.value, name, None)
    function = host.attribute(cx, record.class_, name) if hasattr(found, "__code__") else None
    return function if isinstance(function, Host) else None


def read(cx: Context, record: Record, name: str) -> Value | None:
    field = record.fields.get(name)
    return Number(field.like.type, cx.let(field.local), field.like.is_weak) if isinstance(field, Field) else field


def write(cx: Context, record: Record, name: str, value: Value, declared: str | None = None) -> None:
    cx.check_change(record.owner)
    field, keys = record.fields.get(name), frozenset((origin, name) for origin in record.origins)
    if not isinstance(field, Field) and (field or not (declared or isinstance(value, Number))):
        if record.region is not cx.region or isinstance(value, Function):
            raise cx.error(TypeError, f"in a branch or a loop, `{name}` can change only as a number; make a new object")
        record.fields[name] = value
        return
    given = plain(cx, number(cx, value, f"the field `{name}`"))
    if not isinstance(field, Field):
        like = Number(arithmetic_type(declared)) if declared else common(given, given)
        for key in keys.intersection(cx.learnt):
            like = common(like, cx.learnt[key])
        with cx.into(record.declarations):
            field = record.fields[name] = Field(cx.declare(like.type), like, declared)
    if field.declared:
        given = declared_as(cx, given, field.declared)
    widen(cx, keys, field.like, given)
    cx.do(("assign", field.local, None, tree(cx, convert(cx, given, field.like.type))))
