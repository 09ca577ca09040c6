"""Values that break one keyword, made by changing a value that obeys it as little as possible."""

from collections.abc import Iterator
from random import Random
from typing import Any

from schemalab.schema.sample import patterns
from schemalab.schema.sample.numbers import exact, plain
from schemalab.schema.sample.shape import Shape, type_of
from schemalab.text import pointer

ONE_OF_EACH: tuple[Any, ...] = ("text", 7, True, None, {}, [], 2.5)
_MAX_GROWTH = 300


def breaches(keyword: str, node: dict[str, Any], value: Any) -> Iterator[Any]:
    """Candidates only: the caller has a validator check them."""
    rule = node.get(keyword)
    if keyword in ("const", "enum", "type", "not"):
        yield from others(value)
    elif isinstance(value, dict):
        yield from _objects(keyword, rule, node, value)
    elif isinstance(value, list):
        yield from _arrays(keyword, rule, value)
    elif isinstance(value, str):
        yield from _strings(keyword, rule, value)
    elif type_of(value) in ("number", "integer") and isinstance(rule, int | float):
        yield from _numbers(keyword, rule, node, value)


def others(value: Any) -> Iterator[Any]:
    """Different values, those of the same type first."""
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        yield from (value + 1, value - 1)
    elif isinstance(value, str):
        yield from ("other", f"{value}x", value.swapcase(), "")
    elif isinstance(value, dict):
        yield value | {"extra": True}
    elif isinstance(value, list):
        yield [*value, *value[:1]] if value else ["extra"]
    yield from ONE_OF_EACH


def _numbers(keyword: str, rule: float, node: dict[str, Any], value: float) -> Iterator[Any]:
    if isinstance(rule, bool):  # draft 4 marks the inclusive bound as exclusive
        yield node.get(keyword.removeprefix("exclusive").lower())
    elif keyword == "multipleOf":
        steps = (2, 1, -1, exact(rule) / 2, -exact(rule) / 2)
        yield from (plain(exact(value) + step) for step in steps)
    elif keyword.lower().endswith(("minimum", "maximum")):
        away = -1 if keyword.lower().endswith("minimum") else 1
        yield from (rule, int(rule) + away, plain(exact(rule) + away * exact(0.5)))


def _strings(keyword: str, rule: Any, value: str) -> Iterator[str]:
    if keyword == "minLength" and isinstance(rule, int):
        yield value[: rule - 1]
    elif keyword == "maxLength" and isinstance(rule, int) and rule < 20 * _MAX_GROWTH:
        yield value.ljust(rule + 1, value[-1:] or "x")
    elif keyword in ("format", "pattern"):
        yield from ("not valid", f"{value} ?", f"{value[:-1]}(", "\\ (", value[:-1], value[1:], "")


def _arrays(keyword: str, rule: Any, value: list[Any]) -> Iterator[list[Any]]:
    if keyword == "uniqueItems" and value:
        yield from ([*value[:-1], value[0]], [*value, value[0]])
    elif keyword == "minItems" and isinstance(rule, int):
        yield value[: max(rule - 1, 0)]
    elif keyword in ("minContains", "contains"):
        yield from (value[:-1], [], *([other] * len(value) for other in others(value[0] if value else None)))
    elif keyword in ("maxItems", "maxContains") and isinstance(rule, int) and rule < _MAX_GROWTH:
        yield value + (value[-1:] or ["extra"]) * (rule + 1)
        yield value + list(range(rule + 1))
    elif keyword in ("items", "prefixItems", "additionalItems", "unevaluatedItems"):
        for other in ONE_OF_EACH:
            yield from ([other, *value[1:]], [*value, other])


def _objects(keyword: str, rule: Any, node: dict[str, Any], value: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if keyword in ("required", "minProperties", "dependentRequired", "dependencies", "dependentSchemas"):
        yield from ({key: value[key] for key in value if key != gone} for gone in list(value)[:30])
        yield {}
    elif keyword == "maxProperties" and isinstance(rule, int) and rule < _MAX_GROWTH:
        yield value | {f"extra{count}": True for count in range(rule + 1 - len(value))}
    elif keyword in ("additionalProperties", "unevaluatedProperties", "propertyNames"):
        yield value | {"note": "Added for context."}
        for name in ("extra", "Extra key!", "0", "", "x" * 70):
            yield from (value | {name: other} for other in (*ONE_OF_EACH[:4], *list(value.values())[:1]))
    elif keyword in ("properties", "patternProperties") and isinstance(rule, dict):
        for name in list(rule)[:10]:
            key = name if keyword == "properties" else patterns.spell([name], 0, 100, "extra", Random(0))
            yield from (value | {key: other} for other in ONE_OF_EACH if key is not None)


def put(value: Any, place: str, new: Any) -> Any:
    """A copy of `value` with `new` at the pointer."""

    def descend(inner: Any, keys: list[str]) -> Any:
        if not keys:
            return new
        copy, key = inner.copy(), int(keys[0]) if isinstance(inner, list) else keys[0]
        copy[key] = descend(inner[key], keys[1:])
        return copy

    return descend(value, pointer.split(place))


def spots(shape: Shape, value: Any, limit: int = 200) -> Iterator[tuple[str, Any, Shape]]:
    """(pointer, part of the value, all that could apply to it), outermost first."""
    pending = [("", value, shape)]
    for place, inner, around in pending:
        for _ in range(3):
            branches = [node for union in around.unions for option in union for node in option]
            around = Shape(around.references, around.parts).plus(branches)
        yield place, inner, around
        room = range(limit - len(pending))
        if isinstance(inner, dict):
            keys = zip(room, inner, strict=False)
            pending += [(pointer.child(place, key), inner[key], around.member(key)) for _, key in keys]
        elif isinstance(inner, list):
            pending += [(f"{place}/{i}", item, around.item(i)) for i, item in zip(room, inner, strict=False)]
