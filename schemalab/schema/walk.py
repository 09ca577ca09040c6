"""Where subschemas stand, in drafts 4 to 2020-12. A property may be named `pattern`, and `enum` holds data."""

from collections.abc import Callable, Iterator
from typing import Any

from schemalab import pointer

Schema = dict[str, Any] | bool

HOLDS_ONE = frozenset(
    {"items", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties"}
    | {"propertyNames", "not", "if", "then", "else", "contentSchema"}
)
HOLDS_LIST = frozenset({"allOf", "anyOf", "oneOf", "prefixItems", "items"})
HOLDS_MAP = frozenset({"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"})
DEFINITIONS = ("$defs", "definitions")
_HOLDERS = HOLDS_ONE | HOLDS_LIST | HOLDS_MAP


def is_schema(value: Any) -> bool:
    return isinstance(value, dict | bool)


def children(schema: Any, place: str = "") -> Iterator[tuple[str, str, Any]]:
    """(keyword, pointer, subschema) for each direct subschema, in written order."""
    if not isinstance(schema, dict):
        return
    for keyword, value in schema.items():
        if keyword not in _HOLDERS:
            continue
        here = f"{place}/{keyword}"
        if keyword in HOLDS_MAP:
            if isinstance(value, dict):
                yield from ((keyword, pointer.child(here, key), sub) for key, sub in value.items() if is_schema(sub))
        elif isinstance(value, list):
            if keyword in HOLDS_LIST:
                yield from ((keyword, f"{here}/{index}", sub) for index, sub in enumerate(value) if is_schema(sub))
        elif keyword in HOLDS_ONE and is_schema(value):
            yield keyword, here, value


def walk(schema: Any, place: str = "") -> Iterator[tuple[str, Any]]:
    """(pointer, subschema) for the schema and all below it, in written order. References are not followed."""
    pending = [(place, schema)]
    while pending:
        place, node = pending.pop()
        yield place, node
        pending += reversed([(below, sub) for _, below, sub in children(node, place)])


def map_children(schema: dict[str, Any], change: Callable[[Any], Any]) -> dict[str, Any]:
    """A copy with `change` applied to each direct subschema. Key order is kept."""
    changed = dict(schema)
    for keyword, value in schema.items():
        if keyword in HOLDS_MAP and isinstance(value, dict):
            changed[keyword] = {key: change(sub) if is_schema(sub) else sub for key, sub in value.items()}
        elif keyword in HOLDS_LIST and isinstance(value, list):
            changed[keyword] = [change(sub) if is_schema(sub) else sub for sub in value]
        elif keyword in HOLDS_ONE and is_schema(value):
            changed[keyword] = change(value)
    return changed


def declared_types(schema: Any) -> list[str]:
    """The names in `type`, whether it is one or a list."""
    declared = schema.get("type") if isinstance(schema, dict) else None
    if isinstance(declared, str):
        return [declared]
    return [name for name in declared if isinstance(name, str)] if isinstance(declared, list) else []
