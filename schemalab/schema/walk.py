"""Where subschemas stand, in drafts 4 to 2020-12. A property may be named `pattern`, and `enum` holds data."""

from collections.abc import Callable, Iterator
from typing import Any

from schemalab.schema import worktime
from schemalab.text import pointer

Schema = dict[str, Any] | bool

HOLDS_ONE = frozenset(
    {"items", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties"}
    | {"propertyNames", "not", "if", "then", "else", "contentSchema"}
)
HOLDS_LIST = frozenset({"allOf", "anyOf", "oneOf", "prefixItems", "items"})
HOLDS_MAP = frozenset({"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"})
DEFINITIONS = ("$defs", "definitions")
HOLDERS = HOLDS_ONE | HOLDS_LIST | HOLDS_MAP
# Their subschemas judge the value itself, not a part of it.
SAME_VALUE = frozenset({"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"})

_SCHEMA_TYPES = (dict, bool)


def is_schema(value: Any) -> bool:
    return isinstance(value, _SCHEMA_TYPES)


def children(schema: Any, place: str = "") -> list[tuple[str, str, Any]]:
    """(keyword, pointer, subschema) for each direct subschema, in written order."""
    found: list[tuple[str, str, Any]] = []
    if not isinstance(schema, dict) or HOLDERS.isdisjoint(schema):
        return found
    worktime.check()
    for keyword, value in schema.items():
        if keyword not in HOLDERS:
            continue
        here = f"{place}/{keyword}"
        if keyword in HOLDS_MAP:
            for key, sub in value.items() if isinstance(value, dict) else ():
                if isinstance(sub, _SCHEMA_TYPES):
                    found.append((keyword, pointer.child(here, key), sub))
        elif isinstance(value, list):
            if keyword in HOLDS_LIST:
                found += [(keyword, f"{here}/{index}", sub) for index, sub in enumerate(value) if is_schema(sub)]
        elif keyword in HOLDS_ONE and isinstance(value, _SCHEMA_TYPES):
            found.append((keyword, here, value))
    return found


def walk(schema: Any, place: str = "") -> Iterator[tuple[str, Any]]:
    """(pointer, subschema) for the schema and all below it, in written order. References are not followed."""
    pending = [("", place, schema)]
    while pending:
        _, place, node = pending.pop()
        yield place, node
        pending += reversed(children(node, place))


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
