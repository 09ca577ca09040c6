"""What each keyword means: the value it takes, the type it speaks of, and whether it constrains at all."""

from collections.abc import Callable
from itertools import repeat
from typing import Any

from schemalab.schema.vocabulary import CONSTRAINTS, SPEAKS_OF
from schemalab.schema.walk import declared_types, is_schema

UNIONS = ("anyOf", "oneOf")
GROUPS = (("if", "then", "else"), ("contains", "minContains", "maxContains"))  # each means something only together
LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")

_OPEN_BY_DEFAULT = frozenset(
    {"items", "additionalItems", "unevaluatedItems", "additionalProperties", "unevaluatedProperties", "propertyNames"}
    | {"then", "else"}
)
_NEEDS = {"then": "if", "else": "if", "minContains": "contains", "maxContains": "contains"}


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def type_of(value: Any) -> str:
    if type(value) is str:
        return "string"
    if is_number(value):
        return "integer" if value == int(value) else "number"
    kinds = ((bool, "boolean"), (dict, "object"), (list, "array"))
    return next((name for kind, name in kinds if isinstance(value, kind)), "null")


def has_type(value: Any, types: list[str]) -> bool:
    """Whether a value is of one of the types; no types means any."""
    name = type_of(value)
    return not types or name in types or (name == "integer" and "number" in types)


def identity(value: Any) -> Any:
    """A hashable stand-in that is equal where JSON values are: 1 is 1.0 but not true."""
    if isinstance(value, dict):
        return frozenset((key, identity(member)) for key, member in value.items())
    if isinstance(value, list):
        return ("array", *map(identity, value))
    return ("boolean", value) if isinstance(value, bool) else value


def listed_values(node: dict[str, Any]) -> list[Any] | None:
    if "const" in node:
        return [node["const"]]
    return node["enum"] if isinstance(node.get("enum"), list) else None


def properties_of(node: Any) -> dict[str, Any]:
    properties = node.get("properties") if isinstance(node, dict) else None
    return properties if isinstance(properties, dict) else {}


def required_of(node: Any) -> list[str]:
    required = node.get("required") if isinstance(node, dict) else None
    return [name for name in required if isinstance(name, str)] if isinstance(required, list) else []


def members_of(node: Any, keyword: str) -> list[Any]:
    members = node.get(keyword) if isinstance(node, dict) else None
    return members if isinstance(members, list) else []


def is_object(node: Any) -> bool:
    return isinstance(node, dict) and ("properties" in node or "object" in declared_types(node))


def applies(keyword: str, node: dict[str, Any]) -> bool:
    """False where the node's type rules out every value that the keyword speaks of."""
    subject = SPEAKS_OF.get(keyword)
    if subject is None or node.get("type", subject) == subject:
        return True
    types = declared_types(node)
    return not types or subject in types or (subject == "number" and "integer" in types)


def accepts_anything(schema: Any) -> bool:
    return schema is True or (isinstance(schema, dict) and CONSTRAINTS.isdisjoint(schema))


def constrains(keyword: str, node: dict[str, Any]) -> bool:
    """Whether taking the keyword away could let another value through."""
    if keyword not in CONSTRAINTS or not applies(keyword, node) or _NEEDS.get(keyword, keyword) not in node:
        return False
    value = node[keyword]
    if keyword == "additionalItems" and not isinstance(node.get("items"), list):
        return False
    if keyword in _OPEN_BY_DEFAULT:
        return not accepts_anything(value) and not (keyword == "propertyNames" and value == {"type": "string"})
    if keyword in ("uniqueItems", "exclusiveMinimum", "exclusiveMaximum"):
        return value is not False
    if keyword in ("minLength", "minItems", "minProperties"):
        return bool(value != 0)
    if keyword == "if":
        return "then" in node or "else" in node
    return keyword in ("const", "enum", "not", "contains") or value not in ({}, [])


def has_constraints_beside(keyword: str, node: dict[str, Any]) -> bool:
    return len(node) > 1 and any(constrains(other, node) for other in node if other != keyword)


def _each(kind: type, members: type | tuple[type, ...]) -> Callable[[Any], bool]:
    def check(value: Any) -> bool:
        inside = value.values() if isinstance(value, dict) else value
        return isinstance(value, kind) and all(map(isinstance, inside, repeat(members)))

    return check


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


_is_schema_list = _each(list, (dict, bool))
_is_schema_map = _each(dict, (dict, bool))
_is_text_list = _each(list, str)
_VALUES: list[tuple[str, str, Callable[[Any], bool]]] = [
    ("type", "a type's name or a list of them", lambda v: _is_text(v) or (bool(v) and _is_text_list(v))),
    ("properties patternProperties dependentSchemas $defs definitions", "an object of schemas", _is_schema_map),
    ("allOf anyOf oneOf prefixItems", "a list of one or more schemas", lambda v: bool(v) and _is_schema_list(v)),
    ("items", "a schema", lambda v: is_schema(v) or _is_schema_list(v)),
    ("additionalProperties additionalItems unevaluatedItems unevaluatedProperties", "a schema or a boolean", is_schema),
    ("propertyNames contains not if then else", "a schema", is_schema),
    ("required", "a list of property names", _is_text_list),
    (
        "dependentRequired",
        "an object of lists of names",
        lambda v: isinstance(v, dict) and all(map(_is_text_list, v.values())),
    ),
    ("enum", "a list", lambda v: isinstance(v, list)),
    ("minimum maximum", "a number", is_number),
    ("exclusiveMinimum exclusiveMaximum", "a number", lambda v: isinstance(v, int | float)),
    ("multipleOf", "a number above 0", lambda v: is_number(v) and v > 0),
    (
        "minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains",
        "a whole number from 0 up",
        lambda v: type_of(v) == "integer" and v >= 0,
    ),
    ("uniqueItems", "true or false", lambda v: isinstance(v, bool)),
    ("$ref pattern format title description", "a string", _is_text),
]
TAKES = {keyword: (wanted, fits) for keywords, wanted, fits in _VALUES for keyword in keywords.split()}
