"""The older dialect of Google's API: a subset of OpenAPI 3.0's schemas, read as protobuf reads JSON."""

import json
import re
from functools import lru_cache
from typing import Any, Literal

from schemalab.schema.vocabulary import KNOWN, TYPES
from schemalab.schema.walk import declared_types, map_children

Dialect = Literal["json-schema", "openapi"]

_COUNTS = frozenset({"minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"})
# As the SDKs that are built on protobuf send them.
_NUMBERED_TYPES = dict(enumerate(("string", "number", "integer", "boolean", "array", "object", "null"), 1))
_OWN_KEYWORDS = {"propertyOrdering": "propertyOrdering", "ref": "$ref", "defs": "$defs"}


def camel_case(name: str) -> str:
    return re.sub(r"(?<=[a-z])_([a-z])", lambda letter: letter[1].upper(), name)


@lru_cache(maxsize=256)  # a stream asks for the same few names in every event
def snake_case(name: str) -> str:
    return re.sub(r"[A-Z]", lambda letter: f"_{letter[0].lower()}", name)


def has_capital_types(schema: Any) -> bool:
    """The one sure sign of the dialect, at the top of a schema that stands alone."""
    branches = schema.get("anyOf") if isinstance(schema, dict) else None
    tops = [schema, *(branches if isinstance(branches, list) else ())]
    return any(_is_capital(name) for node in tops for name in declared_types(node))


def respelt(schema: Any) -> Any:
    """With JSON Schema's spelling of each type, keyword and count. Only what protobuf reads as unset is taken away."""
    if not isinstance(schema, dict):
        return schema
    node = {keyword_for(key): value for key, value in schema.items() if not _is_unset(key, value)}
    for keyword, value in node.items():
        if keyword == "type" and isinstance(value, str | list):
            node[keyword] = _lower(value) if isinstance(value, str) else list(map(_lower, value))
        elif keyword == "type" and type(value) is int:
            node[keyword] = _NUMBERED_TYPES.get(value, value)
        elif keyword in _COUNTS and isinstance(value, str) and re.fullmatch(r"[0-9]{1,18}", value):
            node[keyword] = int(value)
        elif keyword == "$ref" and isinstance(value, str):
            node[keyword] = value.replace("#/defs/", "#/$defs/", 1)
    return map_children(node, respelt)


def _is_unset(key: str, value: Any) -> bool:
    if value is None:
        return key not in ("const", "default", "example")
    return (key, value) in (("enum", []), ("type", 0), ("type", "TYPE_UNSPECIFIED"))


def keyword_for(key: str) -> str:
    name = camel_case(key)
    return name if name in KNOWN else _OWN_KEYWORDS.get(name, key)


def as_json_schema(schema: Any) -> Any:
    """The JSON Schema that accepts the same values."""
    return _with_values(respelt(schema))


def _with_values(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    node = map_children(schema, _with_values)
    if node.get("type") in ("integer", "number") and isinstance(node.get("enum"), list):
        node["enum"] = list(map(_number, node["enum"]))
    if node.pop("nullable", None) is not True:
        return node
    if not node.keys().isdisjoint(("enum", "const", "anyOf", "$ref")):
        return {"anyOf": [node, {"type": "null"}]}
    return node | {"type": list(dict.fromkeys([*declared_types(node), "null"]))} if "type" in node else node


def _number(member: Any) -> Any:
    """The dialect's enums hold text only, whatever their type."""
    is_numeral = isinstance(member, str) and re.fullmatch(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]{1,18})?", member)
    return json.loads(member) if is_numeral else member


def _is_capital(name: Any) -> bool:
    return isinstance(name, str) and name.isupper() and name.lower() in TYPES


def _lower(name: Any) -> Any:
    return name.lower() if isinstance(name, str) and name.lower() in TYPES else name
