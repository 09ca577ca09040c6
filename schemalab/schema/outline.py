"""A schema as a list of fields, for reading."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from schemalab.schema.refs import References
from schemalab.schema.walk import children, declared_types
from schemalab.text import jsontext, pointer

MAX_ROWS = 2000
_MAX_DEPTH = 40
_MAX_PARTS = 100  # of the schemas that apply to one field
_MAX_VISITS = 50 * MAX_ROWS
ROOT = "(root)"

_PHRASES = {
    "const": "always {}",
    "minimum": "≥ {}",
    "exclusiveMinimum": "> {}",
    "maximum": "≤ {}",
    "exclusiveMaximum": "< {}",
    "multipleOf": "multiple of {}",
    "minLength": "length ≥ {}",
    "maxLength": "length ≤ {}",
    "minItems": "items ≥ {}",
    "maxItems": "items ≤ {}",
    "minProperties": "keys ≥ {}",
    "maxProperties": "keys ≤ {}",
    "contains": "contains {}",
    "propertyNames": "keys fit {}",
    "dependentRequired": "keys need others: {}",
    "not": "not {}",
    "default": "default {}",
}
_IMPLIED_TYPES = {"properties": "object", "items": "array", "prefixItems": "array"}
_VALUE_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}

_Part = tuple[str, Any]  # pointer, subschema


@dataclass(frozen=True)
class Row:
    field: str  # such as lines[].price
    type: str
    required: bool | None  # None for what is no property: the root, items and options
    constraints: str
    description: str
    pointer: str  # where the field is written
    depth: int = 0


def outline(schema: Any) -> list[Row]:
    """The root, then every field in written order. Past the limits, a last row says that there is more."""
    outliner = _Outliner(schema)
    rows: list[Row] = []
    for row in outliner.rows("", [("", schema)], None, {}, 0):
        if len(rows) == MAX_ROWS or outliner.visits > _MAX_VISITS:
            return [*rows, Row("…", "", None, f"Only the first {len(rows):,} fields are shown.", "", "")]
        rows.append(row)
    return rows


class _Outliner:
    def __init__(self, schema: Any) -> None:
        self.visits = 0
        self._references = References(schema)
        self._constraints: dict[str, list[str]] = {}

    def rows(
        self, field: str, written: list[_Part], required: bool | None, enclosing: dict[str, str], depth: int
    ) -> Iterator[Row]:
        """`enclosing` maps the schemas that are being outlined to their fields."""
        parts, options, nullable = self._gather(written)
        nodes = [(place, node) for place, node in parts if isinstance(node, dict)]
        members = list(_members(field, nodes))
        below = [*members, *((f"{field} (option {n})".strip(), [part], None) for n, part in enumerate(options, 1))]
        holders = [place for place, node in nodes if any(key not in ("$defs", "allOf") for key, *_ in children(node))]
        constraints = [phrase for place, node in nodes for phrase in self._phrases(place, node)]
        if holders and all(place in enclosing for place in holders):
            below, constraints = [], [f"recursive: like {enclosing[holders[0]]}"]
        elif below and depth >= _MAX_DEPTH:
            below, constraints = [], [*constraints, "deeper fields are not shown"]
        kind = _type(parts) or " | ".join(dict.fromkeys(_type(self._gather([o])[0]) or "any" for o in options)) or "any"
        if nullable and "null" not in kind and kind != "any":
            kind += " | null"
        description = next((text for _, node in nodes if isinstance(text := node.get("description"), str)), "")
        yield Row(
            field or ROOT, kind, required, "; ".join(dict.fromkeys(constraints)), description, written[0][0], depth
        )
        enclosing = dict.fromkeys(holders, field or ROOT) | enclosing
        for name, subschemas, needed in below:
            yield from self.rows(name, subschemas, needed, enclosing, depth + 1)

    def _gather(self, written: list[_Part]) -> tuple[list[_Part], list[_Part], bool]:
        """The schemas that all apply to a field, its alternatives, and whether null is one more."""
        parts: dict[str, Any] = {}
        options: list[_Part] = []
        nullable, pending = False, written[::-1]
        while pending and len(parts) < _MAX_PARTS:
            place, node = pending.pop()
            self.visits += 1
            if place in parts:
                continue
            parts[place] = node
            if not isinstance(node, dict):
                continue
            inner = [
                (keyword, (below, sub))
                for keyword, below, sub in children(_only(node, "allOf", "anyOf", "oneOf"), place)
            ]
            branches = [part for keyword, part in inner if keyword != "allOf"]
            others = [part for part in branches if declared_types(part[1]) != ["null"]]
            nullable |= len(others) < len(branches) or node.get("nullable") is True
            also = [part for keyword, part in inner if keyword == "allOf"] + (others if len(others) == 1 else [])
            options += others if len(others) > 1 else []
            target = self._references.resolve(node.get("$ref"), place)
            pending += reversed([target, *also] if target else also)
        return list(parts.items()), options, nullable

    def _phrases(self, place: str, node: dict[str, Any]) -> list[str]:
        if place not in self._constraints:
            self._constraints[place] = list(_constraints(node))
            if "$ref" in node and self._references.resolve(node["$ref"], place) is None:
                self._constraints[place].append(f"{jsontext.excerpt(node['$ref'])} is not in this schema")
        return self._constraints[place]


def _only(node: dict[str, Any], *keywords: str) -> dict[str, Any]:
    return {keyword: node[keyword] for keyword in node if keyword in keywords}


def _members(field: str, nodes: list[_Part]) -> Iterator[tuple[str, list[_Part], bool | None]]:
    required = {str(key) for _, node in nodes if isinstance(node.get("required"), list) for key in node["required"]}
    members: dict[tuple[str, bool | None], list[_Part]] = {}
    for place, node in nodes:
        holders = _only(node, "properties", "items", "prefixItems", "patternProperties", "additionalProperties")
        for keyword, below, sub in children(holders, place):
            key = pointer.last(below)
            if keyword == "properties":
                plain = key.replace("-", "_").lstrip("$@").isidentifier()
                step = f".{key}" if plain else f"[{jsontext.compact(key)}]"
            elif keyword == "patternProperties":
                step = f"./{key}/"
            elif isinstance(sub, bool):
                continue
            else:
                step = ".*" if keyword == "additionalProperties" else "[]" if key == "items" else f"[{key}]"
            needed = key in required if keyword == "properties" else None
            members.setdefault(((field + step).removeprefix("."), needed), []).append((below, sub))
    return ((name, parts, needed) for (name, needed), parts in members.items())


def _type(parts: list[_Part]) -> str:
    if any(node is False for _, node in parts):
        return "never"
    nodes = [node for _, node in parts if isinstance(node, dict)]
    if declared := next(filter(None, map(declared_types, nodes)), None):
        return " | ".join(declared)
    for node in nodes:
        values = [node["const"]] if "const" in node else node.get("enum")
        if isinstance(values, list) and values:
            return " | ".join(dict.fromkeys(_VALUE_TYPES.get(type(value), "null") for value in values))
    return next((kind for node in nodes for keyword, kind in _IMPLIED_TYPES.items() if keyword in node), "")


def _constraints(node: dict[str, Any]) -> Iterator[str]:
    for keyword, value in node.items():
        if keyword in ("minimum", "maximum") and node.get(exclusive := f"exclusive{keyword.title()}") is True:
            keyword = exclusive  # draft 4
        if keyword == "enum" and isinstance(value, list):
            more = f" and {len(value) - 12:,} more" if len(value) > 12 else ""
            yield f"one of {', '.join(jsontext.excerpt(item, 40) for item in value[:12])}{more}"
        elif keyword in ("pattern", "format") and isinstance(value, str):
            yield f"{keyword} {value[:200]}"
        elif keyword in ("additionalProperties", "unevaluatedProperties") and value is False:
            yield "no other keys"
        elif keyword in ("items", "additionalItems") and value is False:
            yield "no other items"
        elif keyword == "uniqueItems" and value is True:
            yield "unique items"
        elif keyword in ("if", "dependentSchemas", "dependencies"):
            yield "has conditional rules"
        elif keyword in _PHRASES and not (keyword.startswith("exclusive") and isinstance(value, bool)):
            yield _PHRASES[keyword].format(jsontext.excerpt(value, 60))
